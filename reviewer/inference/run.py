"""The steps of a run: take what the cache has, and have the model find the rest."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewer.core.notes import InputError, Note, WorkStopped
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.core.tasks import Task
from reviewer.core.wording import Option
from reviewer.formats.discovery.weights import model_kind
from reviewer.inference.cache import Cache
from reviewer.inference.detections import About
from reviewer.inference.identity import picture_jobs, run_key
from reviewer.inference.options import Settings
from reviewer.inference.permission import check_may_run, hub_folder
from reviewer.inference.pictures import Found, Image, Job

if TYPE_CHECKING:
    from reviewer.inference import ModelFunction, Runner

_GPU_NOTES = {
    "gpu-failed": Note(
        "gpu-unused",
        "onnxruntime could not start its GPU provider, so the model ran on the processor.",
        remedy="Check that the drivers and libraries are those that your onnxruntime needs.",
    ),
    "gpu-replaced": Note(
        "gpu-unused",
        "The model ran on the processor, because the package onnxruntime has replaced the one for your GPU.",
        remedy="To get that back, run `pip install --force-reinstall --no-deps onnxruntime-gpu`, or the same "
        "for onnxruntime-directml.",
    ),
}


@dataclass(frozen=True)
class Run:
    about: About
    results: Sequence[tuple[Image, bytes]]  # for each picture that the model saw, its `Found.records`
    skipped: Sequence[tuple[Image, str]]  # each other image, and why
    from_cache: int  # how many pictures
    notes: Sequence[Note]


def run_model(source: Source, images: Sequence[Image], runner: "Runner", progress: Progress) -> Run:
    named, settings = source.pred, Settings.of(source)
    assert named is not None
    path, kind, allowed = named, model_kind(named) or "", named in runner.allowed
    if kind == "hub":
        path, kind = hub_folder(named, allowed, progress), "huggingface"
    if kind == "function" and named not in runner.functions:
        template = "these predictions came from a Python function, which only Python can run again"
        raise InputError("function-gone", template, named, remedy="Save them there with reviewer.predict")

    with Cache() as cache:
        progress("Checking the model", 0, 0)
        # Nothing tells whether a function still does what it did.
        run = None if kind == "function" else run_key(kind, path, settings, cache)
        about = cache.about(run) if run else None
        if about is None:  # before the pictures, which may take long to check
            check_may_run(kind, path, source, allowed)
        planned = picture_jobs(images, cache, progress)
        jobs = dict(each for each in planned if not isinstance(each, str))
        found = {key: each for key in jobs if run and about and (each := cache.found(run, key))}
        from_cache = sum(not isinstance(each, str) and each[0] in found for each in planned)
        gpu_problem = ""
        if wanted := {key: job for key, job in jobs.items() if key not in found}:
            check_may_run(kind, path, source, allowed)
            clock = _Clock(named.name, len(found), len(jobs), progress)
            if run:
                parts = _in_child(kind, path, settings, list(wanted.values()), clock.report)
            else:
                parts = _here(named, runner.functions[named], settings, list(wanted.values()))
            with closing(parts):
                about = next(parts)
                gpu_problem = about.gpu_problem
                if run:
                    cache.keep_about(run, about)
                clock.start()
                for key, each in zip(wanted, parts, strict=True):
                    found[key] = each
                    if run:
                        cache.keep_found(run, key, each)
                    clock.count_one()

    outcomes = [Found(problem=each) if isinstance(each, str) else found[each[0]] for each in planned]
    results = [
        (image, each.records) for image, each in zip(images, outcomes, strict=True) if not each.problem
    ]
    skipped = [(image, each.problem) for image, each in zip(images, outcomes, strict=True) if each.problem]
    if about is None or not results:
        template = "the model could run on no picture. The first is {name}: {problem}"
        raise InputError("no-pictures", template, named, name=skipped[0][0].name, problem=skipped[0][1])
    notes = [_GPU_NOTES[gpu_problem]] if gpu_problem else []
    notes += _model_notes(named.name, about, [records for _, records in results])
    if cache.problem and run and wanted:
        template = "The model's results are not kept for next time, since {path} cannot be used: {problem}."
        notes.append(Note("no-cache", template, path=cache.path, problem=cache.problem))
    if settings.tile:
        about = replace(about, description=f"{about.description}, also on tiles of {settings.tile}")
    return Run(about, results, skipped, from_cache, notes)


def _model_notes(model: str, about: About, records: Sequence[bytes]) -> Iterator[Note]:
    if options := list(map(Option, about.unused_options)):
        template = "{options} {count:is|are} not used for {model}, whose file settles that."
        yield Note("model-options-unused", template, options=options, count=len(options), model=model)
    if all(each == Found().records for each in records):
        template = "{model} found nothing in {count:# picture|# pictures}."
        remedy = "Check that it is trained, and that pictures are prepared as they were in its training."
        yield Note("nothing-found", template, remedy=remedy, model=model, count=len(records))


def _in_child(
    kind: str, path: Path, settings: Settings, jobs: Sequence[Job], report: Callable[[], None]
) -> Generator[Any, None, None]:
    """As `worker.serve`."""
    task, count = Task(partial(_serve, kind, path, settings, jobs), process=True).start(), 0
    try:
        with task:
            for part in task.stream(lambda *_: report()):
                count += 1
                yield part
    except WorkStopped as error:
        where = f"at or near {jobs[min(count, len(jobs)) - 1].path.name}" if count else "as it loaded"
        raise WorkStopped(
            f"{path.name} crashed {where}, or the computer ran out of memory. What it had found is kept, and "
            "another try starts from there"
        ) from error


def _serve(
    kind: str, path: Path, settings: Settings, jobs: Sequence[Job], progress: Progress
) -> Iterator[Any]:
    """Only the child loads OpenCV and the model's library."""
    return _worker(path).serve(kind, path, settings, jobs, progress)  # type: ignore[no-any-return]


def _here(
    name: Path, function: "ModelFunction", settings: Settings, jobs: Sequence[Job]
) -> Generator[Any, None, None]:
    found_by = _worker(name).found_by
    from reviewer.inference.detectors.function import FunctionDetector

    detector = FunctionDetector(name, function)
    yield detector.about
    yield from found_by(detector, settings.tile, jobs)


def _worker(model: Path) -> Any:
    try:
        from reviewer.inference import worker
    except ImportError as error:
        raise InputError(
            "no-opencv",
            "running a model needs OpenCV, which does not load: {cause}",
            model,
            remedy="On a Linux server, install its libraries: apt-get install libgl1 libglib2.0-0",
            cause=str(error),
        ) from error
    return worker


class _Clock:
    """Reports the pictures that are done, and the time that is left."""

    def __init__(self, name: str, done: int, total: int, progress: Progress) -> None:
        self._name = name if len(name) <= 20 else f"{name[:19]}…"
        self._at_start, self._done, self._total, self._progress = done, done, total, progress
        self._started: float | None = None
        self._pace = 0.0  # seconds for a picture
        self.report()

    def start(self) -> None:
        self._started = time.monotonic()
        self.report()

    def count_one(self) -> None:
        self._done += 1
        if self._done - self._at_start >= 2:
            self._pace = (time.monotonic() - (self._started or 0)) / (self._done - self._at_start)
        self.report()

    def report(self) -> None:
        if self._started is None:
            self._progress(f"Loading {self._name}", 0, 0)
            return
        left = f", {time_text(self._pace * (self._total - self._done))} left" if self._pace else ""
        self._progress(
            f"Running {self._name}: {self._done:,} of {self._total:,}{left}", self._done, self._total
        )


def time_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"

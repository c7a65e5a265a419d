"""From paths to a project, in the background. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.api.project import Project, with_remembered_geometry
from reviewer.core.dataset import Dataset
from reviewer.core.notes import OUT_OF_MEMORY, InputError, Reading, WorkStopped
from reviewer.core.progress import Progress
from reviewer.core.setup import Setup
from reviewer.core.source import MODEL_OPTIONS, Source
from reviewer.formats.discovery.weights import model_kind, models_in
from reviewer.ui.opening.reader import Allowed, LoadTask, start_reading, start_trying

NEEDS_CONSENT = ("may-run-code", "may-download")  # the codes of errors that the user's word mends


@dataclass(frozen=True, eq=False)
class Failure:
    setup: Setup
    error: InputError | WorkStopped
    # For each of the error's readings, the setup that selects it and what that gives.
    alternatives: Sequence[tuple[str, Setup, Dataset | InputError]] = ()
    allowed: Allowed = frozenset()  # what the user had agreed to
    to_allow: Sequence[Path] = ()  # the models that are not run or downloaded until they agree


@dataclass(frozen=True, eq=False)
class Sample:
    """A setup whose models have each been run on one picture."""

    setup: Setup
    datasets: Sequence[Dataset]


def runs_models(setup: Setup) -> bool:
    return any(each.pred and (model_kind(each.pred) or models_in(each.pred)) for each in setup.sources)


def _about_truth(error: InputError) -> bool:
    names = (name for reading in error.readings for name in reading.options)
    return any(not name.startswith("pred") and name not in MODEL_OPTIONS for name in names)


def _tried(
    sources: Sequence[Source], about_truth: bool, allowed: Allowed, progress: Progress
) -> list[Dataset | InputError]:
    """What each reading gives, so that it can be drawn even if another question is still to come."""
    results = start_trying(sources, allowed).result(progress) if sources else []
    if all(isinstance(each, Dataset) for each in results):
        return results
    further = [
        Setup((source,)).reread(0, result.readings[0]).sources[0]
        if isinstance(result, InputError) and result.readings
        else source
        for source, result in zip(sources, results, strict=True)
    ]
    if about_truth:
        further = [replace(source, pred=None) for source in sources]
    return results if further == list(sources) else start_trying(further, allowed).result(progress)


def load(
    setup: Setup,
    progress: Progress,
    reading: LoadTask | None = None,
    allowed: Allowed = frozenset(),
    sample: bool = False,
) -> Project | Failure | Sample:
    """`reading` is given if it has already started on the setup's sources. Only `sample` gives a `Sample`."""
    try:
        task = reading or start_reading(setup.sources, allowed, sample)
        sources, results = zip(*task.result(progress), strict=True)
        setup = replace(setup, sources=sources)  # a folder of runs has become several models
        if failure := _failure(setup, results, allowed, progress):
            return failure
        if sample:
            return Sample(setup, results)
        return with_remembered_geometry(lambda each: Project(results, each).prepare(progress), setup)
    except (InputError, WorkStopped) as error:
        return Failure(setup, error, allowed=allowed)
    except MemoryError:
        return Failure(setup, WorkStopped(OUT_OF_MEMORY), allowed=allowed)


def _failure(
    setup: Setup, results: Sequence[Dataset | InputError], allowed: Allowed, progress: Progress
) -> Failure | None:
    errors = {model: each for model, each in enumerate(results) if isinstance(each, InputError)}
    if not errors:
        return None
    model, error = next(iter(errors.items()))
    alike = [
        other for other, each in errors.items() if (each.code, each.readings) == (error.code, error.readings)
    ]
    if error.code in NEEDS_CONSENT:
        paths = dict.fromkeys(filter(None, (setup.sources[each].pred for each in alike)))
        return Failure(setup, error, (), allowed, list(paths))

    def chosen(reading: Reading) -> Setup:
        """One answer serves all the checkpoints that raise the same question."""
        changed = setup
        for each in alike if set(reading.options) <= set(MODEL_OPTIONS) else [model]:
            changed = changed.reread(each, reading)
        return changed

    setups = list(map(chosen, error.readings))
    tried = _tried([other.sources[model] for other in setups], _about_truth(error), allowed, progress)
    labels = (reading.label for reading in error.readings)
    return Failure(setup, error, list(zip(labels, setups, tried, strict=True)), allowed)

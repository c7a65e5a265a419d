"""From paths to a project, in the background. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.api.project import Project, with_remembered_geometry
from reviewer.core.dataset import Dataset
from reviewer.core.notes import OUT_OF_MEMORY, InputError, WorkStopped
from reviewer.core.progress import Progress
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.opening.reader import LoadTask, start_reading, start_trying


@dataclass(frozen=True, eq=False)
class Failure:
    setup: Setup
    error: InputError | WorkStopped
    # For each of the error's readings, the setup that selects it and what that gives.
    alternatives: Sequence[tuple[str, Setup, Dataset | InputError]] = ()


def _about_truth(error: InputError) -> bool:
    return any(not name.startswith("pred") for reading in error.readings for name in reading.options)


def _tried(sources: Sequence[Source], about_truth: bool, progress: Progress) -> list[Dataset | InputError]:
    """What each reading gives, so that it can be drawn even if another question is still to come."""
    results = start_trying(sources).result(progress) if sources else []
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
    return results if further == list(sources) else start_trying(further).result(progress)


def load(setup: Setup, progress: Progress, reading: LoadTask | None = None) -> Project | Failure:
    """`reading` is given if it has already started on the setup's sources."""
    try:
        return _load(setup, progress, reading)
    except WorkStopped as error:
        return Failure(setup, error)
    except MemoryError:
        return Failure(setup, WorkStopped(OUT_OF_MEMORY))


def _load(setup: Setup, progress: Progress, reading: LoadTask | None) -> Project | Failure:
    sources, results = zip(*(reading or start_reading(setup.sources)).result(progress), strict=True)
    setup = replace(setup, sources=sources)  # a folder of runs has become several models
    for model, result in enumerate(results):
        if isinstance(result, InputError):
            setups = [setup.reread(model, reading) for reading in result.readings]
            tried = _tried([other.sources[model] for other in setups], _about_truth(result), progress)
            return Failure(
                setup, result, list(zip((r.label for r in result.readings), setups, tried, strict=True))
            )
    datasets = [result for result in results if isinstance(result, Dataset)]
    try:
        return with_remembered_geometry(lambda each: Project(datasets, each).prepare(progress), setup)
    except InputError as error:
        return Failure(setup, error)

"""From paths to a workspace, in the background. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.core.dataset import Dataset
from reviewer.core.notes import OUT_OF_MEMORY, InputError, WorkStopped
from reviewer.core.setup import Setup
from reviewer.ui.opening.reader import Reader
from reviewer.ui.remote import Interruptible
from reviewer.ui.workspace import Workspace, prepare


@dataclass(frozen=True, eq=False)
class Failure:
    setup: Setup
    error: InputError | WorkStopped
    # For each of the error's readings, the setup that selects it and what that gives.
    alternatives: Sequence[tuple[str, Setup, Dataset | InputError]] = ()


def _about_truth(error: InputError) -> bool:
    return any(not name.startswith("pred") for reading in error.readings for name in reading.options)


def load(setup: Setup, job: Interruptible, reader: Reader | None = None) -> Workspace | Failure:
    """`reader` is one that has already started on the setup's sources."""
    try:
        return _load(setup, job, reader)
    except WorkStopped as error:
        return Failure(setup, error)
    except MemoryError:
        return Failure(setup, WorkStopped(OUT_OF_MEMORY))


def _load(setup: Setup, job: Interruptible, reader: Reader | None) -> Workspace | Failure:
    results = (reader or Reader(setup.sources)).results(job)
    for model, result in enumerate(results):
        if isinstance(result, InputError):
            setups = [setup.reread(model, reading) for reading in result.readings]
            tried = Reader([other.sources[model] for other in setups]).results(job) if setups else []
            if _about_truth(result) and any(isinstance(each, InputError) for each in tried):
                # The predictions have a question of their own, but the truth can still be drawn.
                tried = Reader([replace(other.sources[model], pred=None) for other in setups]).results(job)
            return Failure(
                setup, result, list(zip((r.label for r in result.readings), setups, tried, strict=True))
            )
    try:
        return prepare(setup, [result for result in results if isinstance(result, Dataset)], job)
    except InputError as error:
        return Failure(setup, error)

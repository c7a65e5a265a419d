"""From paths to a workspace, in the background. It uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.ui.opening.reader_process import Interruptible, read_sources
from reviewer.ui.workspace import Workspace, prepare


@dataclass(frozen=True, eq=False)
class Failure:
    setup: Setup
    error: InputError
    # For each of the error's readings, the setup that selects it and what that gives.
    alternatives: Sequence[tuple[str, Setup, Dataset | InputError]] = ()


def load(setup: Setup, job: Interruptible) -> Workspace | Failure:
    results = read_sources(setup.sources, job)
    for model, result in enumerate(results):
        if isinstance(result, InputError):
            setups = [setup.reread(model, reading) for reading in result.readings]
            tried = read_sources([other.sources[model] for other in setups], job) if setups else []
            return Failure(
                setup, result, list(zip((r.label for r in result.readings), setups, tried, strict=True))
            )
    try:
        return prepare(setup, [result for result in results if isinstance(result, Dataset)], job)
    except InputError as error:
        return Failure(setup, error)

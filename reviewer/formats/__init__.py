"""Turns the user's files into a `Dataset`. `load` has the steps, and `memory` does the same for arrays.

This module is quick to import, so that the files can be decoded while NumPy and the readers are loading.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import Source
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.io.files import is_folder
from reviewer.formats.read_ahead import start_helpers
from reviewer.formats.registry import GT_FORMATS, PRED_FORMATS

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset
    from reviewer.formats.truths import RunModel

__all__ = ["GT_FORMATS", "PRED_FORMATS", "load_models", "load_source", "load_sources"]


def load_sources(
    sources: Sequence[Source],
    progress: Progress = no_progress,
    shared_format: bool = False,
    together: bool = False,
    run: "RunModel | None" = None,
    unlabelled: bool = False,
) -> "list[Dataset | InputError]":
    """For each source, its dataset or what is wrong with it. A truth that several share is read once.

    With `shared_format`, one `pred_format` was given for all the models, and may be meant for only some.
    The first source's `encoding` holds for all.
    Models that are loaded `together` get the same split and the same images.
    Without `run`, a model that is given as the predictions is refused.
    Without `unlabelled`, so is a folder of pictures that is given as the truth.
    """
    encoding = sources[0].encoding if sources else None
    with ExitStack() as stack:
        try:
            stack.enter_context(text_encoding(encoding))
        except InputError as error:
            return [error] * len(sources)
        # The helpers' processes know nothing of a given encoding.
        predictions = [] if encoding else [source.pred for source in sources if source.pred]
        helpers = start_helpers(predictions, stack)
        from reviewer.formats.load import load_each

        shared_format = shared_format and len(sources) > 1
        return list(load_each(sources, helpers, progress, shared_format, together, run, unlabelled))


def load_models(
    sources: Sequence[Source],
    progress: Progress = no_progress,
    shared_format: bool = False,
    run: "RunModel | None" = None,
    unlabelled: bool = False,
) -> "list[tuple[Source, Dataset | InputError]]":
    """Loads the models together, each with its source. A folder of runs or weights stands for them all."""
    if not any(source.pred and is_folder(source.pred) for source in sources):
        results = load_sources(sources, progress, shared_format, True, run, unlabelled)
        return list(zip(sources, results, strict=True))

    from reviewer.formats.models import each_run, without_strangers

    runs = [each for source in sources for each in each_run(source)]
    results = load_sources(runs, progress, shared_format, True, run, unlabelled)
    return without_strangers(list(zip(runs, results, strict=True)), sources)


def load_source(source: Source, progress: Progress = no_progress) -> "Dataset":
    """Raises `InputError`, with `readings` if the files can be read in several ways."""
    (result,) = load_sources([source], progress)
    if isinstance(result, InputError):
        raise result
    return result

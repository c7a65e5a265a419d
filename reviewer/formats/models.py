"""A folder of runs as several models."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.source import Source
from reviewer.formats.discovery.runs import runs_in
from reviewer.formats.io.encoding import text_encoding

Model = tuple[Source, Dataset | InputError]


def each_run(source: Source) -> list[Source]:
    """The source itself, unless its predictions are a folder of several runs."""
    with suppress(InputError), text_encoding(source.encoding):  # loading reports any error
        if source.pred and len(runs := runs_in(source.pred, source.gt)) > 1:
            return [replace(source, pred=run) for run in runs]
    return [source]


def without_strangers(models: list[Model], given: Sequence[Source]) -> list[Model]:
    """Leaves out the runs that were made on other images, unless they are among the `given` sources."""
    strangers = [
        source
        for source, result in models
        if isinstance(result, InputError) and result.code == "no-shared-images" and source not in given
    ]
    if len(strangers) in (0, len(models)):
        return models
    template = "{count:# run is|# runs are} left out for having no image of the ground truth: {names:5}."
    names = [source.pred.name for source in strangers if source.pred]
    note = Note("runs-left-out", template, count=len(names), names=names)
    return [
        (source, replace(result, notes=(*result.notes, note)) if isinstance(result, Dataset) else result)
        for source, result in models
        if source not in strangers
    ]

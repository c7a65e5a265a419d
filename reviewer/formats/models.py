"""A folder of runs, or of weights, as several models."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.source import Source
from reviewer.formats.discovery.runs import runs_in, which_run
from reviewer.formats.discovery.weights import models_in
from reviewer.formats.io.encoding import text_encoding

Model = tuple[Source, Dataset | InputError]
# For the codes of the errors that leave a folder's member out, what the note says.
_LEFT_OUT = {
    "no-shared-images": "{count:# run is|# runs are} left out for having no image of the ground truth: "
    "{names:5}.",
    "may-run-code": "{count:# model is|# models are} left out, since a .pt file is run only when it is "
    "given by name: {names:5}.",
    "no-ultralytics": "{count:# model is|# models are} left out, since a .pt file needs the package "
    "ultralytics: {names:5}.",
}


def the_model(source: Source) -> Source:
    """With the one model in its folder of weights, if it names such a folder."""
    folder = source.pred
    if folder is None or not (models := models_in(folder)):
        return source
    if len(models) == 1:
        return replace(source, pred=models[0])
    raise which_run(folder, models, "model")


def each_run(source: Source) -> list[Source]:
    """The source itself, unless its predictions are a folder of several runs, or of weights."""
    with suppress(InputError), text_encoding(source.encoding):  # loading reports any error
        if source.pred and (models := models_in(source.pred)):
            return [replace(source, pred=model) for model in models]
        if source.pred and len(runs := runs_in(source.pred, source.gt)) > 1:
            return [replace(source, pred=run) for run in runs]
    return [source]


def without_strangers(models: list[Model], given: Sequence[Source]) -> list[Model]:
    """Leaves out a folder's runs that were made on other images, and its models that may not be run."""
    strangers = {
        source: result.code
        for source, result in models
        if isinstance(result, InputError) and result.code in _LEFT_OUT and source not in given
    }
    if len(strangers) in (0, len(models)):
        return models
    notes = []
    for code, template in _LEFT_OUT.items():
        if names := [
            source.pred.name for source, cause in strangers.items() if source.pred and cause == code
        ]:
            notes.append(Note("runs-left-out", template, count=len(names), names=names))
    return [
        (source, replace(result, notes=(*result.notes, *notes)) if isinstance(result, Dataset) else result)
        for source, result in models
        if source not in strangers
    ]

"""Reads files in a process of its own. This module is quick to import, so that reading can start early."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.core.tasks import Task
from reviewer.formats import load_models, load_sources
from reviewer.formats.discovery.weights import model_kind
from reviewer.inference import Runner

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset

# For each model, its source, and its dataset or what is wrong with it.
LoadTask: TypeAlias = Task["list[tuple[Source, Dataset | InputError]]"]
Allowed = frozenset[Path]  # as in `Runner`
_STAGE = "Reading the files"


def start_reading(
    sources: Sequence[Source], allowed: Allowed = frozenset(), sample: bool = False
) -> LoadTask:
    """For a `sample`, a model is run on one picture."""
    work = (
        partial(_sampled, list(sources), allowed)
        if sample
        else partial(load_models, list(sources), run=Runner(allowed), unlabelled=True)
    )
    return Task(work, process=True, stage=_STAGE).start()


def start_trying(sources: Sequence[Source], allowed: Allowed) -> "Task[list[Dataset | InputError]]":
    """For alternatives, which are each read on their own. A model is run on one picture."""
    sources = [replace(each, only_predicted=True) if model_kind(each.pred) else each for each in sources]
    work = partial(load_sources, sources, run=Runner(allowed, one_picture=True), unlabelled=True)
    return Task(work, process=True, stage=_STAGE).start()


def _sampled(
    sources: Sequence[Source], allowed: Allowed, progress: Progress
) -> "list[tuple[Source, Dataset | InputError]]":
    narrowed = [replace(source, only_predicted=True) for source in sources]
    loaded = load_models(narrowed, progress, run=Runner(allowed, one_picture=True), unlabelled=True)
    return [(replace(source, only_predicted=sources[0].only_predicted), result) for source, result in loaded]

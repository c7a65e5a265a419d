"""Reads files in a process of its own. This module is quick to import, so that reading can start early."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from reviewer.core.notes import InputError
from reviewer.core.source import Source
from reviewer.core.tasks import Task
from reviewer.formats import load_models, load_sources

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset

# For each model, its source, and its dataset or what is wrong with it.
LoadTask: TypeAlias = Task["list[tuple[Source, Dataset | InputError]]"]
_STAGE = "Reading the files"


def start_reading(sources: Sequence[Source]) -> LoadTask:
    return Task(partial(load_models, list(sources)), process=True, stage=_STAGE).start()


def start_trying(sources: Sequence[Source]) -> "Task[list[Dataset | InputError]]":
    """For alternatives, which are each read on their own."""
    return Task(partial(load_sources, list(sources)), process=True, stage=_STAGE).start()

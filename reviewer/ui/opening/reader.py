"""Reads files in a process of its own. This module is quick to import, so that reading can start early."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from reviewer.core.notes import InputError
from reviewer.core.source import Source
from reviewer.core.tasks import Task
from reviewer.formats import load_sources

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset

# For each source, its dataset or what is wrong with it.
LoadTask: TypeAlias = Task["list[Dataset | InputError]"]


def start_reading(sources: Sequence[Source]) -> LoadTask:
    return Task(partial(load_sources, list(sources)), process=True, stage="Reading the files").start()

"""Reads files in a process of its own. This module is quick to import, so that reading can start early."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.core.tasks import Task
from reviewer.formats.read_ahead import read_ahead

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset

Reading = Task["list[Dataset | InputError]"]  # for each source, its dataset or what is wrong with it


def start_reading(sources: Sequence[Source]) -> Reading:
    return Task(partial(_read, list(sources)), process=True, stage="Reading the files").start()


def _read(sources: Sequence[Source], progress: Progress) -> "list[Dataset | InputError]":
    results: list[Dataset | InputError] = []
    with read_ahead(source.pred for source in sources if source.pred):
        from reviewer.formats import load_source

        load = partial(load_source, progress=progress, truths={})
        for source in sources:
            try:
                results.append(load(source))
            except InputError as error:
                results.append(error)
    return results

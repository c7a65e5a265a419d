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


class Reader:
    """It starts reading at once."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._task = Task(partial(_read, list(sources)), process=True, stage="Reading the files").start()

    def results(self, job: Progress) -> "list[Dataset | InputError]":
        """For each source, its dataset or what is wrong with it."""
        return self._task.result(job)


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

"""Reading one side: `discovery` finds its files and their format, and that format's reader takes them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from reviewer.core.notes import Note
from reviewer.core.progress import Progress
from reviewer.formats.discovery.locate import locate
from reviewer.formats.io.files import is_blank
from reviewer.formats.labels import Helpers, Labels, Request
from reviewer.formats.spec import Spec


def read_side(path: Path, spec: Spec, split: str | None, progress: Progress, helpers: Helpers = ()) -> Labels:
    progress(f"Reading {spec.side}", 0, 0)
    path, folder, files, kind = locate(path, spec, split)
    # A detector that found nothing may leave an empty file. Among text files that is the rule.
    usual = path == folder and ".txt" in kind.suffixes
    blank = set() if spec.truth or usual else {name for name in files if is_blank(folder / name)}
    files = [name for name in files if name not in blank]
    reader = import_module(f"reviewer.formats.readers.{kind.reader}")
    request = Request(path, folder, files, spec, split, progress, helpers)
    with _no_cycle_collection():
        labels: Labels = Labels.empty(path, spec) if blank and not files else reader.read(request)
    if blank:
        template = "An empty file counts as no predictions: {files:3}."
        labels = labels.noting(Note("empty-predictions", template, files=sorted(blank)))
    return replace(labels, format=labels.format or kind.description)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """A parsed file is many objects and no cycles. Searching it for some takes up to half of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

"""Reading one side: `discovery` finds its files and their format, and that format's reader takes them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from reviewer.core.notes import Note
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.discovery.locate import locate
from reviewer.formats.discovery.runs import runs_in, which_run
from reviewer.formats.discovery.table_files import locate_table
from reviewer.formats.io.files import is_blank
from reviewer.formats.io.helpers import Helpers
from reviewer.formats.labels import Labels, Request
from reviewer.formats.spec import Spec
from reviewer.formats.splits import WHOLE, SplitChoice


def read_side(
    source: Source,
    spec: Spec,
    progress: Progress,
    helpers: Helpers | None = None,
    split: SplitChoice | None = None,
) -> Labels:
    """The truth or the predictions, as `spec` says. `split` is by default the source's."""
    path, columns = (source.gt, source.gt_columns) if spec.truth else (source.pred, source.pred_columns)
    if path is None:
        return Labels.empty(source.gt, spec)
    progress(f"Reading {spec.side}", 0, 0)
    split = split or SplitChoice(source.split)
    if not spec.truth and (runs := runs_in(path, source.gt)):
        if len(runs) > 1:
            raise which_run(path, runs)
        path = runs[0]
    path, folder, files, kind = (locate_table if columns else locate)(path, spec, split)
    # A detector that found nothing may leave an empty file. Among text files that is the rule.
    usual = path == folder and ".txt" in kind.suffixes
    blank = set() if spec.truth or usual else {name for name in files if is_blank(folder / name)}
    files = [name for name in files if name not in blank]
    reader = import_module(f"reviewer.formats.readers.{kind.reader}")
    request = Request(path, folder, files, spec, split, columns, progress, helpers or Helpers())
    with _no_cycle_collection():
        labels: Labels = Labels.empty(path, spec) if blank and not files else reader.read(request)
    if blank:
        template = "An empty file counts as no predictions: {files:3}."
        labels = labels.noting(Note("empty-predictions", template, files=sorted(blank)))
    if not spec.truth and not split.wanted and len(split.declared) > 1 and split.chosen != WHOLE:
        template = (
            "The predictions are kept by split, and those of {split} are read; {@split} chooses another."
        )
        labels = labels.noting(Note("split", template, split=split.chosen))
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

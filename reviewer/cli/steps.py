"""The steps that several commands share."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewer.cli.options import sources
from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.files import input_files
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.wording import as_flag
from reviewer.formats import load_sources
from reviewer.formats.pairing.align import align
from reviewer.formats.side_files.image_facts import read_image_columns
from reviewer.formats.side_files.thresholds import read_thresholds
from reviewer.metrics.choices import COCO_SIDES
from reviewer.metrics.errors.slices import Slicing, slicings
from reviewer.metrics.evaluation import Evaluation
from reviewer.reports.columns import Table
from reviewer.reports.csv_files import write_tables
from reviewer.reports.figures import printable
from reviewer.reports.gate import Requirement
from reviewer.reports.summary import Summary

_QUIET_SECONDS = 0.5
_ONE_FORMAT = "That option holds for both models; the window can read each in its own way"


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def tell_notes(notes: Iterable[Note]) -> None:
    for note in dict.fromkeys(note.worded(as_flag) for note in notes):
        tell(f"note: {note}")


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Shows progress on a terminal's standard error, once the work has proved slow."""
    start, shown = time.monotonic(), 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if sys.stderr.isatty() and time.monotonic() - start > _QUIET_SECONDS:
            text = f"{stage} {done / total:.0%}" if total else stage
            shown = max(shown, len(text))
            print(f"\r{text:{shown}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':{shown}}\r", end="", file=sys.stderr)


def evaluations(arguments: Namespace, *predictions: Path) -> list[Evaluation]:
    with progress_line() as progress:
        try:
            results = load_sources(sources(arguments, *predictions), progress, len(predictions) > 1)
            for result in results:
                if isinstance(result, InputError):
                    raise result
            datasets = align([each for each in results if isinstance(each, Dataset)])
        except InputError as error:
            if len(predictions) > 1 and any("pred_format" in each.options for each in error.readings):
                raise InputError(
                    "uncoded", "{text}", error.path, error.place, text=f"{error.cause}. {_ONE_FORMAT}"
                ) from error
            raise
    return [Evaluation(data, arguments.protocol, arguments.max_dets) for data in datasets]


def confidence(arguments: Namespace, evaluation: Evaluation) -> float | Floats:
    if arguments.thresholds is None:
        return float(arguments.conf)
    by_name, notes = read_thresholds(arguments.thresholds, evaluation.data)
    tell_notes(notes)
    return evaluation.class_confidences(by_name, arguments.conf)


def cuts(arguments: Namespace, data: Dataset) -> dict[str, Callable[[], Slicing]]:
    columns, notes = read_image_columns(arguments.slice_by, data) if arguments.slice_by else ({}, [])
    tell_notes(notes)
    return slicings(data, arguments.sizes or COCO_SIDES, columns)


def inputs(arguments: Namespace, models: Sequence[Evaluation]) -> list[Path]:
    """Every file that this run has read."""
    others = (getattr(arguments, name, None) for name in ("thresholds", "slice_by"))
    return [
        *input_files(*(model.data for model in models)),
        *filter(None, others),
        *getattr(arguments, "verdicts", ()),
    ]


def write_csv(arguments: Namespace, models: Sequence[Evaluation], files: Mapping[str, Table]) -> None:
    with progress_line() as progress:
        write_tables(arguments.csv, files, inputs(arguments, models), progress)


def unmet(arguments: Namespace, figures: Summary) -> list[str]:
    """Call this before printing, so that a mistyped `--require` gives its message alone."""
    return [line for text in arguments.require for line in Requirement.parse(text).failures(figures)]


def finish(failures: Sequence[str]) -> int:
    sys.stdout.flush()
    for line in failures:
        tell(line)
    return 1 if failures else 0


def print_json(figures: Summary) -> None:
    print(json.dumps(figures, indent=2, allow_nan=False))

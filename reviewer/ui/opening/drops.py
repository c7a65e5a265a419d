"""A first guess at which dropped path is which. The open dialog shows it before anything is opened."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QMimeData

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.formats.discovery.weights import model_kind, models_in
from reviewer.formats.io.files import absolute, read_head
from reviewer.imaging.header import PICTURE_SUFFIXES

_PREDICTED = re.compile(r"pred|result|detect|infer|output|(?<![a-z])(dets?|dt|runs)(?![a-z])")
_TRUE = re.compile(r"truth|annot|instances|\.ya?ml$|(?<![a-z])gts?(?![a-z])")
_RESULTS = re.compile(r'\s*\[(?=.*"category_id")(?=.*"score")', re.DOTALL)
_CLUTTER = (".", "thumbs.db", "desktop.ini")
_MOST_FOLDERS = 6


def dropped_paths(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


def _only_pictures(path: Path, depth: int = 2) -> bool:
    """By its first few files, or by the first few folders that it holds."""
    try:
        with os.scandir(path) as found:
            entries = [each for each in islice(found, 200) if not each.name.lower().startswith(_CLUTTER)]
            folders = [Path(each) for each in entries if each.is_dir()]
            files = [Path(each) for each in entries if not each.is_dir()]
    except OSError:
        return False
    return (
        bool(entries)
        and all(file.suffix.lower() in PICTURE_SUFFIXES for file in files)
        and all(depth and _only_pictures(folder, depth - 1) for folder in folders[:_MOST_FOLDERS])
    )


def _likeness(path: Path) -> int:
    """Above 0 for a name like predictions', below for one like the truth's. Nearer names count for more."""
    if model_kind(path) or models_in(path):
        return 100
    names = [part.lower() for part in path.parts[::-1][:4]]
    return sum(
        (bool(_PREDICTED.search(name)) - bool(_TRUE.search(name))) * 2 ** (4 - depth)
        for depth, name in enumerate(names)
    )


def _holds_results(path: Path) -> bool:
    """Whether it is a list of scored boxes, whatever its name."""
    with suppress(InputError):
        return path.suffix.lower() == ".json" and path.is_file() and bool(_RESULTS.match(read_head(path)))
    return False


def takes_pictures(data: Dataset, dropped: Sequence[Path]) -> bool:
    """Whether dropped pictures may be those of the open labels, and not new ones to label."""
    paths = data.images.paths
    is_own = paths[0] is not None and any(
        absolute(paths[0]).is_relative_to(absolute(each)) for each in dropped
    )
    return data.mode != "unlabelled" and (is_own or None in paths)


def arranged(paths: Sequence[Path], current: Setup, pictures_join: bool = True) -> Setup:
    """Predictions dropped alone join the truth that is already there, and so may pictures.

    Pictures with no truth to join stand in its place.
    """
    pictures = [path for path in paths if _only_pictures(path)]
    labels = sorted((path for path in paths if path not in pictures), key=_likeness)
    sources = current.sources
    has_truth = bool(labels) and _likeness(labels[0]) <= 0 and not _holds_results(labels[0])
    if pictures and not has_truth and not (sources and pictures_join):
        first = Source(pictures[0])
        return Setup(tuple(map(first.with_predictions, labels)) or (first,), current.iou, current.conf)
    waiting = bool(sources) and sources[0].pred is None
    if labels and not (sources and (_likeness(labels[0]) > 0 or (waiting and len(labels) == 1))):
        current, sources = Setup(iou=current.iou, conf=current.conf), (Source(labels.pop(0)),)
    if labels:
        sources = tuple(sources[0].with_predictions(path) for path in labels)
    if pictures:
        sources = tuple(replace(source, images=pictures[0]) for source in sources)
    return replace(current, sources=sources)

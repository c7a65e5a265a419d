"""A first guess at which dropped path is which. The open dialog shows it before anything is opened."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QMimeData

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.formats.discovery.weights import model_kind, models_in
from reviewer.imaging.header import PICTURE_SUFFIXES

_PREDICTED = re.compile(r"pred|result|detect|infer|output|(?<![a-z])(dets?|dt|runs)(?![a-z])")
_TRUE = re.compile(r"truth|annot|instances|\.ya?ml$|(?<![a-z])gts?(?![a-z])")


def dropped_paths(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


def _only_pictures(path: Path) -> bool:
    try:
        with os.scandir(path) as entries:
            names = [entry.name for entry in islice(entries, 200) if not entry.name.startswith(".")]
    except OSError:
        return False
    return bool(names) and all(Path(name).suffix.lower() in PICTURE_SUFFIXES for name in names)


def _likeness(path: Path) -> int:
    """Above 0 for a name like predictions', below for one like the truth's. Nearer names count for more."""
    if model_kind(path) or models_in(path):
        return 100
    names = [part.lower() for part in path.parts[::-1][:4]]
    return sum(
        (bool(_PREDICTED.search(name)) - bool(_TRUE.search(name))) * 2 ** (4 - depth)
        for depth, name in enumerate(names)
    )


def arranged(paths: Sequence[Path], current: Setup) -> Setup:
    """Predictions or pictures dropped alone join the truth that is already there."""
    pictures = [path for path in paths if _only_pictures(path)]
    labels = sorted((path for path in paths if path not in pictures), key=_likeness)
    sources = current.sources
    waiting = bool(sources) and sources[0].pred is None
    if labels and not (sources and (_likeness(labels[0]) > 0 or (waiting and len(labels) == 1))):
        current, sources = Setup(iou=current.iou, conf=current.conf), (Source(labels.pop(0)),)
    if labels:
        sources = tuple(sources[0].with_predictions(path) for path in labels)
    if pictures:
        sources = tuple(replace(source, images=pictures[0]) for source in sources)
    return replace(current, sources=sources)

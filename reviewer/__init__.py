"""Detection Reviewer: see which boxes an object detector gets right, wrong and misses.

>>> data = reviewer.load("truth.json", "predictions.json")
>>> reviewer.Evaluation(data).at(iou=0.5, conf=0.25).recall
"""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewer.anchors.rule import assign_anchors
    from reviewer.core.dataset import Dataset
    from reviewer.core.notes import InputError, Note
    from reviewer.formats.memory import from_arrays
    from reviewer.metrics.evaluation import Evaluation
    from reviewer.metrics.outcomes import Outcome
    from reviewer.metrics.point import OperatingPoint
    from reviewer.ui.shell.window import MainWindow

__all__ = [
    "Dataset",
    "Evaluation",
    "InputError",
    "Note",
    "OperatingPoint",
    "Outcome",
    "assign_anchors",
    "from_arrays",
    "load",
    "show",
]

_Path = str | PathLike[str]
_MODULES = {
    "Dataset": "core.dataset",
    "Evaluation": "metrics.evaluation",
    "InputError": "core.notes",
    "Note": "core.notes",
    "OperatingPoint": "metrics.point",
    "Outcome": "metrics.outcomes",
    "assign_anchors": "anchors.rule",
    "from_arrays": "formats.memory",
}


def __getattr__(name: str) -> object:
    """These are imported on first use, so that a command starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)


def load(
    gt: _Path,
    pred: _Path | None = None,
    images: _Path | None = None,
    *,
    names: _Path | None = None,
    pred_names: _Path | None = None,
    class_map: _Path | None = None,
    split: str | None = None,
    gt_format: str | None = None,
    pred_format: str | None = None,
    count_difficult: bool = False,
) -> "Dataset":
    """Read and pair ground truth and predictions. The options are the command line's. Raises `InputError`."""
    from reviewer.core.source import Source
    from reviewer.formats import load_source

    paths = (None if path is None else Path(path) for path in (pred, images, names, pred_names, class_map))
    pred, images, names, pred_names, class_map = paths
    return load_source(
        Source(
            Path(gt),
            pred,
            images,
            names,
            pred_names,
            class_map,
            split,
            gt_format,
            pred_format,
            count_difficult,
        )
    )


def show(data: "Dataset") -> "MainWindow":
    """Open the window on `data`. Returns at once if a QApplication exists, else runs until it is closed."""
    from reviewer.ui.launch import launch

    return launch(data)

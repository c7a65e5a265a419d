"""What a window opens, and with which settings."""

from dataclasses import dataclass
from pathlib import Path

from reviewer.core.source import Source

DEFAULT_IOU, DEFAULT_CONF = 0.5, 0.25


@dataclass(frozen=True)
class Setup:
    """Apart from `sources`, each field is the command-line option of its name."""

    sources: tuple[Source, ...] = ()  # one for each model, all on one truth
    iou: float = DEFAULT_IOU
    conf: float = DEFAULT_CONF
    protocol: str = "coco"
    max_dets: int | None = None
    thresholds: Path | None = None
    slice_by: Path | None = None
    sizes: tuple[float, ...] = ()

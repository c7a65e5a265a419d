"""The part of a dataset that is on show, or that an export is asked for."""

from dataclasses import dataclass

from reviewer.core.arrays import Ints
from reviewer.metrics.outcomes import Selection


@dataclass(frozen=True, eq=False)
class Subset:
    """An exported dataset holds every label of `images`. Crops and lists of boxes hold only `boxes`."""

    title: str  # such as "cabinet · FN: missed"
    images: Ints  # rows of `Dataset.images`
    boxes: Selection  # all within those images

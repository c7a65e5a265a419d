"""What an audit checks, and how it words each thing that it finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from reviewer.core.arrays import Bools
from reviewer.core.splits import Splits
from reviewer.health.audit.part import Part


class Check(NamedTuple):
    title: str
    of_objects: bool  # or else of images
    template: str  # its finding. It may name `count`, `train_size` and `tiny`
    remedy: str


# By their kinds, the most harmful first.
CHECKS = {
    "unreadable": Check(
        "Unreadable pictures",
        False,
        "{count:# picture|# pictures} cannot be read",
        "Replace or remove them. A trainer skips them or stops.",
    ),
    "no_picture": Check(
        "Labels without a picture",
        False,
        "{count:# labelled image has|# labelled images have} no picture",
        "Add the pictures, or give their folder with {@images}.",
    ),
    "no_labels": Check(
        "Pictures without labels",
        False,
        "{count:# picture has|# pictures have} no label file or entry",
        "Label any that show objects. YOLO trains on them as background, and other trainers skip them.",
    ),
    "empty_box": Check(
        "Empty boxes",
        True,
        "{count:# box has|# boxes have} no width or no height",
        "Delete them. No prediction can match one.",
    ),
    "repeated_box": Check(
        "Repeated boxes",
        True,
        "{count:# box repeats|# boxes repeat} another of the same class",
        "Delete the copies. Each counts as one more object to find.",
    ),
    "outside_box": Check(
        "Boxes outside the picture",
        True,
        "{count:# box reaches|# boxes reach} outside the picture",
        "Clip them. If they are far outside, check the picture's size and rotation.",
    ),
    "tiny_box": Check(
        "Tiny boxes",
        True,
        "{count:# box is|# boxes are} under {tiny} pixels wide or high at a training size of {train_size}",
        "Train at a larger size or on tiles, or delete any that are slips. {@train_size} sets the size.",
    ),
    "odd_size": Check(
        "Boxes of an odd size",
        True,
        "{count:# box is|# boxes are} far larger or smaller than is usual for the class",
        "Check them for a wrong class, or a box around several objects.",
    ),
    "dark": Check(
        "Dark pictures",
        False,
        "{count:# picture is|# pictures are} dark",
        "Keep them if the model will meet such pictures, and otherwise remove them.",
    ),
    "blown_out": Check(
        "Blown-out pictures",
        False,
        "{count:# picture is|# pictures are} blown out",
        "Keep them if the model will meet such pictures, and otherwise remove them.",
    ),
    "blurred": Check(
        "Blurred pictures",
        False,
        "{count:# picture is|# pictures are} blurred",
        "Keep them if the model will meet such pictures, and otherwise remove them.",
    ),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """What one check found, which may be nothing."""

    kind: str  # a key of `CHECKS`
    part: Part

    @classmethod
    def where(cls, kind: str, splits: Splits, masks: Mapping[int, Bools]) -> "Problem":
        return cls(kind, Part.where(CHECKS[kind].title, splits, CHECKS[kind].of_objects, masks))

    @property
    def title(self) -> str:
        return self.part.title

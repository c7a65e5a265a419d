"""What a writer is given: a dataset, and what has changed in it since it was loaded."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset, Shape

BOUND_TO_BOX = Shape.OUTLINE | Shape.ROTATED  # keypoints stay true wherever the box goes


class Edit(NamedTuple):
    """What becomes of one object. Whatever stays as it is, is None."""

    image: int
    name: str | None = None  # of its class
    xywh: list[float] | None = None
    area: float = 0
    ignored: bool = False
    removed: bool = False


@dataclass(frozen=True, eq=False)
class Revision:
    """`data` keeps the order of the original's images, classes and objects, with any new ones at the end."""

    original: Dataset
    data: Dataset
    origin: Ints  # for each object of `data`, its row in the original, or -1 if it was added
    # The objects of `data` that were given a new shape, by their row there.
    reshaped: frozenset[int] = field(default=frozenset(), kw_only=True)

    @property
    def drops_shapes(self) -> bool:
        """Whether the original has outlines or rotations, and the user has asked for boxes alone."""
        return self.data.load_info.boxes_only and bool((self.original.shapes & BOUND_TO_BOX).any())

    def edits(self) -> dict[int, Edit]:
        """For the objects that were changed or removed, by their row in the original."""
        old = self.origin[self.origin >= 0]
        before, after = self.original.objects.take(old), self.data.objects.take(slice(len(old)))
        relabelled, moved = before.label != after.label, (before.xywh != after.xywh).any(axis=1)
        if self.drops_shapes:
            moved |= (self.original.shapes[old] & BOUND_TO_BOX) > 0
        ignored = (before.crowd != after.crowd) | (before.difficult != after.difficult)
        gone = np.setdiff1d(np.arange(len(self.original.objects)), old).tolist()
        edits = {row: Edit(int(self.original.objects.image[row]), removed=True) for row in gone}
        for row in np.flatnonzero(relabelled | moved | ignored).tolist():
            edits[int(old[row])] = self._edit(row, relabelled[row], moved[row], ignored[row])
        return edits

    def additions(self) -> list[Edit]:
        ignored = self.data.objects.crowd | self.data.objects.difficult
        return [self._edit(row, True, True, ignored[row]) for row in np.flatnonzero(self.origin < 0).tolist()]

    def _edit(self, row: int, relabelled: bool, moved: bool, ignored: bool) -> Edit:
        objects = self.data.objects
        name = self.data.classes[objects.label[row]] if relabelled else None
        xywh = objects.xywh[row].tolist() if moved else None
        return Edit(int(objects.image[row]), name, xywh, float(objects.area[row]), bool(ignored))

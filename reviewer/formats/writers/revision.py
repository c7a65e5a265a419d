"""What a writer is given: a dataset, and what has changed in it since it was loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset, Objects

if TYPE_CHECKING:  # plain boxes never load this
    from reviewer.core.shapes.shape import Shape


class Edit(NamedTuple):
    """What becomes of one object. Whatever stays as it is, is None."""

    image: int
    name: str | None = None  # of its class
    xywh: list[float] | None = None  # given if the box or the shape has changed
    area: float = 0
    ignored: bool = False
    removed: bool = False
    # Beside `xywh`: the whole shape as it is to be, and the box and the shape that it replaces.
    shape: "Shape | None" = None
    old_shape: "Shape | None" = None
    old_xywh: list[float] | None = None


@dataclass(frozen=True, eq=False)
class Revision:
    """`data` keeps the order of the original's images, classes and objects, with any new ones at the end."""

    original: Dataset
    data: Dataset
    origin: Ints  # for each object of `data`, its row in the original, or -1 if it was added
    # The objects of `data` that were given a new shape, by their row there.
    reshaped: frozenset[int] = field(default=frozenset(), kw_only=True)

    @cached_property
    def _dropped(self) -> Bools:
        """The original's objects whose outline or rotation goes, as the user has asked for boxes alone."""
        objects = self.original.objects
        if not (self.data.load_info.boxes_only and objects.shapes):
            return np.zeros(len(objects), bool)
        from reviewer.formats.writers.shapes.kinds import masked, rotated

        return masked(objects) | rotated(objects)

    @property
    def drops_shapes(self) -> bool:
        return bool(self._dropped.any())

    def edits(self) -> dict[int, Edit]:
        """For the objects that were changed or removed, by their row in the original."""
        old = self.origin[self.origin >= 0]
        before, after = self.original.objects.take(old), self.data.objects.take(slice(len(old)))
        relabelled, moved = before.label != after.label, (before.xywh != after.xywh).any(axis=1)
        moved |= self._dropped[old] | np.isin(np.arange(len(old)), list(self.reshaped))
        if before.shapes:  # a new class may have cost an object its keypoints
            from reviewer.formats.writers.shapes.kinds import keypoint_counts

            moved |= keypoint_counts(before) != keypoint_counts(after)
        ignored = (before.crowd != after.crowd) | (before.difficult != after.difficult)
        gone = np.setdiff1d(np.arange(len(self.original.objects)), old).tolist()
        edits = {row: Edit(int(self.original.objects.image[row]), removed=True) for row in gone}
        for row in np.flatnonzero(relabelled | moved | ignored).tolist():
            edits[int(old[row])] = self._edit(row, relabelled[row], moved[row], ignored[row])
        rows = np.flatnonzero(moved)
        olds = zip(self._shapes(before, rows), before.xywh[rows].tolist(), strict=True)
        for row, shape, (was, xywh) in zip(old[rows].tolist(), self._shapes(after, rows), olds, strict=True):
            edits[row] = edits[row]._replace(shape=shape, old_shape=was, old_xywh=xywh)
        return edits

    def additions(self) -> list[Edit]:
        objects, rows = self.data.objects, np.flatnonzero(self.origin < 0)
        ignored = objects.crowd | objects.difficult
        return [
            self._edit(row, True, True, ignored[row])._replace(shape=shape)
            for row, shape in zip(rows.tolist(), self._shapes(objects, rows), strict=True)
        ]

    def _edit(self, row: int, relabelled: bool, moved: bool, ignored: bool) -> Edit:
        objects = self.data.objects
        name = self.data.classes[objects.label[row]] if relabelled else None
        xywh = objects.xywh[row].tolist() if moved else None
        return Edit(int(objects.image[row]), name, xywh, float(objects.area[row]), bool(ignored))

    def _shapes(self, objects: Objects, rows: Ints) -> "Sequence[Shape | None]":
        if (shapes := objects.shapes) and self.data.load_info.boxes_only:
            shapes = replace(shapes, corners=None, masks=None)  # keypoints stay true wherever the box goes
        return shapes.each(rows) if shapes else [None] * len(rows)

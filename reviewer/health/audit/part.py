"""The images or objects behind one number of an audit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.splits import Splits
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.subset import Subset


@dataclass(frozen=True, eq=False)
class Part:
    """Each mapping is by a split's position, and leaves out the splits that hold nothing."""

    title: str
    splits: Splits
    of_objects: bool  # `rows` are of a split's objects, and else of its images
    rows: Mapping[int, Ints]
    files: Mapping[int, Sequence[Path]] = field(default_factory=dict)  # that are no image of the split

    @classmethod
    def where(cls, title: str, splits: Splits, of_objects: bool, masks: Mapping[int, Bools]) -> "Part":
        rows = {position: np.flatnonzero(mask) for position, mask in masks.items() if mask.any()}
        return cls(title, splits, of_objects, rows)

    def __len__(self) -> int:
        return sum(self.counts)

    @property
    def counts(self) -> list[int]:
        """For each split."""
        return [len(self.rows.get(i, ())) + len(self.files.get(i, ())) for i in range(len(self.splits))]

    def in_split(self, position: int | None) -> "Part":
        """None stands for all of them."""
        if position is None:
            return self
        rows = {i: each for i, each in self.rows.items() if i == position}
        files = {i: each for i, each in self.files.items() if i == position}
        return replace(self, title=f"{self.title} · {self.splits[position].name}", rows=rows, files=files)

    def images(self, position: int) -> Ints:
        """The rows of one split's images that it is, or that its objects are on."""
        rows = self.rows.get(position, np.zeros(0, np.intp))
        return np.unique(self.splits[position].data.objects.image[rows]) if self.of_objects else rows

    def as_images(self) -> "Part":
        return replace(self, of_objects=False, rows={i: self.images(i) for i in self.rows})

    def subset(self, position: int) -> Subset:
        """In the rows of one split. Where it is of images, the boxes are all the objects on them."""
        rows = self.rows.get(position, np.zeros(0, np.intp))
        if not self.of_objects:
            rows = np.flatnonzero(np.isin(self.splits[position].data.objects.image, rows))
        return Subset(self.title, self.images(position), Selection(objects=rows))

    def each(self) -> Iterator[tuple[int, int]]:
        """The split and the row of each, without `files`."""
        return ((position, int(row)) for position, rows in self.rows.items() for row in rows)

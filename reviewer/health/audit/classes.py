"""How many objects and images each class has in each split."""

import numpy as np

from reviewer.core.arrays import Bools, Grouping, Ints
from reviewer.core.splits import Splits
from reviewer.health.audit.part import Part

FEW_OBJECTS = 10
_RARE_SHARE = 0.1  # of the split's median class


class ClassCounts:
    """The arrays are (classes, splits). A class is a position in `names`, which joins those of all splits.

    A class is `rare` in a split with under ten objects there, or under a tenth of the median class's.
    """

    def __init__(self, splits: Splits) -> None:
        self._splits = splits
        self.names = list(dict.fromkeys(name for split in splits for name in split.data.classes))
        position = {name: i for i, name in enumerate(self.names)}
        # For each split, the class of each object.
        self.labels: list[Ints] = [
            np.array([position[name] for name in split.data.classes], np.intp)[split.data.objects.label]
            for split in splits
        ]
        count = len(self.names)
        self._by_class = [Grouping(labels, count) for labels in self.labels]
        on_images = [
            np.unique(split.data.objects.image.astype(np.int64) * count + labels) % max(count, 1)
            for split, labels in zip(splits, self.labels, strict=True)
        ]
        self.objects: Ints = np.column_stack([each.counts for each in self._by_class])
        self.images: Ints = np.column_stack([np.bincount(each, minlength=count) for each in on_images])
        self.unused: Bools = self.objects.sum(axis=1) == 0  # for each class: declared, but in no split
        self.absent: Bools = (self.objects == 0) & ~self.unused[:, None]
        medians = np.array([np.median(each[each > 0]) if each.any() else 0 for each in self.objects.T])
        self.rare: Bools = (self.objects > 0) & (self.objects < np.fmax(FEW_OBJECTS, _RARE_SHARE * medians))

    def remark(self, label: int, split: int) -> str:
        return "absent" if not self.objects[label, split] else "rare" if self.rare[label, split] else ""

    def part(self, label: int, split: int | None = None) -> Part:
        """The objects of a class. Its `as_images` gives their images."""
        positions = self._splits.distinct if split is None else [split]
        rows = {i: self._by_class[i].rows(label) for i in positions if self.objects[label, i]}
        return Part(self.names[label], self._splits, True, rows).in_split(split)

    def among(self, title: str, classes: Bools, split: int | None = None) -> Part:
        """The objects of several classes."""
        positions = self._splits.distinct if split is None else [split]
        masks = {position: classes[self.labels[position]] for position in positions}
        return Part.where(title, self._splits, True, masks).in_split(split)

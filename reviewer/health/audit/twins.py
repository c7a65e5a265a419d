"""Groups of duplicate pictures, and which of them leak from one split into another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewer.core.splits import Split, Splits
from reviewer.health.audit.part import Part

WHY = {"exact": "the same file", "near": "nearly the same picture", "augmented name": "augmented copies"}


class Twin(NamedTuple):
    split: int  # its position
    image: int  # a row of that split's images
    mirrored: bool = False  # against the group's first
    difference: str = ""  # of its labels from the first's, such as "1 more laser"


@dataclass(frozen=True, eq=False)
class TwinGroup:
    members: Sequence[Twin]  # in the order of the splits, so that any training image comes first
    why: str  # a key of `WHY`

    @property
    def across_splits(self) -> bool:
        return self.members[0].split != self.members[-1].split

    @property
    def labelled_differently(self) -> bool:
        return any(twin.difference for twin in self.members)

    def side_by_side(self, most: int) -> list[Twin]:
        """The members to show: one of each split, and then those that are labelled differently."""
        firsts = {twin.split: twin for twin in reversed(self.members)}
        chosen = sorted(self.members, key=lambda twin: (twin is not firsts[twin.split], not twin.difference))
        return sorted(chosen[:most])

    @property
    def description(self) -> str:
        """Such as "nearly the same picture, mirrored, labelled differently"."""
        mirrored = ["mirrored"] * any(twin.mirrored for twin in self.members)
        return ", ".join([WHY[self.why], *mirrored, *["labelled differently"] * self.labelled_differently])


def images_of(title: str, splits: Splits, twins: Sequence[Twin]) -> Part:
    masks = {position: np.zeros(len(split.data.images), bool) for position, split in enumerate(splits)}
    for twin in twins:
        masks[twin.split][twin.image] = True
    return Part.where(title, splits, False, masks)


def leaks_into(earlier: Split, later: Split) -> bool:
    """A model has learned from the training split, and was chosen on the validation split."""
    if earlier.role == "train":
        return later.role != "train"
    return earlier is not later and (earlier.role, later.role) in (("val", "test"), ("", ""))


def leaked_and_repeated(splits: Splits, groups: Sequence[TwinGroup]) -> tuple[Part, Part]:
    """The images with a twin that the model has met before, and the other images with an earlier twin.

    Without both, one image of each group remains.
    """
    leaked, repeated = list[Twin](), list[Twin]()
    for group in groups:
        met = {twin.split for twin in group.members}
        for twin in group.members[1:]:
            is_leak = any(
                leaks_into(splits[split], splits[twin.split]) for split in met if split <= twin.split
            )
            (leaked if is_leak else repeated).append(twin)
    by_name = {split.name: split for split in splits}
    for position, split in enumerate(splits):
        if split.same_as and leaks_into(by_name[split.same_as], split):
            leaked += [Twin(position, image) for image in range(len(split.data.images))]
    return images_of("Leaked images", splits, leaked), images_of("Repeated images", splits, repeated)

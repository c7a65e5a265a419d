"""Groups of pictures that are the same: by their bytes, then by their names, then by their pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.health.pictures.measures import PictureMeasures

Why = Literal["exact", "near", "augmented name"]


@dataclass(frozen=True, eq=False)
class DuplicateGroup:
    rows: tuple[int, ...]  # of the measures, rising. There are two or more
    why: Why  # the weakest reason that any member is here for
    # (members, 3, 3). Each takes an (x, y, 1) of the first picture to the same spot of a member, in fractions
    # of the upright width and height. It is NaN for a member that only its name ties to the first.
    transforms: Floats

    @property
    def mirrored(self) -> tuple[bool, ...]:
        """For each member, whether it is a mirror image of the first."""
        (a, b), (c, d) = self.transforms[:, :2, :2].transpose(1, 2, 0)
        return tuple((a * d < b * c).tolist())


def find_duplicates(
    measures: PictureMeasures, names: Sequence[str], progress: Progress = no_progress
) -> list[DuplicateGroup]:
    """In the order of their first rows. A picture is in one group at most."""
    if not measures.measured.any():
        return []
    from reviewer.health.pictures.grouping import Groups

    groups = Groups(measures, progress)
    groups.join_exact()
    groups.join_by_name(names)
    groups.join_near()
    found = []
    for rows in reported(sorted(map(sorted, groups.members.values())), "Listing the duplicates", progress):
        transforms = groups.transforms(rows)
        is_exact = len(set(measures.records["digest"][rows].tolist())) == 1
        why: Why = "exact" if is_exact else "augmented name" if np.isnan(transforms).any() else "near"
        found.append(DuplicateGroup(tuple(rows), why, transforms))
    return found

"""A whole dataset: the labels of each of its splits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note

Role = Literal["train", "val", "test", ""]


@dataclass(frozen=True, eq=False)
class Split:
    name: str  # as the dataset calls it, or "all" where it has no splits
    role: Role  # "" where the name does not say
    data: Dataset  # with no predictions. Splits may number their classes differently, so compare names
    same_as: str | None = (
        None  # an earlier split that is these very files, as when `val` names `train`'s folder
    )
    without_label_file: Sequence[int] = ()  # the rows of the images that are only a picture
    stray_pictures: Sequence[Path] = ()  # those among its pictures that belong to no image of any split
    stray_labels: Sequence[Path] = ()  # the label files that are left out for having no picture


@dataclass(frozen=True, eq=False)
class Splits:
    """Training first, then validation, then test."""

    splits: Sequence[Split]
    notes: Sequence[Note] = ()  # on the splits that could not be read

    def __iter__(self) -> Iterator[Split]:
        return iter(self.splits)

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, position: int) -> Split:
        return self.splits[position]

    @property
    def distinct(self) -> list[int]:
        """The positions of the splits, without those that are the same as an earlier one."""
        return [position for position, split in enumerate(self.splits) if split.same_as is None]

    def position_of(self, data: Dataset) -> int | None:
        """Of the split that `data` was loaded from. The two share their images by name, and not by row."""
        wanted = set(data.truth_images)
        labels = data.load_info.gt_labels

        def likeness(position: int) -> tuple[bool, int, bool]:
            split = self.splits[position]
            shared = len(wanted.intersection(split.data.images.names))
            return shared > 0 and split.data.load_info.gt_labels == labels, shared, split.role != "train"

        best = max(range(len(self)), key=likeness)
        return best if likeness(best)[1] else None

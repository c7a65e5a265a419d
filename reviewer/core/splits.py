"""A whole dataset: the labels of each of its splits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note

Role = Literal["train", "val", "test", ""]


@dataclass(frozen=True, eq=False)
class Split:
    name: str  # as the dataset calls it, or "all" where it has no splits
    role: Role  # "" where the name does not say
    data: Dataset  # with no predictions. Splits may number their classes differently, so compare names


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

    def position_of(self, data: Dataset) -> int | None:
        """Of the split that `data` was loaded from. The two share their images by name, and not by row."""
        wanted = set(data.truth_images)
        labels = data.load_info.gt_labels

        def likeness(position: int) -> tuple[int, bool, bool]:
            split = self.splits[position]
            shared = len(wanted.intersection(split.data.images.names))
            return shared, split.data.load_info.gt_labels == labels, split.role != "train"

        best = max(range(len(self)), key=likeness)
        return best if likeness(best)[0] else None

"""Where each box was read from: its file, and its record in that file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Ints


class RecordList(NamedTuple):
    """Records that are counted together: a file's lines, its annotations, or the shapes of one image."""

    file: Path | None = None  # None for boxes that come from no file
    # How a message names a record, such as "line {number}". `position` counts from 0, and `number` from 1.
    place: str = ""
    parent: int | str = ""  # for `place`: the image, task or track, in a file with a list for each

    def where(self, position: int) -> tuple[Path | None, str]:
        """A record's file and its place there, as `InputError` takes them."""
        return self.file, self.place.format(position=position, number=position + 1, parent=self.parent)


@dataclass(frozen=True, eq=False)
class Provenance:
    """The record of each row of a table of boxes. Several rows may come from one record."""

    lists: Sequence[RecordList]
    positions: Ints | range  # (n,) each record's position in its list, from 0. A range takes no memory
    list_index: Ints | None = None  # (n,) index into `lists`; None where all are in the first

    @classmethod
    def in_order(cls, file: Path | None, place: str, count: int) -> "Provenance":
        """For one list whose records are the rows."""
        return cls([RecordList(file, place)], range(count))

    def record(self, row: int) -> tuple[Path | None, int]:
        """A row's file, and the position of its record."""
        return self._list_of(row).file, int(self.positions[row])

    def where(self, row: int) -> tuple[Path | None, str]:
        """A row's file and its place there, as `InputError` takes them."""
        return self._list_of(row).where(int(self.positions[row]))

    def take(self, rows: Ints | Bools | slice) -> "Provenance":
        list_index = None if self.list_index is None else self.list_index[rows]
        return Provenance(self.lists, self.position_column()[rows], list_index)

    def concat(self, other: "Provenance") -> "Provenance":
        return Provenance(
            [*self.lists, *other.lists],
            np.concatenate([self.position_column(), other.position_column()]),
            np.concatenate([self.list_column(), other.list_column() + len(self.lists)]),
        )

    def position_column(self) -> Ints:
        """`positions`, always as an array."""
        if isinstance(self.positions, range):
            return np.arange(self.positions.start, self.positions.stop, dtype=np.int32)
        return self.positions

    def list_column(self) -> Ints:
        """`list_index`, always as an array."""
        return np.zeros(len(self.positions), np.int32) if self.list_index is None else self.list_index

    def _list_of(self, row: int) -> RecordList:
        return self.lists[0 if self.list_index is None else self.list_index[row]]

"""Joining twins into groups, without letting the frames of a video chain into one."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.progress import Progress, reported
from reviewer.health.pictures.index import NEIGHBOURS, Neighbours, best_orientation, signatures_of
from reviewer.health.pictures.measures import PictureMeasures
from reviewer.health.pictures.names import families_of
from reviewer.imaging.likeness import same_shot, same_source

_MOST_FAILURES = 3  # of one picture's neighbours, after which the less alike are not tried
_MOST_SOURCES = 3  # of one plain name, that a picture is compared with


class Groups:
    """Every row starts as a group of its own."""

    def __init__(self, measures: PictureMeasures, progress: Progress) -> None:
        self._digests, self._thumbnails = measures.records["digest"], measures.records["thumbnail"]
        self._signatures, self._progress = signatures_of(self._thumbnails), progress
        self._measured, self._usable = measures.measured, measures.measured & ~measures.blank
        self._distinct = self._usable.copy()  # without the later ones of exact copies
        self._group = np.arange(len(measures))
        self.members: dict[int, list[int]] = {}  # of the groups that have several
        # Rows that were matched by their pixels share a frame. Each has the transform from that to itself.
        self._frame, self._from_frame = self._group.copy(), np.tile(np.eye(3), (len(measures), 1, 1))

    def transforms(self, rows: Sequence[int]) -> Floats:
        """From the first of the rows to each. NaN where their pixels were not matched."""
        transforms: Floats = self._from_frame[rows] @ np.linalg.inv(self._from_frame[rows[0]])
        transforms[self._frame[rows] != self._frame[rows[0]]] = np.nan
        return transforms

    def _rows_with(self, row: int) -> list[int]:
        return self.members.get(int(self._group[row]), [row])

    def _join(self, row: int, other: int, transform: Floats | None) -> None:
        """Moves the other's whole group into the row's."""
        if self._group[row] == self._group[other]:
            return
        moved = np.array(self.members.pop(int(self._group[other]), [other]))
        self.members.setdefault(int(self._group[row]), [row]).extend(moved.tolist())
        self._group[moved] = self._group[row]
        if transform is not None:
            moved = moved[self._frame[moved] == self._frame[other]]
            self._from_frame[moved] @= (
                np.linalg.inv(self._from_frame[other]) @ transform @ self._from_frame[row]
            )
            self._frame[moved] = self._frame[row]

    def _join_if_same(self, row: int, other: int) -> bool:
        orientation = best_orientation(self._signatures[row], self._signatures[other])
        if orientation is None:
            return False
        transform = same_shot(self._thumbnails[row], self._thumbnails[other], orientation)
        if transform is not None:
            self._join(row, other, transform)
        return transform is not None

    def join_exact(self) -> None:
        firsts: dict[bytes, int] = {}
        for row in reported(
            np.flatnonzero(self._measured).tolist(), "Looking for duplicates", self._progress
        ):
            if (first := firsts.setdefault(self._digests[row], row)) != row:
                self._join(first, row, np.eye(3))
                self._distinct[row] = False

    def join_by_name(self, names: Sequence[str]) -> None:
        """Where different photos may have shared the name, the pixels must bear it out."""
        families = families_of(names)
        for done, family in enumerate(families):
            sources: list[int] = []
            for row in family.rows:
                self._progress("Comparing pictures of one name", done, len(families))
                if self._usable[row] and not any(
                    self._join_to_source(source, row, family.is_certain) for source in sources
                ):
                    sources = [row, *sources][:_MOST_SOURCES]

    def _join_to_source(self, source: int, row: int, is_certain: bool) -> bool:
        if len(self._rows_with(row)) > len(self._rows_with(source)):
            source, row = row, source  # so that the smaller group is the one to move
        if self._group[source] == self._group[row] or self._join_if_same(source, row):
            return True
        if is_same := is_certain or same_source(self._thumbnails[source], self._thumbnails[row]):
            self._join(source, row, None)
        return is_same

    def join_near(self) -> None:
        self._join_neighbours(np.flatnonzero(self._distinct))
        # In a large group all of a picture's neighbours are its own kind, which hides a twin group.
        large = [rows[0] for rows in self.members.values() if len(rows) > NEIGHBOURS]
        self._join_neighbours(np.array(large, int))

    def _join_neighbours(self, rows: Ints) -> None:
        """Each group in turn takes in its twins, and is then settled."""
        neighbours = Neighbours(self._signatures, rows, self._group, self._progress)
        settled, attached = np.zeros((2, len(self._group)), bool)
        for done, leader in enumerate(rows.tolist()):
            if settled[self._group[leader]] or not neighbours[leader]:
                continue
            settled[self._group[leader]] = True
            own = list(self._rows_with(leader))
            for row in own:
                self._gather(row, neighbours, settled, (done, len(rows)))
            if len(self._rows_with(leader)) == len(own):
                # Its twins may all have been taken. It then goes with one, but brings no others after it.
                attached[own] = True
                hosts = [row for row in neighbours[leader] if settled[self._group[row]] and not attached[row]]
                for host in hosts[:_MOST_FAILURES]:
                    if self._join_if_same(host, leader):
                        break

    def _gather(self, leader: int, neighbours: Neighbours, settled: Bools, step: tuple[int, int]) -> None:
        """Spreads from neighbour to neighbour, for as long as they match the leader itself."""
        waiting = deque([leader])
        while waiting:
            row, failures = waiting.popleft(), 0
            for other in neighbours[row]:
                if settled[self._group[other]]:
                    continue
                self._progress("Comparing similar pictures", *step)
                if self._join_if_same(leader, other):
                    waiting.append(other)
                    continue
                # No picture is parted from its likest twin merely for lying at the edge of a group.
                if row == leader or neighbours[other][0] != row or not self._join_if_same(row, other):
                    failures += 1
                if failures == _MOST_FAILURES:
                    break

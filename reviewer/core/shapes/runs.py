"""Masks as runs of pixels. No mask is ever expanded to its pixels, so the work follows its outline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints, chunks, expand_ranges, offsets
from reviewer.core.cached import cached_property
from reviewer.core.shapes.ragged import Ragged

MOST_PIXELS = 2**31 - 1  # of one mask's picture, so that a position fits in 32 bits
_BLOCK_RUNS = 30_000  # so that the temporary arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Runs:
    """Pixels are numbered down each column in turn, as in COCO, so pixel (x, y) is x * height + y.

    A mask that is 3 high and has just its second column set is the one run `[3, 6]`.
    """

    runs: Ragged  # for each mask, (runs, 2) int32: the first pixel, and the one after the last. They rise
    heights: Ints  # of each mask's picture

    def __len__(self) -> int:
        return len(self.runs)

    def take(self, rows: Ints) -> "Runs":
        return Runs(self.runs.take(rows), self.heights[rows])

    @classmethod
    def concat(cls, parts: Sequence["Runs"]) -> "Runs":
        heights = np.concatenate([part.heights for part in parts])
        return cls(Ragged.concat([part.runs for part in parts]), heights)

    @cached_property
    def _lengths(self) -> Ints:
        lengths: Ints = self.runs.values[:, 1] - self.runs.values[:, 0]
        return lengths

    @cached_property
    def areas(self) -> Floats:
        return self.runs.reduce(np.add, self._lengths).astype(float)

    @cached_property
    def extents(self) -> Floats:
        """(n, 4) the box around each mask's pixels. It is all 0 for an empty mask."""
        runs, filled = self.runs, np.flatnonzero(self.runs.lengths)
        heights = np.repeat(self.heights.astype(np.uint32), runs.lengths)
        tops = (runs.values[:, 0].view(np.uint32) % heights).view(np.int32)
        top, bottom = runs.reduce(np.minimum, tops), runs.reduce(np.maximum, tops + self._lengths)
        top[bottom > self.heights] = 0  # a run goes on into the next column
        left = runs.values[runs.bounds[filled], 0] // self.heights[filled]
        right = (runs.values[runs.bounds[filled + 1] - 1, 1] - 1) // self.heights[filled] + 1
        extents = np.zeros((len(self), 4))
        extents[filled, 0], extents[filled, 2] = left, right - left
        extents[:, 1], extents[:, 3] = top, np.minimum(bottom, self.heights) - top
        return extents

    @cached_property
    def _running_area(self) -> tuple[Floats, Floats]:
        """With the masks laid end to end: each run's two ends, and how many set pixels precede each."""
        starts = np.repeat(np.arange(len(self)) * float(MOST_PIXELS + 1), self.runs.lengths * 2)
        return self.runs.values.ravel() + starts, np.repeat(offsets(self._lengths).astype(float), 2)[1:-1]

    def shared(self, rows: Ints, other: "Runs", other_rows: Ints) -> Floats:
        """How many pixels each of `rows` shares with its partner in `other`, whose picture is the same size.

        What a run shares with a mask is the difference between that mask's running area at the run's ends.
        """
        result, counts = np.zeros(len(rows)), self.runs.lengths[rows]
        if not len(other.runs.values):
            return result
        ends, running = other._running_area
        limits = 2 * other.runs.bounds
        order = np.argsort(other_rows, kind="stable")  # a block then needs only a few of the other masks
        for first, stop in chunks(offsets(counts[order]), _BLOCK_RUNS):
            pairs = order[first:stop]
            partners, lengths = other_rows[pairs], counts[pairs]
            needed = slice(limits[partners[0]], limits[partners[-1] + 1])
            if needed.start < needed.stop:
                own = self.runs.values.take(expand_ranges(self.runs.bounds[rows[pairs]], lengths), axis=0)
                at = np.repeat(partners * float(MOST_PIXELS + 1), lengths * 2)
                at += own.ravel()
                before = np.interp(at, ends[needed], running[needed])
                result[pairs] = Ragged.of(own, lengths).reduce(np.add, before[1::2] - before[::2])
        return result

    def columns(self, row: int) -> Ints:
        """(n, 3) one mask as upright strokes, none of which touch in a column: x, top and bottom."""
        runs, height = self.runs[row].astype(np.intp), max(int(self.heights[row]), 1)
        ends, times = np.unique(runs, return_counts=True)
        start, stop = ends[times == 1].reshape(-1, 2).T
        spans = (stop - 1) // height - start // height + 1
        x = expand_ranges(start // height, spans)
        top, bottom = (np.clip(np.repeat(end, spans) - x * height, 0, height) for end in (start, stop))
        return np.column_stack([x, top, bottom])

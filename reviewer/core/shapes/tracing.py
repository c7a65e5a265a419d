"""From a mask's pixels back to polygons, which follow the pixels' edges and so hold exactly those pixels."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import Floats, Ints


def traced(columns: Ints) -> list[Floats]:
    """The closed loops, each (points, 2), around `Runs.columns`. A hole is a loop too: fill them even-odd."""
    x, top, bottom = columns.T
    # Each end of a stroke is an edge one pixel long. A corner is where only one such edge ends.
    ends = np.concatenate([(x + right) << 32 | y for right in (0, 1) for y in (top, bottom)])
    ends, times = np.unique(ends, return_counts=True)
    corners = np.column_stack(np.divmod(ends[times == 1], 1 << 32))
    # Corners pair up down each column, as they are now sorted, and likewise along each row.
    by_row = np.lexsort(corners.T).reshape(-1, 2)
    beside = np.empty(len(corners), np.intp)
    beside[by_row] = by_row[:, ::-1]
    across, seen, loops = beside.tolist(), bytearray(len(corners)), []
    for corner in range(len(corners)):
        loop: list[int] = []
        while not seen[corner]:
            loop += corner, across[corner]
            seen[corner] = seen[across[corner]] = True
            corner = across[corner] ^ 1
        if loop:
            loops.append(corners[loop].astype(float))
    return loops


def joined(loops: Sequence[Floats]) -> Floats:
    """One polygon for several loops. It goes to each and back by the same line, which covers nothing."""
    main, *others = sorted(loops, key=len, reverse=True)
    detours: dict[int, list[Floats]] = {}
    for loop in others:
        leaves = int(np.abs(main - loop[0]).sum(axis=1).argmin())
        loop = np.roll(loop, -int(np.abs(loop - main[leaves]).sum(axis=1).argmin()), axis=0)
        detours.setdefault(leaves, []).extend([main[leaves, None], loop, loop[:1]])
    places = sorted(detours)
    first, *pieces = np.split(main, places)
    rest = (part for place, piece in zip(places, pieces, strict=True) for part in (*detours[place], piece))
    return np.concatenate([first, *rest])

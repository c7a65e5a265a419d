"""The lines of a YOLO label file.

Ultralytics skips an image whose file mixes boxes with polygons, has an empty row, or goes beyond 0 to 1.
"""

import re
from collections.abc import Iterable

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.formats.pairing.frames import as_xywh
from reviewer.formats.writers.common import digits, rectangle
from reviewer.imaging.frames import FRACTIONS, clipped

TOLERANCE = 0.01  # by which Ultralytics lets a number pass 0 or 1


def cells_of(line: str) -> list[str]:
    """Empty for a comment. Commas part the cells, unless spaces do; then they are decimal commas."""
    if not (line := line.strip()) or line.startswith("#"):
        return []
    line = line.strip(",; \t")
    cells = re.split(r"[;\s]+|,\s+", line)
    return [cell.replace(",", ".") for cell in cells] if len(cells) > 4 else re.split(r"[,;\s]+", line)


def row_text(label: object, numbers: Iterable[float]) -> str:
    return " ".join([str(label), *map(digits, numbers)]) + "\n"


def centred(xywh: Floats) -> Floats:
    return np.concatenate([xywh[..., :2] + xywh[..., 2:] / 2, xywh[..., 2:]], axis=-1)


def beyond(boxes: Floats, tolerance: float = TOLERANCE) -> Bools:
    """Which of these centred boxes have a number beyond 0 to 1."""
    return np.asarray((abs(boxes - 0.5) > 0.5 + tolerance).any(axis=1))


def widths_of(lines: Iterable[str]) -> set[int]:
    """How many numbers the rows have after their class. A class alone is an empty mask, and has no box."""
    return {len(cells) - 1 for cells in map(cells_of, lines) if len(cells) > 1}


def has_empty_row(lines: Iterable[str]) -> bool:
    """Whether a row is a class alone, as an empty mask leaves it."""
    return any(len(line.split()) == 1 and len(cells_of(line)) == 1 for line in lines)


def is_mixed(lines: Iterable[str]) -> bool:
    """Of a file that may hold polygons."""
    return len(widths := widths_of(lines)) > 1 and 4 in widths


def repaired(lines: list[str], polygons: bool) -> list[str]:
    """Without empty rows, with overhanging boxes cut, and with boxes among `polygons` as rectangles."""
    as_polygons = polygons and is_mixed(lines)

    def repair(line: str) -> str:
        cells = cells_of(line)
        if 0 < len(cells) < 5:
            return ""
        if not cells or (polygons and len(cells) > 5):
            return line
        numbers = np.array([cells[1:5]], float)
        box, overhangs = as_xywh(numbers, "cxcywh")[0], beyond(numbers).any()
        if overhangs and not (box := clipped(box, FRACTIONS))[2:].all():
            return ""
        if as_polygons:
            return row_text(cells[0], rectangle(box))
        return row_text(cells[0], [*centred(box), *map(float, cells[5:])]) if overhangs else line

    return list(map(repair, lines))

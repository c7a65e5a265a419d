"""What is known of each picture after one look at it, and which pictures are poor."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.progress import Progress, no_progress

_DARK_BRIGHTNESS, _DARK_HIGHLIGHTS = 0.15, 0.25  # both are under these
_NIGHT_BRIGHTNESS, _NIGHT_HIGHLIGHTS = 0.06, 0.5  # or both are under these
_BLOWN_OUT_SHARE = 0.4
_BACKDROP_BORDER = 0.98
_BLURRED_SHARPNESS = 0.175
_BLANK_CONTRAST = 0.004  # one grey level


@dataclass(frozen=True, eq=False)
class PictureMeasures:
    """A row for each path. The figures are from 0 to 1, and NaN where there is no readable picture."""

    records: NDArray[Any]  # of `reading.RECORD`
    problems: Sequence[str]  # why a file cannot be read. "" if it can, or if there is no path

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, rows: slice | Ints) -> "PictureMeasures":
        """Some of the rows, such as one split's. A slice copies no thumbnails."""
        return PictureMeasures(self.records[rows], [self.problems[row] for row in np.arange(len(self))[rows]])

    def _figure(self, name: str) -> Floats:
        return np.where(self.measured, self.records[name].astype(float), np.nan)

    @property
    def brightness(self) -> Floats:
        return self._figure("brightness")

    @property
    def contrast(self) -> Floats:
        return self._figure("contrast")

    @property
    def sharpness(self) -> Floats:
        """It is also NaN for a picture without edges."""
        return self._figure("sharpness")

    @property
    def sizes(self) -> Floats:
        """(n, 2): the upright width and height, in pixels."""
        return np.where(self.measured[:, None], self.records["size"], np.nan)

    @property
    def measured(self) -> Bools:
        return self.records["size"][:, 0] > 0

    @property
    def unreadable(self) -> Bools:
        """An image without a path has no picture, which is another matter."""
        return np.array([bool(problem) for problem in self.problems], bool)

    @property
    def dark(self) -> Bools:
        """A bright subject on black, such as a scan, is not dark."""
        brightness, highlights = self.brightness, self._figure("highlights")
        dim = (brightness < _DARK_BRIGHTNESS) & (highlights < _DARK_HIGHLIGHTS)
        return dim | (brightness < _NIGHT_BRIGHTNESS) & (highlights < _NIGHT_HIGHLIGHTS)

    @property
    def blown_out(self) -> Bools:
        """A subject with white all around it, such as a product or a page, is not blown out."""
        on_white = (self._figure("white_border") > _BACKDROP_BORDER) & (self.contrast > 0.05)
        return (self._figure("white") > _BLOWN_OUT_SHARE) & ~on_white

    @property
    def blurred(self) -> Bools:
        return self.sharpness < _BLURRED_SHARPNESS

    @property
    def blank(self) -> Bools:
        """Of one shade all over."""
        return self.contrast < _BLANK_CONTRAST


def measure_pictures(paths: Sequence[Path | None], progress: Progress = no_progress) -> PictureMeasures:
    """Reads only the files that the cache does not know, and each of those once."""
    from reviewer.health.pictures.reading import RECORD, records_of

    first_rows: dict[Path | None, int] = {}
    firsts = [first_rows.setdefault(path, row) for row, path in enumerate(paths)]
    records, problems = np.zeros(len(paths), RECORD), [""] * len(paths)
    for path, record in records_of([path for path in first_rows if path], progress):
        if isinstance(record, str):
            problems[first_rows[path]] = record
        else:
            records[first_rows[path]] = np.frombuffer(record, RECORD)[0]
    for row, first in enumerate(firsts):
        if row != first:
            records[row], problems[row] = records[first], problems[first]
    return PictureMeasures(records, problems)

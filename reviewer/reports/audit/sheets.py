"""What each number of the HTML report opens: a sheet with some of its pictures or boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from reviewer.health.audit.part import Part

MOST_ON_SHEET = 12
MOST_THUMBNAILS = 800


class Shown(NamedTuple):
    split: int
    is_object: bool  # or else an image
    row: int

    @property
    def key(self) -> str:
        """Its thumbnail's id in the page."""
        return f"{'b' if self.is_object else 'i'}{self.split}-{self.row}"


@dataclass(frozen=True)
class Sheet:
    key: str
    title: str
    count: int
    shown: Sequence[Shown]
    files: Sequence[tuple[int, str]]  # the split and name of those that are no image
    is_urgent: bool  # it gets its thumbnails before the others


class Sheets:
    def __init__(self) -> None:
        self.all: list[Sheet] = []
        self._keys: dict[tuple[object, ...], str] = {}

    def add(self, part: Part, is_urgent: bool = False) -> str:
        """Gives the sheet's id in the page. The examples are spread evenly over the part."""
        by_split = [
            [Shown(split, part.of_objects, int(rows[nth])) for nth in _spread(len(rows))]
            for split, rows in part.rows.items()
        ]
        shown = _in_turn(by_split)[:MOST_ON_SHEET]
        files = [(split, path.name) for split, paths in part.files.items() for path in paths[:MOST_ON_SHEET]]
        files = files[: MOST_ON_SHEET - len(shown)]
        if (content := (part.title, len(part), *shown, *files)) not in self._keys:
            self._keys[content] = key = f"s{len(self.all)}"
            self.all.append(Sheet(key, part.title, len(part), shown, files, is_urgent))
        return self._keys[content]

    def wanted(self) -> list[Shown]:
        """In the order in which they get thumbnails: each sheet has its first before any has a second."""
        urgent, others = (
            [sheet.shown for sheet in self.all if sheet.is_urgent == each] for each in (True, False)
        )
        return [*_in_turn(urgent), *_in_turn(others)]


def _spread(count: int) -> list[int]:
    spread: list[int] = np.linspace(0, count - 1, min(count, MOST_ON_SHEET)).round().astype(int).tolist()
    return spread


def _in_turn(lists: Iterable[Sequence[Shown]]) -> list[Shown]:
    return [each for turn in zip_longest(*lists) for each in turn if each is not None]

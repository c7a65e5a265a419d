"""Which pictures Roboflow made from one photo, to judge by names such as `a_jpg.rf.<hash>.jpg`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.formats.image_names import before_roboflow, tidy, without_suffix

# What cameras, browsers and scripts call a picture, whatever it shows.
_COMMON_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        im img image images imagen pic picture photo foto frame vid video clip screen shot screenshot capture
        scan download untitled unnamed default hqdefault maxresdefault copy of new file sample data test train
        val valid out output dsc dji mvi jpg jpeg png mp mov avi
        """,
    )
)
_LONG_NUMBER = 8  # digits, as in a date or an id. A counter has fewer
_MOST_VERSIONS = 50  # that Roboflow makes of one photo


class Family(NamedTuple):
    rows: list[int]
    is_certain: bool  # or else different photos may well have shared the name


def families_of(names: Sequence[str]) -> list[Family]:
    by_source: defaultdict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(names):
        file = tidy(name).rpartition("/")[2]
        if ".rf." in file and (source := before_roboflow(file)) != without_suffix(file):
            by_source[source].append(row)
    return [
        Family(rows, len(rows) <= _MOST_VERSIONS and not is_plain(source))
        for source, rows in by_source.items()
        if len(rows) > 1
    ]


def is_plain(name: str) -> bool:
    """`1`, `image`, `IMG_0042` and `car7` are. `harbour`, `sharks_mp4-14` and `20240131_101500` are not."""
    digits = sum(map(str.isdigit, name))
    words = re.findall(r"[^\W\d_]+", name.lower())
    is_counted = len(words) == 1 and digits > 0
    is_common = all(len(word) == 1 or word in _COMMON_WORDS for word in words)
    return digits < _LONG_NUMBER and (is_counted or is_common)

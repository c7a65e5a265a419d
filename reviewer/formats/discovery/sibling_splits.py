"""Finding the other splits of a dataset from the path of one, such as `labels/val` or `valid/labels`."""

import re
from pathlib import Path

from reviewer.formats.io.files import absolute, exists, listing
from reviewer.formats.splits import SPLIT_NAME, split_word

_LEVELS = 3  # how far up a path the split may be named


def sibling_splits(path: Path) -> dict[str, Path]:
    """By the names of their splits, the paths that differ from this one only in the split that they name.

    It is among them, as it was given. Where it has no siblings there are none at all.
    """
    whole = absolute(path)
    for named in [whole, *whole.parents][:_LEVELS]:
        for own in reversed(list(SPLIT_NAME.finditer(named.name))):
            found = _named_alike(named, own, whole.relative_to(named))
            if len(found) > 1:
                return found | {own[0]: path}
    return {}


def _named_alike(named: Path, own: re.Match[str], below: Path) -> dict[str, Path]:
    """A year must be the same, since `train2014` does not go with `val2017`."""
    before, after = named.name[: own.start()], named.name[own.end() :]
    found = {}
    for name in sorted(name for names in listing(named.parent) for name in names):
        other = SPLIT_NAME.fullmatch(name[len(before) : len(name) - len(after)])
        if other and other[2] == own[2] and name == f"{before}{other[0]}{after}":
            renamed = below.as_posix().replace(own[1], other[1])  # as in val/val.json
            paths = (named.parent / name / each for each in (renamed, below))
            if path := next(filter(exists, paths), None):
                found[other[0]] = path
    return found


def folder_of_split(folder: Path, split: str) -> Path | None:
    """A split's own folder beside this one or within it, as `images/train` is to `images/val` or `images`."""
    word = split_word(split).partition("/")[0]
    within = {name: folder / name for name in listing(folder)[1] if SPLIT_NAME.fullmatch(name)}
    folders = sibling_splits(folder) | within
    alike = [name for name in folders if word and split_word(name).partition("/")[0] == word]
    return folders[max(alike, key=lambda name: split_word(name) == split_word(split))] if alike else None

"""Where a truth's review is kept, unless the user names a file.

A truth is known by its path, which outlasts a change of its labels, and by its content, which outlasts a
move. For each, a small file in the user's data folder points to the review that was last written to.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from reviewer.core.dataset import Dataset
from reviewer.core.files import write_file
from reviewer.core.notes import InputError
from reviewer.formats.files import exists
from reviewer.review.file import SUFFIX


def reviews_folder() -> Path:
    """`XDG_DATA_HOME` moves it, on every system."""
    return Path(
        os.environ.get("XDG_DATA_HOME") or platformdirs.user_data_dir(), "detection-reviewer", "reviews"
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _content_key(data: Dataset) -> str:
    """The same in any order of rows, and whatever images and classes a model adds."""
    objects = data.objects
    if not len(objects):
        return _digest(ascii(sorted(data.images.names)).encode())
    names, columns = [], []
    for every, index in ((data.images.names, objects.image), (data.classes, objects.label)):
        used, position = np.unique(index, return_inverse=True)
        ordered, place = np.unique([every[each] for each in used.tolist()], return_inverse=True)
        names.append(ordered.tolist())
        columns.append(place[position])
    rows = np.column_stack([*columns, objects.xywh])
    return _digest(ascii(names).encode() + np.sort(rows.view("S48").ravel()).tobytes())


class Home:
    def __init__(self, data: Dataset) -> None:
        folder, source, keys = reviews_folder(), data.source, [_content_key(data)]
        if source:
            keys.insert(0, _digest(ascii((os.path.realpath(source.gt), source.split or "val")).encode()))
        stem = re.sub(r"[^\w-]+", "-", source.gt.absolute().stem)[:40] if source else "arrays"
        self._pointers = [folder / "index" / key for key in keys]
        self._default = folder / f"{stem}-{keys[0]}{SUFFIX}"

    def find(self) -> Path:
        """The review of this truth, or the path that a new one would have."""
        first, *others = map(_target, self._pointers)
        return next(
            (path for path in (first, self._default, *others) if path and exists(path)), self._default
        )

    def point_to(self, review: Path) -> None:
        """No verdict depends on this, so a data folder that cannot be written to is no obstacle."""
        for pointer in self._pointers:
            if _target(pointer) != review:
                with suppress(InputError):
                    write_file(pointer, os.fsencode(review))


def _target(pointer: Path) -> Path | None:
    try:
        return Path(os.fsdecode(pointer.read_bytes()))
    except OSError:
        return None

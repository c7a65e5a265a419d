"""Where a truth's review is kept, unless the user names a file.

Small files in the user's data folder list the reviews by three keys: the truth's path, which outlasts a
change of its labels; its content, which outlasts a move; and its images' names, which outlast both. A key
only suggests a review. The evidence in that review decides.
"""

import glob
import hashlib
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import platformdirs

from reviewer.core.dataset import Dataset
from reviewer.core.files import write_file
from reviewer.core.notes import InputError, Note, counted
from reviewer.formats.files import exists, real
from reviewer.review.adoption import adopted, lacks_evidence, speaks_for
from reviewer.review.evidence import UNKNOWN
from reviewer.review.file import SUFFIX, ReviewFile
from reviewer.review.overlay import Review

_MOST_LISTED = 20  # reviews under one key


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
        return _names_key(data)
    names, columns = [], []
    for every, index in ((data.images.names, objects.image), (data.classes, objects.label)):
        used, position = np.unique(index, return_inverse=True)
        ordered, place = np.unique([every[each] for each in used.tolist()], return_inverse=True)
        names.append(ordered.tolist())
        columns.append(place[position])
    rows = np.column_stack([*columns, objects.xywh])
    return _digest(ascii(names).encode() + np.sort(rows.view("S48").ravel()).tobytes())


def _names_key(data: Dataset) -> str:
    return _digest(ascii(sorted(data.truth_images)).encode())


class Home:
    def __init__(self, data: Dataset) -> None:
        self._data, self._folder, source = data, reviews_folder(), data.source
        path_key = content_key = _content_key(data)
        if source:
            path_key = _digest(ascii((os.path.realpath(source.gt), source.split or "val")).encode())
        self._indexes = [self._folder / "index" / key for key in (path_key, content_key, _names_key(data))]
        stem = re.sub(r"[^\w-]+", "-", source.gt.absolute().stem)[:40] if source else "arrays"
        self._stem = f"{stem}-{path_key}"

    def find(self, review: Review) -> tuple[ReviewFile, list[Note]]:
        """The review of this truth, or a new one. A file that cannot be read is given unread.

        `review` is an empty one of the same data.
        """
        at_path, by_content, by_names = map(_listed, self._indexes)
        at_path += sorted(self._folder.glob(f"{glob.escape(self._stem)}*{SUFFIX}"))
        moved, damaged, originals, strangers = [], [], [], []
        for path in filter(exists, dict.fromkeys([*at_path, *by_content, *by_names])):
            file = ReviewFile(path)
            try:
                file.catch_up()
            except InputError:
                damaged += [ReviewFile(path)] * (path in at_path)
                continue
            if not self._is_about(file, review, path in at_path):
                strangers += [file] * (path in at_path)
            elif self._is_owned(file):
                return file, []
            elif (labels := self._labels_of(file)) is None or not exists(labels):
                moved.append(file)
            elif path in at_path or path in by_content:
                originals.append(file)
        if moved or damaged:
            return [*moved, *damaged][0], []
        return self._new(review, originals, strangers)

    def vouches_for(self, file: ReviewFile) -> bool:
        """Whether a file of version 1, which holds no evidence, was written on exactly these labels."""
        return file.version == 1 and file.path in _listed(self._indexes[1])

    def _is_about(self, file: ReviewFile, review: Review, at_path: bool) -> bool:
        entries = file.entries.values()
        if review.recogniser.resembles(entries) or self.vouches_for(file):
            return True
        found = speaks_for(entries, review)
        nothing_tells = all(lacks_evidence(each) or each.evidence == UNKNOWN for each in entries)
        return at_path and nothing_tells if found is None else found

    @staticmethod
    def _labels_of(file: ReviewFile) -> Path | None:
        """Those that it was last written on; None for arrays."""
        mark = file.bookmark
        return mark.labels or mark.setup.sources[0].gt if mark and mark.setup.sources else None

    def _is_owned(self, file: ReviewFile) -> bool:
        source, labels = self._data.source, self._labels_of(file)
        if source is None or labels is None:
            return source is None and labels is None
        return real(labels) in map(real, (source.gt, self._data.understood.gt_labels or source.gt))

    def _new(
        self, review: Review, originals: list[ReviewFile], strangers: list[ReviewFile]
    ) -> tuple[ReviewFile, list[Note]]:
        """A copy of a dataset starts with the original's entries."""
        paths = (self._folder / f"{self._stem}{f'-{nth}' * (nth > 1)}{SUFFIX}" for nth in count(1))
        file, notes = ReviewFile(next(path for path in paths if not exists(path))), []
        if originals and (entries := list(originals[0].entries.values())):
            trusted = self.vouches_for(originals[0]) or bool(speaks_for(entries, review))
            file.start_with(adopted(entries, review, trusted))
            message = (
                f"This is a copy of {self._labels_of(originals[0])}. Its review starts with that one's "
                f"{counted(len(entries), 'entry', 'entries')}, and from now on the two are kept apart."
            )
            notes.append(Note("review-copied", message))
        elif strangers:
            message = (
                "Other data was reviewed at this path, so this data starts a review of its own. The earlier "
                f"one is kept in {strangers[0].path}."
            )
            notes.append(Note("review-of-other-data", message))
        return file, notes

    def point_to(self, review: Path) -> None:
        """No verdict depends on this, so a data folder that cannot be written to is no obstacle."""
        for index in self._indexes:
            if (listed := _listed(index))[:1] != [review]:
                newest_first = list(dict.fromkeys([review, *listed]))[:_MOST_LISTED]
                with suppress(InputError):
                    write_file(index, b"\0".join(map(os.fsencode, newest_first)))


def _listed(index: Path) -> list[Path]:
    try:
        return [Path(os.fsdecode(each)) for each in index.read_bytes().split(b"\0") if each]
    except (OSError, ValueError):
        return []

"""Where a truth's review is kept, unless the user names a file.

Small files in the user's data folder list the reviews by three keys: the truth's path, which outlasts a
change of its labels; its content, which outlasts a move; and its images' names, which outlast both. A key
only suggests a review. The evidence in that review decides.
"""

import glob
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, takewhile
from operator import eq
from pathlib import Path
from typing import Literal

import numpy as np
import platformdirs

from reviewer.core.dataset import Dataset
from reviewer.core.files import write_file
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import REVIEW_SUFFIX
from reviewer.formats.io.files import absolute, exists, real
from reviewer.review.judging.review import Review
from reviewer.review.storage.file import ReviewFile
from reviewer.review.storage.missing_evidence import Trust, trust_in, with_inferred_evidence
from reviewer.review.verdicts import Entry

_MOST_LISTED = 20  # reviews under one key

# What a review is to a truth. An original is of the same data, which is still there under another path.
_Kind = Literal["own", "moved", "original", "other data", "unreadable"]


def reviews_folder() -> Path:
    """`XDG_DATA_HOME` moves it, on every system."""
    data_folder = os.environ.get("XDG_DATA_HOME") or platformdirs.user_data_dir()
    return Path(data_folder, "detection-reviewer", "reviews")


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
        ordered, rank = np.unique([every[each] for each in used.tolist()], return_inverse=True)
        names.append(ordered.tolist())
        columns.append(rank[position])
    rows = np.column_stack([*columns, objects.xywh])
    return _digest(ascii(names).encode() + np.sort(rows.view("S48").ravel()).tobytes())


def _names_key(data: Dataset) -> str:
    return _digest(ascii(sorted(data.truth_images)).encode() + b"unlabelled" * data.load_info.unlabelled)


def _path_key(truth: Path, split: str | None = None) -> str:
    return _digest(ascii((os.path.realpath(truth), split or "val")).encode())


class ReviewIndex:
    """Finds one truth's review among those in the data folder, and lists it there."""

    def __init__(self, data: Dataset) -> None:
        self._folder, self._source = reviews_folder(), data.source
        self._labels = data.load_info.gt_labels or (data.source and absolute(data.source.gt))
        path_key = content_key = _content_key(data.whole or data)
        # A checked image of a labelled dataset would be taken for an empty one, so the two never meet.
        self._unlabelled = "no labels" if data.load_info.unlabelled else None
        if source := data.source:
            path_key = _path_key(source.gt, self._unlabelled or source.split)
        self._indexes = [self._folder / "index" / key for key in (path_key, content_key, _names_key(data))]
        stem = re.sub(r"[^\w-]+", "-", source.gt.absolute().stem)[:40] if source else "arrays"
        self._stem = f"{stem}-{path_key}"

    def find(self, reviews: Sequence[Review]) -> tuple[ReviewFile, list[Note]]:
        """The review of this truth, or a new one. `reviews` are empty ones of the open models."""
        at_path, by_content, by_names = map(self._listed, self._indexes)
        at_path += sorted(self._folder.glob(f"{glob.escape(self._stem)}*{REVIEW_SUFFIX}"))
        if self._source:  # a review of the default split may have verdicts on this one's images
            by_names += self._listed(self._folder / "index" / _path_key(self._source.gt, self._unlabelled))
        found: dict[_Kind, list[ReviewFile]] = defaultdict(list)
        for path in filter(exists, dict.fromkeys([*at_path, *by_content, *by_names])):
            kind = self._kind_of(file := ReviewFile(path), reviews, path in at_path)
            if kind == "own":
                return file, []
            if kind == "moved" or path in at_path or (kind == "original" and path in by_content):
                found[kind].append(file)

        if moved := found["moved"]:
            file = max(moved, key=self._likeness)
            text = "This data is taken to be {labels}, moved, and carries on with its review."
            is_a_guess = len(moved) + len(found["original"]) > 1
            return file, [Note("review-moved", text, labels=_labels_of(file))] if is_a_guess else []
        if found["unreadable"]:
            return ReviewFile(found["unreadable"][0].path), []  # reading it will say why
        paths = (self._folder / f"{self._stem}{f'-{nth}' * (nth > 1)}{REVIEW_SUFFIX}" for nth in count(1))
        new = ReviewFile(next(path for path in paths if not exists(path)))
        if found["original"] and (original := found["original"][0]).entries:
            new.start_with(self.with_evidence(original, reviews))
            text = (
                "This is a copy of {labels}. Its review starts with that one's {count:# entry|# entries}, "
                "and from now on the two are kept apart."
            )
            return new, [Note("review-copied", text, labels=_labels_of(original), count=len(new.entries))]
        if found["other data"] and not found["original"]:
            text = (
                "Other data was reviewed at this path, so this data starts a review of its own. The earlier "
                "one is kept in {earlier}."
            )
            return new, [Note("review-of-other-data", text, earlier=found["other data"][0].path)]
        return new, []

    def with_evidence(self, file: ReviewFile, reviews: Sequence[Review]) -> list[Entry]:
        """The file's entries. Those of version 1, which stored no evidence, get what can be inferred."""
        return with_inferred_evidence(file.entries.values(), reviews, self._trust_in(file, reviews))

    def _trust_in(self, file: ReviewFile, reviews: Sequence[Review]) -> Trust:
        same_content = file.version == 1 and file.path in self._listed(self._indexes[1])
        return Trust.SAME_LABELS if same_content else trust_in(file.entries.values(), reviews)

    def _kind_of(self, file: ReviewFile, reviews: Sequence[Review], at_path: bool) -> _Kind:
        try:
            file.catch_up()
        except InputError:
            return "unreadable"
        entries, labels = file.entries.values(), _labels_of(file)
        if not (
            reviews[0].recogniser.resembles(entries)
            or self._trust_in(file, reviews) is not Trust.NONE
            or (at_path and not any(map(_could_tell, entries)))
        ):
            return "other data"
        own = {real(path) for path in (self._labels, self._source and self._source.gt) if path}
        if labels is None:
            return "moved" if own else "own"
        return "own" if real(labels) in own else "original" if exists(labels) else "moved"

    def _likeness(self, file: ReviewFile) -> int:
        """How many of the last parts of its labels' path are as ours."""
        theirs, ours = ((path or Path()).parts[::-1] for path in (_labels_of(file), self._labels))
        return len(list(takewhile(bool, map(eq, theirs, ours))))

    def register(self, review: Path) -> None:
        """Makes it this truth's own review. No verdict depends on that, so a failure is passed over."""
        paths = [review]
        # One that lies with its data moves with it, so it is listed by the way from the labels too.
        if self._labels and review.parent != absolute(self._folder) and review.anchor == self._labels.anchor:
            paths.append(Path(os.path.relpath(review, self._labels)))
        for index in self._indexes:
            if (listed := _read_index(index))[: len(paths)] != paths:
                newest_first = list(dict.fromkeys([*paths, *listed]))[:_MOST_LISTED]
                with suppress(InputError):
                    write_file(index, b"\0".join(map(os.fsencode, newest_first)))

    def _listed(self, index: Path) -> list[Path]:
        return [absolute((self._labels or self._folder) / path) for path in _read_index(index)]


def _read_index(index: Path) -> list[Path]:
    try:
        return [Path(os.fsdecode(each)) for each in index.read_bytes().split(b"\0") if each]
    except (OSError, ValueError):
        return []


def _labels_of(file: ReviewFile) -> Path | None:
    """Those that it was last written on; None for arrays."""
    mark = file.bookmark
    return mark.labels or mark.setup.sources[0].gt if mark and mark.setup.sources else None


def _could_tell(entry: Entry) -> bool:
    """Whether it would be recognised in its own data. A label that it removes may be gone by now."""
    if entry.evidence and not entry.evidence.unknown:
        return True
    return entry.key.side in ("object", "prediction") and not entry.removes

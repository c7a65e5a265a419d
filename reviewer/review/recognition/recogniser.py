"""Whether a verdict was given on the picture, the frame and the class that the data now has."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.cached import cached_method, cached_property
from reviewer.core.notes import Note
from reviewer.imaging.frames import FRACTIONS, rescaled
from reviewer.review.evidence import UNKNOWN, Evidence, NotedLabel
from reviewer.review.recognition.lookup import BoxLookup, as_tuple
from reviewer.review.verdicts import Entry

_UNPROVEN = Note("picture-unproven", "nothing shows that this is the same picture")
_CHANGED = Note("picture-changed", "the picture's file has changed")

_BLOCK_BYTES = 4096
# How many blocks of a file go into its digest. Without compression, a change can stay within a few rows.
_BLOCKS, _BLOCKS_BY_SUFFIX = 16, dict.fromkeys((".bmp", ".tif", ".tiff"), 2048)
_IN_IMAGE, _IN_CLASS, _IN_TRUTH = 4, 5, 8  # how many labels are noted as evidence
_SAME_OBJECT, SAME_BOX = 0.5, 0.85  # IoUs; the second allows for rounding after a resize
_SAMPLE = 200  # entries that speak for a whole review
_ENOUGH = 0.25  # the share of some boxes that must still be there. Chance puts none there


def picture_digest(path: Path | None) -> str:
    """Of the file's size and of blocks spread over it, so that thousands take a moment. Empty if unread."""
    if path is None:
        return ""
    try:
        with path.open("rb", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            digest = hashlib.sha256(str(size).encode())
            blocks = _BLOCKS_BY_SUFFIX.get(path.suffix.lower(), _BLOCKS)
            for start in range(0, size, max(size // blocks, _BLOCK_BYTES)):
                file.seek(start)
                digest.update(file.read(_BLOCK_BYTES))
    except OSError:
        return ""
    return digest.hexdigest()[:16]


def enough(found: Collection[bool]) -> bool:
    return sum(found) >= max(_ENOUGH * len(found), 1)


class Recogniser:
    """It looks at the whole truth and the pictures alone, so several models can share one."""

    def __init__(self, lookup: BoxLookup) -> None:
        self.lookup, self._data = lookup, lookup.data

    def with_evidence(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those without evidence are taken to be given on this data, and get its evidence."""
        return [
            replace(entry, evidence=self._evidence(self.lookup.image(entry.key.image), entry.new_class))
            if entry.lacks_evidence
            else entry
            for entry in entries
        ]

    def why_set_aside(self, entry: Entry) -> Note | None:
        """None if its evidence holds. The entry's image must be in the data."""
        if entry.evidence is None:
            return None
        why = self._why_set_aside(self.lookup.image(entry.key.image), entry.new_class, entry.evidence)
        has_its_label = why is _UNPROVEN and entry.key.side == "object" and self.lookup.row(entry.key) >= 0
        return None if has_its_label else why

    def resembles(self, entries: Collection[Entry]) -> bool:
        """Whether these were given on this dataset, though it may have been edited or resized since."""
        noted = [(e.key.image, e.evidence) for e in entries if e.evidence and not e.evidence.unknown]
        sample = noted[:: len(noted) // _SAMPLE + 1]
        return enough([self._resembles(self.lookup.image(name), then) for name, then in sample])

    @cached_property
    def _in_truth(self) -> tuple[NotedLabel, ...]:
        return self._noted_labels(np.arange(len(self._data.objects)), _IN_TRUTH)

    @cached_method
    def _digest(self, image: int) -> str:
        return picture_digest(self._data.images.paths[image])

    @cached_method
    def _in_class(self, name: str) -> tuple[NotedLabel, ...]:
        rows = np.flatnonzero(self._data.objects.label == self.lookup.label(name))
        return self._noted_labels(rows, _IN_CLASS) if name else ()

    def _noted_labels(self, rows: Ints, most: int) -> tuple[NotedLabel, ...]:
        count, data, objects = min(most, len(rows)), self._data, self._data.objects
        return tuple(
            NotedLabel(
                self.lookup.image_key(objects.image[row]).image,
                data.classes[objects.label[row]],
                as_tuple(objects.xywh[row].round(6)),
            )
            for row in (rows[nth * len(rows) // count] for nth in range(count))
        )

    @cached_method
    def _evidence(self, image: int, new_class: str) -> Evidence:
        if image < 0:
            return UNKNOWN
        own = self._noted_labels(self.lookup.in_image(True, image), _IN_IMAGE)
        frame, name = self.lookup.frame(image), new_class if new_class in self._data.truth_classes else ""
        return Evidence(self._digest(image), frame, own, self._in_truth, name, self._in_class(name))

    @cached_method
    def _classes_at(self, noted: NotedLabel) -> set[str] | None:
        """The classes of the labels that now have its box; None if its image has gone."""
        if (image := self.lookup.image(noted.image)) < 0:
            return None
        rows, _ = self.lookup.index(True, image).equal_to(noted.xywh, self.lookup.tolerance(image))
        return {self._data.classes[label] for label in self._data.objects.label[rows].tolist()}

    def _still_there(self, labels: Sequence[NotedLabel]) -> list[bool]:
        """For each whose image is in the data."""
        return [each.label in now for each in labels if (now := self._classes_at(each)) is not None]

    @cached_method
    def _why_set_aside(self, image: int, new_class: str, then: Evidence) -> Note | None:
        frame = self.lookup.frame(image)
        if then.frame and frame and then.frame != frame:
            text = "it was given in {then}, and the image is now in {now}"
            return Note("frame-changed", text, then=_described(then.frame), now=_described(frame))
        if new_class and new_class == then.truth_class and self._is_renamed(new_class, then):
            return Note("class-renamed", "the class {name} has been renamed or removed", name=new_class)
        if then.picture and self._digest(image):
            return None if then.picture == self._digest(image) else _CHANGED
        return None if not then.unknown and self._has_same_labels(image, then) else _UNPROVEN

    def _is_renamed(self, name: str, then: Evidence) -> bool:
        """Its name may live on, as when two classes swap theirs. One label that changes class is an edit."""
        now = [classes for each in then.in_class if (classes := self._classes_at(each))]
        took_it = [each for each in then.in_truth if each.label != name and self._classes_at(each) == {name}]
        lost_it = bool(now) and not any(name in each for each in now)
        return name not in self._data.truth_classes or (lost_it and len(now) + len(took_it) > 1)

    def _has_same_labels(self, image: int, then: Evidence) -> bool:
        """Without a picture to compare, the image's labels tell, or else those of the whole truth."""
        if any(each.label in (self._classes_at(each) or ()) for each in then.in_image):
            return True
        index = self.lookup.index(True, image)
        adjusted = any(len(index.overlapping(each.xywh, _SAME_OBJECT)[0]) for each in then.in_image)
        if then.in_image and len(self.lookup.in_image(True, image)) and not adjusted:
            return False  # it has other labels altogether
        return enough(self._still_there(then.in_truth)) if then.in_truth else not len(self._data.objects)

    def _resembles(self, image: int, then: Evidence) -> bool:
        if enough(self._still_there(then.in_truth)):
            return True
        if image < 0:
            return False
        if then.picture and self._digest(image):
            return then.picture == self._digest(image) or self.is_resized(image, then)
        # With no picture to say otherwise, the same boxes under other names are renamed classes.
        renamed = enough([bool(now) for each in then.in_truth if (now := self._classes_at(each)) is not None])
        return renamed or self._has_same_labels(image, then) or self.is_resized(image, then)

    def is_resized(self, image: int, then: Evidence) -> bool:
        """Whether the image's labels are still there, scaled as its frame is."""
        before, after = then.frame, self.lookup.frame(image)
        if not (then.in_image and before and after):
            return False
        boxes = ((each.label, rescaled(each.xywh, before, after)) for each in then.in_image)
        return all(len(self.lookup.overlapping(True, image, *box, SAME_BOX)) for box in boxes)


def _described(frame: tuple[float, float]) -> str:
    return "fractions" if frame == FRACTIONS else f"{frame[0]:g} × {frame[1]:g} pixels"

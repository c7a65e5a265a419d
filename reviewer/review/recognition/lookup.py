"""Between a dataset's rows and the `BoxKey`s that verdicts are keyed to."""

import re
from bisect import bisect_left
from collections import Counter

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.cached import cached_method, cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import clean_name
from reviewer.formats.pairing.spelling import Spellings
from reviewer.imaging.frames import frame_of
from reviewer.metrics.overlaps.box_tree import BoxTree
from reviewer.review.verdicts import BoxKey, Xywh

# How far a coordinate may have been rounded, by a spreadsheet or by another format.
_PIXELS, _FRACTION = 0.051, 0.000051


def as_tuple(xywh: Floats) -> Xywh:
    x, y, width, height = xywh.tolist()
    return x, y, width, height


def _storable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()  # a file's name need not be valid Unicode


def _bare_name(name: str) -> str:
    """A name gains its suffix when the picture is found, and a spreadsheet drops leading zeros.

    This is far stricter than `match_names`, which pairs two whole lists. Given one name, that would pass
    the verdicts of an image that has gone to its namesake in another folder.
    """
    stem = without_suffix(name)
    return stem.lstrip("0") if stem.isdigit() else stem


class BoxLookup:
    def __init__(self, data: Dataset) -> None:
        self.data = data

    @cached_property
    def _images(self) -> dict[str, int]:
        return {_storable(name): image for image, name in enumerate(self.data.images.names)}

    @cached_property
    def _loose_images(self) -> dict[str, int]:
        counts = Counter(map(_bare_name, self._images))
        return {
            _bare_name(name): image for name, image in self._images.items() if counts[_bare_name(name)] == 1
        }

    @cached_property
    def _labels(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.data.classes)}

    def image(self, name: str) -> int:
        """Its index, or -1."""
        return self._images[name] if name in self._images else self._loose_images.get(_bare_name(name), -1)

    def label(self, name: str) -> int:
        return self._labels.get(name, -1)

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.data.classes)

    @cached_method
    def spelt(self, name: str) -> str:
        """A class that the user has typed, as the data spells it."""
        return self._spellings.spelt(clean_name(name))

    def tolerance(self, image: int) -> float:
        return _FRACTION if self.data.images.relative[image] else _PIXELS

    def side(self, is_object: bool) -> Boxes:
        return self.data.objects if is_object else self.data.predictions

    def in_image(self, is_object: bool, image: int) -> Ints:
        return (self.data.objects_by_image if is_object else self.data.predictions_by_image).rows(image)

    @cached_method
    def frame(self, image: int) -> tuple[float, float] | None:
        return frame_of(self.data, image)

    @cached_method
    def index(self, is_object: bool, image: int) -> BoxTree:
        rows = self.in_image(is_object, image)
        return BoxTree(self.side(is_object).xywh.take(rows, axis=0), rows)

    def overlapping(self, is_object: bool, image: int, label: str, xywh: Xywh, floor: float) -> Ints:
        """The rows of one side and class whose IoU with a box is at least `floor`."""
        rows, _ = self.index(is_object, image).overlapping(xywh, floor)
        return rows.compress(self.side(is_object).label[rows] == self.label(label))

    def image_key(self, image: int) -> BoxKey:
        return BoxKey(_storable(self.data.images.names[image]), "image")

    def box_key(self, is_object: bool, row: int) -> BoxKey:
        boxes = self.side(is_object)
        key = self.image_key(int(boxes.image[row]))._replace(
            side="object" if is_object else "prediction",
            label=self.data.classes[boxes.label[row]],
            xywh=as_tuple(boxes.xywh[row]),
        )
        twins = self.alike(key) if is_object else []
        copy = f"{bisect_left(twins, row) + 1} of {len(twins)}"
        return key._replace(copy=copy) if len(twins) > 1 else key

    def alike(self, key: BoxKey) -> list[int]:
        """The rows that have this image, side, class and geometry."""
        return self._search(BoxKey(*key[:4]))

    @cached_method
    def _search(self, key: BoxKey) -> list[int]:
        image, is_object = self.image(key.image), key.side == "object"
        if image < 0 or key.side not in ("object", "prediction"):
            return []
        rows, distance = self.index(is_object, image).equal_to(key.xywh, self.tolerance(image))
        same = self.side(is_object).label[rows] == self.label(key.label)
        nearest: list[int] = rows[same & (distance == distance[same].min(initial=np.inf))].tolist()
        return nearest

    def row(self, key: BoxKey) -> int:
        """Its row, or -1. A verdict on one of two twins does not pass to the one that is left."""
        rows = self.alike(key)
        if key.side != "object" or (len(rows) == 1 and not key.copy):
            return rows[0] if rows else -1
        copy = re.fullmatch(rf"([1-9][0-9]{{0,8}}) of {len(rows)}", key.copy)
        return rows[int(copy[1]) - 1] if copy and int(copy[1]) <= len(rows) else -1

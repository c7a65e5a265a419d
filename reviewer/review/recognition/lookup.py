"""Between a dataset's rows and the `BoxKey`s that verdicts are keyed to."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.cached import cached_method, cached_property
from reviewer.core.dataset import Boxes, Dataset
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import clean_name
from reviewer.formats.pairing.spelling import Spellings
from reviewer.imaging.frames import frame_of
from reviewer.metrics.overlaps.box_tree import BoxTree
from reviewer.review.verdicts import BoxKey, ShapedBox, Xywh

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


def _mark(box: ShapedBox) -> float:
    """A number that tells apart the shapes in one box. Rounding or resizing them hardly changes it."""
    if not box.shape:
        return 0
    keypoints = np.reshape([point[:2] for point in box.shape.keypoints], (-1, 2))
    points = np.concatenate([*box.shape.outlines(), keypoints])
    x, y = ((points - box.xywh[:2]) / np.maximum(box.xywh[2:], 1e-9)).T
    return round(float(np.mean(x * y + x / np.pi + y / np.e)), 12) if len(points) else 0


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

    @cached_method
    def shaped(self, is_object: bool, row: int) -> ShapedBox:
        """Where the truth is read as boxes only, so are both sides, apart from their keypoints."""
        boxes = self.side(is_object)
        shape = boxes.shapes.each(np.array([row]))[0] if boxes.shapes else None
        if shape and self.data.load_info.boxes_only:
            shape = replace(shape, corners=(), polygons=(), rle=None)
        return ShapedBox(as_tuple(boxes.xywh[row]), shape)

    def shaped_at(self, key: BoxKey) -> ShapedBox:
        """The key's box, with its shape if it is in the data."""
        is_object = key.side == "object"
        row = self.row(key) if self.side(is_object).shapes else -1
        return ShapedBox(key.xywh) if row < 0 else self.shaped(is_object, row)

    def to_compare(self, key: BoxKey, with_objects: bool) -> ShapedBox:
        """`shaped_at`, but a side of plain boxes needs no shape, which saves parsing it."""
        return self.shaped_at(key) if self.side(with_objects).shapes else ShapedBox(key.xywh)

    def overlapping(self, is_object: bool, image: int, label: str, xywh: Xywh, floor: float) -> Ints:
        """The rows of one side and class whose upright box overlaps another by at least `floor`."""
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
        if boxes.shapes and (groups := self.by_shape(key)):
            nth = next(nth for nth, rows in enumerate(groups) if row in rows)
            return key._replace(copy=f"shape {nth + 1} of {len(groups)}")
        twins = self.alike(key) if is_object else []
        copy = f"{bisect_left(twins, row) + 1} of {len(twins)}"
        return key._replace(copy=copy) if len(twins) > 1 else key

    def alike(self, key: BoxKey) -> list[int]:
        """The rows that have this image, side, class and geometry."""
        return self._search(BoxKey(*key[:4]))

    def by_shape(self, key: BoxKey) -> list[list[int]]:
        """The rows that are `alike`, if their shapes differ, as the two bars of an X do; else none.

        They are in an order that depends on their shapes alone. Identical predictions share a place.
        """
        is_object = key.side == "object"
        if not self.side(is_object).shapes or len(rows := self.alike(key)) < 2:
            return []
        marks = {row: _mark(self.shaped(is_object, row)) for row in rows}
        groups = [[row for row in rows if marks[row] == mark] for mark in sorted(set(marks.values()))]
        if len(groups) < 2:
            return []
        return [[row] for rows in groups for row in rows] if is_object else groups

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
        if key.copy.startswith("shape"):
            groups = self.by_shape(key)
            places = {f"shape {nth + 1} of {len(groups)}": rows[0] for nth, rows in enumerate(groups)}
            return places.get(key.copy, -1)
        if key.side != "object" or (len(rows) == 1 and not key.copy):
            return rows[0] if rows else -1
        copy = re.fullmatch(rf"([1-9][0-9]{{0,8}}) of {len(rows)}", key.copy)
        return rows[int(copy[1]) - 1] if copy and int(copy[1]) <= len(rows) else -1

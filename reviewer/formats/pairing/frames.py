"""Bringing both sides' boxes and shapes to left, top, width, height in the pixels of one frame."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.catalog import Catalog

if TYPE_CHECKING:
    from reviewer.core.shapes.table import Shapes


def signed_xywh(numbers: Floats, layout: str) -> Floats:
    """Left, top, width, height. A box drawn right to left has a negative width. May be `numbers` itself."""
    if layout == "xywh":
        return numbers
    result = numbers[:, [1, 0, 3, 2]] if layout == "yxyx" else numbers.copy()
    for axis in (0, 1):
        if layout == "cxcywh":
            result[:, axis] -= result[:, axis + 2] / 2
        else:
            result[:, axis + 2] -= result[:, axis]
    return result


def as_xywh(numbers: Floats, layout: str) -> Floats:
    """Left, top, width, height, whichever way each box was drawn."""
    xywh = signed_xywh(numbers, layout)
    if len(xywh) and min(xywh[:, 2].min(), xywh[:, 3].min()) < 0:
        xywh = np.hstack([xywh[:, :2] + np.minimum(xywh[:, 2:], 0), np.abs(xywh[:, 2:])])
    return np.ascontiguousarray(xywh)


def _needs_sizes(side: Labels) -> bool:
    return side.in_fractions or bool(side.spec.get("resize") or side.spec.get("frame"))


@dataclass(frozen=True)
class Sides:
    """Both sides, with `image` of each as an index into the catalog."""

    truth: Labels
    pred: Labels
    catalog: Catalog

    def with_side(self, side: Labels) -> "Sides":
        return replace(self, truth=side) if side.spec.truth else replace(self, pred=side)

    def sizes(self) -> Floats:
        """(images, 2) width and height, or NaN. Pictures are measured only where boxes need their size."""
        both = (self.truth, self.pred)
        needed = [side.image for side in both if _needs_sizes(side)] or [self.truth.image[:0]]
        return self.catalog.sizes(np.concatenate(needed), any(side.spec.get("frame") for side in both))

    def boxes(self, side: Labels, sizes: Floats) -> Floats:
        """A side's boxes in pixels. Fractions of an unknown size stay fractions."""
        xywh = as_xywh(side.columns.numbers, side.layout)
        return self._in_pixels(side, xywh, side.image, sizes) if _needs_sizes(side) else xywh

    def shapes(self, side: Labels, sizes: Floats) -> "Shapes | None":
        """Likewise its shapes. A point goes wherever a box of no size would."""

        def move(points: Floats, rows: Ints) -> Floats:
            return self._in_pixels(side, np.pad(points, ((0, 0), (0, 2))), side.image[rows], sizes)[:, :2]

        shapes = side.columns.shapes
        return shapes.moved(move) if shapes and _needs_sizes(side) else shapes

    def _in_pixels(self, side: Labels, xywh: Floats, image: Ints, sizes: Floats) -> Floats:
        frame = np.tile(np.nan_to_num(sizes, nan=1), 2)[image]
        if resize := side.spec.get("resize"):
            xywh = _unresized(side, xywh, image, resize, frame[:, :2])
        elif side.spec.get("frame") == "stored-frame":
            xywh = self._upright(side, xywh, image, frame)
        elif side.in_fractions:
            xywh = xywh * frame
        return np.ascontiguousarray(xywh)

    def relative(self, sizes: Floats) -> Bools:
        """The images whose boxes stay fractions. Raises `InputError` where they would meet pixels."""
        unknown = np.isnan(sizes[:, 0])
        fractions, pixels, resized = (np.zeros(len(sizes), bool) for _ in range(3))
        if any(map(_needs_sizes, (self.truth, self.pred))):
            for side in (self.truth, self.pred):
                kind = resized if side.spec.get("resize") else fractions if side.in_fractions else pixels
                kind[side.image] = True
        stuck = np.flatnonzero(unknown & (fractions & pixels | resized))
        if len(stuck):
            side = self.truth if _needs_sizes(self.truth) else self.pred
            raise self.catalog.no_size(int(stuck[0]), side.path)
        return unknown & fractions

    def _upright(self, side: Labels, xywh: Floats, image: Ints, frame: Floats) -> Floats:
        """Applies each picture's EXIF orientation to boxes that were measured without it."""
        orientations = np.ones(len(self.catalog), int)
        for each in np.unique(image).tolist():
            header = self.catalog.header(each)
            orientations[each] = header.orientation if header else 1
        orientation: Ints = orientations[image]
        if not side.in_fractions:
            return upright(xywh, orientation, frame)
        return upright(xywh * _swapped(frame, orientation), orientation, frame)


def _swapped(xywh: Floats, orientation: Ints) -> Floats:
    return np.where((orientation >= 5)[:, None], xywh[:, [1, 0, 3, 2]], xywh)


def upright(xywh: Floats, orientation: Ints, frame: Floats) -> Floats:
    """Boxes as an EXIF orientation turns them. Each row of `frame` starts with the upright size."""
    xywh = _swapped(xywh, orientation)
    for axis, mirrored in enumerate(((2, 3, 6, 7), (3, 4, 7, 8))):
        rows = np.isin(orientation, mirrored)
        xywh[rows, axis] = frame[rows, axis] - xywh[rows, axis] - xywh[rows, axis + 2]
    return xywh


def _unresized(side: Labels, xywh: Floats, image: Ints, resize: str, size: Floats) -> Floats:
    """Boxes that were measured on resized pictures, in the pixels of the originals of `size`."""
    if resize == "own-sizes":
        own = size if side.sizes is None else side.sizes[image]
        target = np.where(np.isnan(own), size, own)
    else:
        target = np.broadcast_to([float(each) for each in resize.rpartition("-")[2].split("x")], size.shape)
    if side.in_fractions:
        xywh = xywh * np.tile(target, 2)
    scale = target / size
    if resize.startswith("letterbox"):
        scale = np.tile(scale.min(axis=1, keepdims=True), 2)
    padding = (target - size * scale) / 2
    return np.hstack([(xywh[:, :2] - padding) / scale, xywh[:, 2:] / scale])

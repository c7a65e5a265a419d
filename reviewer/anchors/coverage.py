"""How well an anchor set fits the objects of a dataset.

An object has an anchor at or above a threshold exactly when its own anchor, from step 2 of the rule, reaches
it: any better one went to another object. So one pass answers for every threshold.
"""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from reviewer.anchors.grid import Grid
from reviewer.anchors.pictures import picture_sizes
from reviewer.anchors.rule import BACKGROUND, Matches, own_anchors, positives
from reviewer.anchors.sets import AnchorSet
from reviewer.core.arrays import Bools, Floats, Ints, chunks, offsets
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.engine.scope import Scope

_CHUNK = 2048  # objects at a time
_REMEDY = "Boxes are resized with their picture, so give the pictures ({@images}) or a size ({@image_size})."


class Assignment(IntEnum):
    MATCHED = 0  # it has an anchor at or above the threshold
    FORCED_ONLY = 1  # its only anchor is under it
    NO_ANCHOR = 2  # it has no area, lies outside the grid, or lost every anchor to other objects


class Coverage:
    """Arrays have an entry for each of `rows`: the objects that count and can be scaled, by image.

    `image_size` stands in for the sizes that the dataset lacks. Raises `InputError` if no object is left.
    """

    def __init__(
        self,
        scope: Scope,
        anchors: AnchorSet,
        image_size: tuple[float, float] | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.scope, self.data, self.anchors, self.image_size = scope, scope.data, anchors, image_size
        images, objects = self.data.images, self.data.objects
        sizes = picture_sizes(images, progress)
        known = sizes.min(axis=1) > 0
        sizes = np.where(known[:, None], sizes, image_size or (1.0, 1.0))
        # Fractions of a picture can be stretched without knowing its size.
        usable = known | (image_size is not None) | (images.relative & (anchors.resize == "stretch"))
        frames = np.where(images.relative[:, None], 1.0, sizes)
        self.scale = np.tile(anchors.resized(sizes) / frames, 2)  # from an image's boxes to the input
        self.grid = Grid(anchors, sizes)

        rows = self.data.objects_by_image.order
        rows = rows[~scope.ignored[rows]]
        self.rows = rows[usable[objects.image[rows]]]
        self.unsized = len(rows) - len(self.rows)
        if not len(self.rows):
            path = self.data.source.gt if self.data.source else None
            if len(rows):
                raise InputError(
                    "unknown-sizes", "no image with objects has a known size", path, remedy=_REMEDY
                )
            raise InputError("no-objects", "there are no objects to give anchors to", path)
        self.image, self.label = objects.image[self.rows], objects.label[self.rows]
        self.xywh = objects.xywh[self.rows] * self.scale[self.image]

        parts = [self._own_anchors(chunk) for chunk in self.chunks(_CHUNK, "Assigning anchors", progress)]
        own = Matches.concat([own for own, _ in parts])
        self.own_anchor, self.own_iou = own.anchor, own.iou
        self.best_iou = np.concatenate([best for _, best in parts])  # with any anchor, free or not

    def __len__(self) -> int:
        return len(self.rows)

    def chunks(self, size: int, stage: str, progress: Progress) -> Iterator[Ints]:
        """Positions in `rows`, in runs of whole images with about `size` objects."""
        bounds = offsets(np.bincount(self.image))
        for first, stop in chunks(bounds, size):
            progress(stage, int(bounds[first]), len(self))
            yield np.arange(bounds[first], bounds[stop])

    def _own_anchors(self, chunk: Ints) -> tuple[Matches, Floats]:
        image, xywh = self.image[chunk], self.xywh[chunk]
        peaks = self.grid.own_peaks(image, xywh)
        best = peaks.max(axis=1)

        def choices(which: Ints, asked: Ints) -> tuple[Matches, Bools]:
            """The best anchor alone at first; then four times as many each time, from further below it."""
            most, floor = 4**asked, best[which] * np.maximum(1 - (2.0**asked - 1) / 16, 0)
            found = self.grid.reaching(image[which], xywh[which], peaks[which], floor, most).favourites(most)
            return found, (floor > 0) | (np.bincount(found.obj, minlength=len(which)) == most)

        return own_anchors(image - image[0], choices)

    def fit(self, iou: float) -> Ints:
        """Each object's `Assignment` at this threshold."""
        under = np.where(self.own_anchor == BACKGROUND, Assignment.NO_ANCHOR, Assignment.FORCED_ONLY)
        return np.where(self.own_iou >= iou, Assignment.MATCHED, under)

    def assigned(self, chunk: Ints, iou: float) -> Matches:
        """The positive anchors of some whole images. `chunk` and each `obj` are positions in `rows`."""
        image, xywh = self.image[chunk], self.xywh[chunk]
        reaching = self.grid.reaching(image, xywh, self.grid.own_peaks(image, xywh), np.full(len(chunk), iou))
        own = Matches(np.arange(len(chunk)), self.own_anchor[chunk], self.own_iou[chunk])
        pairs = positives(image, reaching, own)
        return Matches(chunk[pairs.obj], pairs.anchor, pairs.iou)

    @property
    def notes(self) -> list[Note]:
        notes = []
        if self.unsized:
            template = "Left out {count:# object|# objects} in images of unknown size."
            notes.append(Note("anchors-unknown-size", template, remedy=_REMEDY, count=self.unsized))
        if ignored := int(self.scope.ignored.sum()):
            template = "Left out {count:# object|# objects} that the metrics ignore too, such as crowds."
            notes.append(Note("anchors-ignored", template, count=ignored))
        return notes

"""The overlap and the area of a few shapes on one image, as the geometries measure them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.notes import InputError
from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.table import Shapes
from reviewer.metrics.geometries.masks import MaskGeometry
from reviewer.metrics.geometries.rotated import Rotated
from reviewer.review.reshaping.fitting import region
from reviewer.review.verdicts import ShapedBox


def region_ious(
    data: Dataset, image: int, one: ShapedBox, others: Sequence[ShapedBox], by_box: Floats
) -> Floats:
    """The IoU of `one` with each of `others`. Where either has no region, or a faulty one, it is `by_box`."""
    regions = [region(each.shape or Shape()) for each in (one, *others)]
    rows, ious = np.flatnonzero([bool(regions[0] and each) for each in regions[1:]]), by_box.copy()
    if len(rows):
        xywh, zeros = np.array([each.xywh for each in (one, *others)]), np.zeros(len(regions), np.intp)
        table = Boxes(zeros + image, zeros, xywh, shapes=Shapes.of(regions))
        geometry = Rotated if all(each.corners for each in regions if each) else MaskGeometry
        with suppress(InputError):
            ious[rows] = geometry(data).pair_iou(table, zeros[rows], table, rows + 1)
    return ious

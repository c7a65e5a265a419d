"""The shapes of the corrected labels, and the columns that follow them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset, Objects
from reviewer.core.shapes.shape import Shape
from reviewer.core.shapes.table import Shapes, concat_shapes
from reviewer.metrics.geometries.masks import MaskGeometry
from reviewer.metrics.geometries.rotated import Rotated
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import Review
from reviewer.review.reshaping.fitting import region


def with_corrected_shapes(
    review: Review, fixed: Dataset, effects: Mapping[int, Effect]
) -> tuple[Dataset, list[int]]:
    """`fixed` has the corrected boxes, and `effects` are by its rows. The list is of the reshaped rows."""
    assert review.truth_shapes
    shapes, regions, reshaped = dict[int, Shape](), dict[int, Shape](), list[int]()
    for row, effect in effects.items():
        entry = effect.entry
        keeps_keypoints = review.truth_shapes.keeps_keypoints(entry.key.label, entry.label)
        if entry.removes or (keeps_keypoints and not effect.box):
            continue
        old = Shape() if entry.adds else review.lookup.shaped(True, row).shape or Shape()
        new = old if effect.shape is None else effect.shape
        if new != old:
            reshaped.append(row)
        if region(new) and region(new) != region(old):
            regions[row] = new
        # Keypoints that came with the box were chosen for the new class, if their number is right.
        is_right = len(new.keypoints) == review.truth_shapes.keypoint_count(entry.label)
        shapes[row] = new if keeps_keypoints or (is_right and new.keypoints != old.keypoints) else region(new)
    objects = _with_shapes(fixed.objects, shapes)
    if objects.area_stated is not None:
        objects.area_stated[len(review.data.objects) :] = True  # as an export states them
        _measure(
            replace(fixed, objects=objects), {r: s for r, s in regions.items() if objects.area_stated[r]}
        )
    return replace(fixed, objects=objects), reshaped


def _with_shapes(objects: Objects, shapes: Mapping[int, Shape]) -> Objects:
    count, rows = len(objects), np.fromiter(shapes, np.intp)
    order = np.arange(count)
    order[rows] = count + np.arange(len(rows))
    both = concat_shapes(objects.shapes, count, Shapes.of(list(shapes.values())), len(rows))
    if objects.keypoints_ignored is not None:
        before = objects.shapes.each(rows) if objects.shapes else []
        for (row, new), old in zip(shapes.items(), before, strict=True):
            if new.keypoints != old.keypoints or not new.keypoints:
                objects.keypoints_ignored[row] = not any(point[2] for point in new.keypoints)
    return replace(objects, shapes=both and both.take(order))


def _measure(data: Dataset, regions: Mapping[int, Shape]) -> None:
    """Sets the areas of some objects to those of their masks, or else of their rotated boxes."""
    for geometry, is_mask in (MaskGeometry, True), (Rotated, False):
        if rows := [row for row, shape in regions.items() if shape.has_mask == is_mask]:
            own = replace(data.objects.take(np.array(rows)), area_stated=None)
            data.objects.area[rows] = geometry(replace(data, objects=own)).object_areas

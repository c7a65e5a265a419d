"""Changing the shapes in a COCO file's records, in the manner of its other records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reviewer.core.notes import Note
from reviewer.core.shapes import quads
from reviewer.core.shapes.enclosing import is_quad
from reviewer.core.shapes.shape import Keypoint, Shape
from reviewer.formats.labels import Labels
from reviewer.formats.readers.shared.coding import cell_text
from reviewer.formats.writers import coco_rotation
from reviewer.formats.writers.coco_fields import (
    Record,
    keypoint_fields,
    mask_of,
    nested_like,
    segmentation,
)
from reviewer.formats.writers.common import counted, new_label_in, size_of
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.shapes.pixels import as_rle, pixels
from reviewer.formats.writers.shapes.rotation import corners_of

_CLEARED = "Keypoints were cleared where the new class has other keypoints: {count:# object|# objects}."


class CocoShapes:
    """A part of a shape that has not changed keeps its field as it is."""

    def __init__(self, revision: Revision, labels: Labels, document: Mapping[str, Any]) -> None:
        annotations: list[Record] = document["annotations"]
        self._data, self._drops_shapes, objects = (
            revision.data,
            revision.drops_shapes,
            revision.original.objects,
        )
        self._counts: Counter[str] = Counter()  # of objects, by the note on them
        is_rotated, is_kept = kinds.rotated(objects), not self._drops_shapes
        self._rotation = coco_rotation.CocoRotation(annotations if is_rotated.any() else [], labels)
        self._all_rotated = is_kept and bool(is_rotated.any() and is_rotated[~objects.crowd].all())
        self._has_outlines = bool(kinds.outlined(objects).any())

        masks = [each.get("segmentation") for each in annotations if not each.get("iscrowd")]
        forms = {type(each) if any(each or ()) else None for each in masks}
        self._all_masked = is_kept and bool(forms) and None not in forms
        self._mask_forms = forms - {None}  # `list` for polygons, and `dict` for an RLE
        self._has_segmentation = any("segmentation" in each for each in annotations)

        categories = document.get("categories") or ()
        self._skeletons = {
            cell_text(each["id"]): each["keypoints"]
            for each in categories
            if isinstance(each.get("keypoints"), list)
        }
        self._any_keypoints = next((each["keypoints"] for each in annotations if each.get("keypoints")), ())
        self._keypoint_count = next(iter(filter(None, kinds.keypoint_counts(objects).tolist())), 0)

    def apply(self, edit: Edit, record: Record, is_new: bool) -> None:
        """`record` has its new class already."""
        old, new = edit.old_shape or Shape(), edit.shape or Shape()
        is_same = edit.xywh == edit.old_xywh and replace(old, keypoints=()) == replace(new, keypoints=())
        if edit.xywh is not None and (self._drops_shapes or not is_same):
            self._place(edit, edit.xywh, record, is_new)
        skeleton = self._skeletons.get(cell_text(record["category_id"]))
        count, joins_skeleton = (
            len(skeleton or ()) or self._keypoint_count,
            skeleton and edit.name is not None,
        )
        if new.keypoints != old.keypoints:
            self._pose(record, new.keypoints, count)
            self._counts[_CLEARED] += not new.keypoints and any(point[2] for point in old.keypoints)
        elif (is_new or joins_skeleton) and self._keypoint_count and not record.get("keypoints"):
            self._pose(record, (), count)
            self._counts[kinds.UNLABELLED] += not edit.ignored

    def _place(self, edit: Edit, xywh: list[float], record: Record, is_new: bool) -> None:
        old, new = edit.old_shape or Shape(), edit.shape or Shape()
        if self._drops_shapes:
            coco_rotation.clear(record)
        turns = bool(coco_rotation.fields_of(record)) or (is_new and self._all_rotated)
        turns |= bool(new.corners and self._rotation.fields)
        masks = any(record.get("segmentation") or ()) or (is_new and self._all_masked)
        masks = not self._drops_shapes and (masks or new.has_mask or bool(new.corners and not turns))

        if not turns:
            record["bbox"], area = xywh, edit.area
        else:
            corners = corners_of(new, xywh)
            area = round(float(quads.areas(corners[None])[0]), 6)
            is_widened = self._rotation.write(record, corners, xywh) and not quads.is_rectangle(corners)
            self._counts[kinds.ENCLOSED] += is_widened or (new.has_mask and not is_quad(new))
        if not masks:
            record["area"] = area
            if is_new and self._has_segmentation:
                record["segmentation"] = []
        elif not (new.has_mask and (old.polygons, old.rle) == (new.polygons, new.rle)):
            record |= self._mask_fields(mask_of(new, xywh), edit.image)
        is_plain = not (new.corners or new.has_mask or edit.ignored)  # a region to ignore is truly its box
        self._counts[kinds.RECTANGLES] += (turns or masks) and is_plain and self._has_outlines

    def _mask_fields(self, mask: Shape, image: int) -> Record:
        """Tools that take only polygons, or only RLEs, still take a file that has only those."""
        size = size_of(self._data, image)
        runs = pixels([mask], [size], new_label_in(self._data, image))
        if self._mask_forms == {list} and mask.rle and runs.areas[0]:
            mask = Shape(polygons=mask.as_polygons())
        elif self._mask_forms == {dict} and size:
            mask = Shape(rle=as_rle(runs, size))
        return {"segmentation": segmentation(mask), "area": float(runs.areas[0])}

    def _pose(self, record: Record, points: Sequence[Keypoint], count: int) -> None:
        fields, example = keypoint_fields(points, count), self._any_keypoints
        numbers, size = fields["keypoints"], 3
        flat = (
            [each for part in example for each in part]
            if example and isinstance(example[0], list)
            else example
        )
        if example and len(flat) == 2 * self._keypoint_count:  # with no flags, null is not labelled
            numbers = [
                numbers[at] if numbers[at // 3 * 3 + 2] else None for at in range(len(numbers)) if at % 3 < 2
            ]
            size = 2
        record |= fields | {"keypoints": nested_like(example, numbers, size)}

    def notes(self, annotations: Sequence[Record]) -> list[Note]:
        return counted(self._counts) + self._rotation.notes(annotations)

"""Labels as one COCO JSON file."""

import json
import re
from functools import cache, partial

import msgspec
import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.shapes import quads
from reviewer.core.shapes.measuring import MASKS_AT_ONCE
from reviewer.core.shapes.skeleton import BOX_SHARE
from reviewer.formats.writers.coco_editor import CocoEditor, image_record
from reviewer.formats.writers.coco_fields import (
    Record,
    coordinates,
    keypoint_fields,
    mask_of,
    segmentation,
)
from reviewer.formats.writers.common import (
    Written,
    classes_to_write,
    images_to_write,
    need_pixels,
    note_any,
    size_of,
    sizes_of,
)
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.shapes.pixels import pixels
from reviewer.formats.writers.source import SourceLabels

_DIFFICULT = (
    "COCO has no difficult flag. Marked as {count:a crowd|crowds}, which can excuse more predictions: "
    "{count:# object|# objects}."
)


def _ascii_json(value: object) -> bytes:
    content = msgspec.json.encode(value)
    if content.isascii():
        return content
    return re.sub(rb"[\x80-\xff]+", lambda run: json.dumps(run[0].decode())[1:-1].encode(), content)


def as_bytes(document: Record) -> bytes:
    """In ASCII, since pycocotools reads a file in the system's own encoding.

    Escaping is slow, so each part is done alone: an accent in a class's name spares the annotations.
    """
    return _ascii_json({key: msgspec.Raw(_ascii_json(part)) for key, part in document.items()})


def convert(revision: Revision) -> Written:
    class_ids = {label: key for key, label in enumerate(classes_to_write(revision.data), 1)}
    whole, notes = document(revision.data, class_ids)
    return Written({"annotations.json": as_bytes(whole)}, notes)


def document(data: Dataset, class_ids: dict[int, int]) -> tuple[Record, list[Note]]:
    """`class_ids` has the classes to write, by their labels. The annotations are in the objects' order."""
    objects = data.objects
    need_pixels(data, "COCO")
    image_ids = {image: key for key, image in enumerate(images_to_write(data), 1)}
    columns = (objects.image, objects.label, objects.xywh, objects.area, objects.crowd | objects.difficult)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    annotations = [
        {
            "id": key,
            "image_id": image_ids[image],
            "category_id": class_ids[label],
            "bbox": box,
            "area": area,
            "iscrowd": int(crowd),
        }
        for key, (image, label, box, area, crowd) in enumerate(rows, 1)
    ]
    categories = {label: {"id": key, "name": data.classes[label]} for label, key in class_ids.items()}
    notes = note_any(_DIFFICULT, (objects.difficult & ~objects.crowd).sum())
    notes += _add_keypoints(data, annotations, categories) + _add_outlines(data, annotations)
    names = [data.images.names[image] for image in image_ids]
    whole = {
        "info": {},
        "images": list(map(image_record, image_ids.values(), names, sizes_of(data, image_ids))),
        "annotations": annotations,
        "categories": list(categories.values()),
    }
    return whole, notes


def _add_keypoints(data: Dataset, annotations: list[Record], categories: dict[int, Record]) -> list[Note]:
    """pycocotools needs them in every record."""
    objects, counts = data.objects, kinds.keypoint_counts(data.objects)
    if not objects.shapes or objects.shapes.keypoints is None or not counts.any():
        return []
    by_class = np.zeros(len(data.classes), np.intp)
    np.maximum.at(by_class, objects.label, counts)
    for label in np.flatnonzero(by_class).tolist():
        categories[label] |= _skeleton_fields(data, label, int(by_class[label]))
    by_class[by_class == 0] = counts.max()
    for row, record in enumerate(annotations):
        points = objects.shapes.keypoints[row, : counts[row]].tolist()
        record |= keypoint_fields(points, by_class[objects.label[row]])
        if objects.keypoints_ignored is not None and objects.keypoints_ignored[row]:
            record["num_keypoints"] = 0
        if objects.area_stated is None or not objects.area_stated[row]:
            record["area"] *= BOX_SHARE  # OKS is then the same as it was without a stated area
    return note_any(kinds.UNLABELLED, ((counts == 0) & ~objects.crowd & ~objects.difficult).sum())


def _skeleton_fields(data: Dataset, label: int, count: int) -> Record:
    whole, stated = (
        data.skeleton(label, count),
        data.skeletons.get(data.classes[label]) or data.skeletons.get(""),
    )
    fields: Record = {
        "keypoints": whole.names,
        "skeleton": [[one + 1, other + 1] for one, other in whole.bones],
    }
    if stated and stated.sigmas:
        fields["sigmas"] = whole.sigmas
    if stated and stated.mirror:
        fields["flip_idx"] = whole.mirror
    return fields


def _add_outlines(data: Dataset, annotations: list[Record]) -> list[Note]:
    """pycocotools needs a mask in every record. A rotated box is its polygon, and is in `poly` too."""
    objects, size = data.objects, cache(partial(size_of, data))
    outlined = kinds.masked(objects) | kinds.rotated(objects)
    if not outlined.any():
        return []
    kinds.check_readable(data, objects)
    for rows in np.array_split(np.arange(len(objects)), len(objects) // MASKS_AT_ONCE + 1):
        shapes, records = kinds.shapes_of(objects, rows), [annotations[row] for row in rows.tolist()]
        masks = [mask_of(shape, record["bbox"]) for shape, record in zip(shapes, records, strict=True)]
        sizes = [size(image) for image in objects.image[rows].tolist()]
        areas = pixels(masks, sizes, objects.take(rows).where).areas.tolist()
        for record, shape, mask, area in zip(records, shapes, masks, areas, strict=True):
            record |= {"segmentation": segmentation(mask), "area": area}
            if shape.corners:
                record["poly"] = coordinates(shape.corners)
            if shape.corners and not shape.has_mask:
                record["area"] = float(quads.areas(np.array([shape.corners]))[0])
    return note_any(kinds.RECTANGLES, (~outlined & ~objects.crowd & ~objects.difficult).sum())


def edit(revision: Revision, source: SourceLabels) -> Written:
    editor, path = CocoEditor(revision, source), source.labels.path
    annotations: list[Record] = editor.document["annotations"]
    positions = source.records.position_column().tolist()
    records = editor.corrected_records()
    removed = set(positions) - {positions[row] for row in revision.origin.tolist() if row >= 0}
    kept = [each for index, each in enumerate(annotations) if index not in removed]
    kept += records[np.count_nonzero(revision.origin >= 0) :]
    for record in kept if revision.drops_shapes else ():
        if "bbox" in record:
            record.pop("segmentation", None)
    files = {path.name: as_bytes(editor.document | {"annotations": kept})}
    return Written(files, editor.shapes.notes(kept))

"""Labels as one COCO JSON file."""

import json
import re
from collections.abc import Sequence

import msgspec

from reviewer.formats.writers.coco_editor import CocoEditor, Record, image_record, unused_id
from reviewer.formats.writers.common import (
    Written,
    classes_to_write,
    images_to_write,
    need_pixels,
    note_any,
    rectangle,
)
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.source import SourceLabels

_DIFFICULT = (
    "COCO has no difficult flag. Marked as {count:a crowd|crowds}, which can excuse more predictions: "
    "{count:# object|# objects}."
)
_RECTANGLES = (
    "{count:A box among the polygons was given its rectangle as an outline: # object"
    "|Boxes among the polygons were given their rectangles as outlines: # objects}."
)
_CLEARED = "Keypoints were cleared where the new class has other keypoints: {count:# object|# objects}."


def _ascii_json(value: object) -> bytes:
    content = msgspec.json.encode(value)
    if content.isascii():
        return content
    return re.sub(rb"[\x80-\xff]+", lambda run: json.dumps(run[0].decode())[1:-1].encode(), content)


def _as_bytes(document: Record) -> bytes:
    """In ASCII, since pycocotools reads a file in the system's own encoding.

    Escaping is slow, so each part is done alone: an accent in a class's name spares the annotations.
    """
    return _ascii_json({key: msgspec.Raw(_ascii_json(part)) for key, part in document.items()})


def convert(revision: Revision, outlines: Sequence[list[float]] = ()) -> Written:
    """`outlines` holds a polygon for each object, or an empty one for a box among polygons."""
    data, objects = revision.data, revision.data.objects
    need_pixels(data, "COCO")
    image_ids = {image: key for key, image in enumerate(images_to_write(data), 1)}
    class_ids = {label: key for key, label in enumerate(classes_to_write(data), 1)}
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
    for record, outline in zip(annotations, outlines, strict=False):
        record["segmentation"] = [outline or rectangle(record["bbox"])]  # pycocotools fails on an empty one
    document = {
        "info": {},
        "images": [image_record(data, image, key) for image, key in image_ids.items()],
        "annotations": annotations,
        "categories": [{"id": key, "name": data.classes[label]} for label, key in class_ids.items()],
    }
    notes = note_any(_DIFFICULT, (objects.difficult & ~objects.crowd).sum())
    notes += note_any(_RECTANGLES, sum(not each for each in outlines))
    return Written({"annotations.json": _as_bytes(document)}, notes)


def edit(revision: Revision, source: SourceLabels) -> Written:
    editor, path = CocoEditor(revision, source), source.labels.path
    annotations: list[Record] = editor.document["annotations"]
    edits = {source.records.record(row)[1]: each for row, each in revision.edits().items()}
    for index, each in edits.items():
        editor.apply(each, annotations[index])
    first_id = unused_id([each.get("id", 0) for each in annotations])
    kept = [each for index, each in enumerate(annotations) if not (index in edits and edits[index].removed)]
    kept += [editor.new_annotation(key, each) for key, each in enumerate(revision.additions(), first_id)]
    for record in kept if revision.drops_shapes else ():
        if "bbox" in record:
            record.pop("segmentation", None)
    files = {path.name: _as_bytes(editor.document | {"annotations": kept})}
    return Written(files, note_any(_CLEARED, editor.cleared))

"""Corrected truth as one COCO JSON file."""

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from reviewer.core.dataset import Dataset
from reviewer.formats.io.documents import read_json
from reviewer.formats.readers.coding import cell_text
from reviewer.review.export.common import (
    Written,
    classes_to_write,
    images_to_write,
    need_pixels,
    plain,
    rectangle,
    remark,
    size_of,
)
from reviewer.review.export.origin import Edit, Origin
from reviewer.review.judging.corrected import Corrected

Record = dict[str, Any]


def _as_bytes(document: Record) -> bytes:
    """In ASCII, since pycocotools reads a file in the system's own encoding."""
    content = msgspec.json.encode(document)
    return re.sub(rb"[\x80-\xff]+", lambda run: json.dumps(run[0].decode())[1:-1].encode(), content)


def _image(data: Dataset, image: int, key: object) -> Record:
    size = size_of(data, image)
    sides = {"width": plain(size[0]), "height": plain(size[1])} if size else {}
    return {"id": key, "file_name": data.images.names[image].encode(errors="replace").decode(), **sides}


def afresh(fixed: Corrected, outlines: Sequence[list[float]] = ()) -> Written:
    """`outlines` holds a polygon for each object, or an empty one for a box among polygons."""
    data, objects = fixed.data, fixed.data.objects
    need_pixels(data, "COCO")
    image_ids, class_ids = (
        {index: key for key, index in enumerate(each, 1)}
        for each in (images_to_write(data), classes_to_write(data))
    )
    columns = (objects.image, objects.label, objects.xywh, objects.area, objects.crowd | objects.difficult)
    annotations = [
        {
            "id": key,
            "image_id": image_ids[image],
            "category_id": class_ids[label],
            "bbox": box,
            "area": area,
            "iscrowd": +crowd,
        }
        for key, (image, label, box, area, crowd) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True), 1
        )
    ]
    for record, outline in zip(annotations, outlines, strict=False):
        record["segmentation"] = [outline or rectangle(record["bbox"])]  # pycocotools fails on an empty one
    document = {
        "info": {},
        "images": [_image(data, image, key) for image, key in image_ids.items()],
        "annotations": annotations,
        "categories": [{"id": key, "name": data.classes[label]} for label, key in class_ids.items()],
    }
    difficult = "COCO has no difficult flag. Marked as crowds, which can excuse more predictions"
    remarks = [
        *remark(difficult, (objects.difficult & ~objects.crowd).sum()),
        *remark(
            "Boxes among the polygons were given their rectangles as outlines",
            sum(not each for each in outlines),
        ),
    ]
    return Written({"annotations.json": _as_bytes(document)}, remarks)


def _unused_id(taken: list[Any]) -> int:
    return max((int(text) for text in map(cell_text, taken) if text.isdecimal()), default=0) + 1


def _as_id(text: str, known: list[Any]) -> Any:
    """The id that reads as `text`, as the file writes it: a number or a string."""
    return next((key for key in known if cell_text(key) == text), int(text) if text.isdecimal() else text)


def edited(origin: Origin) -> Written:
    data, path = origin.data, origin.labels.path
    document = read_json(path, Record, "COCO JSON")
    annotations: list[Record] = document["annotations"]
    images: dict[str, Record] = {cell_text(each["id"]): each for each in document.get("images") or ()}

    is_lvis = data.federated is not None
    categories: list[Record] = document.get("categories") or []
    known = [each["id"] for each in categories] + [each["category_id"] for each in annotations]
    taken = {int(text) for text in map(cell_text, set(known)) if text.isdecimal()}
    names = dict.fromkeys(taken or {0}, "")  # ids start at 1
    declared = {cell_text(each["id"]) for each in categories}

    @cache
    def category_id(label: int) -> Any:
        if (text := origin.written(label)) is not None:
            return _as_id(text, known)
        number = origin.declare(label, names)
        rare = {"frequency": "r"} if is_lvis else {}
        keys = (key for key in sorted(names) if str(key) not in declared and (names[key] or key in taken))
        new = [{"id": key, "name": names[key] or str(key), **rare} for key in keys]
        document["categories"] = categories + new
        return number

    @cache
    def image_id(image: int) -> Any:
        ids, name = origin.labels.ids or [], data.images.names[image]
        if image < len(ids):
            return images[ids[image]]["id"] if images else _as_id(ids[image], [])
        # Only the predictions know this image, and if they know it by an id it must keep that.
        taken = [*ids, *images, *origin.fixed.original.load_info.unpaired_images]
        key = int(name) if name.isdecimal() and name not in images else _unused_id(taken)
        if images:
            lists: Record = {"neg_category_ids": [], "not_exhaustive_category_ids": []} if is_lvis else {}
            document["images"].append(images.setdefault(str(key), _image(data, image, key) | lists))
        return key

    skeletons = {cell_text(each["id"]): each.get("keypoints") for each in categories}
    posed = next((each["keypoints"] for each in annotations if each.get("keypoints")), None)
    reposed = []

    def unlabelled(category: Any) -> Record:
        count = 3 * len(skeletons.get(cell_text(category)) or ()) or len(posed or ())
        return {"keypoints": [0] * count, "num_keypoints": 0}

    def apply(edit: Edit, record: Record) -> Record:
        if edit.label is not None:
            before, record["category_id"] = record.get("category_id"), (key := category_id(edit.label))
            absent = images.get(cell_text(record["image_id"]), {}).get("neg_category_ids") or []
            absent[:] = [each for each in absent if each != key]
            if before is None and posed:
                record |= unlabelled(key)
            elif any(record.get("keypoints") or ()) and skeletons.get(cell_text(before)) != skeletons.get(
                cell_text(key)
            ):
                record |= unlabelled(key)
                reposed.append(record)
        if edit.xywh is not None:
            record |= {"bbox": list(edit.xywh), "area": edit.area}
            if any(record.get("segmentation") or ()):  # no other outline gets here than the box's own
                record["segmentation"] = [rectangle(edit.xywh)]
            if isinstance(attributes := record.get("attributes"), dict) and attributes.get("rotation"):
                attributes["rotation"] = 0
        if edit.ignored:
            record |= {"iscrowd": 1} | ({"ignore": 1} if is_lvis else {})  # LVIS's own code has no crowds
        return record

    none_is_empty = {
        any(each.get("segmentation") or ()) for each in annotations if not each.get("iscrowd")
    } == {True}
    has_key = any("segmentation" in each for each in annotations)

    def new(key: int, edit: Edit) -> Record:
        record = apply(edit, {"id": key, "image_id": image_id(edit.image), "iscrowd": 0})
        # pycocotools fails on an empty outline. This one is a region to ignore, or is as all the others are.
        polygons = [rectangle(record["bbox"])] if none_is_empty else []
        return record | {"segmentation": polygons} if has_key else record

    edits = {origin.labels.provenance.record(row)[1]: edit for row, edit in origin.edits().items()}
    for index, edit in edits.items():
        apply(edit, annotations[index])
    first_id = _unused_id([each.get("id", 0) for each in annotations])
    added = [new(key, edit) for key, edit in enumerate(origin.additions(), first_id)]
    kept = [each for index, each in enumerate(annotations) if not (index in edits and edits[index].removed)]
    for record in kept + added if origin.drops_shapes else ():
        if "bbox" in record:
            record.pop("segmentation", None)
    remarks = remark("Keypoints were cleared where the new class has other keypoints", len(reposed))
    return Written({path.name: _as_bytes(document | {"annotations": kept + added})}, remarks)

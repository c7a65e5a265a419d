"""Corrected truth as one COCO JSON file."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec

from reviewer.core.dataset import Dataset
from reviewer.formats.documents import read_json
from reviewer.formats.readers.coding import cell_text
from reviewer.review.corrected import Corrected
from reviewer.review.export.common import need_pixels, plain, size_of
from reviewer.review.export.origin import Edit, Origin

Record = dict[str, Any]


def losses(fixed: Corrected) -> Iterator[tuple[int, str]]:
    objects = fixed.data.objects
    yield (
        (objects.difficult & ~objects.crowd).sum(),
        "COCO has no difficult flag, so {} became crowds, which can excuse more predictions.",
    )


def _image(data: Dataset, image: int, key: object) -> Record:
    size = size_of(data, image)
    sides = {"width": plain(size[0]), "height": plain(size[1])} if size else {}
    return {"id": key, "file_name": data.images.names[image].encode(errors="replace").decode(), **sides}


def afresh(data: Dataset) -> dict[str, bytes]:
    need_pixels(data, "COCO")
    objects = data.objects
    columns = (objects.image, objects.label, objects.xywh, objects.area, objects.crowd | objects.difficult)
    annotations = [
        {
            "id": key,
            "image_id": image + 1,
            "category_id": label + 1,
            "bbox": box,
            "area": area,
            "iscrowd": +crowd,
        }
        for key, (image, label, box, area, crowd) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True), 1
        )
    ]
    document = {
        "info": {},
        "images": [_image(data, image, image + 1) for image in range(len(data.images))],
        "annotations": annotations,
        "categories": [{"id": key, "name": name} for key, name in enumerate(data.classes, 1)],
    }
    return {"annotations.json": msgspec.json.encode(document)}


def _unused_id(taken: list[Any]) -> int:
    return max((int(text) for text in map(cell_text, taken) if text.isdecimal()), default=0) + 1


def _as_id(text: str, known: list[Any]) -> Any:
    """The id that reads as `text`, as the file writes it: a number or a string."""
    return next((key for key in known if cell_text(key) == text), int(text) if text.isdecimal() else text)


def edited(origin: Origin) -> dict[str, bytes]:
    data, path = origin.data, origin.labels.path
    document = read_json(path, Record, "COCO JSON")
    annotations: list[Record] = document["annotations"]
    images: dict[str, Record] = {cell_text(each["id"]): each for each in document.get("images") or ()}

    categories: list[Record] = document.get("categories") or []
    known = [each["id"] for each in categories] + [each["category_id"] for each in annotations]
    taken = {int(text) for text in map(cell_text, set(known)) if text.isdecimal()} or {0}  # ids start at 1
    names = dict.fromkeys(taken, "")

    @cache
    def category_id(label: int) -> Any:
        if (text := origin.written(label)) is not None:
            return _as_id(text, known)
        number = origin.declare(label, names)
        new = [{"id": key, "name": names[key]} for key in sorted(names.keys() - taken)]
        document["categories"] = categories + new
        return number

    @cache
    def image_id(image: int) -> Any:
        ids, name = origin.labels.ids or [], data.images.names[image]
        if image < len(ids):
            return images[ids[image]]["id"] if images else _as_id(ids[image], [])
        # Only the predictions know this image, and if they know it by an id it must keep that.
        taken = [*ids, *images, *origin.fixed.original.understood.unpaired_images]
        key = int(name) if name.isdecimal() and name not in images else _unused_id(taken)
        if images:
            document["images"].append(images.setdefault(str(key), _image(data, image, key)))
        return key

    def apply(edit: Edit, record: Record) -> Record:
        if edit.label is not None:
            record["category_id"] = key = category_id(edit.label)
            absent = images.get(cell_text(record["image_id"]), {}).get("neg_category_ids") or []
            absent[:] = [each for each in absent if each != key]
        if edit.xywh is not None:
            record |= {"bbox": list(edit.xywh), "area": edit.area}
            if isinstance(attributes := record.get("attributes"), dict) and attributes.get("rotation"):
                attributes["rotation"] = 0
        if edit.ignored:
            record["iscrowd"] = 1
        return record

    edits = {origin.where(row)[1]: edit for row, edit in origin.edits().items()}
    for index, edit in edits.items():
        apply(edit, annotations[index])
    blank: Record = {"iscrowd": 0} | (
        {"segmentation": []} if any("segmentation" in a for a in annotations) else {}
    )
    first_id = _unused_id([each.get("id", 0) for each in annotations])
    added = [
        apply(edit, {"id": key, "image_id": image_id(edit.image), **blank})
        for key, edit in enumerate(origin.additions(), first_id)
    ]
    kept = [each for index, each in enumerate(annotations) if not (index in edits and edits[index].removed)]
    return {path.name: msgspec.json.encode(document | {"annotations": kept + added})}

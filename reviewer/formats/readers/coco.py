"""A COCO or LVIS dataset: an object with `images`, `annotations` and `categories`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Federated
from reviewer.core.notes import InputError
from reviewer.formats.collector import extent, rotated, shape_notes, stated_sizes
from reviewer.formats.documents import read_json
from reviewer.formats.files import read_head
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers import coco_results
from reviewer.formats.readers.coco_results import Id
from reviewer.formats.readers.coding import cell_text, text_column


class _Image(msgspec.Struct, gc=False):
    id: Id
    file_name: str | int | None = None
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None
    neg_category_ids: list[Id] | None = None
    not_exhaustive_category_ids: list[Id] | None = None


class _Attributes(msgspec.Struct, gc=False):
    rotation: float | None = None
    score: float | None = None


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, ...] | None = None
    area: float | None = None
    iscrowd: bool | float | None = None
    score: float | None = None
    confidence: float | None = None
    attributes: _Attributes | list[object] | None = None
    segmentation: msgspec.Raw = msgspec.Raw()  # left unparsed, unless there is no bbox


class _Category(msgspec.Struct, gc=False):
    id: Id
    name: str | int | None = None
    supercategory: object = None
    frequency: object = None


class _Dataset(msgspec.Struct):
    images: list[_Image] | None = None
    annotations: list[_Annotation] | None = None
    categories: list[_Category] | None = None


def read(request: Request) -> Labels:
    path = request.path
    if len(request.files) != 1 or read_head(path).lstrip().startswith("["):
        return coco_results.read(request)
    document = read_json(path, _Dataset, "COCO JSON")
    if document.annotations is None:
        if not document.images and "bbox" in read_head(path):
            return coco_results.read(request)  # JSON Lines with one line
        raise InputError("this JSON has no 'annotations', and is in no other known format", path)
    rows = document.annotations
    image_keys, image = text_column([row.image_id for row in rows])
    class_keys, label = text_column([row.category_id for row in rows])
    images = _images(document.images or [_Image(key) for key in image_keys], path)
    ids = [cell_text(each.id) for each in images]
    classes = _classes(document.categories or [], class_keys, path)
    image_index, class_index = ({key: index for index, key in enumerate(keys)} for keys in (ids, classes))
    xywh, boxless, enclosed = _boxes(rows, path)
    area = np.array([row.area for row in rows], float)

    labels = Labels(
        path,
        request.spec,
        [_name(each, key) for each, key in zip(images, ids, strict=True)],
        list(classes.values()),
        np.array([image_index.get(key, -1) for key in image_keys], np.intp)[image],
        np.array([class_index[key] for key in class_keys], np.intp)[label],
        [Columns(xywh, None if request.spec.truth else _scores(rows), "xywh", "pixels")],
        lambda row: (path, f"at annotations[{row}]"),
        sizes=stated_sizes([(each.width, each.height) for each in images]),
        ids=ids,
        complete=bool(document.images),
        area=area,
        crowd=np.array([row.iscrowd for row in rows], bool),
        format="COCO JSON",
    )
    labels.refuse(np.isinf(area), "the area is not a finite number")
    homeless = labels.image < 0
    skipped = +Counter(
        {
            "annotations without a box": len(boxless),
            "annotations whose image_id is not in 'images'": int(homeless.sum()),
        }
    )
    if skipped:
        if homeless.all():
            labels.refuse(homeless, f"image_id {image_keys[0]} is not in 'images', and nor is any other")
        homeless[boxless] = True
        labels = labels.take(np.flatnonzero(~homeless))
    labels = replace(labels, notes=shape_notes(request.spec, enclosed, skipped))
    if any(each.neg_category_ids is not None for each in images):
        federated = _federated(images, document.categories or [], class_index)
        return replace(labels, format="LVIS JSON", federated=federated)
    return labels


def _federated(images: Sequence[_Image], categories: Sequence[_Category], index: dict[str, int]) -> Federated:
    def pairs(lists: Sequence[list[Id] | None]) -> Ints:
        keys = ((image, cell_text(key)) for image, ids in enumerate(lists) for key in ids or ())
        return np.array([(image, index[key]) for image, key in keys if key in index], np.intp).reshape(-1, 2)

    return Federated(
        pairs([each.neg_category_ids for each in images]),
        pairs([each.not_exhaustive_category_ids for each in images]),
        {cell_text(each.id): each.frequency for each in categories if isinstance(each.frequency, str)},
    )


def _name(image: _Image, key: str) -> str:
    if image.file_name not in (None, ""):
        return str(image.file_name)
    return "/".join(image.coco_url.split("/")[-2:]) if image.coco_url else key


def _images(images: Sequence[_Image], path: Path) -> list[_Image]:
    """One record per id, in the order in which pycocotools evaluates them."""
    unique: dict[str, _Image] = {}
    for index, image in enumerate(images):
        first = unique.setdefault(cell_text(image.id), image)
        if first.file_name != image.file_name:
            raise InputError(
                f"id {image.id} is given to both {first.file_name} and {image.file_name}",
                path,
                f"at images[{index}]",
            )
    if any(isinstance(image.id, str) for image in images):
        return [unique[key] for key in sorted(unique)]
    return sorted(unique.values(), key=lambda image: image.id)


def _classes(categories: Sequence[_Category], used: Sequence[str], path: Path) -> dict[str, Category]:
    """The declared classes, and those that annotations use without declaring them, by id."""
    classes: dict[str, Category] = {}
    for index, each in enumerate(categories):
        key = cell_text(each.id)
        # Roboflow declares its project as a class 0 that nothing uses, and as the parent of the others.
        idle = key == "0" and key not in used and each.supercategory == "none"
        if idle and any(
            other.supercategory == each.name or (other is not each and other.name == each.name)
            for other in categories
        ):
            continue
        found = Category.of(key, None if each.name is None else str(each.name).strip() or None)
        if classes.setdefault(key, found) != found:
            raise InputError(
                f"id {key} is given to both {classes[key].name} and {found.name}",
                path,
                f"at categories[{index}]",
            )
    return classes | {key: Category.of(key) for key in used if key not in classes}


def _boxes(rows: Sequence[_Annotation], path: Path) -> tuple[Floats, list[int], int]:
    """The boxes, the rows that have none, and how many stand for another shape."""
    boxes = [row.bbox or () for row in rows]
    boxless, enclosed = [], 0
    if set(map(len, boxes)) - {4} or any([row.attributes for row in rows]):  # noqa: C419 (a list is quicker)
        for index, row in enumerate(rows):
            box = boxes[index]
            if len(box) not in (0, 4):
                raise InputError(f"bbox needs 4 numbers, not {len(box)}", path, f"at annotations[{index}]")
            if box and isinstance(row.attributes, _Attributes) and row.attributes.rotation:
                points = rotated((box[0], box[1], box[0] + box[2], box[1] + box[3]), row.attributes.rotation)
            elif box:
                continue
            else:
                points = _outline(row.segmentation)
            left, top, right, bottom = extent(points or [(0, 0)])
            boxes[index] = (left, top, right - left, bottom - top)
            enclosed += bool(points)
            if not points:
                boxless.append(index)
    return np.fromiter(chain.from_iterable(boxes), float, 4 * len(boxes)).reshape(-1, 4), boxless, enclosed


def _outline(segmentation: msgspec.Raw) -> list[tuple[float, float]]:
    try:
        polygons = msgspec.json.decode(segmentation, type=list[list[float]])
    except msgspec.DecodeError:  # none, or a mask
        return []
    return [point for polygon in polygons for point in zip(polygon[::2], polygon[1::2], strict=False)]


def _scores(rows: Sequence[_Annotation]) -> Floats | None:
    for scores in (
        (row.score for row in rows),
        (row.confidence for row in rows),
        (getattr(row.attributes, "score", None) for row in rows),
    ):
        values = list(scores)
        if values.count(None) < len(values):
            return np.array(values, float)
    return None

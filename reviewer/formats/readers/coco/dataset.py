"""A COCO or LVIS dataset: an object with `images`, `annotations` and `categories`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Federated
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.coco.annotations import read_annotations
from reviewer.formats.readers.shared.coding import cell_text
from reviewer.formats.readers.shared.json_pieces import Id
from reviewer.formats.readers.shared.left_out import left_out_notes
from reviewer.formats.readers.shared.numbers import stated_sizes

if TYPE_CHECKING:
    from reviewer.core.shapes.skeleton import Skeleton

_NULL = msgspec.Raw(b"null")
_IMAGE_ID = re.compile(rb'"image_id"\s*:')


class _Image(msgspec.Struct, gc=False):
    id: Id
    file_name: str | int | None = None
    coco_url: object = None
    width: float | None = None
    height: float | None = None
    neg_category_ids: list[Id] | None = None
    not_exhaustive_category_ids: list[Id] | None = None


class _Category(msgspec.Struct, gc=False):
    id: Id
    name: str | int | None = None
    supercategory: object = None
    frequency: object = None
    keypoints: object = None
    skeleton: object = None
    sigmas: object = None
    flip_idx: object = None


def is_dataset(members: Mapping[str, msgspec.Raw]) -> bool:
    """Whether the fields of a JSON file are COCO's. One image's record may have `annotations` too."""
    if members.get("annotations", _NULL) == _NULL:
        return False
    has_lists = "images" in members or "categories" in members
    return has_lists or _IMAGE_ID.search(memoryview(members["annotations"])) is not None


def read(request: Request, members: Mapping[str, msgspec.Raw]) -> Labels:
    """`members` holds the file's fields, unparsed."""
    path = request.path

    def listed(key: str, shape: Any) -> Any:
        return read_json(path, shape, "COCO JSON", bytes(members.get(key, _NULL)), within=key) or []

    records, categories = listed("images", list[_Image] | None), listed("categories", list[_Category] | None)
    rows = read_annotations(path, members["annotations"], with_scores=not request.spec.truth)
    (image_keys, image), (class_keys, label) = rows.image, rows.label
    images = _images(records or [_Image(key) for key in image_keys], path)
    ids = [cell_text(each.id) for each in images]
    classes = _classes(categories, class_keys, path)
    image_index, class_index = ({key: index for index, key in enumerate(keys)} for keys in (ids, classes))
    provenance = Provenance.in_order(path, "at annotations[{position}]", len(image))
    columns = Columns(rows.xywh, rows.score, "xywh", "pixels")
    columns, _, empty = rows.shapes.completing(columns, provenance, request.spec)

    labels = Labels(
        path,
        request.spec,
        [_name(each, key) for each, key in zip(images, ids, strict=True)],
        list(classes.values()),
        np.array([image_index.get(key, -1) for key in image_keys], np.intp)[image],
        np.array([class_index[key] for key in class_keys], np.intp)[label],
        [columns],
        provenance,
        sizes=stated_sizes([(each.width, each.height) for each in images]),
        ids=ids,
        complete=bool(records),
        area=rows.area,
        crowd=rows.crowd,
        keypoints_ignored=rows.keypoints_ignored,
        skeletons={cell_text(each.id): _skeleton(each) for each in categories if each.keypoints},
        format="COCO JSON",
        family="coco",
    )
    labels.refuse(np.isinf(rows.area), "bad-area", "the area is not a finite number")
    unlisted = labels.image < 0
    skipped = +Counter(
        {
            "annotations without a box": len(empty),
            "annotations whose image_id is not in 'images'": int(unlisted.sum()),
        }
    )
    if skipped:
        if unlisted.all():
            template = "image_id {id} is not in 'images', and nor is any other"
            labels.refuse(unlisted, "unknown-image-id", template, id=image_keys[0])
        unlisted[empty] = True
        labels = labels.take(np.flatnonzero(~unlisted))
    labels = replace(labels, notes=left_out_notes(request.spec, skipped))
    if any(each.neg_category_ids is not None for each in images):
        federated = _federated(images, categories, class_index)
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


def _skeleton(category: _Category) -> "Skeleton":
    """Whatever of it is well formed. COCO counts the ends of bones from 1, but some tools from 0."""
    from reviewer.core.shapes.skeleton import Skeleton

    def listed(value: object, kind: Any) -> Any:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(value, tuple[kind, ...], strict=False)
        return ()

    bones = listed(category.skeleton, tuple[int, int])
    first = min([1, *(end for bone in bones for end in bone)])
    return Skeleton(
        tuple(map(str, listed(category.keypoints, str | int))),
        tuple((one - first, other - first) for one, other in bones),
        listed(category.sigmas, Annotated[float, msgspec.Meta(gt=0)]),
        listed(category.flip_idx, int),
    )


def _name(image: _Image, key: str) -> str:
    if image.file_name not in (None, ""):
        return str(image.file_name)
    url = image.coco_url
    return "/".join(url.split("/")[-2:]) if url and isinstance(url, str) else key


def _images(images: Sequence[_Image], path: Path) -> list[_Image]:
    """One record per id, in the order in which pycocotools evaluates them."""
    unique: dict[str, _Image] = {}
    for index, image in enumerate(images):
        first = unique.setdefault(cell_text(image.id), image)
        if first.file_name != image.file_name:
            raise _shared_id(path, f"at images[{index}]", image.id, first.file_name, image.file_name)
    if any(isinstance(image.id, str) for image in images):
        return [unique[key] for key in sorted(unique)]
    return sorted(unique.values(), key=lambda image: image.id)


def _classes(categories: Sequence[_Category], used: Sequence[str], path: Path) -> dict[str, Category]:
    """The declared classes, and those that annotations use without declaring them, by id."""
    classes: dict[str, Category] = {}
    for index, each in enumerate(categories):
        key = cell_text(each.id)
        # Roboflow declares its project as a class 0 that nothing uses, and as the parent of the others.
        unused = key == "0" and key not in used and each.supercategory == "none"
        if unused and any(
            other.supercategory == each.name or (other is not each and other.name == each.name)
            for other in categories
        ):
            continue
        found = Category.of(key, None if each.name is None else str(each.name).strip() or None)
        if classes.setdefault(key, found) != found:
            raise _shared_id(path, f"at categories[{index}]", key, classes[key].name, found.name)
    return classes | {key: Category.of(key) for key in used if key not in classes}


def _shared_id(path: Path, place: str, key: Id, first: object, second: object) -> InputError:
    template = "id {id} is given to both {first} and {second}"
    return InputError("shared-id", template, path, place, id=key, first=first, second=second)

"""Choosing, from a sample of records, which fields to load and which column of a table each is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from reviewer.core.notes import InputError
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Request
from reviewer.formats.readers.records.outline import (
    Json,
    KeyPath,
    Leaves,
    box_columns,
    dicts_in,
    headers_of,
    leaves,
    names_an_image,
    parallel_lists,
    value_at,
)
from reviewer.formats.readers.records.producers import PRODUCERS, VIA, Producer
from reviewer.formats.readers.shared.headers import is_score, is_shape, role_columns
from reviewer.formats.readers.tables.plan import Plan, plan_columns

# A "long box" may have five or eight numbers, and "json" is a mask or keypoints. The last two are VIA's.
Kind = Literal["text", "number", "box", "long box", "json", "shape", "attributes"]

# The header of the name that a record is filed under: its key in a mapping, or the stem of its file.
FILED_UNDER = "path"
IMAGE_ID = "image_id"
_IMAGES_OWN = ("width", "height", "name", "id")  # which must not be taken for an object's
_ALWAYS_PARALLEL = ("labels", "category")


class Field(NamedTuple):
    path: KeyPath  # from the object if it is in one, and otherwise from the record
    level: Literal["record", "object", "parallel"]  # "parallel" is a list with an entry for each object
    kind: Kind = "text"


@dataclass(frozen=True)
class Selection:
    """Which fields of the records to load, and what they mean."""

    producer: Producer
    objects: KeyPath  # the list with an entry for each object
    fields: dict[str, Field]  # those to load, by header, or as the producer writes them
    plan: Plan | None  # None for VIA, whose columns are known only once its shapes are read


def choose_fields(
    samples: Sequence[Json],
    objects: KeyPath,
    request: Request,
    file_keys: Collection[str] = (),
    filed: Literal["by image", "alone", ""] = "",
) -> Selection:
    """`file_keys` are the keys beside the records. `filed` says whether a key or a file's name can name them.

    Records filed "by image" are a mapping or a file each. One that is "alone" is all there is.
    """
    outer = leaves(samples)
    inner = leaves(each for record in samples for each in dicts_in(value_at(record, objects)))
    written = {".".join(path) for path in (*outer, *inner)}
    record_keys = {path[0] for path in outer}
    producer = next(each for each in PRODUCERS if each.fits(written | set(file_keys), record_keys))

    fields = _object_fields(samples, objects, inner, request.spec.truth) if producer is not VIA else {}
    of_record = _record_fields(outer, fields, request.spec.truth)
    if producer is not VIA:
        fields = _with_shape_fields(fields, samples, objects, inner)
        fields = _with_rare_fields(fields, of_record, objects, request.spec.truth)
    fields = of_record | fields
    if filed == "by image" or (filed and IMAGE_ID not in fields and not names_an_image(outer | inner)):
        fields.setdefault(FILED_UNDER, Field((), "record"))
    if producer is VIA:
        kept = {header: field for header, field in fields.items() if header in ("filename", FILED_UNDER)}
        shape = {
            "shape": Field(("shape_attributes",), "object", "shape"),
            "attributes": Field(("region_attributes",), "object", "attributes"),
        }
        return Selection(producer, objects, kept | shape, None)

    plan = _plan(fields, outer, inner, request)
    # What an image's objects say of their picture may be a temporary file or a URL.
    image_header, image = list(fields.items())[plan.images[0]]
    if filed == "by image" and image.level == "object" and _spelling(image_header) != "filename":
        said = (
            {str(value_at(each, image.path)) for each in dicts_in(value_at(record, objects))}
            for record in samples
        )
        if all(len(each) < 2 for each in said):
            plan = replace(plan, images=[list(fields).index(FILED_UNDER)])
    kinds: dict[int, Kind] = dict.fromkeys(plan.texts, "text")
    kinds |= {column: "box" if plan.box == [column] else "number" for column in plan.numbers}
    kinds |= dict.fromkeys(plan.shapes, "json")
    lengths = _box_lengths(samples, objects, list(fields.values())[plan.box[0]])
    if len(plan.box) == 1 and (8 in lengths or (5 in lengths and producer.angles)):
        kinds[plan.box[0]] = "long box"
    wanted = {plan.headers[at]: list(fields.values())[at]._replace(kind=kind) for at, kind in kinds.items()}
    if request.spec.truth and IMAGE_ID in fields and fields[IMAGE_ID].level == "record":
        wanted.setdefault(IMAGE_ID, fields[IMAGE_ID])
    return Selection(producer, objects, _producers_fields(producer, request.spec.truth) | wanted, plan)


def _object_fields(samples: Sequence[Json], objects: KeyPath, inner: Leaves, truth: bool) -> dict[str, Field]:
    fields = {header: Field(path, "object") for header, path in headers_of(inner, truth).items()}
    box = box_columns(tuple(fields), truth)
    if box and len(fields) > len(box):
        return _one_spelling_each(fields)
    # The list holds just boxes, so the rest is in lists beside it.
    each_record = [leaves([record]) for record in samples]
    for header, path in parallel_lists(leaves(samples), objects[:-1], truth).items():
        fitting = sum(_length(each.get(path)) == _length(each.get(objects)) for each in each_record)
        if 2 * fitting > len(samples) or is_score(header) or header in _ALWAYS_PARALLEL:
            fields.setdefault(header, Field(path, "parallel"))
    return _one_spelling_each(fields)


def _with_shape_fields(
    fields: dict[str, Field], samples: Sequence[Json], objects: KeyPath, inner: Leaves
) -> dict[str, Field]:
    """Adds masks and keypoints, each as one field, whatever is inside."""
    found = {path[0]: Field(path[:1], "object") for path in inner if is_shape(path[0])}
    found = {key: field for key, field in found.items() if not _holds_others(field, fields)}
    if any(field.level == "parallel" for field in fields.values()):
        each_record = [leaves([record]) for record in samples]
        for path in leaves(samples):
            is_beside = path[:-1] == objects[:-1] and path != objects and is_shape(path[-1])
            if is_beside and all(
                each.get(path) is None or _length(each[path]) == _length(each.get(objects))
                for each in each_record
            ):
                found.setdefault(path[-1], Field(path, "parallel"))
    whole = {(field.path, field.level) for field in found.values()}
    return {key: each for key, each in fields.items() if (each.path[:1], each.level) not in whole} | found


def _holds_others(shape: Field, fields: dict[str, Field]) -> bool:
    """Whether the box or the score is inside a field that has a shape's name."""
    inside = [key for key, each in fields.items() if each.level == "object" and each.path[:1] == shape.path]
    return bool(box_columns(tuple(inside), True)) or any(map(is_score, inside))


def _box_lengths(samples: Sequence[Json], objects: KeyPath, box: Field) -> set[int]:
    if box.level == "parallel":
        return {_length(each) for record in samples for each in value_at(record, box.path) or ()}
    found = (each for record in samples for each in dicts_in(value_at(record, objects)))
    return {_length(value_at(each, box.path)) for each in islice(found, 100)}


def _length(value: object) -> int:
    return len(value) if isinstance(value, list) else 0


def _spelling(header: str) -> str:
    return "".join(filter(str.isalnum, header.lower()))


def _one_spelling_each(fields: dict[str, Field]) -> dict[str, Field]:
    """Only the first of headers such as `file_name` and `filename`."""
    first = {_spelling(header): header for header in reversed(fields)}
    return {header: field for header, field in fields.items() if first[_spelling(header)] == header}


def _with_rare_fields(
    fields: dict[str, Field], of_record: dict[str, Field], objects: KeyPath, truth: bool
) -> dict[str, Field]:
    """Adds the fields that a few objects may have though none in the sample does."""
    in_objects = any(field.level == "object" for field in fields.values())
    present = {_spelling(header) for header in fields | of_record}
    if truth:
        flags = {"difficult": "difficult", "iscrowd": "crowd"}  # each key's role
        rare = [key for key, role in flags.items() if not role_columns(role, list(present), truth)]
    else:
        rare = [] if any(map(is_score, present)) or not in_objects else ["score"]
    return fields | {
        key: Field((key,), "object") if in_objects else Field((*objects[:-1], key), "parallel")
        for key in rare
        if key not in present
    }


def _record_fields(outer: Leaves, of_objects: dict[str, Field], truth: bool) -> dict[str, Field]:
    """The record's own fields, apart from those that its objects have too."""
    fields: dict[str, Field] = {}
    taken = {_spelling(header) for header in of_objects}
    scored = any(map(is_score, of_objects))
    for path in sorted(outer, key=len):
        header = path[-1]
        if header.lower() in _IMAGES_OWN:
            of_image = len(path) == 1 or header in ("width", "height") or path[-2] in ("image", "img")
            header = f"image_{header.lower()}" if of_image else ""
        repeats = _spelling(header) in taken or (scored and is_score(header))
        if header and not repeats and not isinstance(outer[path], list) and not box_columns((header,), truth):
            fields.setdefault(header, Field(path, "record"))
    return _one_spelling_each(fields)


def _plan(fields: dict[str, Field], outer: Leaves, inner: Leaves, request: Request) -> Plan:
    """`outer` holds an example of each field of a record, and `inner` of each field of an object."""
    headers, found = list(fields), list(fields.values())
    numeric = [
        column
        for column, field in enumerate(found)
        if field.level == "parallel" or (field.level == "object" and isinstance(inner.get(field.path), float))
    ]
    plan = plan_columns(headers, request, numeric=numeric)
    if not plan.images:
        own = {at: str(outer.get(each.path)) for at, each in enumerate(found) if each.level == "record"}
        pictures = [at for at, text in own.items() if without_suffix(text) != text]
        if not pictures:
            template = "no field names the image: the fields are {fields:20}"
            remedy = (
                "Expected file_name, image, path or image_id, or a file for each image that is named after it"
            )
            keys = [".".join(path) for path in (*outer, *inner)]
            raise InputError("missing-column", template, request.path, remedy=remedy, fields=keys)
        plan = replace(plan, images=pictures[:1])
    # A label of the whole image, such as "night", is no class if the objects have their own.
    classes = [at for at in plan.classes if found[at].level != "record"] or plan.classes
    spare = [] if classes else [at for at in plan.spare if found[at].level != "record"]
    shapes = [at for at in plan.shapes if found[at].level != "record"]
    return replace(plan, classes=classes, spare=spare, shapes=shapes)


def _producers_fields(producer: Producer, truth: bool) -> dict[str, Field]:
    def field(written: str, kind: Kind = "text") -> Field:
        return Field(tuple(written.split(".")), "object", kind)

    fields = {written: field(written, "number") for written in producer.crowd.split() if truth}
    fields |= {written: field(written) for written in (producer.box_mode, producer.class_id) if written}
    return fields | ({producer.failure: Field((producer.failure,), "record")} if producer.failure else {})

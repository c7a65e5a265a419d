"""Making `Labels` of the fields that were loaded from the records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.notes import InputError, Note
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records import via
from reviewer.formats.readers.records.conventions import as_producer_means
from reviewer.formats.readers.records.fields import FILED_UNDER, IMAGE_ID, Field, Selection
from reviewer.formats.readers.records.producers import Producer
from reviewer.formats.readers.shared.coding import cell_text, coded, text_column
from reviewer.formats.readers.shared.left_out import left_out_notes
from reviewer.formats.readers.shared.numbers import stated_sizes, to_number
from reviewer.formats.readers.shared.packing import new_codes
from reviewer.formats.readers.tables.cells import cell_labels
from reviewer.formats.readers.tables.plan import Plan, plan_columns

Arrays = dict[str, Any]  # by header


class LoadedFields(NamedTuple):
    files: Sequence[Path]  # per record
    filed_under: Sequence[str]  # per record, its key in a mapping or the stem of its own file; or ""
    counts: Ints  # per record, how many objects it has
    columns: Arrays  # by the headers of `Selection.fields`, with a row for each record or for each object


def unequal_lists(field: Field, length: int, boxes: int, file: Path, place: str) -> InputError:
    template = "'{key}' has {length:# entry|# entries} for {boxes:# box|# boxes}"
    return InputError("unequal-lists", template, file, place, key=field.path[-1], length=length, boxes=boxes)


def to_labels(
    request: Request, selection: Selection, table: LoadedFields, names: Mapping[str, str]
) -> Labels:
    """`names` holds the names that the file gives to class ids."""
    producer = selection.producer
    of_records = {key: table.columns[key] for key, each in selection.fields.items() if each.level == "record"}
    of_objects = {key: column for key, column in table.columns.items() if key not in of_records}
    if (plan := selection.plan) is None:
        of_objects, plan = _via_columns(of_objects, of_records, request)
    long_boxes = None
    if selection.plan and selection.fields[box := plan.headers[plan.box[0]]].kind == "long box":
        long_boxes, of_objects[box] = of_objects[box], of_objects[box][:, :4]
    image_header = plan.headers[plan.images[0]]
    images = list(table.filed_under)
    if image_header in of_records:  # and not in each object
        images = [cell_text(own) or key for own, key in zip(of_records[image_header], images, strict=True)]
        of_records[image_header] = np.array(images, object)
    size_columns = [plan.others[role] for role in ("width", "height") if role in plan.others]
    sizes = [of_records[plan.headers[at]] for at in size_columns if plan.headers[at] in of_records]
    if len(sizes) == 2 and image_header in of_records:  # added afterwards, for images without objects too
        plan = replace(plan, others={role: at for role, at in plan.others.items() if at not in size_columns})

    starts = np.cumsum(table.counts) - table.counts  # each record's first row in `of_objects`
    kept, left_out = _usable(of_objects, plan, producer, request)
    rows = slice(None) if kept.all() else kept
    provenance = _provenance(table, images, starts).take(rows)
    cells = {}
    for at in plan.texts + plan.numbers:
        header = plan.headers[at]
        column = (
            of_records[header][provenance.list_column()] if header in of_records else of_objects[header][rows]
        )
        cells[at] = column.tolist() if column.dtype == object else column
    labels = cell_labels(request, plan, cells, provenance)
    source = starts[labels.provenance.list_column()] + labels.provenance.position_column()
    long_boxes = None if long_boxes is None else long_boxes[source]
    labels = as_producer_means(labels, producer, lambda header: of_objects[header][source], names, long_boxes)
    if image_header in of_records:
        labels = _with_every_image(labels, images, sizes, of_records.get(IMAGE_ID), table.filed_under)
    if len(request.files) > 1:
        _check_one_dataset(labels, table.files)

    if selection.plan is None:
        labels = via.with_outlines(labels, table.columns["shape"], source)
    notes = [*labels.notes, *left_out_notes(request.spec, left_out)]
    if producer.failure and (failed := list(compress(images, of_records[producer.failure]))):
        template = "The model failed on {count:# image, which has|# images, which have} no boxes: {names:3}."
        notes.append(Note("failed-images", template, count=len(failed), names=failed))
    # With a file for each image, an image without objects may have none.
    lists_all = len(request.files) == 1 and (producer.complete or not table.counts.all())
    complete = request.spec.truth and lists_all and image_header in of_records
    return replace(labels, notes=notes, complete=complete, format=producer.name)


def _via_columns(of_objects: Arrays, of_records: Arrays, request: Request) -> tuple[Arrays, Plan]:
    boxes = np.frombuffer(bytearray().join(part.boxes for part in of_objects["shape"])).reshape(-1, 4)
    columns = {"xywh": boxes} | via.attribute_columns(of_objects["attributes"], request)
    image = "filename" if "filename" in of_records else FILED_UNDER
    plan = plan_columns([image, *columns], replace(request, columns=None))
    return columns, plan


def _check_one_dataset(labels: Labels, files: Sequence[Path]) -> None:
    """Refuses a folder of files that are about the same images, such as the results of two models."""
    paths = new_codes()
    file = coded(files, paths)[labels.provenance.list_column()]  # for each box
    last = np.zeros(len(labels.images), np.intp)
    last[labels.image] = file
    if (shared := last[labels.image] != file).any():
        image = labels.image[shared.argmax()]
        raise InputError(
            "several-datasets",
            "the folder holds several datasets: {image} is in both {first} and {second}",
            labels.path,
            remedy="Give one of them",
            image=labels.images[image],
            first=list(paths)[file[shared.argmax()]].name,
            second=list(paths)[last[image]].name,
        )


def _provenance(table: LoadedFields, images: Sequence[str], starts: Ints) -> Provenance:
    lists = [
        RecordList(file, "image {parent}, object {number}", image)
        if image
        else RecordList(file, "record {parent}, object {number}", number)
        for number, (file, image) in enumerate(zip(table.files, images, strict=True), 1)
    ]
    record = np.repeat(np.arange(len(images), dtype=np.int32), table.counts)
    return Provenance(lists, (np.arange(len(record)) - starts[record]).astype(np.int32), record)


def _usable(
    of_objects: Arrays, plan: Plan, producer: Producer, request: Request
) -> tuple[Bools, Counter[str]]:
    """The objects to keep, and how many of each kind are left out."""
    box = [of_objects[plan.headers[at]] for at in plan.box if plan.headers[at] in of_objects]
    sides = [side for column in box for side in np.atleast_2d(column.T)]
    kept: Bools = np.logical_or.reduce([side == side for side in sides])  # NaN is not itself
    if len(kept) and not kept.any():
        raise InputError("no-box", "no object has a box or an outline", request.path)
    left_out = Counter({"objects without a box": int((~kept).sum())})
    if producer.optional_class and plan.classes and plan.headers[plan.classes[0]] in of_objects:
        label = text_column(of_objects[plan.headers[plan.classes[0]]].tolist())
        if "" in label.values:
            unlabelled = kept & (label.rows == label.values.index(""))
            left_out["shapes without a class"] = int(unlabelled.sum())
            kept = kept & ~unlabelled
    return kept, +left_out


def _with_every_image(
    labels: Labels, names: Sequence[str], sizes: Sequence[Any], ids: Any, keys: Sequence[str]
) -> Labels:
    """Takes the images from the records, so that those without objects count.

    `names`, `ids`, `keys` and the two columns of `sizes` have an entry for each record.
    """
    last = {name: index for index, name in enumerate(names) if name}
    kept = list(last.values())
    place = {name: index for index, name in enumerate(last)}
    image = np.array([place.get(name, 0) for name in names], np.intp)[labels.provenance.list_column()]
    labels = replace(labels, images=list(last), image=image, sizes=None, ids=labels.ids and list(last))
    if len(sizes) == 2:
        labels = replace(labels, sizes=stated_sizes(np.column_stack([_sizes(each[kept]) for each in sizes])))
    if labels.spec.truth and ids is not None:
        own = [cell_text(each) for each in ids[kept]]
        labels = replace(labels, ids=own if len(set(own) - {""}) == len(own) else None)
    aliases = [keys[index] for index in kept]
    return replace(labels, aliases=aliases) if all(aliases) and aliases != labels.images else labels


def _sizes(cells: Sequence[object]) -> Floats:
    """NaN where a cell is not a number."""
    column = text_column(cells)
    numbers = np.full(len(column.values), np.nan)
    for index, text in enumerate(column.values):
        with suppress(ValueError):
            numbers[index] = to_number(text)
    return numbers[column.rows]

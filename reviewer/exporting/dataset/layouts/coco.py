"""COCO's layout: `annotations/instances_train.json`, and the pictures in `train`."""

from collections.abc import Sequence
from itertools import islice

from reviewer.core.notes import Note
from reviewer.exporting.dataset.layouts.layout import Layout
from reviewer.exporting.dataset.numbering import Numbers
from reviewer.exporting.dataset.parts import Part, joined, own_sources
from reviewer.formats.readers.shared.coding import cell_text
from reviewer.formats.writers import coco, coco_rotation
from reviewer.formats.writers.coco_editor import CocoEditor, image_record
from reviewer.formats.writers.coco_fields import Record
from reviewer.formats.writers.common import Written, size_of
from reviewer.formats.writers.source import SourceLabels

_CLASS_0 = "The classes keep their numbers, so {name} has the id 0, which torchvision takes for background."
_LISTS_OF_CLASSES = ("neg_category_ids", "not_exhaustive_category_ids")  # LVIS's


def _label_files(parts: Sequence[Part], numbers: Numbers) -> Written:
    sources, notes = own_sources(parts, "coco")
    if sources:
        documents = [
            _edited(part, source, numbers, notes) for part, source in zip(parts, sources, strict=True)
        ]
    else:
        documents = _converted(parts, numbers, notes)
        for name in (name for name, number in numbers.items() if number == 0):
            notes.append(Note("class-0", _CLASS_0, remedy="{@renumber} counts from 1 instead.", name=name))
    files = {
        f"annotations/instances_{part.name}.json": coco.as_bytes(document)
        for part, document in zip(parts, documents, strict=True)
    }
    return Written(files, notes)


def _converted(parts: Sequence[Part], numbers: Numbers, notes: list[Note]) -> list[Record]:
    """All splits at once, so that they agree in their shapes, and no id is in two."""
    whole, more = coco.document(joined(parts, numbers).data, dict(enumerate(numbers.values())))
    notes += more
    images, annotations = iter(whole["images"]), iter(whole["annotations"])
    return [
        whole
        | {
            "images": [*islice(images, len(part.images))],
            "annotations": [*islice(annotations, len(part.rows))],
        }
        for part in parts
    ]


def _edited(part: Part, source: SourceLabels, numbers: Numbers, notes: list[Note]) -> Record:
    """The source's own records, with their ids and whatever else they hold."""
    data, editor = part.revision.data, CocoEditor(part.revision, source)
    records, objects = editor.corrected_records(), part.revision.data.objects
    annotations = [records[row] for row in part.rows.tolist()]
    columns = (objects.image, objects.label, objects.xywh, objects.area, objects.crowd | objects.difficult)
    rows = zip(annotations, *(column[part.rows].tolist() for column in columns), strict=True)
    for record, image, label, xywh, area, crowd in rows:
        record["category_id"], record["image_id"] = numbers[data.classes[label]], editor.image_id(image)
        # Trainers need these three, as plain numbers. The source may lack them, or have them as text.
        record["iscrowd"] = int(crowd)
        if not isinstance(record.get("area"), int | float):
            record["area"] = area
        if record.get("bbox") != xywh and not coco_rotation.fields_of(record):
            record["bbox"] = xywh
    if len({each.get("id") for each in annotations} - {None}) < len(annotations):
        for key, record in enumerate(annotations, 1):
            record["id"] = key
    notes += editor.shapes.notes(annotations)

    classes = zip(source.labels.classes, source.classes.truth.names, strict=True)
    number_of = {each.text: numbers.get(source.classes.truth.final(name) or "") for each, name in classes}
    images = []
    for image, name in zip(part.images.tolist(), part.file_names, strict=True):
        key = editor.image_id(image)
        record = editor.images.get(cell_text(key), {})
        if not part.pictures and isinstance(record.get("file_name"), str):  # it still names the user's file
            name = record["file_name"]
        record = record | image_record(key, name, size_of(data, image))
        for field in filter(record.get, _LISTS_OF_CLASSES):
            record[field] = sorted(
                {n for old in record[field] if (n := number_of.get(cell_text(old))) is not None}
            )
        images.append(record)

    own = {cell_text(each["id"]): each for each in editor.document.get("categories") or ()}
    like = {"frequency": "r"} if data.federated else {}
    categories = [
        own.get(source.classes.written.get(name, ""), like) | {"id": number, "name": name}
        for name, number in numbers.items()
    ]
    if "0" in own and "0" not in number_of and 0 not in numbers.values():  # Roboflow's parent of all classes
        categories.insert(0, own["0"])
    return (
        {"info": {}}
        | editor.document
        | {"images": images, "annotations": annotations, "categories": categories}
    )


LAYOUT = Layout(_label_files, "{split}", keeps_subfolders=True, first_number=1)

"""Changing the records of a COCO file, and keeping all else that they hold."""

from typing import Any

from reviewer.core.cached import cached_method
from reviewer.formats.io.documents import read_json
from reviewer.formats.readers.shared.coding import cell_text
from reviewer.formats.writers.coco_fields import Record
from reviewer.formats.writers.coco_shapes import CocoShapes
from reviewer.formats.writers.common import size_of
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.source import SourceLabels


def image_record(key: object, name: str, size: tuple[float, float] | None) -> Record:
    record = {"id": key, "file_name": name.encode(errors="replace").decode()}
    if size:  # other tools expect no decimal point
        record["width"], record["height"] = (side if side % 1 else int(side) for side in size)
    return record


def unused_id(taken: list[Any]) -> int:
    return max((int(text) for text in map(cell_text, taken) if text.isdecimal()), default=0) + 1


def _as_id(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


class CocoEditor:
    """Changes a parsed file's annotations, and adds to `document` the images and categories that they need.

    An id may be a number or a string, so ids are looked up by their `cell_text` and written as they were.
    """

    def __init__(self, revision: Revision, source: SourceLabels) -> None:
        self.document = read_json(source.labels.path, Record, "COCO JSON")
        self._data, self._source, self._is_lvis = revision.data, source, revision.data.federated is not None
        self._revision = revision
        annotations: list[Record] = self.document["annotations"]
        for each in annotations:
            for key in ("segmentation", "keypoints"):
                if isinstance(each.get(key), float):  # NaN, from a table's empty cell
                    each[key] = []
        self.images = {cell_text(each["id"]): each for each in self.document.get("images") or ()}
        self._categories: list[Record] = self.document.get("categories") or []
        ids = [each["id"] for each in self._categories] + [each["category_id"] for each in annotations]
        self._category_ids = {cell_text(key): key for key in reversed(dict.fromkeys(ids))}
        self._taken = {int(text) for text in self._category_ids if text.isdecimal()}
        self._names = dict.fromkeys(self._taken or {0}, "")  # of the categories to add, whose ids start at 1
        self.shapes = CocoShapes(revision, source.labels, self.document)

    def corrected_records(self) -> list[Record]:
        """Makes the revision's changes, and gives the annotation of each of its objects."""
        revision, annotations = self._revision, self.document["annotations"]
        records = [annotations[position] for position in self._source.records.position_column().tolist()]
        for row, each in revision.edits().items():
            self._apply(each, records[row])
        first_id = unused_id([each.get("id", 0) for each in annotations])
        added = [self._new_annotation(key, each) for key, each in enumerate(revision.additions(), first_id)]
        return [records[row] for row in revision.origin.tolist() if row >= 0] + added

    def _apply(self, edit: Edit, record: Record) -> None:
        is_new = "category_id" not in record
        if edit.name is not None:
            record["category_id"] = key = self._category_id(edit.name)
            absent = self.images.get(cell_text(record["image_id"]), {}).get("neg_category_ids") or []
            absent[:] = [each for each in absent if each != key]
        self.shapes.apply(edit, record, is_new)
        if edit.ignored:
            record |= {"iscrowd": 1} | ({"ignore": 1} if self._is_lvis else {})  # LVIS's code has no crowds

    def _new_annotation(self, key: int, edit: Edit) -> Record:
        record = {"id": key, "image_id": self.image_id(edit.image), "iscrowd": 0}
        self._apply(edit, record)
        return record

    @cached_method
    def _category_id(self, name: str) -> Any:
        if (text := self._source.classes.written.get(name)) is not None:
            return self._category_ids.get(text, _as_id(text))
        number = self._source.classes.declare(name, self._names)
        declared = {cell_text(each["id"]) for each in self._categories}
        self.document["categories"] = self._categories + [
            {"id": key, "name": own or str(key)} | ({"frequency": "r"} if self._is_lvis else {})
            for key, own in sorted(self._names.items())
            if str(key) not in declared and (own or key in self._taken)
        ]
        return number

    @cached_method
    def image_id(self, image: int) -> Any:
        ids, images, name = self._source.labels.ids or [], self.images, self._data.images.names[image]
        if image < len(ids):
            return images[ids[image]]["id"] if images else _as_id(ids[image])
        # Only the predictions know this image, and if they know it by an id it must keep that.
        taken = [*ids, *images, *self._data.load_info.unpaired_images]
        key = int(name) if name.isdecimal() and name not in images else unused_id(taken)
        if images:
            lists: Record = (
                {"neg_category_ids": [], "not_exhaustive_category_ids": []} if self._is_lvis else {}
            )
            self.document["images"].append(
                images.setdefault(str(key), image_record(key, name, size_of(self._data, image)) | lists)
            )
        return key

"""From the corrected splits of a dataset to the plan of its export."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import Literal

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.tasks import Task, Work
from reviewer.exporting.dataset import change_log
from reviewer.exporting.dataset.layouts.layout import Layout
from reviewer.exporting.dataset.naming import wanted_names
from reviewer.exporting.dataset.numbering import Numbers, class_numbers
from reviewer.exporting.dataset.parts import Part
from reviewer.exporting.dataset.pictures import on_pictures
from reviewer.exporting.destination import source_folders
from reviewer.exporting.names import UniqueNames
from reviewer.exporting.plan import AppliedFile, ExportPlan, SplitCount
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.writers.common import Written, images_to_write
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.shapes import kinds

Pictures = Literal["copy", "link", "none"]

_IMAGES = "{count:# image|# images} ({names:3})."
_NOTES = {
    "no-picture": "Left out, for having no picture that can be read: " + _IMAGES,
    "labels-only": "No pictures were found, so only the labels are written, of " + _IMAGES,
    "scaled": "The labels were scaled to the picture, which is not of the size that they state: " + _IMAGES,
    "turned": "The labels were turned with the picture's EXIF rotation: " + _IMAGES,
    "exif": "The labels are for the upright picture, so your loader must apply the EXIF rotation of "
    + _IMAGES,
    "renamed": "Renamed, so that every system allows the names and no two are alike: " + _IMAGES,
}
_NOT_FEDERATED = (
    "LVIS says which classes were looked for in each image, and only COCO can hold that. A trainer will take "
    "the objects of all other classes for background."
)
_REMEDIES = {
    "no-picture": "{@pictures:none} writes all labels, and no pictures.",
    "labels-only": "{@images} says where they are.",
}


@dataclass(frozen=True, eq=False)
class CorrectedSplit:
    name: str  # in the export
    revision: Revision
    wanted: frozenset[str] | None = None  # the names of the images to export; None for all
    left_out: Mapping[str, str] = field(default_factory=dict)  # of those, why some are not, by name
    reviews: Sequence[AppliedFile] = ()


def plan_dataset(
    splits: Sequence[CorrectedSplit],
    kind: str,
    *,
    pictures: Pictures,
    renumber: bool,
    selection: str,
    notes: Sequence[Note],
    process: bool,
    progress: Progress,
) -> ExportPlan:
    """A split that has no image to export still has its say in the numbers of the classes."""
    layout, with_pictures = _layout(kind), pictures != "none"
    named = [(split.name, split.revision) for split in splits]
    numbers, number_notes = class_numbers(named, kind, layout.first_number, renumber)
    maker = _PartMaker(kind, with_pictures, len(splits) > 1, progress)
    made = [(split, part) for split in splits if (part := maker.part_of(split))]
    if not made:
        why = [*(note for note in notes if note.code in ("leaked", "repeated")), *maker.notes()]
        raise InputError("nothing-to-export", "no image is left to export. {why}", why=why)
    parts = [part for _, part in made]

    work: Work[Written] = partial(_label_files, kind, parts, numbers)
    if process:
        work = Task(work, process=True, stage="Making the labels").start().result
    files, label_notes = work(progress)
    if kind != "coco" and any(part.revision.original.federated for part in parts):
        label_notes.append(Note("not-federated", _NOT_FEDERATED))
    counts = [SplitCount(part.name, len(part.images), layout.count_objects(part, files)) for part in parts]
    plan = ExportPlan(
        kind,
        sum(each.images for each in counts),
        sum(each.objects for each in counts),
        pictures={
            f"{layout.picture_folder.format(split=part.name)}/{name}": path
            for part in parts
            for name, path in zip(part.file_names, part.pictures, strict=False)
        },
        notes=[*dict.fromkeys([*notes, *maker.notes(), *number_notes]), *_summed(label_notes)],
        link=pictures == "link",
        sources=source_folders(*(each.revision.original for each in splits), adds_pictures=with_pictures),
        splits=counts,
        classes={number: name for name, number in numbers.items()},
        reviews=[each for split, _ in made for each in split.reviews],
        renamed=maker.renamed,
    )
    source = splits[0].revision.original.source
    about = [
        ("Source", source and source.gt.absolute()),
        ("Class map", source and source.class_map),
        ("Selection", selection),
    ]
    changes = [
        change_log.corrections(split.revision, part) if split.reviews else Counter() for split, part in made
    ]
    return replace(
        plan, files=files | {change_log.NAME: change_log.change_log(plan, about, changes, maker.left_out)}
    )


def _layout(kind: str) -> Layout:
    layout: Layout = import_module(f"reviewer.exporting.dataset.layouts.{kind}").LAYOUT
    return layout


def _label_files(kind: str, parts: Sequence[Part], numbers: Numbers, progress: Progress) -> Written:
    progress("Making the labels", 0, 0)
    source = parts[0].revision.original.source
    with text_encoding(source.encoding if source else None):
        return _layout(kind).label_files(parts, numbers)


def _summed(notes: Sequence[Note]) -> list[Note]:
    """Notes that differ only in their count become one, since each split may give its own."""
    by_template: dict[str, Note] = {}
    for note in notes:
        if (first := by_template.setdefault(note.template, note)) is not note and "count" in note.values:
            values = note.values | {"count": first.values["count"] + note.values["count"]}
            by_template[note.template] = Note(note.code, note.template, **values)
    return list(by_template.values())


class _PartMaker:
    """Chooses and names the images of one split after another, and gathers what there is to say of them."""

    def __init__(self, kind: str, with_pictures: bool, of_several: bool, progress: Progress) -> None:
        self._kind, self._layout, self._of_several = kind, _layout(kind), of_several
        self._with_pictures, self._progress = with_pictures, progress
        self._unique: dict[str, UniqueNames] = defaultdict(UniqueNames)  # by the folder of the pictures
        self._noted: dict[str, list[str]] = {code: [] for code in _NOTES}
        self._dropped_shapes: list[Note] = []
        self.renamed: dict[str, str] = {}
        self.left_out: dict[str, str] = {}

    def notes(self) -> list[Note]:
        return _summed(self._dropped_shapes) + [
            Note(code, _NOTES[code], remedy=_REMEDIES.get(code, ""), count=len(names), names=names)
            for code, names in self._noted.items()
            if names
        ]

    def part_of(self, split: CorrectedSplit) -> Part | None:
        data = split.revision.data
        names = data.images.names
        asked = [i for i in images_to_write(data) if split.wanted is None or names[i] in split.wanted]
        why = {image: split.left_out[names[image]] for image in asked if names[image] in split.left_out}
        images = [image for image in asked if image not in why]
        found = on_pictures(split.revision, self._to_check(data, images), self._kind == "voc", self._progress)
        has_pictures = self._with_pictures and any(data.images.paths)
        lacking = [image for image in images if image not in found.paths] if self._with_pictures else []
        if has_pictures:
            why |= dict.fromkeys(lacking, "no picture that can be read")
            images = list(found.paths)
        for code, rows in (
            ("no-picture" if has_pictures else "labels-only", lacking),
            ("scaled", found.scaled if self._kind != "yolo" else ()),
            ("turned", found.turned),
            ("exif", found.rotated if self._kind != "yolo" else ()),
        ):
            self._note(code, split, (names[image] for image in rows))
        for name in data.load_info.without_pictures if asked else ():  # left out as the labels were read
            self.left_out[f"{split.name}/{name}"] = "no picture"
        self.left_out |= {f"{split.name}/{names[image]}": reason for image, reason in why.items()}
        if not images:
            return None
        stems, suffixes = self._named(split, images, has_pictures)
        pictures = [found.paths[image] for image in images] if has_pictures else []
        moved = {*found.scaled, *found.turned}
        return self._as_asked(
            Part(split.name, found.revision, np.array(images), stems, suffixes, pictures, moved)
        )

    def _note(self, code: str, split: CorrectedSplit, names: Iterable[str]) -> None:
        self._noted[code] += (f"{split.name}/{name}" if self._of_several else name for name in names)

    def _to_check(self, data: Dataset, images: list[int]) -> Ints:
        """Labels that go without pictures stay in the frame that they state. YOLO's can state none."""
        rows = np.array(images, np.intp)
        if self._with_pictures or (self._kind == "yolo" and data.load_info.gt_family != "yolo"):
            return rows
        return rows.compress(np.isnan(data.images.sizes[rows, 0]))

    def _named(
        self, split: CorrectedSplit, images: list[int], has_pictures: bool
    ) -> tuple[list[str], list[str]]:
        data = split.revision.data
        if self._kind == "coco" and not has_pictures:  # no file is named after an image, so any name will do
            names = [data.images.names[image].encode(errors="replace").decode() for image in images]
            return names, [""] * len(images)
        wanted, suffixes = wanted_names(data, self._layout.keeps_subfolders, has_pictures)
        folder = self._layout.picture_folder.format(split=split.name)
        stems = self._unique[folder].take_all([wanted[image] for image in images])
        for image, stem in zip(images, stems, strict=True):
            if stem != "/".join(wanted[image]):
                self.renamed[f"{folder}/{stem}{suffixes[image]}"] = f"{split.name}/{data.images.names[image]}"
                self._note("renamed", split, [data.images.names[image]])
        return stems, [suffixes[image] for image in images]

    def _as_asked(self, part: Part) -> Part:
        """Without its shapes, if the truth was opened for its boxes alone."""
        data = part.revision.data
        if not data.load_info.boxes_only:
            return part
        objects = data.objects.take(part.rows)
        self._dropped_shapes += kinds.without_outlines(objects) + kinds.without_keypoints(objects)
        return replace(part, revision=replace(part.revision, data=kinds.as_boxes(data)))

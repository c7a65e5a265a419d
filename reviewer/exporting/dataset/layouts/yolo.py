"""Ultralytics' layout: `images/train`, `labels/train` and a data.yaml."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import yaml

from reviewer.core.notes import Note
from reviewer.exporting.dataset.layouts.layout import Layout
from reviewer.exporting.dataset.numbering import Numbers
from reviewer.exporting.dataset.parts import Part, joined
from reviewer.formats.writers import yolo
from reviewer.formats.writers.common import Written
from reviewer.formats.writers.yolo_folder import class_list, pose_config

_GAPS = (
    "The classes keep their numbers, so data.yaml fills {count:# gap|# gaps} with a class that has no "
    "objects, such as {first}."
)
_NO_SPLIT = (
    "Ultralytics needs both a train and a val split, so data.yaml gives {folder} as {key} too. Figures on "
    "pictures that were trained on say little."
)
_VAL_IS_TEST = "Ultralytics needs a val split, so data.yaml gives {folder} as that too."


def _paths(part: Part) -> list[str]:
    return [f"labels/{part.name}/{stem}.txt" for stem in part.stems]


def _count(part: Part, files: Mapping[str, bytes]) -> int:
    return sum(files[path].count(b"\n") for path in _paths(part))


def _label_files(parts: Sequence[Part], numbers: Numbers) -> Written:
    by_number = {number: name for name, number in numbers.items()}
    names = class_list(by_number, remedy="{@renumber} counts from 0 instead")
    revision, number_of = joined(parts, numbers), np.array(list(numbers.values()), np.intp)
    classes = [by_number.get(number, name) for number, name in enumerate(names)]
    objects = replace(revision.data.objects, label=number_of[revision.data.objects.label])
    revision = replace(revision, data=replace(revision.data, classes=classes, objects=objects))
    texts, pose, notes = yolo.label_texts(revision, range(len(revision.data.images)), range(len(names)))
    paths = (path for part in parts for path in _paths(part))
    files = {path: text.encode() for path, text in zip(paths, texts, strict=True)}

    config, split_notes = _splits(parts)
    config |= {"nc": len(names), "names": dict(enumerate(names))}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    if pose:
        keypoints = pose_config(revision.data, names, pose)
        text += yaml.safe_dump(keypoints, sort_keys=False, allow_unicode=True, default_flow_style=None)
    if gaps := [name for number, name in enumerate(names) if number not in by_number]:
        remedy = "{@renumber} counts from 0 instead."
        notes.append(Note("class-gaps", _GAPS, remedy=remedy, count=len(gaps), first=gaps[0]))
    return Written({"data.yaml": text.encode(errors="replace")} | files, notes + split_notes)


def _splits(parts: Sequence[Part]) -> tuple[dict[str, object], list[Note]]:
    """There is no `path`, so Ultralytics starts from the file's own folder, wherever that is moved."""
    folders = {part.name: f"images/{part.name}" for part in parts}
    train = folders.get("train") or next(iter(folders.values()))
    val = folders.get("val") or folders.get("test") or train
    notes = []
    if train == val:
        notes.append(Note("one-split", _NO_SPLIT, folder=val, key="val" if "train" in folders else "train"))
    elif "val" not in folders:
        notes.append(Note("one-split", _VAL_IS_TEST, folder=val))
    return {"train": train, "val": val, **folders}, notes


LAYOUT = Layout(_label_files, "images/{split}", keeps_subfolders=True, first_number=0, count_objects=_count)

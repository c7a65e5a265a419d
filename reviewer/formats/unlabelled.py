"""A folder of pictures in place of a truth."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note, Reading
from reviewer.core.source import Source
from reviewer.formats.discovery.pictures import Pictures
from reviewer.formats.discovery.unlabelled import labels_nearby, labels_within
from reviewer.formats.io.files import check_readable, is_folder, suffix_of, walk
from reviewer.formats.labels import Labels
from reviewer.formats.registry import PICTURES
from reviewer.formats.spec import Spec
from reviewer.imaging.header import PICTURE_SUFFIXES

_NO_LABELS = "No labels were found for these pictures, so no prediction is called right or wrong."
_NEARBY = "These pictures are opened as unlabelled, but they seem to have labels in {labels}."
_USE_THEM = "Give those as the ground truth to use them."
_ONLY_SCORED = "The boxes in {name} have scores, so they are taken for predictions, and not for labels."
# Notes that speak of figures, and what they say in place of that.
_REWORDED = {
    "cut-scores": "No score is below {lowest:g}, so a lower confidence shows no more predictions.",
    "no-scores": "The predictions have no scores, so the confidence has no effect.",
    "pictures-skipped": "The model could not run on {count:# image|# images}: {images:3}.",
    "unknown-images": "The folder lacks {images:# picture|# pictures} with "
    "{boxes:# prediction|# predictions}: {names:3}.",
}


def unlabelled_truth(source: Source, read: Labels | InputError | None) -> tuple[Labels, Pictures] | None:
    """None unless the source is a folder of pictures without labels.

    `read` is what came of reading it as labels, or None if the user has said that it has none.
    """
    folder, notes = source.gt, []
    if read is None:
        check_readable(folder)
    elif source.gt_format or source.gt_columns or source.split or source.images or not _has_no_labels(read):
        return None
    files = walk(folder, strict=True) if is_folder(folder) else []
    pictures = [name for name in files if suffix_of(name) in PICTURE_SUFFIXES]
    if not pictures and read is None:
        template = "this is no folder of pictures ({endings})"
        raise InputError("no-pictures", template, folder, endings=sorted(PICTURE_SUFFIXES))
    if read is not None:
        # One split may lack labels that another has.
        if not pictures or not all(_is_part(folder / name, read) for name in labels_within(folder, files)):
            return None
        notes.append(_why_unlabelled(folder, pictures))
        if isinstance(read, Labels):
            notes.append(Note("unlabelled", _ONLY_SCORED, name=read.path.name))
    empty = Labels.empty(folder, Spec(True))
    labels = replace(empty, images=pictures, complete=True, format="unlabelled pictures", family=PICTURES)
    return labels.noting(*notes), Pictures(folder, [*pictures], [], True)


def _why_unlabelled(folder: Path, pictures: Sequence[str]) -> Note:
    if (labels := labels_nearby(folder, pictures)) is None:
        return Note("unlabelled", _NO_LABELS)
    repair = Reading(f"With the labels in {labels.name}", {"gt": labels, "images": folder})
    return Note("labels-nearby", _NEARBY, remedy=_USE_THEM, repair=repair, labels=labels)


def _has_no_labels(read: Labels | InputError) -> bool:
    """Results that were saved among the pictures are none."""
    if isinstance(read, InputError):
        return read.code == "no-label-files"
    return bool(len(read)) and not read.complete and all(each.score is not None for each in read.choices)


def _is_part(file: Path, read: Labels | InputError) -> bool:
    return isinstance(read, Labels) and file.is_relative_to(read.path)


def needs_labels(folder: Path | None, notes: Sequence[Note]) -> InputError:
    template = "the folder holds pictures but no label files, and there are no figures without labels"
    for note in notes:
        if note.code == "labels-nearby":
            remedy = "Give {labels} as the ground truth"
            return InputError("no-label-files", template, folder, remedy=remedy, **note.values)
    remedy = "Give the labels as the ground truth. To label these pictures, open them in the window"
    return InputError("no-label-files", template, folder, remedy=remedy)


def as_unlabelled(data: Dataset) -> Dataset:
    """Its classes are the model's, so a verdict must not be set aside when another model lacks one."""
    info = replace(data.load_info, unlabelled=True, gt_family=None, truth_classes=())
    notes = [
        Note(note.code, _REWORDED[note.code], **note.values) if note.code in _REWORDED else note
        for note in data.notes
    ]
    return replace(data, load_info=info, notes=notes, whole=data.whole and as_unlabelled(data.whole))

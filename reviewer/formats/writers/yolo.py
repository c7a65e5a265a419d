"""Labels as a YOLO text file for each image, and the list of classes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset, Objects
from reviewer.core.notes import Note
from reviewer.formats.pairing.frames import upright
from reviewer.formats.writers.common import (
    Written,
    by_image,
    classes_to_write,
    counted,
    file_stems,
    note_any,
    spaced,
    spaced_rows,
)
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import SourceLabels
from reviewer.formats.writers.yolo_editor import YoloEditor
from reviewer.formats.writers.yolo_folder import folder
from reviewer.formats.writers.yolo_shapes import ImageRows, PoseShape, in_picture

_IGNORED = (
    "YOLO cannot mark crowds or objects to ignore, so a model that finds one will count as wrong. Left out: "
    "{count:# object|# objects}."
)
_NEW_CLASSES = "New in classes.txt, and to be added to your data.yaml: {count:# class|# classes}."
_NO_BONES = (
    "YOLO has no place for the bones between keypoints. Written without them: {count:# class|# classes}."
)


def _ignored(data: Dataset) -> list[Note]:
    return note_any(_IGNORED, (data.objects.crowd | data.objects.difficult).sum())


def _counted(objects: Objects) -> Objects:
    return objects.take(~(objects.crowd | objects.difficult))


def _pose_of(data: Dataset, original: Objects) -> PoseShape | None:
    """A row holds keypoints or an outline. Outlines win if more objects had them before the review."""
    is_pose = np.count_nonzero(kinds.keypoint_counts(original)) >= kinds.outlined(original).sum()
    if not is_pose or not kinds.posed(data.objects).any():
        return None
    has_flags = not data.skeletons or any(each.has_flags for each in data.skeletons.values())
    return PoseShape(int(kinds.keypoint_counts(data.objects).max()), 3 if has_flags else 2)


def convert(revision: Revision) -> Written:
    data, stems, labels = revision.data, file_stems(revision.data), classes_to_write(revision.data)
    texts, pose, notes = label_texts(revision, stems, labels)
    files = {f"{stem}.txt": text for stem, text in zip(stems.values(), texts, strict=True)}
    return Written(folder(files, dict(enumerate(data.classes[label] for label in labels)), data, pose), notes)


def label_texts(
    revision: Revision, images: Iterable[int], labels: Iterable[int]
) -> tuple[list[str], PoseShape | None, list[Note]]:
    """The label file of each of the images. `labels` are the classes in the order of their numbers."""
    objects, counts = _counted(revision.data.objects), Counter[str]()
    data = replace(revision.data, objects=objects)
    pose = _pose_of(data, _counted(revision.original.objects))
    numbers = {label: number for number, label in enumerate(labels)}
    outlined, is_rotated = kinds.outlined(objects), kinds.rotated(objects)
    as_outlines = not pose and bool(outlined.any() or is_rotated.any())
    notes = kinds.without_outlines(objects) if pose else kinds.without_keypoints(objects)
    rotated = False
    if as_outlines and objects.shapes:
        kinds.check_readable(data, objects)
        corners = objects.shapes.quads
        rotated = corners is not None and not np.isnan(corners[kinds.masked(objects)]).any()
        counts[kinds.RECTANGLES] = int((~is_rotated & ~kinds.masked(objects)).sum())

    rows = _outline_rows(data, rotated, counts) if as_outlines else _box_rows(data, pose, counts)
    lines = [
        row and f"{numbers[label]} {row}\n" for label, row in zip(objects.label.tolist(), rows, strict=True)
    ]
    if pose:
        notes += note_any(_NO_BONES, sum(bool(each.bones) for each in data.skeletons.values()))
    return by_image(data, lines, images), pose, _ignored(revision.data) + counted(counts) + notes


def _box_rows(data: Dataset, pose: PoseShape | None, counts: Counter[str]) -> list[str]:
    """The numbers of each object. They are empty for one that is outside its picture."""
    objects, frames = data.objects, np.ones((len(data.images), 2))
    orientations, makers = np.ones(len(data.images), int), dict[int, ImageRows]()
    for image in dict.fromkeys(objects.image.tolist()):
        makers[image] = make = ImageRows(data, image, counts, turn=True)
        frames[image], orientations[image] = make.frame, make.orientation
    fractions = objects.xywh / np.tile(frames[objects.image], 2)
    boxes, gone = in_picture(upright(fractions, orientations[objects.image], np.ones_like(fractions)), counts)
    rows = ["" if is_gone else row for row, is_gone in zip(spaced_rows(boxes), gone.tolist(), strict=True)]
    if pose and objects.shapes:
        shapes = replace(objects.shapes, masks=None).each(kept := np.flatnonzero(~gone))
        for row, shape in zip(kept.tolist(), shapes, strict=True):
            points = makers[int(objects.image[row])].keypoints(shape.keypoints, pose)
            rows[row] += " " + spaced([each for point in points for each in point])
    return rows


def _outline_rows(data: Dataset, rotated: bool, counts: Counter[str]) -> list[str]:
    """As `_box_rows`."""
    objects, texts = data.objects, [""] * len(data.objects)
    points, parts = kinds.polygon_points(objects)
    for image in dict.fromkeys(objects.image.tolist()):
        rows, make = data.objects_by_image.rows(image), ImageRows(data, image, counts, turn=True)
        found = make.polygons(points.take(rows), (parts[rows] == 1) & (not rotated))
        rest = [nth for nth, row in enumerate(found) if row is None]
        for nth, shape in zip(rest, kinds.shapes_of(objects, rows[rest]), strict=True):
            found[nth] = make.outline(shape, objects.xywh[rows[nth]].tolist(), rotated)
        for row, numbers in zip(rows.tolist(), found, strict=True):
            texts[row] = spaced(numbers) if numbers else ""
    return texts


def edit(revision: Revision, source: SourceLabels) -> Written:
    """A line without changes stays as it is, unless Ultralytics would skip a changed file for it."""
    editor = YoloEditor(revision, source)
    for row, each in revision.edits().items():
        editor.apply(each, source.records.record(row)[1])
    for each in revision.additions():
        if not each.ignored:
            editor.add(each)
    editor.repair()
    names = {} if all(name == str(number) for number, name in editor.names.items()) else editor.names
    notes = _ignored(revision.data) + counted(editor.counts)
    notes += note_any(_NEW_CLASSES, len(names) and len(names) - len(source.classes.truth.declared))
    return Written(folder(editor.texts(), names, revision.data, editor.pose), notes)

"""Labels as a YOLO text file for each image, and the list of classes."""

from collections import Counter
from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset, Objects
from reviewer.core.notes import Note
from reviewer.formats.writers.common import Written, classes_to_write, counted, file_stems, note_any
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import SourceLabels
from reviewer.formats.writers.yolo_editor import YoloEditor
from reviewer.formats.writers.yolo_folder import folder
from reviewer.formats.writers.yolo_rows import outline_text, row_text
from reviewer.formats.writers.yolo_shapes import ImageRows, PoseShape

_IGNORED = (
    "YOLO cannot mark what to ignore, so predictions on it will be false. Left out: "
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


def _pose_of(objects: Objects, original: Objects) -> PoseShape | None:
    """A row holds keypoints or an outline. Outlines win if more objects had them before the review."""
    is_pose = np.count_nonzero(kinds.keypoint_counts(original)) >= kinds.outlined(original).sum()
    return (
        PoseShape(int(kinds.keypoint_counts(objects).max()))
        if is_pose and kinds.posed(objects).any()
        else None
    )


def convert(revision: Revision) -> Written:
    data, files, counts = revision.data, {}, Counter[str]()
    objects = _counted(data.objects)
    by_image, pose = (
        replace(data, objects=objects).objects_by_image,
        _pose_of(objects, _counted(revision.original.objects)),
    )
    numbers = {label: number for number, label in enumerate(classes_to_write(data))}
    outlined, is_rotated = kinds.outlined(objects), kinds.rotated(objects)
    as_outlines = not pose and bool(outlined.any() or is_rotated.any())
    notes = kinds.without_outlines(objects) if pose else kinds.without_keypoints(objects)
    rotated = False
    if as_outlines and objects.shapes:
        kinds.check_readable(data, objects)
        corners = objects.shapes.quads
        rotated = corners is not None and not np.isnan(corners[kinds.masked(objects)]).any()
        counts[kinds.RECTANGLES] = int((~is_rotated & ~kinds.masked(objects)).sum())
    elif objects.shapes:
        objects = replace(objects, shapes=replace(objects.shapes, masks=None))

    points, parts = kinds.polygon_points(objects)
    line = outline_text if as_outlines else row_text
    for image, stem in file_stems(data).items():
        rows, found = by_image.rows(image), list[list[float] | None]()
        if len(rows):
            make = ImageRows(data, image, counts, turn=True)
            if as_outlines:
                found = make.polygons(points.take(rows), (parts[rows] == 1) & (not rotated))
                rest = [nth for nth, row in enumerate(found) if row is None]
                for nth, shape in zip(rest, kinds.shapes_of(objects, rows[rest]), strict=True):
                    found[nth] = make.outline(shape, objects.xywh[rows[nth]].tolist(), rotated)
            else:
                found = make.boxes(objects.xywh[rows])
                for box, shape in zip(found, kinds.shapes_of(objects, rows), strict=True):
                    if box and pose:
                        box.extend(each for point in make.keypoints(shape.keypoints, pose) for each in point)
        labelled = zip(objects.label[rows].tolist(), found, strict=True)
        files[f"{stem}.txt"] = "".join(line(numbers[label], row) for label, row in labelled if row)

    names = {number: data.classes[label] for label, number in numbers.items()}
    if pose:
        notes += note_any(_NO_BONES, sum(bool(each.bones) for each in data.skeletons.values()))
    return Written(folder(files, names, data, pose), _ignored(data) + counted(counts) + notes)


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

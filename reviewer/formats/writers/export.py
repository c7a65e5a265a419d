"""Choosing between editing a source's records and converting its boxes, and saying what was lost."""

from importlib import import_module

import numpy as np

from reviewer.core.dataset import Shape
from reviewer.core.notes import Note
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.formats.writers import coco, yolo
from reviewer.formats.writers.common import NOTE_CODE, Written, images_to_write, note_any
from reviewer.formats.writers.revision import BOUND_TO_BOX, Revision
from reviewer.formats.writers.source import unchanged_source

_NOT_EDITED = (
    "Only the boxes and classes were written, because the source files do not hold these boxes as plain "
    "{format}, or have changed since they were opened."
)
_NO_OUTLINES = (
    "Written as {count:an upright box, without its outline or rotation: # object"
    "|upright boxes, without their outlines or rotations: # objects}."
)
_NO_KEYPOINTS = "Written without {count:its keypoints: # object|their keypoints: # objects}."
_NOT_IN_TRUTH = "Not written, since only the predictions name {count:it: # image|them: # images}."
_NO_PICTURE = "Not written, for having no picture: {count:# label file|# label files}."
_SAME_MAP = "The classes keep the source's names, so evaluate them with the same {@class_map}."


def keeps_shapes(revision: Revision, kind: str) -> bool:
    """Whether the source's outlines go into this format: its own, or COCO for YOLO's polygons."""
    info, outlined = revision.data.load_info, (revision.data.shapes & BOUND_TO_BOX).any()
    polygons_to_coco = (info.gt_family, kind) == ("yolo", "coco") and outlined and not info.boxes_only
    return kind == info.gt_family or bool(polygons_to_coco)


def label_files(revision: Revision, kind: str) -> Written:
    """The truth in one of `LABEL_FORMATS`, and in UTF-8 whatever the encoding of its source."""
    source = revision.original.source
    with text_encoding(source.encoding if source else None):
        return _label_files(revision, kind)


def _label_files(revision: Revision, kind: str) -> Written:
    data, writer = revision.data, import_module(f"reviewer.formats.writers.{kind}")
    is_own = kind == data.load_info.gt_family
    source = unchanged_source(revision) if keeps_shapes(revision, kind) else None
    if source is None:
        files, notes = writer.convert(revision)
    elif is_own:
        files, notes = writer.edit(revision, source)
    else:
        files, notes = coco.convert(revision, yolo.outlines(revision, source))

    if is_own and not source:
        notes.append(Note(NOTE_CODE, _NOT_EDITED, format=LABEL_FORMATS[kind]))
    if not source or revision.drops_shapes:
        notes += note_any(_NO_OUTLINES, np.count_nonzero(data.shapes & BOUND_TO_BOX))
    if not source:
        notes += note_any(_NO_KEYPOINTS, np.count_nonzero(data.shapes & Shape.KEYPOINTS))
    notes += note_any(_NOT_IN_TRUTH, len(data.images) - len(images_to_write(data)))
    if not (is_own and source):
        notes += note_any(_NO_PICTURE, len(data.load_info.without_pictures))
    if is_own and source and source.classes.truth.mapping:
        notes.append(Note(NOTE_CODE, _SAME_MAP))
    return Written(files, notes)

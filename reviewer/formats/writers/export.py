"""Choosing between editing a source's records and converting its labels, and saying what was left out."""

from dataclasses import replace
from importlib import import_module

from reviewer.core.notes import Note
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.formats.writers.common import NOTE_CODE, Written, images_to_write, note_any
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import unchanged_source

NOT_EDITED = (
    "Only the boxes, shapes and classes were written, because the source files do not hold these boxes as "
    "plain {format}, or have changed since they were opened."
)
_NOT_IN_TRUTH = "Not written, since only the predictions name {count:it: # image|them: # images}."
_NO_PICTURE = "Not written, for having no picture: {count:# label file|# label files}."
_SAME_MAP = "The classes keep the source's names, so evaluate them with the same {@class_map}."


def label_files(revision: Revision, kind: str) -> Written:
    """The truth in one of `LABEL_FORMATS`, and in UTF-8 whatever the encoding of its source."""
    source = revision.original.source
    with text_encoding(source.encoding if source else None):
        return _label_files(revision, kind)


def _label_files(revision: Revision, kind: str) -> Written:
    data, writer = revision.data, import_module(f"reviewer.formats.writers.{kind}")
    is_own, boxes_only = kind == data.load_info.gt_family, data.load_info.boxes_only
    source = unchanged_source(revision) if is_own else None
    if source:
        files, notes = writer.edit(revision, source)
    else:
        files, notes = writer.convert(
            replace(revision, data=kinds.as_boxes(data)) if boxes_only else revision
        )

    if is_own and not source:
        notes.append(Note(NOTE_CODE, NOT_EDITED, format=LABEL_FORMATS[kind]))
    if boxes_only:
        kept = revision.original.objects.take(revision.origin[revision.origin >= 0])
        notes += kinds.without_outlines(kept) + ([] if source else kinds.without_keypoints(kept))
    notes += note_any(_NOT_IN_TRUTH, len(data.images) - len(images_to_write(data)))
    if not source:
        notes += note_any(_NO_PICTURE, len(data.load_info.without_pictures))
    if source and source.classes.truth.mapping:
        notes.append(Note(NOTE_CODE, _SAME_MAP))
    return Written(files, notes)

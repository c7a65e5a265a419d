"""Writing the corrected truth into a new folder.

Each format's module has `afresh`, which writes the boxes alone, and `edited`, which changes the source's
own records and so keeps all else that they hold.
"""

from pathlib import Path

import numpy as np

from reviewer.core.dataset import Dataset, Shape
from reviewer.core.drafts import discard, new_draft
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.formats.io.files import exists
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.review.export import coco, voc, yolo
from reviewer.review.export.common import images_to_write, remark
from reviewer.review.export.origin import read_origin
from reviewer.review.judging.corrected import Corrected
from reviewer.review.shapes import BOUND_TO_BOX, check_shapes

_WRITERS = {"coco": coco, "voc": voc, "yolo": yolo}


def check_folder(folder: Path, data: Dataset) -> None:
    try:
        if exists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                "uncoded", "corrected labels go into a new or empty folder, and this is neither", folder
            )
    except OSError as error:
        raise InputError("uncoded", "{text}", folder, text=f"cannot write here: {error.strerror}") from error
    for side in (data.source.gt, data.source.pred) if data.source else ():
        if side and side.is_dir() and folder.resolve().is_relative_to(side.resolve()):
            raise InputError(
                "uncoded",
                "{text}",
                folder,
                text=f"this is inside {side}, and would be read as part of it from now on",
            )


def write_labels(
    fixed: Corrected, folder: Path, kind: str | None = None, progress: Progress = no_progress
) -> list[Note]:
    """`label_files`, written into a new folder."""
    check_folder(folder, fixed.original)
    files, notes = label_files(fixed, kind, progress)
    write_folder(folder, files, progress)
    return notes


def label_files(
    fixed: Corrected, kind: str | None, progress: Progress
) -> tuple[dict[str, bytes], list[Note]]:
    """`kind` is by default the source's own format, or else COCO. The notes say what it could not keep.

    Raises `NeedsShape` rather than write a shape that a correction has made wrong.
    """
    data, own = fixed.data, fixed.original.load_info.gt_family
    kind = kind or own or "coco"
    outlined = (data.shapes & BOUND_TO_BOX) > 0
    takes_polygons = (own, kind) == ("yolo", "coco") and outlined.any() and not data.load_info.boxes_only
    if kind == own or takes_polygons:
        check_shapes(fixed.original, fixed.new_boxes)
    progress("Correcting the labels", 0, 0)
    origin = read_origin(fixed) if kind == own or takes_polygons else None
    if origin is None:
        files, remarks = _WRITERS[kind].afresh(fixed)
    elif takes_polygons:
        files, remarks = coco.afresh(fixed, yolo.outlines(origin))
    else:
        files, remarks = _WRITERS[kind].edited(origin)

    if kind == own and not origin:
        remarks.append(
            "Only the boxes and classes were written, because the source files do not hold these boxes as "
            f"plain {LABEL_FORMATS[kind]}, or have changed since they were opened."
        )
    if not origin or origin.drops_shapes:
        remarks += remark("Written as upright boxes, without their outlines or rotations", outlined.sum())
    if not origin:
        remarks += remark("Written without their keypoints", np.count_nonzero(data.shapes & Shape.KEYPOINTS))
    strangers = len(data.images) - len(images_to_write(data))
    remarks += remark("Not written, since only the predictions name them", strangers, "image")
    if data.source and data.source.class_map and origin and kind == own:
        remarks.append("The classes keep the source's names, so evaluate them with the same --class-map.")
    return files, [Note("fixed-labels", "{text}", text=message) for message in remarks]


def write_folder(folder: Path, files: dict[str, bytes], progress: Progress) -> None:
    """All the files or none."""
    target = folder.resolve()
    draft = new_draft(target)
    try:
        for inner in sorted({"", *(name.rpartition("/")[0] for name in files)}):
            (draft / inner).mkdir(parents=True, exist_ok=True)
        for done, (name, content) in enumerate(files.items()):
            if done % 200 == 0:
                progress("Writing the labels", done, len(files))
            with (draft / name).open("xb") as file:  # two names may be one file, where case is ignored
                file.write(content)
        if exists(target):
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        raise InputError(
            "uncoded", "{text}", folder, text=f"cannot write here: {error.strerror or error}"
        ) from error
    finally:
        discard(draft)

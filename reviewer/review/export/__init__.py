"""Writing the corrected truth into a new folder.

Each format's module has `afresh`, which writes the boxes alone, and `edited`, which changes the source's
own records and so keeps all else that they hold. Both give the files by their path within the folder.
"""

import os
import shutil
from importlib import import_module
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note, counted
from reviewer.core.source import Progress, no_progress
from reviewer.formats.files import exists
from reviewer.review import LABEL_FORMATS
from reviewer.review.corrected import Corrected
from reviewer.review.export.origin import read_origin


def check_folder(folder: Path, data: Dataset) -> None:
    try:
        if exists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError("corrected labels go into a new or empty folder, and this is neither", folder)
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror}", folder) from error
    for side in (data.source.gt, data.source.pred) if data.source else ():
        if side and side.is_dir() and folder.resolve().is_relative_to(side.resolve()):
            raise InputError(f"this is inside {side}, and would be read as part of it from now on", folder)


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
    """`kind` is by default the source's own format, or else COCO. The notes say what it could not keep."""
    own = fixed.original.understood.gt_family
    kind = kind or own or "coco"
    writer = import_module(f"{__name__}.{kind}")
    progress("Correcting the labels", 0, 0)
    origin = read_origin(fixed) if kind == own else None
    files: dict[str, bytes] = writer.edited(origin) if origin else writer.afresh(fixed.data)

    messages: list[str] = [
        message.format(counted(int(count), "object")) for count, message in writer.losses(fixed) if count
    ]
    source = fixed.original.source
    if source and kind == own and not origin:
        messages.append(
            "Only the boxes and classes were written, because the source files do not hold these boxes as "
            f"plain {LABEL_FORMATS[kind]}, or have changed since they were opened."
        )
    if source and source.class_map and origin:
        messages.append("The classes keep the source's names, so evaluate them with the same --class-map.")
    return files, [Note("fixed-labels", message) for message in messages]


def write_folder(folder: Path, files: dict[str, bytes], progress: Progress) -> None:
    """All the files or none."""
    target = folder.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        for done, (name, content) in enumerate(files.items()):
            if done % 200 == 0:
                progress("Writing the labels", done, len(files))
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("xb") as file:  # two names may be one file, where case is ignored
                file.write(content)
        if exists(target):
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror or error}", folder) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)

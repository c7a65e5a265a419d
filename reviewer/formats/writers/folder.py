"""Writing label files into a new folder, whole or not at all."""

from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.drafts import discard, new_draft
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.formats.io.files import exists


def check_folder(folder: Path, data: Dataset) -> None:
    try:
        if exists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            template = "corrected labels go into a new or empty folder, and this is neither"
            raise InputError("folder-not-empty", template, folder)
    except OSError as error:
        raise _cannot_write(folder, error) from error
    for side in (data.source.gt, data.source.pred) if data.source else ():
        if side and side.is_dir() and folder.resolve().is_relative_to(side.resolve()):
            template = "this is inside {source}, and would be read as part of it from now on"
            raise InputError("inside-source", template, folder, source=side)


def write_folder(folder: Path, files: dict[str, bytes], progress: Progress) -> None:
    """`files` holds the content of each, by its path within the folder."""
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
        raise _cannot_write(folder, error) from error
    finally:
        discard(draft)


def _cannot_write(folder: Path, error: OSError) -> InputError:
    return InputError(
        "cannot-write", "cannot write here: {problem}", folder, problem=error.strerror or str(error)
    )

"""The one way to write an export: into a new folder, whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.drafts import discard, new_draft
from reviewer.core.files import cannot_write
from reviewer.core.notes import InputError
from reviewer.formats.io.files import absolute, exists, is_folder, real

_BLOCK_BYTES = 4096  # the least that a file takes on most disks
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def source_folders(*datasets: Dataset, adds_pictures: bool = False) -> list[Path]:
    """The folders whose every file is read as labels, predictions or pictures.

    Where an export `adds_pictures`, the folders of the pictures count too, since the copies have their names.
    """
    folders: list[Path | None] = []
    for data in datasets:
        if source := data.source:
            folders += source.gt, source.pred, source.images, data.load_info.gt_labels
        if data.load_info.gt_family == "yolo":  # a split is whatever pictures its folder holds
            folders += _picture_folders(data)
        elif adds_pictures and (labels := data.load_info.gt_labels):
            # Pictures that lie beside a file of labels are not looked for in subfolders.
            folders += (each for each in _picture_folders(data) if absolute(each) != absolute(labels).parent)
    return [folder for folder in dict.fromkeys(folders) if folder and is_folder(folder)]


def _picture_folders(data: Dataset) -> list[Path]:
    return list(map(Path, {os.path.dirname(path) for path in data.images.paths if path}))  # noqa: PTH120


def check_folder(folder: Path, sources: Iterable[Path] = ()) -> None:
    """Raises `InputError` unless the folder is new or empty, and outside the folders of `sources`."""
    try:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            template = "an export goes into a new or empty folder, and this is neither"
            raise InputError("folder-not-empty", template, folder)
    except (OSError, ValueError) as error:
        raise cannot_write(folder, error if isinstance(error, OSError) else OSError(error)) from error
    if not is_folder(above := nearest_existing(folder)):
        raise InputError("cannot-write", "cannot write here: {file} is a file", folder, file=above)
    if os.path.ismount(target := real(folder)):
        template = "a whole drive cannot be written in one step"
        raise InputError("folder-is-a-drive", template, folder, remedy="Name a new folder inside it")
    for source in sources:
        if target.is_relative_to(real(source)):
            template = "this is inside {source}, and would be read as part of it from now on"
            raise InputError("inside-source", template, folder, source=source)


def nearest_existing(folder: Path) -> Path:
    """The folder, or the first one above it that is there. It is on the disk that the export will be on."""
    target = real(folder)
    return next((each for each in (target, *target.parents) if exists(each)), target)


def on_disk(sizes: Iterable[int]) -> int:
    """The bytes that files of these sizes take."""
    return sum(-(-size // _BLOCK_BYTES) * _BLOCK_BYTES for size in sizes)


def check_space(folder: Path, needed: int) -> None:
    with suppress(OSError):  # some network drives do not tell
        if needed > (free := shutil.disk_usage(nearest_existing(folder)).free):
            template = "the export needs {needed}, and only {free} is free here"
            raise InputError("no-space", template, folder, needed=size_text(needed), free=size_text(free))


def size_text(size: float) -> str:
    """Such as `12.3 MB`."""
    for unit in ("kB", "MB", "GB", "TB"):  # noqa: B007
        if (size := size / 1000) < 999.95:
            break
    return f"{size:,.1f} {unit}"


class Draft:
    """The hidden folder that an export is written into. A name is a path in it, with `/` between folders.

    Every file is a new one, so nothing is ever written over another, or through a link.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # for a writer that makes its own files, under names of ours
        self._folder, self._made = os.fspath(folder), {""}

    def _place(self, name: str) -> str:
        parts = name.split("/")
        if not {"", ".", ".."}.isdisjoint(parts) or (os.sep != "/" and (os.sep in name or ":" in name)):
            raise InputError("unsafe-name", "'{name}' is not a name within the export", name=name)
        if (inner := name.rpartition("/")[0]) not in self._made:
            self.add_folder(inner)
        return f"{self._folder}{os.sep}{name.replace('/', os.sep)}"  # a `Path` for each file is slow

    def add_folder(self, name: str) -> None:
        """A file's folders are made with it, so this is for one that may stay empty."""
        Path(self._place(name)).mkdir(exist_ok=True)
        self._made.add(name)

    def write(self, name: str, content: bytes) -> None:
        file, rest = os.open(self._place(name), _NEW_FILE, 0o666), memoryview(content)
        try:
            while rest:
                rest = rest[os.write(file, rest) :]
        finally:
            os.close(file)

    def add_picture(self, name: str, picture: Path, link: bool = False) -> bool:
        """Copies it, or with `link` makes a hard link if the disk can. Returns whether it was linked."""
        place = self._place(name)
        if link:
            with suppress(OSError):
                os.link(real(picture), place)
                return True
        self.write(name, b"")
        try:
            shutil.copyfile(picture, place)
        except OSError as error:
            if exists(picture) and os.access(picture, os.R_OK):
                raise
            template = "this picture cannot be read: {problem}"
            raise InputError("unreadable-picture", template, picture, problem=error.strerror) from error
        return False


@contextmanager
def new_folder(folder: Path, needed: int = 0, sources: Iterable[Path] = ()) -> Iterator[Draft]:
    """Yields the draft, which becomes `folder` only if the block succeeds. `needed` is in bytes."""
    check_folder(folder, sources)
    check_space(folder, needed)
    target = real(absolute(folder))
    new_parents = [parent for parent in target.parents if not exists(parent)]
    draft = new_draft(target)
    try:
        draft.mkdir(parents=True)
        yield Draft(draft)
        is_current = exists(target) and target.samefile(Path())
        if exists(target):
            target.rmdir()
        draft.rename(target)
        if is_current:
            os.chdir(target)
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        discard(draft)
        with suppress(OSError):  # they hold the export, unless it failed
            for parent in new_parents:
                parent.rmdir()

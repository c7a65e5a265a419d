"""Reading and listing files, within limits, with failures as `InputError`."""

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reviewer.core.notes import InputError

MAX_FILE_BYTES = 4 * 2**30
MAX_FOLDER_DEPTH = 16
NOT_UTF8 = "the text is not UTF-8. Save the file as UTF-8"

_HEAD_BYTES = 2**16
_CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "node_modules"}


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuses what is too large, and pipes and devices, which could block for ever."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(_cause(error), path) from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError("this is not a file", path)
    if status.st_size > limit:
        raise InputError(f"the file is larger than the limit of {limit // 2**20:,} MB", path)


@contextmanager
def opened(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[BinaryIO]:
    """The file, positioned after any byte-order mark. Text that fails to decode meanwhile is reported."""
    check_file(path, limit)
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(3)
            if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in start:
                raise InputError(NOT_UTF8, path)
            if start != codecs.BOM_UTF8:
                file.seek(0)
            yield file
    except OSError as error:
        raise InputError(_cause(error), path) from error
    except UnicodeDecodeError as error:
        raise InputError(NOT_UTF8, path) from error


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        return file.read()


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    with opened(path, limit) as file:
        return file.read().decode()


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank, stripped."""
    return list(filter(None, map(str.strip, read_text(path).splitlines())))


def read_head(path: Path) -> str:
    """The start of a file, to tell its format by."""
    check_file(path)
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(_cause(error), path) from error


def is_blank(path: Path) -> bool:
    return not read_head(path).strip() and not read_bytes(path).strip()


def listing(folder: Path, strict: bool = False) -> tuple[list[str], list[str]]:
    """The sorted names of a folder's files and of its folders, without hidden ones.

    A folder that cannot be listed is an error if `strict`, and otherwise empty.
    """
    files: list[str] = []
    folders: list[str] = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith((".", "~$")) and entry.name not in _CLUTTER:
                    (folders if entry.is_dir() else files).append(entry.name)
    except (OSError, ValueError) as error:
        if strict:
            raise InputError(_cause(error), folder) from error
    return sorted(files), sorted(folders)


def walk(folder: Path, strict: bool = False, _above: tuple[Path, ...] = ()) -> list[str]:
    """Every file below a folder, by its path from there."""
    real = Path(os.path.realpath(folder))
    if real in _above:  # a link to a folder that holds it
        return []
    if len(_above) > MAX_FOLDER_DEPTH:
        raise InputError(f"folders are nested more than {MAX_FOLDER_DEPTH} deep", folder)
    files, folders = listing(folder, strict)
    for name in folders:
        files += [f"{name}/{file}" for file in walk(folder / name, strict, (*_above, real))]
    return files


def exists(path: Path) -> bool:
    """Whether a path from inside a file leads anywhere on this computer. It may be any text at all."""
    return not path.as_posix().startswith("//") and os.path.exists(path)  # noqa: PTH110


def absolute(path: Path) -> Path:
    """The path from the root, without `..`. Links are kept, because datasets are often laid out with them."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def suffix_of(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


def _cause(error: OSError | ValueError) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder"
    return f"cannot be read: {(getattr(error, 'strerror', None) or str(error)).lower()}"

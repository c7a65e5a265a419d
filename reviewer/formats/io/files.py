"""Reading and listing files, within limits, with failures as `InputError`."""

import codecs
import errno
import heapq
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from reviewer.core.notes import InputError
from reviewer.core.source import is_model_name
from reviewer.formats.io.encoding import UTF8, encoding_of, undecodable
from reviewer.formats.io.network import may_follow
from reviewer.formats.io.packed import refuse_by_content

MAX_FILE_BYTES = 4 * 2**30
MAX_FOLDER_DEPTH = 16

_START_BYTES = 512  # enough for an XML declaration, and for the mark of a tar file
_HEAD_BYTES = 2**16
_CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "node_modules"}


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuses what is too large, and pipes and devices, which could block for ever."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError("not-a-file", "this is not a file", path)
    if status.st_size > limit:
        raise InputError(
            "too-large", "the file is larger than the limit of {mb:,} MB", path, mb=limit // 2**20
        )


@contextmanager
def opened(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[BinaryIO]:
    """The file's text as UTF-8, positioned after any byte-order mark. Only other encodings are copied.

    Text that fails to decode meanwhile is reported.
    """
    check_file(path, limit)
    start = b""
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(_START_BYTES)
            refuse_by_content(path, start)
            if (codec := encoding_of(path, start)) != UTF8:
                yield io.BytesIO((start + file.read()).decode(codec).encode())
            elif b"\0" in start[:3]:  # UTF-16 without a byte-order mark
                raise undecodable(path)
            else:
                file.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
                yield file
    except OSError as error:
        raise _unreadable(path, error) from error
    except UnicodeError as error:
        raise undecodable(path, start) from error


def check_readable(path: Path, text: bool = True) -> None:
    """Refuses a file or folder that cannot be opened. A file that need not be `text` may hold anything."""
    if is_folder(path):
        listing(path, strict=True)
    elif not text:
        check_file(path)
        try:
            path.open("rb").close()
        except OSError as error:
            raise _unreadable(path, error) from error
    else:
        read_head(path)


def read_bytes(path: Path) -> bytes:
    """A text file, as UTF-8."""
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
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise _unreadable(path, error) from error
    refuse_by_content(path, head)
    return head.decode(encoding_of(path, head), "replace").removeprefix("\ufeff")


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
                    (folders if _leads_to_folder(entry) else files).append(entry.name)
    except (OSError, ValueError) as error:
        if strict:
            raise _unreadable(folder, error) from error
    return sorted(files), sorted(folders)


@dataclass
class _Folder:
    depth: int
    files: list[str]
    inner: dict[str, "_Folder"] = field(default_factory=dict)
    aliases: dict[str, "_Folder"] = field(default_factory=dict)  # links to folders that are listed elsewhere

    def paths(self, prefix: str, with_aliases: bool) -> Iterator[str]:
        """Aliases within aliases are left out, since their number can double at each level."""
        yield from (prefix + name for name in self.files)
        for name, folder in sorted((self.inner | (self.aliases if with_aliases else {})).items()):
            yield from folder.paths(f"{prefix}{name}/", with_aliases and name in self.inner)


def walk(top: Path, strict: bool = False) -> list[str]:
    """The files by their paths from `top`. A folder that cannot be listed is an error if `strict`.

    Each real folder is listed once, and takes the path with the fewest links. Another path to it counts
    only if it is equally deep, as when `day` and `night` share their labels, so a loop of links adds nothing.
    """
    start = real(top)
    visited: dict[Path, _Folder] = {}
    # The links on the way, the depth, the path, the real folder, and the real folder that it was found in.
    waiting = [(0, 0, top, start, start)]
    while waiting:
        links, depth, path, target, above = heapq.heappop(waiting)
        if known := visited.get(target):
            if known.depth == depth:
                visited[above].aliases[path.name] = known
            continue
        if depth > MAX_FOLDER_DEPTH:
            raise InputError(
                "too-deep", "folders are nested more than {limit} deep", path, limit=MAX_FOLDER_DEPTH
            )
        files, names = listing(path, strict)
        visited[target] = _Folder(depth, files)
        if depth:
            visited[above].inner[path.name] = visited[target]
        for name in names:
            inner = real(path / name)
            if not start.is_relative_to(inner):  # a link upwards would bring in all that lies beside `top`
                crossed = links + (inner != target / name)
                heapq.heappush(waiting, (crossed, depth + 1, path / name, inner, target))
    return list(visited[start].paths("", True))


def exists(path: Path) -> bool:
    """Whether a path that the user named, or one made from it, leads anywhere. It never raises."""
    return os.path.exists(path)  # noqa: PTH110


def written_exists(path: Path, *named: Path) -> bool:
    """The same for a path from inside a file, which may be any text at all.

    `named` holds that file, or its folder. A path on any other host is not looked for.
    """
    return may_follow(path, *map(absolute, named)) and exists(path)


def is_folder(path: Path) -> bool:
    """It never raises."""
    return os.path.isdir(path)  # noqa: PTH112


def real(path: Path) -> Path:
    """Where a path leads, through any links and junctions."""
    return Path(os.path.realpath(path))


def absolute(path: Path) -> Path:
    """The path from the root, without `..`. Links are kept, because datasets are often laid out with them."""
    return path if is_model_name(path) else Path(os.path.abspath(path))  # noqa: PTH100


def suffix_of(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


def _leads_to_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # links that lead only to one another
        return False


def not_utf8(path: Path) -> InputError:
    """The error for text that a parser could not decode."""
    with opened(path) as file:
        return undecodable(path, file.read(_START_BYTES))


def _unreadable(path: Path, error: OSError | ValueError) -> InputError:
    """Raises `MemoryError` if the file is not to blame."""
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        raise MemoryError from error
    if isinstance(error, FileNotFoundError):
        return InputError("not-found", "there is no such file or folder", path)
    problem = getattr(error, "strerror", None) or str(error)
    return InputError("unreadable", "cannot be read: {problem}", path, problem=problem.lower())

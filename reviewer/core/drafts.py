"""A file or folder is written as a hidden draft beside its place, and renamed when it is whole."""

import os
import re
import shutil
import socket
import time
import zlib
from contextlib import suppress
from pathlib import Path

_DAY_SECONDS = 86_400


def _this_computer() -> str:
    return f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"


def new_draft(target: Path) -> Path:
    """A path for the draft of `target`. Drafts that killed programs left in its folder are removed."""
    left = re.compile(
        rf"\.(?:.+\.reviewer-(?P<computer>\w+)-|{re.escape(target.name)}\.)(?P<pid>\d{{1,9}})\.part"
    )
    draft = target.with_name(f".{target.name}.reviewer-{_this_computer()}-{os.getpid()}.part")
    discard(draft)  # a process's number comes round again
    with suppress(OSError, ValueError):
        for found in filter(None, map(left.fullmatch, os.listdir(target.parent))):  # noqa: PTH208
            if _is_abandoned(path := target.with_name(found[0]), found["computer"], int(found["pid"])):
                # Renamed first, so that a writer that was only paused fails, and delivers no half.
                discard(path.rename(draft))
    return draft


def _is_abandoned(draft: Path, computer: str | None, pid: int) -> bool:
    if computer in (None, _this_computer()):
        import psutil

        return not psutil.pid_exists(pid)
    return time.time() - draft.lstat().st_mtime > _DAY_SECONDS


def discard(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError, ValueError):
        draft.unlink()

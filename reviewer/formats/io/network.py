"""Which computer a path is on, from its text alone.

Merely looking for a path on a share makes Windows log on to its host. The user may name any host, but a
path inside a file, which could come from anyone, must not.
"""

import posixpath
import re
from pathlib import PurePath

_DEVICE = r"(?://[?.]|/\?\?)/"  # Windows' \\?\, \\.\ and \??\
_LOCAL_DRIVE = re.compile(rf"{_DEVICE}[a-z]:(/|$)")
_HOST = re.compile(rf"(?:{_DEVICE}unc/|(?={_DEVICE})|//+)((?:{_DEVICE})?[^/]*)")


def may_follow(written: PurePath, *named: PurePath) -> bool:
    """Whether a path from inside a file is on this computer, or on the host of a path that the user named."""
    text = written.as_posix()
    # Systems differ on whether `..` can climb out of a share, so both ends must be allowed.
    hosts = {_host(text), _host(posixpath.normpath(text))}
    return hosts <= {None, *(_host(each.as_posix()) for each in named)}


def _host(text: str) -> str | None:
    """None for this computer. A device other than a drive counts as a host of its own."""
    found = None if _LOCAL_DRIVE.match(text.lower()) else _HOST.match(text.lower())
    return found[1] if found else None

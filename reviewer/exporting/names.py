"""Names for an export's files that every system allows, and that differ on every system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)")
_MOST_BYTES = 200  # of 255, which leaves room for a number and a suffix


def safe_name(text: str) -> str:
    """As the name of one file or folder. It is not hidden, since trainers pass over hidden files."""
    name = _FORBIDDEN.sub("_", text).encode()[:_MOST_BYTES].decode(errors="ignore").strip().rstrip(". ")
    return f"_{name}" if not name or name.startswith((".", "~$")) or _DEVICE.match(name) else name


def folders_and_name(path: str) -> list[str]:
    """The parts of a path as any system writes it, without those that lead elsewhere."""
    return [part for part in path.replace("\\", "/").split("/") if part.strip(".")] or [""]


def without_common_folder(paths: Sequence[str]) -> list[list[str]]:
    """The parts of each path, from the first in which any two differ."""
    parts = [folders_and_name(path) for path in paths]
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [each[shared:] for each in parts]


def _safe_path(parts: Sequence[str]) -> str:
    return "/".join(map(safe_name, parts))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class UniqueNames:
    """Hands out paths without a suffix, since `a.jpg` and `a.png` would share their label file.

    No two differ only by case. The later of two with one name becomes `name-2`.
    """

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._folders = {"": ""}
        self._uses: Counter[str] = Counter()

    def take(self, *parts: str) -> str:
        """`parts` are folders and then the file's stem, as the user's files have them."""
        return self._take(_safe_path(parts))

    def _take(self, wanted: str) -> str:
        folder, slash, stem = wanted.rpartition("/")
        name = wanted = self._spelt(folder) + slash + stem
        while (key := _key(name)) in self._taken:
            self._uses[_key(wanted)] += 1
            name = f"{wanted}-{self._uses[_key(wanted)] + 1}"
        self._taken.add(key)
        return name

    def _spelt(self, folder: str) -> str:
        """Folders that differ only by case are one on many disks, so the first spelling holds."""
        if (key := _key(folder)) not in self._folders:
            above, slash, name = folder.rpartition("/")
            self._folders[key] = self._spelt(above) + slash + name
        return self._folders[key]

    def take_all(self, paths: Sequence[Sequence[str]]) -> list[str]:
        """As `take`, but a name that only one has is never given to another's twin."""
        wanted = list(map(_safe_path, paths))
        first = {_key(name): nth for nth, name in reversed([*enumerate(wanted)])}
        names = {nth: self._take(wanted[nth]) for nth in sorted(first.values())}
        return [names.get(nth) or self._take(name) for nth, name in enumerate(wanted)]

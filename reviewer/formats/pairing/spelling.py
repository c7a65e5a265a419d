"""Recognising a class's name when only case, spaces, `-`, `_` or a final full stop differ."""

import re
import unicodedata
from collections.abc import Iterable


def loosely(name: str) -> str:
    """What all spellings of a name share: `Stop_Sign` and `stop sign.` give `stopsign`."""
    return re.sub(r"[-_\s]+|\.$", "", unicodedata.normalize("NFKC", name).casefold())


class Spellings:
    def __init__(self, known: Iterable[str]) -> None:
        self._known: dict[str, list[str]] = {}
        for name in known:
            self._known.setdefault(loosely(name), []).append(name)

    def alike(self, name: str) -> list[str]:
        """The known names that are spellings of this one."""
        return self._known.get(loosely(name), [])

    def spelt(self, name: str) -> str:
        """The known spelling of a name. It stays as it is unless there is exactly one."""
        return alike[0] if name and len(alike := self.alike(name)) == 1 else name

"""The names of classes and keypoints, as a labelling tool can hold them."""

import re
from collections.abc import Callable, Iterable
from itertools import count

from reviewer.core.notes import Note

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("_", text)


def tool_names(names: Iterable[str], fitted: Callable[[str], str], longest: int = 1000) -> dict[str, str]:
    """Each name's own, or else a fitted one that no other has."""
    wanted = {name: fitted(xml_text(name)).strip()[:longest].strip() or "_" for name in names}
    taken = {name for name, fit in wanted.items() if name == fit}
    for name, fit in wanted.items():
        if name != fit:
            wanted[name] = unused(fit, taken, longest)
    return wanted


def unused(name: str, taken: set[str], longest: int) -> str:
    """The name, with a number after it if it is taken. It is taken from now on."""
    endings = (f" {number}" if number > 1 else "" for number in count(1))
    free = next(each for end in endings if (each := name[: longest - len(end)] + end) not in taken)
    taken.add(free)
    return free


def renamed_notes(names: dict[str, str], tool: str) -> list[Note]:
    changed = [f"“{name}” to “{fit}”" for name, fit in names.items() if name != fit]
    template = "{tool} cannot hold every name. Changed: {changed:5}."
    return [Note("renamed-classes", template, tool=tool, changed=changed)] if changed else []

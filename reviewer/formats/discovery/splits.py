"""Choosing one of a dataset's splits, such as `train` and `val`."""

import re
from collections.abc import Sequence
from pathlib import Path

from reviewer.core.notes import InputError, Reading

SPLIT_NAME = re.compile(
    r"(?i)(?<![a-z])(trainval|train(?:ing)?|val(?:id(?:ation)?)?|test(?:ing)?)(\d*)(?![a-z])"
)


def choose_split(names: Sequence[str], split: str | None, path: Path) -> str:
    """The one of `names` that `split` asks for: by default the validation split, or the only one."""
    wanted = split or "val"
    found = [name for name in names if name.lower() == wanted.lower()] or [
        name for name in names if split_word(wanted) and split_word(name).startswith(split_word(wanted))
    ]
    if len(found) == 1:
        return found[0]
    if len(names) == 1 and not split:
        return names[0]
    template = "there is no split '{split}'" if split and not found else "there are several splits"
    remedy, choices = "Choose with {@split}: {choices}", found or list(names)
    readings = [Reading(f"The split {name}", {"split": name}) for name in choices]
    raise InputError(
        "which-split", template, path, remedy=remedy, readings=readings, split=split, choices=choices
    )


def split_word(name: str) -> str:
    """One spelling for the split in a name: `val/2017` for `instances_Validation2017`."""
    found = SPLIT_NAME.search(name)
    if not found:
        return ""
    word = found[1].lower().removesuffix("ing")
    return f"{'val' if word.startswith('val') else word}/{found[2]}"

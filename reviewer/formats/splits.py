"""The names of a dataset's splits, such as `train` and `val`, and choosing one by its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.notes import InputError, Reading

SPLIT_NAME = re.compile(
    r"(?i)(?<![a-z])(trainval|train(?:ing)?|val(?:id(?:ation)?)?|test(?:ing)?)(\d*)(?![a-z])"
)
WHOLE = "all"  # stands for every image, where splits are only marks or lists within one set of labels


@dataclass
class SplitChoice:
    """Whatever meets a dataset's splits asks this which to read. It keeps their names, to try the others."""

    wanted: str | None = None
    declared: Sequence[str] = ()
    chosen: str | None = None

    def choose(self, names: Sequence[str], path: Path, default: str = "val") -> str:
        """The one of `names` that is wanted, or else the default or the only one."""
        found = called(self.wanted or default, names)
        if len(names) == 1 and not self.wanted:
            found = list(names)
        if len(self.declared) < 2:  # the outermost choice counts
            self.declared, self.chosen = names, found[0] if len(found) == 1 else None
        if len(found) == 1:
            return found[0]
        template = "there is no split '{split}'" if self.wanted and not found else "there are several splits"
        raise which_split(template, path, found or names, split=self.wanted)

    def choose_list(self, names: Sequence[str], path: Path) -> str:
        """For lists that merely lie near the labels. Without one for `val`, the default is `WHOLE`."""
        return self.choose([*names, WHOLE], path, "val" if len(called("val", names)) == 1 else WHOLE)


def called(wanted: str, names: Sequence[str]) -> list[str]:
    """The names that could mean `wanted`: `val` itself, or else `valid`, or else `instances_val2017`."""
    word = split_word(wanted)
    alike = [name for name in names if word and split_word(name).startswith(word)]
    return (
        [name for name in names if name.lower() == wanted.lower()]
        or [name for name in alike if SPLIT_NAME.fullmatch(name)]
        or alike
    )


def which_split(template: str, path: Path, choices: Sequence[str], **values: object) -> InputError:
    readings = [Reading(f"The split {name}", {"split": name}) for name in choices]
    remedy = "Choose with {@split}: {choices}"
    return InputError(
        "which-split", template, path, "", remedy=remedy, readings=readings, choices=list(choices), **values
    )


def split_word(name: str) -> str:
    """One spelling for the split in a name: `val/2017` for `instances_Validation2017`."""
    found = SPLIT_NAME.search(name)
    if not found:
        return ""
    word = found[1].lower().removesuffix("ing")
    return f"{'val' if word.startswith('val') else word}/{found[2]}"


def is_training(name: str) -> bool:
    """True for `train`, but not for `trainval`."""
    return split_word(name).startswith("train/")

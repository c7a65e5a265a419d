"""What a format's layout is."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reviewer.exporting.dataset.numbering import Numbers
from reviewer.exporting.dataset.parts import Part
from reviewer.formats.writers.common import Written


class Layout(NamedTuple):
    label_files: Callable[[Sequence[Part], Numbers], Written]
    picture_folder: str  # in which `{split}` stands for the split's name. Without it, splits share one
    keeps_subfolders: bool
    first_number: int  # of classes that the source does not number
    # How many of a part's objects the label files hold.
    count_objects: Callable[[Part, Mapping[str, bytes]], int] = lambda part, _: len(part.rows)

"""One number for each class, in all splits. Those that the source states are kept."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.exporting.dataset.class_map import class_map_of
from reviewer.formats.side_files.classes import by_number, names_beside, read_names
from reviewer.formats.writers.common import classes_to_write
from reviewer.formats.writers.revision import Revision

Numbers = dict[str, int]  # by a class's name, in the order of the numbers

_DIFFERENT = (
    "The splits number their classes differently. All now follow {split}, so these change: {classes:6}."
)


def class_numbers(
    splits: Sequence[tuple[str, Revision]], kind: str, first: int, renumber: bool
) -> tuple[Numbers, list[Note]]:
    """A class without a number comes after all that have one, even those that a class map has dropped."""
    originals = [revision.original for _, revision in splits]
    numbers: Numbers = {}
    changed: list[str] = []
    for data in originals:
        taken = set(numbers.values())
        for name, number in _stated(data).items():
            if name not in numbers and number not in taken:
                numbers[name] = number
            elif numbers.get(name) != number:
                changed.append(name)
    stated = [number for data in originals for number, _ in data.load_info.class_numbers if number >= 0]
    new = [r.data.classes[label] for _, r in splits for label in classes_to_write(r.data)]
    taken, following = set(stated), max(stated, default=first - 1) + 1
    for name in dict.fromkeys([*(() if stated else _listed(originals)), *new]):
        if name not in numbers:
            is_free_number = bool(stated) and name.isascii() and name.isdecimal() and int(name) not in taken
            numbers[name] = int(name) if is_free_number else following
            taken.add(numbers[name])
            following = max(following, numbers[name] + 1)

    fillers = {name for name, number in numbers.items() if name == f"unused-{number}"}
    if fillers and (renumber or kind != "yolo"):  # only YOLO's list needs its gaps filled
        used = {
            r.data.classes[label] for _, r in splits for label in np.unique(r.data.objects.label).tolist()
        }
        numbers = {name: n for name, n in numbers.items() if name not in fillers - used}
    ordered = sorted(numbers, key=numbers.__getitem__)
    numbers = {name: place if renumber else numbers[name] for place, name in enumerate(ordered, first)}
    note = Note("class-numbers", _DIFFERENT, split=splits[0][0], classes=list(dict.fromkeys(changed)))
    return numbers, [note] if changed and not renumber else []


def _stated(data: Dataset) -> Numbers:
    """Of classes that the class map merges, the one that was not renamed gives its number, or the first."""
    mapping, numbers = class_map_of(data), Numbers()
    for number, name in sorted(data.load_info.class_numbers, key=lambda each: each[1] in mapping):
        if number >= 0 and (final := mapping.get(name, name)) is not None:
            numbers.setdefault(final, number)
    return numbers


def _listed(datasets: Sequence[Dataset]) -> list[str]:
    """The order of classes that only have names: that of a list that has them all, or else the alphabet's."""
    data, lists = datasets[0], {tuple(each.truth_classes) for each in datasets}
    own = list(lists.pop()) if len(lists) == 1 else sorted({name for each in lists for name in each})
    if data.source and data.load_info.gt_labels and not data.load_info.unlabelled:
        with suppress(InputError):
            if file := data.source.names or names_beside(data.load_info.gt_labels, 1):
                mapping, names = class_map_of(data), by_number(read_names(file))
                listed = [final for key in sorted(names) if (final := mapping.get(names[key], names[key]))]
                if data.source.names or set(own) <= set(listed):
                    return [*listed, *own]
    return own

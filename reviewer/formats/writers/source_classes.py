"""How a source's files write each class, and which number a new class gets there."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.formats.labels import Category
from reviewer.formats.pairing.truth_classes import TruthClasses

MAX_LISTED_CLASSES = 1_000_000


class SourceClasses:
    def __init__(self, data: Dataset, truth: TruthClasses, classes: Sequence[Category], label: Ints) -> None:
        """`classes` are those of the files, and `label` is an index into them for each object of `data`."""
        self.truth, self._class_pairs = truth, data.load_info.class_pairs
        known = [(each.text, name) for each, name in zip(classes, truth.names, strict=True)]
        known += [(str(number), name) for number, name in truth.declared.items()]
        # By its name in the dataset, a class as the files write it: a name, a number or an id.
        self.written: dict[str | None, str] = {}
        # Of classes that the class map merges, the one that was not renamed stands for all.
        for text, name in sorted(known, key=lambda each: truth.final(each[1]) != each[1]):
            self.written.setdefault(truth.final(name), text)
        # Bare numbers may have taken their names from the predictions.
        for index, row in zip(*np.unique(data.objects.label, return_index=True), strict=True):
            self.written.setdefault(data.classes[index], classes[label[row]].text)

    def declare(self, name: str, names: dict[int, str]) -> int:
        """Gives a number to a class that the source lacks, and adds it to `names`, the source's classes."""
        for number, reserved in self._reserved().items():
            names.setdefault(number, reserved)
        own = (number for number, each in names.items() if self.truth.final(each) == name)
        number = next(own, max(names, default=-1) + 1)
        names.setdefault(number, name)
        return number

    def _reserved(self) -> dict[int, str]:
        """The numbers that a new class must not take, each with a name to be listed under.

        If the source has 0 and 1 and the model also predicts a 2, a new class 2 would claim those boxes.
        """
        paired: dict[int, int] = {}  # from a number in the predictions to the same class's in the source
        unnamed: dict[int, str] = {}  # the predictions' other numbers
        for text, name in self._class_pairs:
            if text.isdecimal() and name in self.written:
                if self.written[name].isdecimal():
                    paired[int(text)] = int(self.written[name])
            elif text.isdecimal() and text in self.truth.mapping:
                unnamed[int(text)] = text
            elif text.isdecimal() and name.partition(" ")[0] == text:  # `7`, or `7 (predicted)`
                unnamed[int(text)] = name
        shift, highest = self._shift(paired), max(unnamed, default=0)
        if shift is None or highest > MAX_LISTED_CLASSES:
            return unnamed
        # The predictions count places in the list of classes, so it must reach as far as they do.
        bare = self.truth.bare
        keys = range(0 if bare else max(self.truth.declared) + 1, highest + shift + 1)
        return {key: unnamed.get(key - shift, str(key) if bare else f"unused-{key}") for key in keys}

    def _shift(self, paired: dict[int, int]) -> int | None:
        """What to add to a predicted number beyond the source's list of classes, to get the source's number.

        None unless the predictions count places in that list: they may use its ids, or follow no one rule.
        """
        places = {key: place if self.truth.has_ids else key for place, key in enumerate(self.truth.declared)}
        starts = {number - places.get(key, key) for number, key in paired.items()}  # {1} if they count from 1
        by_id = all(number == key for number, key in paired.items()) and starts != {0}
        if by_id or len(starts) > 1 or not places:
            return None
        return max(places) - places[max(places)] - starts.pop()

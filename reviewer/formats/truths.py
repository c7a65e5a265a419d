"""Reading the ground truth a split at a time, and each split only once."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.checks.sides import checked
from reviewer.formats.discovery.pictures import Pictures, find_pictures
from reviewer.formats.labels import Labels
from reviewer.formats.read import read_side
from reviewer.formats.registry import PICTURES
from reviewer.formats.spec import Spec
from reviewer.formats.splits import WHOLE, SplitChoice
from reviewer.formats.unlabelled import needs_labels, unlabelled_truth


class Truth(NamedTuple):
    labels: Labels
    pictures: Pictures

    @property
    def is_unlabelled(self) -> bool:
        return self.labels.family == PICTURES


# Gives the predictions of a source whose `pred` is a model. `inference.Runner` is one.
RunModel = Callable[[Source, Truth, Progress], Labels]


class Truths:
    """The splits of one source's truth. `first` is the one that the source asks for, or the default."""

    def __init__(self, source: Source, progress: Progress, unlabelled: bool = False) -> None:
        """With `unlabelled`, a folder of pictures may stand for the truth."""
        self._source, self._progress = source, progress
        choice = SplitChoice(source.split)
        self.first = self._first(choice, unlabelled)
        if isinstance(self.first, Truth) and self.first.is_unlabelled:
            choice = SplitChoice(None)  # all of the folder is taken
        self.default = choice.chosen  # the name of `first`; None if nothing says which split is meant
        # The splits that the predictions may choose among.
        self.choices = choice.declared if len(choice.declared) > 1 and not choice.wanted else ()
        self._by_name = {choice.chosen: self.first}

    @staticmethod
    def key(source: Source) -> Source:
        """Equal for sources that share a truth."""
        return replace(source.with_predictions(None), pred_names=None)

    def split(self, name: str) -> Truth | InputError:
        if name not in self._by_name:
            self._by_name[name] = self._read(SplitChoice(name))
        return self._by_name[name]

    def unreadable(self) -> dict[str, InputError]:
        """The splits that were tried and could not be read."""
        return {name: each for name, each in self._by_name.items() if name and isinstance(each, InputError)}

    def _first(self, choice: SplitChoice, unlabelled: bool) -> Truth | InputError:
        read = None if (self._source.gt_format or "").lower() == PICTURES else self._read(choice)
        if isinstance(read, Truth) and not unlabelled:
            return read
        try:
            found = unlabelled_truth(self._source, read.labels if isinstance(read, Truth) else read)
        except InputError as error:
            return error
        if found is None:
            assert read is not None
            return read
        return Truth(*found) if unlabelled else needs_labels(self._source.gt, found[0].notes)

    def _read(self, choice: SplitChoice) -> Truth | InputError:
        source = self._source
        try:
            spec = Spec.parse(source.gt_format, True)
            if spec.name == PICTURES:
                raise InputError("unknown-qualifier", "{@gt_format:pictures} takes no qualifiers")
            labels = checked(read_side(source, spec, self._progress, split=choice))
            labels = replace(labels, split=None if choice.chosen == WHOLE else choice.chosen)
            self._progress("Finding pictures", 0, 0)
            return Truth(labels, find_pictures(labels, source.gt, source.images))
        except InputError as error:
            return error

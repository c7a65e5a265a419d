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
from reviewer.formats.spec import Spec
from reviewer.formats.splits import SplitChoice


class Truth(NamedTuple):
    labels: Labels
    pictures: Pictures


# Gives the predictions of a source whose `pred` is a model. `inference.Runner` is one.
RunModel = Callable[[Source, Truth, Progress], Labels]


class Truths:
    """The splits of one source's truth. `first` is the one that the source asks for, or the default."""

    def __init__(self, source: Source, progress: Progress) -> None:
        self._source, self._progress = source, progress
        choice = SplitChoice(source.split)
        self.first = self._read(choice)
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

    def _read(self, choice: SplitChoice) -> Truth | InputError:
        source = self._source
        try:
            spec = Spec.parse(source.gt_format, True)
            labels = checked(read_side(source, spec, self._progress, split=choice))
            self._progress("Finding pictures", 0, 0)
            return Truth(labels, find_pictures(labels, source.gt, source.images))
        except InputError as error:
            return error

"""Reading the labels of every split of a dataset, with no predictions."""

from dataclasses import replace

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import Source
from reviewer.core.splits import Role, Split, Splits
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.load import labels_alone
from reviewer.formats.splits import WHOLE, split_word
from reviewer.formats.truths import Truths

_ROLES: tuple[Role, ...] = ("train", "val", "test", "")
_UNREADABLE = "The split {split} is left out: {error}"


def load_splits(source: Source, progress: Progress = no_progress) -> Splits:
    """A split that cannot be read becomes a note. Raises `InputError` if none can."""
    source = replace(Truths.key(source), split=None, only_predicted=False)
    with text_encoding(source.encoding):
        truths = Truths(source, progress, unlabelled=True)
        results: dict[str, Dataset | InputError] = {
            name: labels_alone(truths.split(name), replace(source, split=name), progress)
            for name in _distinct(list(truths.choices))
        } or {truths.default or WHOLE: labels_alone(truths.first, source, progress)}
    errors = {name: each for name, each in results.items() if isinstance(each, InputError)}
    splits = [Split(name, role_of(name), data) for name, data in results.items() if isinstance(data, Dataset)]
    if not splits:
        raise next(iter(errors.values()))
    notes = [Note("unreadable-split", _UNREADABLE, split=name, error=error) for name, error in errors.items()]
    return Splits(sorted(splits, key=lambda split: _ROLES.index(split.role)), notes)


def role_of(name: str) -> Role:
    word = split_word(name)
    return next(role for role in _ROLES if word.startswith(role))


def _distinct(names: list[str]) -> list[str]:
    """Without those that only join others: `all`, and `trainval` beside `train`."""
    words = [split_word(name).partition("/")[0] for name in names]
    return [
        name
        for name, word in zip(names, words, strict=True)
        if name != WHOLE and not (word == "trainval" and "train" in words)
    ]

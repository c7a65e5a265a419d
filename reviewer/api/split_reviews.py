"""Finding the review of each split of a dataset, and the split that a file of verdicts is about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reviewer.api.review.history import ReviewHistory
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.setup import Setup
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.judging.review import Review
from reviewer.review.storage.verdict_files import read_verdicts
from reviewer.review.verdicts import Entry

_UNFIT = (
    "In {split}, {count:# correction no longer fits, and is|# corrections no longer fit, and are} not "
    "applied. For {box}, {problem}."
)
_CONFLICTS = "In {split}, verdicts conflict on {count:# box|# boxes}, so neither is applied: {conflicts:3}."


@dataclass
class SplitReview:
    """A split's review, and the files that it was put together from."""

    review: Review
    files: list[tuple[Path, int]] = field(default_factory=list)  # each with its corrections that count
    conflicts: list[Conflict] = field(default_factory=list)
    found: Sequence[Note] = ()  # on how the review was found

    @classmethod
    def of(cls, review: Review, path: Path, found: Sequence[Note] = ()) -> "SplitReview":
        return cls(review, [(path, len(review.corrections))] if review.entries else [], [], found)

    @classmethod
    def stored_for(cls, data: Dataset, progress: Progress) -> "SplitReview":
        """What the window would show if this split were opened."""
        history = ReviewHistory([data], Setup((data.source,) if data.source else ()), [], progress)
        if history.error:
            raise history.error
        return cls.of(history.reviews[0], history.path, history.notes)

    def merge(self, path: Path, entries: Sequence[Entry], progress: Progress) -> None:
        """A box that the two disagree about stays as the truth has it."""
        changes, conflicts = merged(self.review, entries, progress)
        self.review = self.review.updated(changes, progress)
        self.conflicts += conflicts
        self.files.append((path, sum(self.review.effect_alone(entry).corrects for entry in entries)))

    def settled(self) -> Review:
        return self.review.updated(conflict.ours.withdrawn() for conflict in self.conflicts)

    def notes(self, split: str) -> list[Note]:
        notes = list(self.found)
        if self.conflicts:
            conflicts = list(map(str, self.conflicts))
            notes.append(
                Note("verdicts-conflict", _CONFLICTS, split=split, count=len(conflicts), conflicts=conflicts)
            )
        if unfit := [effect for effect in self.review.unfit if effect.entry.corrects]:
            box, problem = str(unfit[0].entry.key), unfit[0].problem
            notes.append(
                Note("verdicts-unfit", _UNFIT, split=split, count=len(unfit), box=box, problem=problem)
            )
        return notes


def hand_out_file(splits: Sequence[SplitReview], path: Path, progress: Progress) -> None:
    """See `hand_out`."""
    hand_out(splits, path, partial(read_verdicts, path, progress=progress), progress)


def hand_out(
    splits: Sequence[SplitReview], path: Path, read: Callable[[Review], Sequence[Entry]], progress: Progress
) -> None:
    """Merges each of a file's verdicts into one split, since splits may well share their images' names.

    The split that most of them fit takes all that are about its images, and so on. Ties go to the earlier.
    """
    readings, errors = list[tuple[SplitReview, Sequence[Entry]]](), list[InputError]()
    for split in splits:
        try:
            readings.append((split, read(Review(split.review.data, split.review.recogniser))))
        except InputError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    readings.sort(key=lambda each: -sum(not each[0].review.effect_alone(e).problem for e in each[1]))
    (best, every), taken = readings[0], set[str]()
    if errors and all(best.review.effect_alone(entry).problem for entry in every):
        raise errors[0]  # of the split that the file is about
    for split, entries in readings:
        images = {entry.key.image for entry in entries} - taken
        own = {image for image in images if split.review.lookup.image(image) >= 0}
        if split is best:  # where those that fit nowhere are reported
            own |= {image for image in images if all(s.review.lookup.image(image) < 0 for s in splits)}
        if own:
            split.merge(path, [entry for entry in entries if entry.key.image in own], progress)
            taken |= own

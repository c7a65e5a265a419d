"""Finding the review of each split of a dataset, and the split that a file of verdicts is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewer.api.review.history import ReviewHistory
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.setup import REVIEW_SUFFIX, Setup
from reviewer.formats.splits import WHOLE
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.judging.review import Review
from reviewer.review.storage.file import read_review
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

    def take_share(self, path: Path, entries: Iterable[Entry], progress: Progress) -> None:
        """Of a review of several splits at once, the entries on this one's images."""
        own = [entry for entry in entries if self.review.lookup.image(entry.key.image) >= 0]
        if own and all(file != path for file, _ in self.files):
            self.merge(path, own, progress)

    def take_joint_reviews(self, progress: Progress) -> None:
        """Where lists divide one set of labels, it may have been reviewed as `trainval` or as a whole."""
        data = self.review.data
        for name in ("trainval", WHOLE):
            source = data.source and replace(data.source, split=name)
            joint = self.stored_for(replace(data, source=source), progress)
            for path in (path for path, _ in joint.files if path.exists()):
                self.take_share(path, joint.review.entries.values(), progress)

    def settled(self) -> Review:
        return self.review.updated(conflict.ours.withdrawn() for conflict in self.conflicts)

    def notes(self, split: str, others: Sequence["SplitReview"] = ()) -> list[Note]:
        """A correction that one of the `others` applies is not missed here."""
        notes = list(self.found)
        if self.conflicts:
            conflicts = list(map(str, self.conflicts))
            notes.append(
                Note("verdicts-conflict", _CONFLICTS, split=split, count=len(conflicts), conflicts=conflicts)
            )
        unfit = [effect for effect in self.review.unfit if effect.entry.corrects]
        if unfit:
            applied = {effect.entry.key for other in others for effect in other.review.corrections}
            unfit = [effect for effect in unfit if effect.image >= 0 or effect.entry.key not in applied]
        if unfit:
            box, problem = str(unfit[0].entry.key), unfit[0].problem
            notes.append(
                Note("verdicts-unfit", _UNFIT, split=split, count=len(unfit), box=box, problem=problem)
            )
        return notes


def likeliest_first(path: Path, readings: Sequence[tuple[Review, Sequence[Entry]]]) -> list[int]:
    """The splits by how many of a file's entries fit them. Ties go to the one that it was made on."""
    mark = read_review(path).bookmark if path.suffix.lower() == REVIEW_SUFFIX else None

    def likeness(nth: int) -> tuple[int, bool]:
        review, entries = readings[nth]
        fitting = sum(not review.effect_alone(entry).problem for entry in entries)
        return fitting, bool(mark and mark.labels == review.data.load_info.gt_labels)

    return sorted(range(len(readings)), key=likeness, reverse=True)


def hand_out(splits: Sequence[SplitReview], path: Path, progress: Progress) -> None:
    """Merges each of a file's verdicts into one split, since splits may well share their images' names.

    The split that most of them fit takes all that are about its images, and so on.
    """
    readings, errors = list[tuple[SplitReview, Sequence[Entry]]](), list[InputError]()
    for split in splits:
        try:
            readings.append(
                (split, read_verdicts(path, Review(split.review.data, split.review.recogniser), progress))
            )
        except InputError as error:
            errors.append(error)
    if errors and all(split.review.effect_alone(e).problem for split, entries in readings for e in entries):
        raise errors[0]  # of the split that the file is about
    taken = set[str]()
    for place, nth in enumerate(
        likeliest_first(path, [(split.review, entries) for split, entries in readings])
    ):
        split, entries = readings[nth]
        images = {entry.key.image for entry in entries} - taken
        own = {image for image in images if split.review.lookup.image(image) >= 0}
        if place == 0:  # where those that fit nowhere are reported
            own |= {image for image in images if all(s.review.lookup.image(image) < 0 for s in splits)}
        if own:
            split.merge(path, [entry for entry in entries if entry.key.image in own], progress)
            taken |= own

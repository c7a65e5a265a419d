"""Opening the review of some data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.source import Progress, no_progress
from reviewer.review.adoption import adopted, trust_in
from reviewer.review.evidence import UNKNOWN
from reviewer.review.file import ReviewFile
from reviewer.review.home import Home
from reviewer.review.overlay import Review


@dataclass(frozen=True)
class OpenReview:
    home: Home
    file: ReviewFile
    reviews: tuple[Review, ...]  # for each model, as the file was when it was opened
    notes: Sequence[Note]
    error: InputError | None  # why the file was refused


def open_review(
    datasets: Sequence[Dataset], path: Path | None, progress: Progress = no_progress
) -> OpenReview:
    """The file at `path`, or else the truth's own review. Nothing is written."""
    home, reviews = Home(datasets[0]), Review.of_models(datasets)
    file, notes = (ReviewFile(path), []) if path else home.find(reviews)
    try:
        file.catch_up()
    except InputError as error:
        return OpenReview(home, file, tuple(reviews), notes, error)

    old = [entry for entry in file.entries.values() if entry.lacks_evidence]
    old = adopted(old, reviews, trust_in(old, reviews, home.vouches_for(file)))
    # A doubt is not saved, since other data or another model may yet settle it.
    file.start_with([each for each in old if each.evidence != UNKNOWN and not reviews[0].sets_aside(each)])
    entries = (file.entries | {entry.place: entry for entry in old}).values()
    return OpenReview(home, file, tuple(review.updated(entries, progress) for review in reviews), notes, None)

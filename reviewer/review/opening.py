"""Opening the review of some data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.source import Progress, no_progress
from reviewer.review.adoption import adopted, lacks_evidence, speaks_for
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
    file, notes = (ReviewFile(path), []) if path else home.find(reviews[0])
    try:
        file.catch_up()
    except InputError as error:
        return OpenReview(home, file, tuple(reviews), notes, error)

    old = list(filter(lacks_evidence, file.entries.values()))
    found = [speaks_for(old, review) for review in reviews]
    trusted = any(found) or home.vouches_for(file) or (path is not None and found[0] is None)
    # The model that has most of their classes is likeliest to be the one that they were given on.
    fullest = max(reviews, key=lambda review: sum(review.places.label(each.label) >= 0 for each in old))
    old = adopted(old, fullest, trusted)
    file.start_with([entry for entry in old if entry.evidence != UNKNOWN])
    entries = (file.entries | {entry.place: entry for entry in old}).values()
    return OpenReview(home, file, tuple(review.updated(entries, progress) for review in reviews), notes, None)

"""A project's dataset as it is to be exported: each split with its review applied, and which images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reviewer.api.project import Project
from reviewer.api.split_reviews import SplitReview, hand_out, likeliest_first
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.splits import Split, Splits
from reviewer.exporting.dataset.class_map import named_like, without_class_map
from reviewer.exporting.dataset.naming import split_names
from reviewer.exporting.dataset.planning import CorrectedSplit
from reviewer.exporting.plan import AppliedFile
from reviewer.formats import load_sources
from reviewer.formats.every_split import role_of
from reviewer.formats.splits import WHOLE
from reviewer.formats.writers.revision import Revision
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.review import Review

# The notes on reading that tell of something that the export will lack, or have otherwise than the files.
_OF_READING = (
    "distractors",
    "dont-care",
    "dropped-classes",
    "labels-without-pictures",
    "namesakes",
    "objects-in-regions",
    "rows-without-box",
    "several-annotations",
    "shapes-left-out",
    "shared-class-name",
    "undeclared-classes",
    "unread-keypoints",
)


@dataclass(frozen=True, eq=False)
class ReviewedSplit:
    corrected: CorrectedSplit
    review: Review
    position: int | None  # among the project's splits. None where it is several of them, as `trainval` is
    is_open: bool  # it is the one that the project evaluates
    notes: Sequence[Note]


class Picked(NamedTuple):
    """Some boxes of a split, by their rows in the data of a point."""

    point: OperatingPoint
    boxes: Selection


@dataclass(frozen=True)
class ReviewChoice:
    """Which verdicts apply."""

    review: Review  # the open split's, as the window has it
    stored: bool  # whether that applies, and the other splits' own
    verdicts: Sequence[Path]


def reviewed_splits(
    project: Project, choice: ReviewChoice, only_open: bool, apply_class_map: bool, progress: Progress
) -> list[ReviewedSplit]:
    """Of a labelled truth. With `only_open` the others are there too, for the numbers of their classes."""
    whole, every = choice.review.of_whole_truth(), project.splits(progress)
    at = _position_of(whole.data, every)
    positions: list[int | None] = [*every.distinct]
    splits = [replace(every[i], data=named_like(every[i].data, whole.data)) for i in every.distinct]
    opened = None if at is None else positions.index(at)
    if opened is None and only_open:
        name = (whole.data.source and whole.data.source.split) or WHOLE
        opened, positions, splits = 0, [None, *positions], [Split(name, role_of(name), whole.data), *splits]

    datasets = [whole.data if nth == opened else split.data for nth, split in enumerate(splits)]
    reviews = _reviews(project, datasets, opened, replace(choice, review=whole), progress)
    source = whole.data.source
    unmapped = None
    if source and source.class_map and not apply_class_map:
        unmapped = [_unmapped(data, whole.data, progress) for data in datasets]

    # A class that some split lacks is no fault in the map, but one that all lack may be misspelt.
    unused = [note for note in datasets[0].notes if note.code == "class-map-unused"]
    unused = [note for note in unused if all(note in data.notes for data in datasets)]

    result = []
    for nth, (name, each) in enumerate(zip(split_names(splits), reviews, strict=True)):
        progress("Applying the reviews", nth, len(splits))
        review = each.settled()
        revision: Revision = corrected(review).labels_alone()
        if unmapped:
            revision = without_class_map(revision, unmapped[nth])
        files = [AppliedFile(name, *file) for file in each.files]
        notes = [*_reading_notes(name, revision.original, len(splits) > 1), *each.notes(name, reviews)]
        notes += unused if nth == (opened or 0) else ()
        split = CorrectedSplit(name, revision, reviews=files)
        result.append(ReviewedSplit(split, review, positions[nth], nth == opened, notes))
    return result


def labelled_split(
    project: Project,
    choice: ReviewChoice,
    point: OperatingPoint,
    progress: Progress,
    only_checked: bool = True,
) -> ReviewedSplit:
    """Of unlabelled pictures: only the checked images, or else all of them with their boxes so far."""
    from reviewer.review.judging.labelled import labelled

    blank = SplitReview(Review(choice.review.data, choice.review.recogniser))
    each = SplitReview.of(choice.review, project.review.path) if choice.stored else blank
    for path in choice.verdicts:
        hand_out([each], path, progress)
    review = each.settled()
    if not only_checked:
        return ReviewedSplit(CorrectedSplit("", corrected(review).labels_alone()), review, 0, True, [])
    revision = labelled(review, point)
    files = [AppliedFile("train", *file) for file in each.files]
    notes = [*revision.data.notes, *(note for note in each.notes("train") if note.code != "verdicts-unfit")]
    return ReviewedSplit(CorrectedSplit("train", revision, reviews=files), review, 0, True, notes)


def _position_of(data: Dataset, splits: Splits) -> int | None:
    """Of the distinct split that has just these images."""
    position = splits.position_of(data)
    if position is None or set(splits[position].data.images.names) != set(data.truth_images):
        return None
    first = splits[position].same_as
    return next((i for i in splits.distinct if splits[i].name == first), position)


def _reviews(
    project: Project,
    datasets: Sequence[Dataset],
    opened: int | None,
    choice: ReviewChoice,
    progress: Progress,
) -> list[SplitReview]:
    session, shown = project.review, choice.review
    order = sorted(range(len(datasets)), key=lambda nth: nth != opened)
    entries, files = list(shown.entries.values()), list(choice.verdicts)
    # A review that was named may be of another split than the one that happened to open.
    is_named = choice.stored and project.setup.review and entries and opened is not None
    if is_named and likeliest_first(session.path, [(Review(datasets[nth]), entries) for nth in order])[0]:
        opened, entries, files = None, [], [session.path, *files]

    def own(nth: int, data: Dataset) -> SplitReview:
        if not choice.stored:
            return SplitReview(Review(data))
        is_open = nth == opened
        each = (
            SplitReview.of(shown, session.path, session.notes)
            if is_open
            else SplitReview.stored_for(data, progress)
        )
        if opened is None:  # several splits are open at once
            each.take_share(session.path, entries, progress)
        if [other.load_info.gt_labels for other in datasets].count(data.load_info.gt_labels) > 1:
            each.take_joint_reviews(progress)
        return each

    reviews = [own(nth, data) for nth, data in enumerate(datasets)]
    for path in files:
        hand_out([reviews[nth] for nth in order], path, progress)
    return reviews


def _unmapped(data: Dataset, opened: Dataset, progress: Progress) -> Dataset:
    """The split as it is read with no class map."""
    assert data.source
    source = replace(data.source.with_predictions(None), class_map=None, only_predicted=False)
    (result,) = load_sources([source], progress)
    if isinstance(result, InputError):
        raise result
    return named_like(result, opened)


def _reading_notes(split: str, data: Dataset, of_several: bool) -> Iterator[Note]:
    for note in data.notes:
        if note.code in _OF_READING and note.values.get("side") != "the predictions":
            yield Note(note.code, "{split}: {note}", split=split, note=note) if of_several else note

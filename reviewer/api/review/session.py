"""The review of a project's labels: all that a reviewer can ask and do, in Python or in the window."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from reviewer.api.review import arguments
from reviewer.api.review.arguments import Box, ShapeLike
from reviewer.api.review.changes import Judgement, drawn_entry, effective, verdict_entries
from reviewer.api.review.deciding import rest_decided
from reviewer.api.review.history import Change
from reviewer.api.review.reading import ReviewReading
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.core.source import StrPath, as_path
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.choices import check_choice
from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.corrected_labels import CorrectedLabels, ReviewOnCorrected
from reviewer.review.judging.counting_again import counted_again
from reviewer.review.judging.merging import Conflict, merged
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.storage.verdict_files import read_verdicts
from reviewer.review.tags import tag_boxes, tag_name, with_tag
from reviewer.review.verdicts import FIXES, VERDICTS, BoxKey, Entry, Verdict


@dataclass(frozen=True)
class Merge:
    offered: int  # the entries in the files
    new: int  # those that changed the review
    unfit: int  # those of the new ones that do not fit this truth
    conflicts: list[Conflict]  # where the review's own verdict stayed; see `take_theirs`


class ReviewSession(ReviewReading):
    """Verdicts are saved as they are given, and opening or reading writes nothing.

    A box is `("object", row)` or `("prediction", row)`, as in the `box` column of `suspects()`, with the
    rows of the original labels. An added label is its key, as in `added()`. Where a method takes several,
    it changes all of them or none. Misuse raises `InputError`.
    """

    _corrections: CorrectedLabels | None = None  # while `looking_at` them

    @contextmanager
    def looking_at(self, point: OperatingPoint, corrections: CorrectedLabels | None) -> Iterator[None]:
        """For one change: boxes are rows of the point's data, whose objects may be corrected labels."""
        self.point, self._corrections = point, corrections
        try:
            yield
        finally:
            if corrections:
                self._corrections = None
                del self.point

    @property
    def _seen(self) -> Review:
        labels = self._corrections
        return ReviewOnCorrected(self.review, labels, self.point.data) if labels else self.review

    def _boxes(self, boxes: Box | Iterable[Box], progress: Progress) -> tuple[Review, Iterable[AnyBox]]:
        review = self._seen
        return review, reported(arguments.box_refs(review, boxes), "Finding the boxes", progress)

    # Each change is one step that can be undone.

    def judge(
        self,
        boxes: Box | Iterable[Box],
        verdict: Verdict,
        *,
        fixed_class: str | None = None,
        fixed_box: Sequence[float] | None = None,
        fixed_shape: "ShapeLike | None" = None,
        as_suspects: bool = True,
        progress: Progress = no_progress,
    ) -> Change:
        """Gives one verdict to the boxes. The fix is the prediction's, unless one is given.

        `fixed_box` is left, top, width and height. A fix for a prediction that is on no label adds a label.
        `fixed_shape` has any of `corners`, `polygons`, `rle` and `keypoints`. Other parts are kept.
        With `as_suspects`, a box in the queue takes the fix that it is listed with, and not its near miss.
        """
        review = self._seen
        refs = list(dict.fromkeys(arguments.box_refs(review, boxes)))
        check_choice("verdict", verdict, VERDICTS)
        label = "" if fixed_class is None else arguments.class_name(review, "fixed_class", fixed_class)
        xywh, shape = arguments.box_and_shape("fixed_box", fixed_box, fixed_shape)
        if (label or xywh or shape) and verdict not in (*FIXES, "missing_label"):
            cause = "{verdict} takes neither {@fixed_class} nor {@fixed_box}"
            cause = "{verdict} takes no {@fixed_shape}" if shape else cause
            raise InputError("needless-fix", cause, verdict=verdict)
        for box in (each for each in refs if isinstance(each, BoxRef) and not each.is_object):
            if self.point.prediction_outcome[box.row] == Outcome.UNUSED:
                cause = (
                    "prediction {row} is left out by {@conf}, {@nms} or {@max_dets}, so it cannot be judged"
                )
                raise InputError("unused-prediction", cause, row=box.row)
        queue = self.queues.ranked(self.model, progress) if as_suspects else None
        queue = queue.moved(self._corrections.rows) if queue and self._corrections else queue
        given = Judgement(verdict, label, xywh, shape)
        return self._give(verdict_entries(review, self.point, refs, queue, given, progress), progress)

    def _give(self, by_box: list[list[Entry]], progress: Progress) -> Change:
        kept, ready = effective(self.review, by_box, progress)
        return self.commit(kept, progress, ready)

    def add(
        self,
        image: str | int,
        label: str,
        box: Sequence[float] | None = None,
        progress: Progress = no_progress,
        *,
        shape: "ShapeLike | None" = None,
    ) -> Change:
        """Adds an object that both sides missed. `box` is left, top, width and height.

        `shape` is as `fixed_shape` in `judge`. With a mask or a rotated box, no `box` is needed.
        """
        name = arguments.class_name(self.review, "label", label)
        xywh, stored = arguments.box_and_shape("box", box, shape)
        xywh = xywh or arguments.as_xywh("box", box)
        key = arguments.image_key(self.review, image)._replace(side="drawn", label=name, xywh=xywh)
        return self._give([[drawn_entry(self.review, key, stored)]], progress)

    def note(self, boxes: Box | Iterable[Box], text: str, progress: Progress = no_progress) -> Change:
        """Replaces the boxes' notes. A note is no verdict, and outlasts one."""
        if not isinstance(text, str):
            raise InputError("bad-note", "{@text} must be text, not {given!r}", given=text)
        review, refs = self._boxes(boxes, progress)
        return self.commit([replace(review.entry_of(box), note=text) for box in refs], progress)

    def tag(
        self, boxes: Box | Iterable[Box], tag: str, on: bool = True, progress: Progress = no_progress
    ) -> Change:
        """Gives the boxes a tag, such as "glare", or takes it off. Like a note, it outlasts a verdict."""
        review, refs = self._boxes(boxes, progress)
        return self.commit(tag_boxes(review, self.point, refs, tag_name(review, tag), on), progress)

    def tag_images(
        self,
        images: str | int | Iterable[str | int],
        tag: str,
        on: bool = True,
        progress: Progress = no_progress,
    ) -> Change:
        """Likewise for whole images, by their names or positions."""
        name, keys = tag_name(self.review, tag), arguments.image_keys(self.review, images)
        entries = [self.review.entry_at(key) for key in keys]
        return self.commit(
            [with_tag(each, name, on) for each in entries if on != (name in each.tags)], progress
        )

    def take_back(self, boxes: Box | Iterable[Box], progress: Progress = no_progress) -> Change:
        """Removes the boxes' verdicts, and leaves their notes. A drawn object goes altogether."""
        review, refs = self._boxes(boxes, progress)
        entries = map(review.entry_of, refs)
        return self.commit([entry.withdrawn() for entry in entries if entry], progress)

    def check(self, image: str | int, checked: bool = True, progress: Progress = no_progress) -> Change:
        """Marks an image as checked, which settles all its boxes, or takes that back."""
        entry = self.review.entry_at(arguments.image_key(self.review, image))
        return self.commit([replace(entry, verdict="checked" if checked else "")], progress)

    def decide_rest(
        self,
        accept: bool,
        image: str | int | None = None,
        *,
        classes: Iterable[str] | None = None,
        check: bool = False,
        progress: Progress = no_progress,
    ) -> Change:
        """On unlabelled pictures, accepts or rejects each prediction that reaches the confidence and has no
        verdict: in one image, which `check` then marks as checked, or else in all that are not checked.
        """
        entries = rest_decided(self.review, self.point, accept, image, classes, check, progress)
        return self.commit(entries, progress)

    def remove(self, keys: BoxKey | Iterable[BoxKey], progress: Progress = no_progress) -> Change:
        """Removes whole entries, such as a drawn object or one that no longer fits. See `verdicts`."""
        return self.commit(map(Entry, arguments.entry_keys(self.review, keys)), progress)

    def count_again(self, keys: BoxKey | Iterable[BoxKey], progress: Progress = no_progress) -> Change:
        """Says that entries which were set aside still hold. A cropped or turned picture's stay aside."""
        review = self.review
        chosen = reported(arguments.entry_keys(review, keys), "Counting again", progress)
        return self.commit(counted_again(review, (review.effect_of(Entry(key)) for key in chosen)), progress)

    def merge(self, *paths: StrPath, progress: Progress = no_progress) -> Merge:
        """Adds the verdicts of CSV or review files. Where they conflict, this review's verdict stays."""
        files = [as_path("paths", path) for path in paths]
        entries = [entry for path in files for entry in read_verdicts(path, self.review, progress)]
        changes, conflicts = merged(self.review, entries, progress)
        self.commit(changes, progress)
        self._also_read += files
        keys = {entry.key for entry in changes}
        unfit = sum(effect.entry.key in keys for effect in self.review.unfit)
        return Merge(len(entries), len(changes), unfit, conflicts)

    def take_theirs(
        self, conflicts: Conflict | Iterable[Conflict], progress: Progress = no_progress
    ) -> Change:
        """Settles conflicts of a `merge` in favour of the file."""
        chosen = arguments.conflict_list(conflicts)
        return self.commit([entry for each in chosen for entry in each.taking_theirs()], progress)

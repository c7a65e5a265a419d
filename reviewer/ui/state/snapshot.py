"""One frozen snapshot of what the window shows, and all that follows from it. It uses no Qt."""

from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from reviewer.api.class_thresholds import ByClass, ByModel
from reviewer.api.project import Project
from reviewer.api.results.comparison import ComparisonResult
from reviewer.api.results.evaluation import EvaluationResult
from reviewer.api.review.added import added_among
from reviewer.api.review.applied import AppliedReview, at_same_point
from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Boxes, Dataset, Mode
from reviewer.core.notes import Note
from reviewer.core.setup import Setup
from reviewer.core.tasks import Work, delayed
from reviewer.imaging.request import Orientation
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.choices import EqualIn
from reviewer.metrics.counts import Counts
from reviewer.metrics.curves import PooledCurve
from reviewer.metrics.decisions.comparison import Baseline, Changes
from reviewer.metrics.decisions.standings import Standings, standings
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometry_maps import GeometryMap, geometry_choices, geometry_maps
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.selections import image_counts, of_classes
from reviewer.reports.columns import Table, sorted_rows
from reviewer.reports.goals import AtGoal, each_at_goal
from reviewer.reports.tables import BoxRows, image_table
from reviewer.review.judging.corrected_labels import label_changes
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.review import AnyBox, Review
from reviewer.review.suspects import Suspects
from reviewer.review.tags import Tagged, images_mentioning, tagged
from reviewer.review.verdicts import BoxKey
from reviewer.ui.state import modes
from reviewer.ui.state.derived import Background, Recorded, Setting, derived, derived_by_value, kept

TAG_SEARCH = "#"  # before a tag's name, it finds only the images that hold that tag
_SETTLING_SECONDS = 0.1  # left to the first paint, or to a control that is still moving


@dataclass(frozen=True, eq=False)
class Focus:
    """The boxes behind a number that was clicked. They are picked again as the thresholds move."""

    title: str
    pick: Callable[["State"], Selection]
    lasting: bool = False  # it holds nothing of the data, and so still applies after a reload
    of_geometry: bool = False  # it was worked out in one geometry, and goes when another is chosen
    follows_labels: bool = False  # it holds no objects, and so picks among corrected labels just as well


@dataclass(frozen=True)
class Listing:
    """Which images are listed, and in which order."""

    search: str = ""
    has_fp: bool = False
    has_fn: bool = False
    sort: str = "errors"
    descending: bool = True
    unreviewed: bool = False  # also narrows the boxes of the gallery and of Next error


@dataclass(frozen=True, eq=False)
class State(Recorded):
    project: Project
    iou: float
    conf: float
    class_confs: ByModel = field(default_factory=dict)  # other models, and other classes, use `conf`
    goal: Goal = field(default_factory=Goal)
    model: int = 0  # the one on show
    pair: tuple[int, int] = (0, 1)  # models A and B of the comparison, if there are several
    equal_in: EqualIn = "confidence"
    labels: tuple[int, ...] = ()  # the chosen classes; none means all
    focus: Focus | None = None
    listing: Listing = Listing()
    image: int = 0
    box: BoxRef | None = None
    also: tuple[BoxRef, ...] = ()  # selected along with `box`
    drawn: tuple[BoxKey, ...] = ()  # selected labels that have no row: see `added`
    reviews: tuple[Review, ...] = ()  # for each model, on the original labels
    corrected: bool = False  # the corrected labels are wanted as the truth. `project` follows
    pages: tuple[str, ...] = ("picture",)  # the last is on show, and Esc goes back through the others
    # The gallery's sort key and whether it falls, if chosen: for the suspects (True) or the rest.
    orders: Mapping[bool, tuple[str, bool]] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()  # layers of the overlay
    orientation: Orientation = "auto"
    settings: Mapping[Setting[Any], Any] = field(default_factory=dict)  # the panels' own choices
    memo: MutableMapping[Any, Any] = field(default_factory=dict, repr=False)

    @property
    def evaluation(self) -> Evaluation:
        return self.project.models[self.model]

    @property
    def data(self) -> Dataset:
        return self.evaluation.data

    @property
    def mode(self) -> Mode:
        return self.project.mode

    @property
    def class_conf(self) -> ByClass | None:
        return self.class_confs.get(self.model)

    @derived_by_value
    def review(self) -> Review:
        """By the rows of the labels on show."""
        return self.project.review_of(self.model, self.reviews[self.model])

    @derived_by_value
    def label_changes(self) -> list[tuple[object, ...]]:
        return label_changes(self.reviews[0])

    @derived_by_value
    def is_behind_labels(self) -> bool:
        """Whether the objects on show are yet to follow the switch, or the latest verdict."""
        shown = self.project.corrections
        return (shown is None or shown.changes != self.label_changes) if self.corrected else shown is not None

    @derived
    def original_point(self) -> OperatingPoint:
        """The outcomes against the original labels, at the same thresholds."""
        if self.project.corrections is None:
            return self.point
        return at_same_point(self.project.with_original_labels().models[self.model], self.point, self.conf)

    @property
    def unreviewed_only(self) -> Review | None:
        """The review, while it decides what is listed."""
        return self.review if self.listing.unreviewed else None

    @property
    def boxes(self) -> tuple[BoxRef, ...]:
        """All the rows that are selected."""
        return () if self.box is None else (*self.also, self.box)

    @property
    def selected(self) -> tuple[AnyBox, ...]:
        return (*self.drawn, *self.boxes)

    @derived
    def added(self) -> list[Effect]:
        """The labels that the review has added to the image, unless one of `rows` stands for them."""
        names = {self.data.classes[label] for label in self.labels}
        return [
            effect
            for effect in added_among(self.review.effects_in(self.image))
            if effect.obj < 0 and effect.row not in self.rows.boxes.predictions
            if not names or effect.entry.label in names
        ]

    @property
    def added_selected(self) -> list[Effect]:
        return [effect for effect in self.added if effect.entry.key in self.drawn] if self.drawn else []

    @property
    def selected_xywh(self) -> Floats | None:
        if self.box is not None:
            return np.array(self.side_of(self.box).xywh[self.box.row])
        return np.array(self.added_selected[-1].box) if self.added_selected else None

    @derived_by_value
    def tags(self) -> dict[str, Tagged]:
        return tagged(self.review)

    @derived
    def queue(self) -> Suspects:
        """The suspects among the original labels, so that the switch leaves the queue as it is."""
        point = self.original_point
        found, data = self.project.review.queues.ranked(self.model).at(point), point.data
        if self.chosen is None:
            return found
        return found[np.isin(found.column(data.objects.label, data.predictions.label), self.chosen)]

    @derived
    def queue_on_show(self) -> Suspects:
        """The same by the rows of the labels on show, with -1 for a label that has been removed."""
        return self.queue.moved(labels.rows) if (labels := self.project.corrections) else self.queue

    @derived
    def suspects(self) -> Suspects:
        queue = self.queue_on_show
        return queue[queue.row >= 0] if self.project.corrections else queue

    @derived
    def suspects_done(self) -> Bools:
        return self.suspects.reviewed(self.review)

    @property
    def page(self) -> str:
        return self.pages[-1]

    @property
    def comparing(self) -> bool:
        return len(self.project.models) > 1

    @property
    def similarity(self) -> str:
        """What the geometry calls its IoU."""
        return self.evaluation.geometry.similarity

    @derived
    def geometries(self) -> list[str]:
        """Those that can be matched."""
        return geometry_choices(self.project.models)

    @Background
    def geometry_maps(self) -> Work[dict[str, GeometryMap]] | None:
        if len(self.geometries) < 2:
            return None
        return delayed(_SETTLING_SECONDS, partial(geometry_maps, self.evaluation, self.geometries))

    @property
    def notes(self) -> list[Note]:
        of_others = [note for each in (self.geometry_maps or {}).values() for note in each.notes]
        return [*self.evaluation.notes, *self.project.notes, *of_others]

    @property
    def setup(self) -> Setup:
        """What would open the window as it now is."""
        setup = self.project.remembering(self.class_confs, self.goal)
        review = self.project.review.bookmark.setup.review
        iou, conf, model = float(self.iou), float(self.conf), int(self.model)  # NumPy's cannot be stored
        return replace(setup, iou=iou, conf=conf, model=model, review=review, verdicts=())

    @derived
    def baseline(self) -> Baseline:
        """Model A at the user's confidence sets it."""
        conf = self.project.confidence(self.conf, self.class_confs.get(self.pair[0]))
        return Baseline(self.project.models[self.pair[0]].at(self.iou, conf), self.equal_in)

    @derived
    def point_of(self) -> Callable[[int], OperatingPoint]:
        """Each model's operating point."""
        project, baseline, conf, by_model = self.project, self.baseline, self.conf, self.class_confs
        return cache(
            lambda model: baseline.point_of(
                project.models[model], project.confidence(conf, by_model.get(model))
            )
        )

    @property
    def point(self) -> OperatingPoint:
        return self.point_of(self.model)

    @derived
    def changes(self) -> Changes:
        return Changes(*map(self.point_of, self.pair))

    @property
    def applied(self) -> AppliedReview:
        """Always from the original labels."""
        original = self.project.with_original_labels().models[self.model]
        point = self.point if self.mode == "unlabelled" else None
        return AppliedReview(self.reviews[self.model], original, self.project.inputs, point=point)

    @property
    def result(self) -> Callable[[], EvaluationResult]:
        """The slow work of reporting on the model on show, to be run in the background."""
        verdicts = self.applied if self.review.entries else None
        return partial(
            EvaluationResult, self.project, self.model, self.point, verdicts, self.conf, every_geometry=True
        )

    @derived
    def comparison(self) -> Work[ComparisonResult]:
        """The slow work of comparing models A and B, to be run in the background. Its result is kept."""
        subject = (self.project, self.pair, self.baseline, self.changes)
        return kept(lambda progress: ComparisonResult(*subject, progress=progress))

    @derived
    def standings(self) -> Work[Standings]:
        """Likewise for the intervals of every model's mAP, which no threshold or goal changes."""
        models = self.project.models
        return kept(lambda progress: standings(models, progress=progress))

    @derived
    def at_goal(self) -> Work[list[AtGoal]]:
        """Likewise for each model's own confidence for the goal."""
        return kept(partial(each_at_goal, self.project.models, self.iou, self.goal))

    @derived
    def score_range(self) -> tuple[float, float]:
        """0 to 1, or wider where scores are percentages or logits."""
        scores = [model.data.predictions.score for model in self.project.models]
        return float(np.floor(min(s.min(initial=0) for s in scores))), float(
            np.ceil(max(s.max(initial=1) for s in scores))
        )

    def pooled_curve(self, model: int, labels: Ints | None) -> PooledCurve:
        evaluation = self.project.models[model]
        return evaluation.pooled_curve if labels is None else PooledCurve(evaluation.scope, labels)

    @derived
    def chosen(self) -> Ints | None:
        return np.array(self.labels) if self.labels else None

    @derived
    def selection(self) -> Selection:
        """The boxes that the gallery shows and that Next error visits: the focus, or else the errors."""
        if self.focus or self.mode != "scored":
            boxes = self.focus.pick(self) if self.focus else modes.every_box(self)
        else:
            boxes = self.point.boxes(Outcome.FP, Outcome.FN)
        return self.in_classes(self.unreviewed_only.unreviewed(boxes) if self.unreviewed_only else boxes)

    def in_classes(self, boxes: Selection) -> Selection:
        return boxes if self.chosen is None else of_classes(self.data, boxes, self.chosen)

    @derived
    def image_counts(self) -> Counts:
        if self.mode == "labels":  # ignored objects are listed too
            boxes = self.focus.pick(self) if self.focus else modes.every_box(self)
            objects = self.per_image(self.in_classes(boxes))
            return Counts(objects * 0, objects * 0, objects)
        if self.focus:
            return image_counts(self.point, self.selection)
        if not self.labels:
            return self.point.images
        return image_counts(self.point, self.in_classes(self.point.boxes(Outcome.TP, Outcome.FP, Outcome.FN)))

    @derived
    def image_table(self) -> Table:
        counts = self.image_counts
        return image_table(self.data, counts) | {"errors": counts.fp + counts.fn} | modes.image_columns(self)

    @derived
    def _found_by_search(self) -> Bools:
        wanted = self.listing.search.strip().casefold()
        if wanted.startswith(TAG_SEARCH) and (name := wanted.removeprefix(TAG_SEARCH)) in map(
            str.casefold, self.tags
        ):
            holders = next(tag.holders for tag in self.tags.values() if tag.name.casefold() == name)
            return np.isin(np.arange(len(self.data.images)), holders)
        named = np.array([wanted in name.casefold() for name in self.data.images.names], bool)
        return named | images_mentioning(self.review, wanted) if wanted else named

    @derived
    def image_order(self) -> Ints:
        """The listed images."""
        counts, listing = self.image_counts, self.listing
        listed = self._found_by_search & (counts.fp >= listing.has_fp) & (counts.fn >= listing.has_fn)
        if self.unreviewed_only and self.mode != "scored":
            listed &= ~self.unreviewed_only.checked
        elif self.unreviewed_only:
            listed &= ~self.unreviewed_only.checked & (
                (self.selected_per_image > 0) | (counts.fp + counts.fn == 0)
            )
        if self.focus:
            listed &= self.selected_per_image > 0
        elif self.labels:
            listed &= counts.objects + counts.fp > 0
        return sorted_rows(self.image_table[listing.sort], np.flatnonzero(listed), listing.descending)

    @derived
    def selected_per_image(self) -> Ints:
        return self.per_image(self.selection)

    def per_image(self, boxes: Selection) -> Ints:
        data = self.data
        images = np.concatenate(
            [data.predictions.image[boxes.predictions], data.objects.image[boxes.objects]]
        )
        return np.bincount(images, minlength=len(data.images))

    @derived
    def rows(self) -> BoxRows:
        return self.rows_of(self.model)

    def rows_of(self, model: int) -> BoxRows:
        """The current image's objects, and its predictions that reach the confidence, best first."""
        point = self.point_of(model)
        rows = point.data.predictions_by_image.rows(self.image)
        rows = np.append(rows[point.prediction_outcome[rows] != Outcome.UNUSED], point.suppressed(rows))
        boxes = Selection(
            sorted_rows(point.data.predictions.score, rows, True),
            point.data.objects_by_image.rows(self.image),
        )
        return BoxRows(point, boxes if self.chosen is None else of_classes(point.data, boxes, self.chosen))

    @derived
    def rows_selected(self) -> Bools:
        """Which of `rows` are in the selection."""
        return self.rows_among(self.selection)

    def rows_among(self, boxes: Selection) -> Bools:
        rows, here = self.rows.boxes, self.in_image(boxes, self.image)
        return np.append(np.isin(rows.predictions, here.predictions), np.isin(rows.objects, here.objects))

    def in_image(self, boxes: Selection, image: int) -> Selection:
        data, rows, objects = self.data, boxes.predictions, boxes.objects
        return Selection(
            rows[data.predictions.image[rows] == image], objects[data.objects.image[objects] == image]
        )

    def side_of(self, box: BoxRef) -> Boxes:
        return self.data.objects if box.is_object else self.data.predictions

    def image_of(self, box: AnyBox) -> int:
        if isinstance(box, BoxKey):
            return self.review.lookup.image(box.image)
        return int(self.side_of(box).image[box.row])

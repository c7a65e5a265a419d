"""A truth, the models that are evaluated on it, and their settings."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reviewer.api import class_thresholds
from reviewer.api.class_thresholds import ByClass, ByModel
from reviewer.api.model_names import model_names
from reviewer.core.arrays import Floats
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset, Mode
from reviewer.core.files import input_files
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_TRAIN_SIZE, NMS_OFF, Setup
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.pairing.align import align
from reviewer.formats.side_files.image_facts import read_image_columns
from reviewer.formats.side_files.thresholds import read_goal, read_thresholds
from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometries.choice import default_geometry
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing, slicings

if TYPE_CHECKING:
    from reviewer.api.auditing import Auditor
    from reviewer.api.review.session import ReviewSession
    from reviewer.core.splits import Splits
    from reviewer.health.audit.audit import Audit
    from reviewer.reports.columns import ResultTable
    from reviewer.review.judging.corrected_labels import CorrectedLabels
    from reviewer.review.judging.review import Review

_SHAPE_FAULTS = ("no-such-shapes", "bad-mask", "keypoint-count", "bad-sigmas", "no-size")


class Project:
    """Make one with `open_project`. A model is given by its position in `models` and `names`."""

    def __init__(self, datasets: Sequence[Dataset], setup: Setup) -> None:
        datasets = align(datasets)  # they now share their images, classes and objects
        self.setup = setup
        geometry = setup.geometry or default_geometry(datasets)
        self.models = [
            Evaluation(data, setup.protocol, setup.max_dets, geometry=geometry, oks_sigmas=setup.oks_sigmas)
            for data in datasets
        ]
        self.names = model_names(datasets)
        self.notes: list[Note] = []  # those that belong to no one model
        self.thresholds: ByClass | None = setup.class_conf  # as given, for whichever model
        self.class_confs = class_thresholds.remembered(setup, datasets)  # of the models that have their own
        goal: Any = setup.goal
        self._image_facts: Mapping[str, Sequence[str]] = {}
        nms, any_class = setup.nms, setup.nms_any_class
        with text_encoding(setup.encoding):
            if setup.thresholds:
                saved = read_thresholds(setup.thresholds, datasets[0], geometry)
                self.thresholds = saved.by_class
                self.notes += saved.notes
                if nms is None:
                    nms, any_class = saved.nms, any_class or saved.nms_any_class
                chosen_for = read_goal(setup.thresholds)
                self._hand_out(self.thresholds, setup.thresholds.name, solved=chosen_for is not None)
                is_new = all(each.file != setup.thresholds for each in setup.model_thresholds)
                goal = chosen_for if chosen_for and is_new else goal
            if setup.slice_by:
                self._image_facts, notes = read_image_columns(setup.slice_by, datasets[0])
                self.notes += notes
        self.goal = Goal()
        with suppress(InputError):  # an unknown goal is no reason to refuse the confidences
            self.goal = Goal(*goal or ())
        self._set_nms(nms, any_class)
        # The inputs besides the data's own files. The review adds its files, and a command its anchor set.
        self.also_read = list(filter(None, [setup.thresholds, setup.slice_by, setup.review, *setup.verdicts]))
        self._review: ReviewSession | None = None
        self._origin: Project | None = None
        self.corrections: CorrectedLabels | None = None  # where those are the truth
        self._uncorrected: Project | None = None

    def _set_nms(self, nms: float | None, any_class: bool) -> None:
        self.models = [model.with_nms(nms, any_class) for model in self.models]
        self.setup = replace(self.setup, nms=nms, nms_any_class=any_class)

    def with_nms(self, nms: float | None, any_class: bool = False) -> "Project":
        """The same project, and the same review, with another NMS setting. Little work is done again."""
        other = copy(self)
        other._origin = self.origin
        other._set_nms(NMS_OFF if nms is None else nms, any_class)
        other._uncorrected = self._uncorrected and self._uncorrected.with_nms(nms, any_class)
        return other

    def with_corrected_labels(self, review: "Review | None" = None) -> "Project":
        """The same project, and the same review, with the labels as they are now corrected for its truth.

        Later verdicts do not change it. `review` is by default the project's own.
        """
        from reviewer.api.review.applied import marked_as_corrected
        from reviewer.review.judging.corrected_labels import CorrectedLabels

        if self.mode == "unlabelled":
            raise InputError("no-labels", "these pictures have no labels to correct")
        if review is None:
            self.review.applied()  # takes in what other windows have saved
            review = self.review.reviews[0]
        other = copy(uncorrected := self.with_original_labels())
        other._origin, other._uncorrected = self.origin, uncorrected
        other.corrections = labels = CorrectedLabels(review.original)
        other.models = [
            model.but(data=marked_as_corrected(labels.in_place_of(model.data), len(labels.changes)))
            for model in uncorrected.models
        ]
        return other

    def with_original_labels(self) -> "Project":
        return self._uncorrected or self

    @property
    def labels_used(self) -> Literal["original", "corrected"]:
        return self.models[0].data.load_info.labels_used

    def review_of(self, model: int, review: "Review | None" = None) -> "Review":
        """The model's review, or one that is given, by the rows of this project's labels."""
        from reviewer.review.judging.corrected_labels import ReviewOnCorrected

        review, labels = review or self.review.reviews[model], self.corrections
        return ReviewOnCorrected(review.original, labels, self.models[model].data) if labels else review

    @property
    def origin(self) -> "Project":
        """The project as it was opened, which all that come from it share."""
        return self._origin or self

    @property
    def mode(self) -> Mode:
        """Labels alone, and predictions on unlabelled pictures, have no outcomes and no figures."""
        return self.models[0].data.mode

    @cached_property
    def auditor(self) -> "Auditor":
        from reviewer.api.auditing import Auditor

        return self._origin.auditor if self._origin else Auditor(self.models[0].data)

    def splits(self, progress: Progress = no_progress) -> "Splits":
        """The labels of every split of the truth, which are read on first use."""
        return self.auditor.splits(progress)

    def audit(
        self, progress: Progress = no_progress, *, train_size: int = DEFAULT_TRAIN_SIZE, pictures: bool = True
    ) -> "Audit":
        """Of every split, kept once it is made. Without `pictures` it is quick, and decodes none."""
        return self.auditor.audit(progress, train_size, pictures)

    def worth_labelling(
        self, model: int = 0, skip_duplicates: bool = True, progress: Progress = no_progress
    ) -> "ResultTable":
        """The images that are not checked yet, the most worth labelling first: `image`, `worth` and `why`."""
        from reviewer.api.near_duplicates import near_duplicates
        from reviewer.health.worth import worth_of
        from reviewer.reports.without_outcomes import worth_table

        groups = near_duplicates(self.models[0].data, progress) if skip_duplicates else []
        checked = self.review.applied().review.checked
        return worth_table(worth_of(self.models, model).skipping(groups, checked), checked)

    def _hand_out(self, by_class: ByClass, source: str, solved: bool) -> None:
        """Gives the confidences of a thresholds file to their model."""
        datasets = [model.data for model in self.models]
        model = class_thresholds.file_owner(by_class, datasets, self.setup)
        if model is None:
            template = "The confidences of {source} are not used, since their model is no longer open."
            self.notes.append(Note("unused-thresholds", template, source=source))
            return
        self.class_confs[model] = by_class
        if solved and not class_thresholds.were_chosen_on(by_class, datasets[model]):
            template = (
                "The confidences of {source} were not chosen on the predictions of {name}. "
                "They suit only the model that they were chosen for."
            )
            self.notes.append(Note("other-thresholds", template, source=source, name=self.names[model]))

    def __repr__(self) -> str:
        data = self.models[0].data
        return f"Project(models={self.names}, images={len(data.images)}, objects={len(data.objects)})"

    def point(self, model: int = 0, explain: bool = False) -> OperatingPoint:
        """A model's outcomes at the project's IoU and confidence. `explain` is as for `Evaluation.at`."""
        conf = self.confidence(self.setup.conf, self.class_confs.get(model))
        return self.models[model].at(self.setup.iou, conf, explain=explain)

    def confidence(self, conf: float, by_class: ByClass | None) -> float | Floats:
        """What `Evaluation.at` takes, for any of the models. `conf` is for classes that are not named."""
        return conf if by_class is None else self.models[0].class_confidences(by_class, conf)

    def remembering(self, class_confs: ByModel, goal: Goal) -> Setup:
        """The setup with these in place of its own. It names its thresholds file while that is in use."""
        in_use = any(each is self.thresholds for each in class_confs.values())
        file = self.setup.thresholds if in_use else None
        datasets = [model.data for model in self.models]
        return replace(
            self.setup,
            thresholds=file,
            model_thresholds=class_thresholds.to_remember(class_confs, datasets, file, self.thresholds),
            class_conf=None,
            goal=None if goal == Goal() else (goal.kind, goal.value),
        )

    def slicings(
        self, model: int = 0, pictures: bool = False, progress: Progress = no_progress
    ) -> dict[str, Callable[[], Slicing]]:
        """The ways to slice the data, by their titles. Each is worked out when it is called.

        Those by the pixels are there once the pictures are measured. With `pictures`, a call measures them.
        """
        evaluation = self.models[model]
        by_pixels = self.auditor.slicings(evaluation.data, pictures, progress)
        return slicings(evaluation.data, self.setup.sizes, self._image_facts, evaluation.geometry, by_pixels)

    @property
    def inputs(self) -> list[Path]:
        """The files that no export may overwrite."""
        return [*input_files(*(model.data for model in self.models)), *self.also_read]

    @property
    def review(self) -> "ReviewSession":
        """The review of the labels. It is opened on first use, which writes nothing."""
        return self._review or self._open_review(no_progress)

    def _open_review(self, progress: Progress) -> "ReviewSession":
        from reviewer.api.review.session import ReviewSession

        if self._origin:
            return self._origin._review or self._origin._open_review(progress)
        setup = self.remembering(self.class_confs, self.goal)
        self._review = ReviewSession(self.models, setup, self.also_read, progress)
        self.notes += self._review.notes
        return self._review

    def prepare(self, progress: Progress = no_progress) -> "Project":
        """Does now the slow work that a later move of a slider, or a first verdict, could need."""
        for done, model in enumerate(self.models):
            progress(f"Matching under {model.protocol.title}'s rules", done, len(self.models) if done else 0)
            model.prepare()
        review = self._review or self._open_review(progress)
        if review.file.started:  # it resumes in the queue
            review.queues.rank_all(progress)
        return self


def with_remembered_geometry(opened: Callable[[Setup], Project], setup: Setup) -> Project:
    """A geometry chosen for other predictions gives way, with a note, where these cannot use it."""
    try:
        return opened(setup)
    except InputError as error:
        if setup.geometry is None or error.code not in _SHAPE_FAULTS:
            raise
        project = opened(replace(setup, geometry=None))
        wanted, used = GEOMETRIES[setup.geometry].lower(), GEOMETRIES[project.models[0].geometry.name]
        template = "{used} are matched, since {wanted} cannot be. {error}"
        project.notes.append(Note("geometry-dropped", template, used=used, wanted=wanted, error=error))
        return project

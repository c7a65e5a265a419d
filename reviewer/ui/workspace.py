"""The open data, made ready for the window. That is slow and uses no Qt, so it runs in the background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from reviewer.core.dataset import Dataset
from reviewer.core.files import input_files
from reviewer.core.model_names import model_names
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import Setup
from reviewer.core.source import Progress, no_progress
from reviewer.formats.pairing.align import align
from reviewer.formats.side_files.tables import read_image_columns, read_thresholds
from reviewer.metrics.errors.slices import COCO_SIDES, Slicing, slicings
from reviewer.metrics.evaluation import Evaluation
from reviewer.review.file import ReviewFile
from reviewer.review.home import Home
from reviewer.review.opening import open_review
from reviewer.review.overlay import Review
from reviewer.review.suspects import Suspects, find_suspects

RANKING = "Ranking the suspect labels"
_REPORT_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Workspace:
    setup: Setup
    models: Sequence[Evaluation]  # their datasets share images, classes and objects
    names: Sequence[str]
    image_columns: Mapping[str, Sequence[str]]
    thresholds: Mapping[str, float] | None
    notes: Sequence[Note]  # those that belong to no one model
    home: Home
    review_file: ReviewFile
    reviews: tuple[Review, ...]  # for each model, as the file was when it was opened
    review_error: InputError | None  # why the file was refused
    _suspects: dict[int, Suspects] = field(default_factory=dict)
    _ranking: Lock = field(default_factory=Lock)

    @property
    def inputs(self) -> list[Path]:
        """The files that no export may overwrite."""
        others = filter(None, [self.setup.slice_by, self.review_file.path])
        return [*input_files(*(model.data for model in self.models)), *others]

    def is_ranked(self, model: int) -> bool:
        return model in self._suspects

    def suspects(self, model: int, progress: Progress = no_progress) -> Suspects:
        while not self.is_ranked(model):
            progress(RANKING, 0, 0)
            if self._ranking.acquire(timeout=_REPORT_SECONDS):  # another thread may be half way through
                try:
                    if not self.is_ranked(model):
                        self._suspects[model] = find_suspects(self.models[model], self.models)
                finally:
                    self._ranking.release()
        return self._suspects[model]

    def rank_all(self, progress: Progress) -> None:
        for model in range(len(self.models)):
            self.suspects(model, progress)

    def cuts(self, model: int) -> dict[str, Callable[[], Slicing]]:
        return slicings(self.models[model].data, self.setup.sizes or COCO_SIDES, self.image_columns)


def prepare(setup: Setup, datasets: Sequence[Dataset], progress: Progress = no_progress) -> Workspace:
    """Raises `InputError`."""
    datasets = align(datasets)
    columns, notes = read_image_columns(setup.slice_by, datasets[0]) if setup.slice_by else ({}, [])
    thresholds, more = read_thresholds(setup.thresholds, datasets[0]) if setup.thresholds else (None, [])
    models = []
    for done, data in enumerate(datasets):
        models.append(model := Evaluation(data, setup.protocol, setup.max_dets))
        progress(f"Matching under {model.protocol.title}'s rules", done, len(datasets) if done else 0)
        model.prepare()
    opened = open_review(datasets, setup.review, progress)
    work = Workspace(
        setup,
        models,
        model_names(datasets),
        columns,
        thresholds,
        [*notes, *more, *opened.notes],
        opened.home,
        opened.file,
        opened.reviews,
        opened.error,
    )
    if opened.file.started:  # it resumes in the queue
        work.rank_all(progress)
    return work

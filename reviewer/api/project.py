"""The open data, made ready for the window. That is slow and uses no Qt, so it runs in the background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.api.review.session import ReviewSession
from reviewer.core.dataset import Dataset
from reviewer.core.files import input_files
from reviewer.core.model_names import model_names
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import Setup
from reviewer.formats.pairing.align import align
from reviewer.formats.side_files.image_facts import read_image_columns
from reviewer.formats.side_files.thresholds import read_thresholds
from reviewer.metrics.choices import COCO_SIDES
from reviewer.metrics.errors.slices import Slicing, slicings
from reviewer.metrics.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class Project:
    setup: Setup
    models: Sequence[Evaluation]  # their datasets share images, classes and objects
    names: Sequence[str]
    image_columns: Mapping[str, Sequence[str]]
    thresholds: Mapping[str, float] | None
    notes: Sequence[Note]  # those that belong to no one model
    review: ReviewSession

    @property
    def inputs(self) -> list[Path]:
        """The files that no export may overwrite."""
        others = filter(None, [self.setup.slice_by, self.review.file.path])
        return [*input_files(*(model.data for model in self.models)), *others]

    def cuts(self, model: int) -> dict[str, Callable[[], Slicing]]:
        return slicings(self.models[model].data, self.setup.sizes or COCO_SIDES, self.image_columns)


def prepare(setup: Setup, datasets: Sequence[Dataset], progress: Progress = no_progress) -> Project:
    """Raises `InputError`."""
    datasets = align(datasets)
    columns, notes = read_image_columns(setup.slice_by, datasets[0]) if setup.slice_by else ({}, [])
    thresholds, more = read_thresholds(setup.thresholds, datasets[0]) if setup.thresholds else (None, [])
    models = []
    for done, data in enumerate(datasets):
        models.append(model := Evaluation(data, setup.protocol, setup.max_dets))
        progress(f"Matching under {model.protocol.title}'s rules", done, len(datasets) if done else 0)
        model.prepare()
    review = ReviewSession(models, setup.review, progress)
    if review.file.started:  # it resumes in the queue
        review.rank_all(progress)
    return Project(
        setup, models, model_names(datasets), columns, thresholds, [*notes, *more, *review.notes], review
    )

"""The findings about one of a project's models."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reviewer.api.auditing import Auditor
from reviewer.api.corrected_audit import auditor_of
from reviewer.api.project import Project
from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_TRAIN_SIZE
from reviewer.core.splits import Splits
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.ranking import Context, find_findings
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.point import OperatingPoint
from reviewer.review.tags import tagged

if TYPE_CHECKING:
    from reviewer.review.judging.review import Review

# Unless findings are asked for, a report reads other splits and measures pictures up to so many images.
_MOST_FOR_SPLITS, _MOST_FOR_PICTURES = 2000, 500


def findings_of(
    project: Project,
    model: int,
    point: OperatingPoint,
    progress: Progress = no_progress,
    pictures: bool = True,
    *,
    training: bool = True,
    goal: Goal | None = None,
    review: "Review | None" = None,
) -> list[Finding]:
    """There are none for labels alone, or for unlabelled pictures.

    Without `pictures` none is measured, and without `training` no other split is read.
    `goal` is what the confidence was chosen for, by default the project's. `review` holds the user's tags.
    """
    if project.mode != "scored":
        return []
    pictures = pictures and any(point.data.images.paths)
    leaked = _leaked(project, point, progress) if pictures else np.zeros(0, np.intp)
    context = Context(
        slicings={title: make() for title, make in project.slicings(model, pictures, progress).items()},
        leaked=leaked,
        splits=partial(_splits, auditor_of(project), progress) if training else lambda: None,
        tags={name: tag.boxes(point) for name, tag in tagged(review).items()} if review else {},
        aims_at_f1=(goal or project.goal).kind == "f1",
    )
    return find_findings(project.models[model], point, context, progress)


def affordable_findings(
    project: Project,
    model: int,
    point: OperatingPoint,
    progress: Progress,
    goal: Goal,
    review: "Review | None",
) -> tuple[list[Finding], list[Note]]:
    """Those that take little time. On large data, a note says what was not looked at."""
    is_audited = project.auditor.known(DEFAULT_TRAIN_SIZE) is not None
    training = is_audited or len(point.data.images) <= _MOST_FOR_SPLITS
    pictures = is_audited or not any(point.data.images.paths)
    if training and not pictures and (splits := _splits(project.auditor, progress)):
        pictures = sum(len(splits[each].data.images) for each in splits.distinct) <= _MOST_FOR_PICTURES
    found = findings_of(
        project, model, point, progress, pictures, training=training, goal=goal, review=review
    )
    if project.mode != "scored" or (training and pictures):
        return found, []
    template = (
        "To save time, these findings do not use the pictures, and so say nothing of leaks."
        if training
        else "To save time, these findings use neither the pictures nor the training split."
    )
    return found, [Note("quick-findings", template, remedy="Evaluate with {@findings} for those too.")]


def _leaked(project: Project, point: OperatingPoint, progress: Progress) -> Ints:
    splits = _splits(project.auditor, progress)
    return project.audit(progress).leaked_in(point.data) if len(splits or ()) > 1 else np.zeros(0, np.intp)


def _splits(auditor: Auditor, progress: Progress) -> Splits | None:
    try:
        return auditor.splits(progress)
    except InputError:  # the files have gone since they were opened
        return None

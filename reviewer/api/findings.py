"""The findings about one of a project's models."""

from functools import partial
from typing import TYPE_CHECKING

from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.splits import Splits
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.ranking import Context, find_findings
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.point import OperatingPoint
from reviewer.review.tags import tagged

if TYPE_CHECKING:
    from reviewer.review.judging.review import Review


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
    context = Context(
        slicings={title: make() for title, make in project.slicings(model).items()},
        splits=partial(_splits, project, progress) if training else lambda: None,
        tags={name: tag.boxes(point) for name, tag in tagged(review).items()} if review else {},
        aims_at_f1=(goal or project.goal).kind == "f1",
    )
    return find_findings(project.models[model], point, context, progress)


def _splits(project: Project, progress: Progress) -> Splits | None:
    try:
        return project.splits(progress)
    except InputError:  # the files have gone since they were opened
        return None

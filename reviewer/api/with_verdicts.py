"""For the commands that take `verdicts`, and make the labels that those correct their truth."""

from reviewer.api.project import Project
from reviewer.api.review.applied import apply_verdicts
from reviewer.core.progress import Progress


def corrected_by_files(project: Project, progress: Progress) -> Project:
    """By the files of `setup.verdicts` alone. Its notes tell of conflicts, and of verdicts without effect."""
    applied = apply_verdicts(project.models[0], project.setup.verdicts, progress)
    project.notes += applied.notes
    return project.with_corrected_labels(applied.review)

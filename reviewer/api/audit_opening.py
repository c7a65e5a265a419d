"""Opening a whole dataset, in which no split needs to be chosen."""

from collections.abc import Mapping
from typing import Any

from reviewer.api.opening import setup_of
from reviewer.api.project import Project
from reviewer.core.progress import Progress
from reviewer.core.source import StrPath
from reviewer.formats.every_split import load_splits


def project_of_splits(gt: StrPath, options: Mapping[str, Any], progress: Progress) -> Project:
    """Each split is read once. The project is of the validation split, or else of the last."""
    setup = setup_of(gt, [], options)
    splits = load_splits(setup.sources[0], progress)
    shown = next((split for split in splits if split.role == "val"), splits[-1])
    project = Project([shown.data], setup)
    project.auditor.use(splits)
    return project

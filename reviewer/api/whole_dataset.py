"""Opening the labels of a whole dataset. Each split is read once, and none needs to be chosen."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from reviewer.api.opening import setup_of
from reviewer.api.project import Project
from reviewer.core.progress import Progress
from reviewer.core.setup import REVIEW_SUFFIX
from reviewer.formats.every_split import load_splits
from reviewer.formats.splits import called


def project_of_splits(gt: object, options: Mapping[str, Any], progress: Progress) -> Project | None:
    """The project is of the split that was asked for, or else of validation, or else of the first.

    None unless `gt` is the path of labels, and any split that was asked for is one of theirs.
    """
    if not isinstance(gt, str | PathLike) or Path(gt).suffix.lower() == REVIEW_SUFFIX:
        return None
    setup = setup_of(gt, [], options)
    splits, wanted = load_splits(setup.sources[0], progress), setup.sources[0].split
    names = called(wanted or "val", [split.name for split in splits])
    if wanted and len(names) != 1:
        return None
    data = next((split for split in splits if split.name in names), splits[0]).data
    project = Project([data], replace(setup, sources=(data.source,) if data.source else ()))
    project.auditor.use(splits)
    return project

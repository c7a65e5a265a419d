"""The audit as values of the state: the labels' at once, and the whole once the pictures are measured."""

import weakref
from dataclasses import dataclass
from functools import partial

from reviewer.api.auditing import Auditor
from reviewer.api.corrected_audit import auditor_of
from reviewer.api.project import Project
from reviewer.core.progress import Progress
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU
from reviewer.core.splits import Splits
from reviewer.core.tasks import Work
from reviewer.health.audit.audit import Audit
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.ui.state.derived import Background, Setting, derived, kept
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.train_size import TRAIN_SIZE

# The project whose pictures the user has stopped measuring. Settings outlast the data, so it is weak.
STOPPED: Setting[weakref.ref[Project] | None] = Setting(None)


@dataclass(frozen=True, eq=False)
class Views:
    """What it takes to draw any split, by its position."""

    splits: Splits
    points: list[OperatingPoint]  # with no predictions
    open: int | None  # the split that the rest of the window shows


@derived
def origin(state: State) -> Project:
    """The same for every NMS setting."""
    return state.project.origin


@derived
def auditor(state: State) -> Auditor:
    """It follows the switch to the corrected labels. The Summary needs only what no verdict can change."""
    return state.project.auditor if state.page == "summary" else auditor_of(state.project)


def is_stopped(state: State) -> bool:
    stopped = STOPPED(state)
    return stopped is not None and stopped() is origin(state)


def _views(project: Project, auditor: Auditor, progress: Progress) -> Views:
    splits = auditor.splits(progress)
    points = [Evaluation(split.data, geometry="box").at(DEFAULT_IOU, DEFAULT_CONF) for split in splits]
    return Views(splits, points, splits.position_of(project.models[0].data))


@derived
def _viewing(state: State) -> Work[Views]:
    return kept(partial(_views, origin(state), auditor(state)))


def _audit(auditor: Auditor, train_size: int, pictures: bool, progress: Progress) -> Audit:
    audit = auditor.audit(progress, train_size, pictures)
    _ = audit.findings, audit.notes, audit.checked  # they are kept, and too slow for the window's thread
    return audit


@Background
def of_labels(state: State) -> Work[tuple[Audit, Views]]:
    audit, viewing = partial(_audit, auditor(state), TRAIN_SIZE(state), False), _viewing(state)
    return lambda progress: (audit(progress), viewing(progress))


def _measuring(state: State) -> Work[Audit]:
    return partial(_audit, auditor(state), TRAIN_SIZE(state), True)


measured = Background(_measuring, is_wanted=lambda state: not is_stopped(state))

"""Gathers the findings, folds those that describe the same boxes, and puts them in order."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.progress import Progress, no_progress
from reviewer.core.splits import Splits
from reviewer.health.findings import classes, doubts, faults, settings, slices
from reviewer.health.findings.confusions import confused_pairs
from reviewer.health.findings.errors import Errors
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.groups import Side
from reviewer.health.findings.training import Training
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.review.suspects import find_suspects

MOST_FINDINGS = 7
_SAME_BOXES = 0.7  # of a finding's errors
_LEAST_GAIN = 0.005  # of a finding that no test has singled out
# Every model has errors of every kind. A kind stands out if it gains this share of what F1 lacks.
_STANDS_OUT, _STANDS_OUT_UNEXPLAINED = 0.2, 0.5
_UNEXPLAINED = ("missed", "background", "low-confidence", "wrong-class", "suspect-labels")


@dataclass(frozen=True, eq=False)
class Context:
    """What is known besides the model's own outcomes."""

    slicings: Mapping[str, Slicing] = field(default_factory=dict)
    splits: Callable[[], Splits | None] = lambda: None
    leaked: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # the images that training has too
    tags: Mapping[str, Selection] = field(default_factory=dict)
    aims_at_f1: bool = True  # if not, the confidence was chosen for another goal, and is left alone


def find_findings(
    model: Evaluation, point: OperatingPoint, context: Context, progress: Progress = no_progress
) -> list[Finding]:
    """A leak, then what stands out by its gain, then the errors that remain by theirs."""
    progress("Looking for weaknesses", 0, 0)
    errors, training = Errors(point), Training(point.data, context.splits)
    tested, claimed = _tested(errors, context, training, progress)
    general = [
        settings.better_confidence(errors, model) if context.aims_at_f1 else None,
        settings.better_nms(errors, model, progress),
        *(slices.tag_finding(errors, name, boxes) for name, boxes in context.tags.items()),
    ]
    progress("Looking for suspect labels", 0, 0)
    if point.data.predictions.scored:
        general.append(doubts.suspect_labels(errors, find_suspects(model), claimed))
    leading, others = _ranked(errors, tested, [*filter(None, general), *faults.fault_findings(errors)])
    if (loose := faults.loose_matches(errors)) and all(each.kind != loose.kind for each in leading):
        leading.append(loose)
        others = [each for each in others if each.kind != loose.kind]
    findings = [*filter(None, [doubts.leak(errors, context.leaked)]), *leading, *others][:MOST_FINDINGS]
    blamed = {name for each in findings for name in each.classes}
    return [*findings, *filter(None, [doubts.too_little_data(errors, blamed, training)])]


def _tested(
    errors: Errors, context: Context, training: Training, progress: Progress
) -> tuple[list[Finding], Bools]:
    """The weak pairs, classes and slices, and the errors that a pair or an unshared class accounts for."""
    pairs, confused = confused_pairs(errors, training)
    unshared, alone = classes.unshared_classes(errors, confused)
    claimed = confused | alone
    recall, precision = (
        slices.blamed_slices(Side.of(errors, is_recall, alone), context.slicings, progress)
        for is_recall in (True, False)
    )
    progress("Testing the classes", 0, 0)
    weak = list(classes.weak_classes(errors, claimed, (recall, precision), training))
    if rare := classes.rare_classes(errors, training):
        weak = [rare, *(each for each in weak if each.classes[0] not in rare.classes)]
    found = slices.slice_findings(errors, context.slicings, recall, precision)
    return [*pairs, *unshared, *weak, *found], claimed


def _by_gain(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: -(each.gain or 0))


def _ranked(
    errors: Errors, tested: list[Finding], general: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """Those that stand out, and the rest. The `general` ones come with those that name a remedy first."""
    leading, others = list(tested), list[Finding]()
    told = [errors.among(each.boxes) for each in tested]
    for finding in general:
        which, gain = errors.among(finding.boxes), finding.gain or 0
        if finding.kind in _UNEXPLAINED:
            # It adds nothing where other findings, between them, have said more about its boxes.
            new = np.count_nonzero(which & ~np.any(told, axis=0)) / max(which.sum(), 1)
            stands_out = gain * new >= _STANDS_OUT_UNEXPLAINED * (1 - errors.f1)
        else:
            new = 1 - max((_repeated(errors, which, each) for each in told), default=0)
            stands_out = gain >= _STANDS_OUT * (1 - errors.f1)
        is_setting = finding.conf is not None or finding.nms is not None
        if (is_setting or new > 1 - _SAME_BOXES) and (stands_out or gain >= _LEAST_GAIN):
            (leading if stands_out else others).append(finding)
            if stands_out or is_setting:
                told.append(which)
    return _by_gain(leading), _by_gain(others)


def _repeated(errors: Errors, which: Bools, other: Bools) -> float:
    """The share of some errors that another finding holds, if they are also most of its own."""
    which = which & ~errors.is_paired if (which & errors.is_miss).any() else which
    other = other & ~errors.is_paired if (which & errors.is_miss).any() else other
    shared = np.count_nonzero(which & other)
    return shared / which.sum() if 2 * shared > other.sum() else 0

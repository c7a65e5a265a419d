"""Gathers the findings, folds those that describe the same boxes, and puts them in order."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.progress import Progress, no_progress
from reviewer.core.splits import Splits
from reviewer.health.findings import classes, doubts, faults, settings
from reviewer.health.findings.confusions import confused_pairs
from reviewer.health.findings.errors import Errors
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.groups import Side
from reviewer.health.findings.slice_findings import slice_findings, tag_finding
from reviewer.health.findings.slices import blamed_slices
from reviewer.health.findings.training import Training
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.review.suspects import find_suspects

MOST_FINDINGS, _MOST_ORDINARY = 7, 3
_SAME_BOXES = 0.6  # of a finding's errors
_LEAST_GAIN = 0.005  # of an ordinary kind of error
# Every model has errors of every kind. A kind stands out if it gains this share of what F1 lacks.
_STANDS_OUT, _STANDS_OUT_UNEXPLAINED = 0.2, 0.5
_UNEXPLAINED = ("missed", "background", "low-confidence", "wrong-class")
# A setting costs no training, and a tag is the user's own, so no other finding takes their place.
_ALWAYS_TOLD = ("threshold", "nms", "tag")
_ORDINARY = "Ordinary, but worth mending"


@dataclass(frozen=True, eq=False)
class Context:
    """What is known besides the model's own outcomes."""

    slicings: Mapping[str, Slicing] = field(default_factory=dict)
    splits: Callable[[], Splits | None] = lambda: None
    leaked: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # rows of the images
    tags: Mapping[str, Selection] = field(default_factory=dict)
    aims_at_f1: bool = True  # if not, the confidence was chosen for another goal, and is left alone


def find_findings(
    model: Evaluation, point: OperatingPoint, context: Context, progress: Progress = no_progress
) -> list[Finding]:
    """What makes the figures wrong, then what stands out by its gain, then the ordinary errors by theirs."""
    progress("Looking for weaknesses", 0, 0)
    errors, training = Errors(point), Training(point.data, context.splits)
    if misread := doubts.misread(point):
        return [misread]
    tested, claimed, unsure = _tested(errors, context, training, progress)
    if nms := settings.better_nms(errors, model, progress):
        mended = errors.among(nms.boxes)
        tested = [each for each in tested if _share(errors, errors.among(each.boxes), mended) < _SAME_BOXES]
    confidence = settings.better_confidence(errors, model) if context.aims_at_f1 else None
    tags = [tag_finding(errors, name, boxes) for name, boxes in context.tags.items()]
    progress("Looking for suspect labels", 0, 0)
    suspects = (
        doubts.suspect_labels(errors, find_suspects(model), claimed)
        if point.data.predictions.scored
        else None
    )
    general = [*filter(None, [confidence, nms, *tags, suspects]), *faults.fault_findings(errors)]
    leading, ordinary = _ranked(errors, tested, general)
    if (loose := faults.loose_matches(errors)) and all(each.kind != loose.kind for each in leading):
        leading.append(loose)
        ordinary = [each for each in ordinary if each.kind != loose.kind]
    if leading and ordinary:
        ordinary[0] = replace(ordinary[0], heading=_ORDINARY)
    findings = [*filter(None, [doubts.leak(errors, context.leaked)]), *leading, *ordinary]
    return [*findings[:MOST_FINDINGS], *filter(None, [doubts.too_little_data(errors, unsure, training)])]


def _tested(
    errors: Errors, context: Context, training: Training, progress: Progress
) -> tuple[list[Finding], Bools, int | None]:
    """The weak pairs, classes and slices; the errors that class names explain; a class that may be weak."""
    pairs, confused = confused_pairs(errors, training)
    unshared, alone = classes.unshared_classes(errors, confused)
    claimed, sides = confused | alone, [Side.of(errors, is_recall, alone) for is_recall in (True, False)]
    blamed = [blamed_slices(side, context.slicings, progress) for side in sides]
    progress("Testing the classes", 0, 0)
    weak, unsure = classes.weak_classes(errors, claimed, blamed, training)
    if rare := classes.rare_classes(errors, training):
        weak = [rare, *(each for each in weak if each.classes[0] not in rare.classes)]
    slices = slice_findings(errors, context.slicings, list(zip(sides, blamed, strict=True)))
    return [*pairs, *unshared, *weak, *slices], claimed, unsure


def _by_gain(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: -(each.gain or 0))


def _ranked(
    errors: Errors, tested: list[Finding], general: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """Those that stand out, and the rest. A `general` one is dropped if an earlier one has said it."""
    leading, ordinary = list(tested), list[Finding]()
    told = {each: errors.among(each.boxes) for each in tested}
    for finding in general:
        which, gain = errors.among(finding.boxes), finding.gain or 0
        if finding.kind in _UNEXPLAINED:  # it adds nothing to what other findings say between them
            repeated = _share(errors, which, np.any(list(told.values()), axis=0))
            stands_out = gain * (1 - repeated) >= _STANDS_OUT_UNEXPLAINED * (1 - errors.f1)
        else:  # it names a cause, so a finding repeats it only by being mostly about it, and gaining as much
            gaining = [held for each, held in told.items() if (each.gain or 0) >= _SAME_BOXES * gain]
            alike = [each for each in gaining if _share(errors, each, which) > 0.5]
            repeated = max((_share(errors, which, each) for each in alike), default=0)
            stands_out = gain >= _STANDS_OUT * (1 - errors.f1)
        is_kept = finding.kind in _ALWAYS_TOLD or repeated < _SAME_BOXES
        if is_kept and (stands_out or gain >= _LEAST_GAIN):
            (leading if stands_out else ordinary).append(finding)
            told[finding] = which
    ordinary = _by_gain(ordinary)
    rest = [each for each in ordinary[_MOST_ORDINARY:] if each.kind in _ALWAYS_TOLD]
    return _by_gain(leading), ordinary[:_MOST_ORDINARY] + rest


def _share(errors: Errors, which: Bools, other: Bools) -> float:
    """Of some errors, how much is among the others. A miss and its own false positive count once."""
    which = which & ~errors.is_paired if errors.misses(which) else which
    return np.count_nonzero(which & other) / max(int(which.sum()), 1)

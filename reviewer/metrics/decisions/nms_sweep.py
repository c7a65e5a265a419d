"""F1 and mAP against the NMS setting, and the setting that does best."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.counts import defined
from reviewer.metrics.decisions.thresholds import Goal, solve
from reviewer.metrics.evaluation import Evaluation

SETTINGS = [step / 20 for step in range(19, 0, -1)]  # from 0.95 down to 0.05
NEGLIGIBLE = 0.005  # a gain in F1 and mAP together
_AS_GOOD = 0.001


@dataclass(frozen=True)
class Trial:
    """One setting. `f1` is at `conf`, the confidence that the goal leads to with this NMS."""

    nms: float | None
    nms_any_class: bool
    suppressed: int
    conf: float | None
    reachable: bool
    f1: float | None
    map: float | None  # at the IoU of a match
    map50_95: float | None

    @property
    def merit(self) -> float:
        return (self.f1 or 0) + (self.map or 0)


@dataclass(frozen=True)
class Sweep:
    iou: float  # of a match
    goal: Goal
    off: Trial
    trials: list[Trial]  # by class, then across classes; each from the mildest
    no_effect_from: dict[bool, float]  # by whether it is across classes

    @property
    def best(self) -> Trial:
        """The mildest of those that do about as well as any, and `off` unless it is clearly worse.

        A setting that reaches the goal comes before any that does not.
        """
        every = [self.off, *self.trials]
        allowed = [trial for trial in every if trial.reachable] or every
        most = max(trial.merit for trial in allowed)
        if self.off in allowed and most - self.off.merit < NEGLIGIBLE:
            return self.off
        good = [trial for trial in allowed if most - trial.merit <= _AS_GOOD]
        return min(good, key=lambda trial: trial.suppressed)


def sweep(evaluation: Evaluation, iou: float, goal: Goal, progress: Progress = no_progress) -> Sweep:
    """Whatever NMS the evaluation has itself."""
    plain = evaluation.without_nms
    limits = {any_class: plain.suppressor.no_effect_from(any_class, progress) for any_class in (False, True)}
    plain.prepare_overlaps(iou)
    off, trials = _tried(plain, iou, goal), list[Trial]()
    for any_class in (False, True):
        for nms in SETTINGS:
            progress("Trying NMS", len(trials), 2 * len(SETTINGS))
            if nms >= limits[any_class]:
                trials.append(replace(off, nms=nms, nms_any_class=any_class))
            else:
                trials.append(_tried(plain.with_nms(nms, any_class), iou, goal))
    return Sweep(iou, goal, off, trials, limits)


def _tried(evaluation: Evaluation, iou: float, goal: Goal) -> Trial:
    answer = solve(evaluation.curve(iou), 1, goal, len(evaluation.data.images))
    point = evaluation.at(iou, float(np.nan_to_num(answer.conf[0], nan=np.inf)))
    return Trial(
        evaluation.nms,
        evaluation.nms_any_class,
        evaluation.suppression.count if evaluation.suppression else 0,
        defined(answer.conf[0]),
        bool(answer.reachable[0]),
        point.f1,
        point.map,
        evaluation.map50_95,
    )

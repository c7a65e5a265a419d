"""Any number of models on one truth, in the order of their mAP, and which of them are surely not the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import RESAMPLES, check_count
from reviewer.metrics.decisions.bootstrap import WeightedMap, resampled
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint

MAPS = ("map50_95", "map50")  # the first decides the order
Standing = Literal["best", "cannot tell", "worse"]
_LARGE = 50_000  # predictions of one model
_Z95 = 1.96


@dataclass(frozen=True, eq=False)
class Standings:
    """Arrays follow the models as they were given, and are NaN where undefined."""

    maps: Floats  # (models, `MAPS`)
    bounds: Floats  # (low and high, models, `MAPS`)
    worse: Bools | None  # than the best, beyond chance. None if nothing was resampled
    resamples: int = 0
    seed: int = 0

    @property
    def order(self) -> list[int]:
        """Best first. Equal models stay as they were given, and those without an mAP go last."""
        order: list[int] = np.argsort(-self.maps[:, 0], kind="stable").tolist()
        return order

    def standing(self, model: int) -> Standing | None:
        if np.isnan(self.maps[model, 0]):
            return None
        if model == self.order[0]:
            return "best"
        return None if self.worse is None else "worse" if self.worse[model] else "cannot tell"


def standings(
    models: Sequence[Evaluation], resamples: int = RESAMPLES, seed: int = 0, progress: Progress = no_progress
) -> Standings:
    """The bootstrap is paired: all models see the same draws of the images, which they must share."""
    check_count("resamples", resamples)
    maps = np.zeros((len(models), len(MAPS)))
    for done, model in enumerate(models):
        progress("Scoring the models", done, len(models))
        maps[done] = np.array([getattr(model, name) for name in MAPS], float)
    bounds, rated = np.full((2, *maps.shape), np.nan), np.flatnonzero(~np.isnan(maps[:, 0]))
    # One image can only be drawn as itself, which would claim a certainty that it does not give.
    can_draw = resamples and len(rated) and len(models[0].data.images) > 1
    draws = _draws([models[i] for i in rated.tolist()], resamples, seed, progress) if can_draw else maps[:0]
    if len(draws) < 2:
        return Standings(maps, bounds, None)
    # Repeated images lift the AP of rare classes, so the draws' own percentiles can all lie above the mAP.
    margin = _Z95 * draws.std(axis=0, ddof=1)
    bounds[:, rated] = np.clip([maps[rated] - margin, maps[rated] + margin], 0, 1)
    worse = np.zeros(len(models), bool)
    worse[rated] = surely_not_best(maps[rated, 0], draws[..., 0])
    return Standings(maps, bounds, worse, resamples, seed)


def _draws(models: Sequence[Evaluation], resamples: int, seed: int, progress: Progress) -> Floats:
    """(draws that hold an object, models, `MAPS`)."""
    size = max(len(model.data.predictions) for model in models)
    if size > _LARGE:  # Each draw is slow. A spread needs fewer of them than a test between models does.
        resamples = min(resamples, max(resamples // (20 if len(models) == 1 else 10), 50))
    weighted = [WeightedMap(model.standard_matchings) for model in models]

    def maps(weights: Ints) -> Floats:
        by_iou = np.array([each(weights) for each in weighted])
        return np.column_stack([by_iou.mean(axis=1), by_iou[:, 0]])

    draws = resampled(maps, len(models[0].data.images), size, resamples, seed, progress)
    return draws[~np.isnan(draws[:, 0, 0])]


def surely_not_best(values: Floats, draws: Floats) -> Bools:
    """Hsu's multiple comparisons with the best. `draws` is (resamples, models).

    The best of many owes some of its lead to luck. So a model is worse only if it trails by more than the
    luckiest of all its rivals gains on it in 97.5% of the draws, each in units of that pair's own spread.
    For two models, that is the same as a 95% interval of their difference that excludes 0.
    """
    luck, best, worse = values - draws, int(values.argmax()), np.zeros(len(values), bool)
    for model in range(len(values)):
        if model != best:
            gains = luck - luck[:, [model]]
            spread = np.maximum(gains.std(axis=0), 1e-12)
            by_chance = np.percentile(np.delete(gains / spread, model, axis=1).max(axis=1), 97.5)
            worse[model] = values[best] - values[model] > max(by_chance * spread[best], 0) + 1e-9
    return worse


def leads_by_chance(rate: str, leader: OperatingPoint, rival: OperatingPoint) -> bool:
    """Whether a lead in precision, recall or F1 is within its 95% interval, at these two confidences."""

    def pulls(point: OperatingPoint) -> Floats:
        """How far each image moves the rate."""
        each = point.images
        predicted = each.tp + each.fp
        whole = {"precision": predicted, "recall": each.objects, "f1": (predicted + each.objects) / 2}[rate]
        moves: Floats = (each.tp - (getattr(point, rate) or 0) * whole) / max(whole.sum(), 1)
        return moves

    lead = (getattr(leader, rate) or 0) - (getattr(rival, rate) or 0)
    return bool(lead <= _Z95 * np.linalg.norm(pulls(leader) - pulls(rival)))

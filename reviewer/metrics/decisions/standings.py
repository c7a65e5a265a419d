"""Any number of models on one truth, in the order of their mAP, and which of them are surely not the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.parallel import parallel_map
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import RESAMPLES, check_count
from reviewer.metrics.decisions.bootstrap import WeightedMap, percentiles, resampled
from reviewer.metrics.decisions.influence import is_smooth, map_influence
from reviewer.metrics.evaluation import Evaluation

MAPS = ("map50_95", "map50")  # the first decides the order
Standing = Literal["best", "cannot tell", "worse"]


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
    size, images = max(len(model.data.predictions) for model in models), len(models[0].data.images)

    maps = np.zeros((len(models), len(MAPS)))
    for done, model in enumerate(models):
        progress("Scoring the models", done, len(models))
        maps[done] = np.array([getattr(model, name) for name in MAPS], float)
    bounds, rated = np.full((2, *maps.shape), np.nan), np.flatnonzero(~np.isnan(maps[:, 0]))
    # One image can only be drawn as itself, which would claim a certainty that it does not give.
    if not (resamples and len(rated) and images > 1):
        return Standings(maps, bounds, None)
    chosen = [models[i] for i in rated.tolist()]
    if is_smooth(models[0].scope):
        draws = maps[rated] + resampled(_shifts(chosen, size, progress), images, 0, resamples, seed, progress)
    else:
        draws = resampled(_scored_afresh(chosen), images, size, resamples, seed, progress)
    bounds[:, rated] = percentiles(draws).clip(0, 1)
    worse = np.zeros(len(models), bool)
    worse[rated] = surely_not_best(maps[rated, 0], draws[..., 0])
    return Standings(maps, bounds, worse, resamples, seed)


def _as_maps(by_iou: Floats) -> Floats:
    """`MAPS`, from the figures at each of COCO's IoUs."""
    return np.array([by_iou.mean(axis=0), by_iou[0]])


def _scored_afresh(models: Sequence[Evaluation]) -> Callable[[Ints], Floats]:
    weighted = [WeightedMap(model.standard_matchings) for model in models]
    return lambda weights: np.array([_as_maps(each(weights)) for each in weighted])


def _shifts(models: Sequence[Evaluation], size: int, progress: Progress) -> Callable[[Ints], Floats]:
    """How far a draw moves each model's `MAPS`, to first order."""
    slopes = []
    for done, model in enumerate(models):
        progress("Weighing the images", done, len(models))
        slopes.append(_as_maps(np.array(parallel_map(map_influence, model.standard_matchings, size))))
    table = np.array(slopes)
    return lambda weights: np.einsum("mfi,i->mf", table, weights.astype(float))


def surely_not_best(values: Floats, draws: Floats) -> Bools:
    """Hsu's multiple comparisons with the best. `draws` is (resamples, models).

    The best of many owes some of its lead to luck. So a model is worse only if it trails by more than the
    luckiest of all its rivals gains on it in 97.5% of the draws, each in units of that pair's own spread.
    For two models, that is the same as a 95% interval of their difference that excludes 0.
    """
    luck = (values - draws)[~np.isnan(draws).any(axis=1)]  # a draw may hold no object
    best, worse = int(values.argmax()), np.zeros(len(values), bool)
    for model in range(len(values)):
        if model != best and len(luck) > 1:
            gains = luck - luck[:, [model]]
            spread = np.maximum(gains.std(axis=0), 1e-12)
            by_chance = np.percentile(np.delete(gains / spread, model, axis=1).max(axis=1), 97.5)
            worse[model] = values[best] - values[model] > max(by_chance * spread[best], 0) + 1e-9
    return worse

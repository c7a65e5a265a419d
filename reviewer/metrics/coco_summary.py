"""The twelve figures that pycocotools prints."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats, ratio
from reviewer.core.parallel import parallel_map
from reviewer.metrics.average_precision import defined_mean
from reviewer.metrics.matching import Matcher, Matching
from reviewer.metrics.overlaps import Pairs
from reviewer.metrics.protocols import COCO_IOUS
from reviewer.metrics.scope import Scope

CAP = 100  # predictions for each image and class

# Areas in square pixels, closed at both ends.
_SIZES = {"s": (0, 32**2), "m": (32**2, 96**2), "l": (96**2, 1e10)}
_NAMES = ("AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl")


def coco_summary(
    scope: Scope, pairs: Pairs, uncapped: Callable[[], list[Matching]]
) -> dict[str, float | None]:
    """`uncapped` gives the matchings of `scope` at the ten IoUs; `pairs` are their preferences."""
    data, ranking = scope.data, scope.ranking
    figures: dict[str, float | None] = dict.fromkeys(_NAMES)
    if not data.predictions.scored:
        return figures
    over_cap = ranking.place >= CAP
    capped = bool(over_cap.any())
    area = data.predictions.xywh[:, 2] * data.predictions.xywh[:, 3]

    def sized(low: float, high: float) -> Scope:
        ignored = scope.ignored | (data.objects.area < low) | (data.objects.area > high)
        return replace(
            scope, ignored=ignored, excused=over_cap | ((area < low) | (area > high))[ranking.rows]
        )

    # Boxes that are fractions of an unknown picture have no size in pixels.
    scopes = {} if data.images.relative.any() else {size: sized(*areas) for size, areas in _SIZES.items()}
    if capped:
        scopes[""], pairs = replace(scope, excused=over_cap), pairs[~over_cap[pairs.pred]]
    scopes = {size: each for size, each in scopes.items() if each.objects.any()}
    matched = dict(
        zip(scopes, Matcher(pairs, list(scopes.values())).match(COCO_IOUS) if scopes else (), strict=True)
    )

    def figures_of(size: str) -> dict[str, float | None]:
        matchings = matched.get(size) or uncapped()
        if size:
            return {f"AP{size}": _mean_ap(matchings), f"AR{size}": _mean_recall(matchings, CAP)}
        return {
            "AP": _mean_ap(matchings),
            "AP50": _mean_ap(matchings[:1]),
            "AP75": _mean_ap(matchings[5:6]),
            **{f"AR{cap}": _mean_recall(matchings, cap) for cap in (1, 10, CAP)},
        }

    for part in parallel_map(figures_of, list(dict.fromkeys(["", *matched]))):
        figures.update(part)
    return figures


def _mean_ap(matchings: list[Matching]) -> float | None:
    return defined_mean(np.concatenate([matching.ap for matching in matchings]))


def _mean_recall(matchings: list[Matching], cap: int) -> float | None:
    return defined_mean(np.concatenate([_recall(matching, cap) for matching in matchings]))


def _recall(matching: Matching, cap: int) -> Floats:
    scope, ranks = matching.scope, matching.hit_ranks
    if cap < CAP:
        ranks = ranks[np.flatnonzero(scope.ranking.place[ranks] < cap)]
    return ratio(np.diff(np.searchsorted(ranks, scope.ranking.bounds)), scope.objects)

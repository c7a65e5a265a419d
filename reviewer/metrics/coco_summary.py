"""The figures that pycocotools prints: twelve, or ten for keypoints."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, ratio
from reviewer.core.parallel import parallel_map, together
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.engine.matcher import Matcher
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.search import Pairs

# linspace, as in pycocotools: its ninth value is one float step under 0.9.
COCO_IOUS: list[float] = np.linspace(0.5, 0.95, 10).tolist()

# Areas in square pixels, closed at both ends.
_SIZES = {"s": (0, 32**2), "m": (32**2, 96**2), "l": (96**2, 1e10)}
_NAMES = ("AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl")
_KEYPOINT_NAMES = ("AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl")

Figures = dict[str, float | None]


def coco_cap(geometry: Geometry) -> int:
    """How many predictions of each image and class count."""
    return 20 if geometry.name == "keypoints" else 100


def _names(scope: Scope) -> tuple[str, ...]:
    return _KEYPOINT_NAMES if scope.geometry.name == "keypoints" else _NAMES


def coco_summary(
    scope: Scope, pairs: Pairs, over_cap: Bools | None, uncapped: Callable[[], list[Matching]]
) -> Figures:
    """`pairs` are the preferences from IoU 0.5 up, and `over_cap` marks the ranks that the cap leaves out.

    Where it leaves out none, `uncapped` gives the matchings of `scope` at the ten IoUs.
    """
    figures: Figures = dict.fromkeys(_names(scope))
    if not scope.data.predictions.scored:
        return figures
    if over_cap is None:
        overall, by_size = together(
            lambda: _figures("", uncapped()), lambda: _match(pairs, _sized(scope)), len(pairs)
        )
        return figures | overall | by_size
    capped = replace(scope, ignored_if_unmatched=over_cap)
    return figures | _match(pairs[~over_cap[pairs.pred]], {"": capped} | _sized(capped))


def _sized(scope: Scope) -> dict[str, Scope]:
    """The sizes that have objects. Boxes that are fractions of an unknown picture have no size in pixels."""
    if scope.data.images.relative.any():
        return {}
    true, area = scope.geometry.object_areas, scope.geometry.prediction_areas().take(scope.ranking.rows)
    scopes = {}
    for size, (low, high) in _SIZES.items():
        ignored = scope.ignored | (true < low) | (true > high)
        if f"AP{size}" in _names(scope) and not ignored.all():
            outside = (area < low) | (area > high)
            if scope.ignored_if_unmatched is not None:
                outside |= scope.ignored_if_unmatched
            scopes[size] = replace(scope, ignored=ignored, ignored_if_unmatched=outside)
    return scopes


def _match(pairs: Pairs, scopes: dict[str, Scope]) -> Figures:
    matchings = Matcher(pairs, list(scopes.values())).match(COCO_IOUS) if scopes else []
    parts = parallel_map(lambda both: _figures(*both), list(zip(scopes, matchings, strict=True)), len(pairs))
    return {name: value for part in parts for name, value in part.items()}


def _figures(size: str, matchings: list[Matching]) -> Figures:
    """From the matchings at `COCO_IOUS`, of one size, or of all where `size` is empty."""
    if size:
        # Each is let go as soon as it is scored, with the arrays that it has made.
        ap, recall = np.hstack([(m.ap, _recall(m)) for m in (matchings.pop() for _ in COCO_IOUS)])
        return {f"AP{size}": defined_mean(ap), f"AR{size}": defined_mean(recall)}
    ap = np.array([matching.ap for matching in matchings])
    figures = {"AP": ap, "AP50": ap[0], "AP75": ap[5]}
    if "AR" in _names(matchings[0].scope):
        recall = np.array([_recall(m) for m in matchings])
        figures |= {"AR": recall, "AR50": recall[0], "AR75": recall[5]}
    else:
        caps = {"AR1": 1, "AR10": 10, "AR100": None}
        figures |= {name: np.array([_recall(m, cap) for m in matchings]) for name, cap in caps.items()}
    return {name: defined_mean(values) for name, values in figures.items()}


def _recall(matching: Matching, cap: int | None = None) -> Floats:
    """Each class's recall. `cap` keeps only the best so many predictions of each image and class."""
    scope, ranks = matching.scope, matching.hit_ranks
    if cap:
        ranks = ranks[np.flatnonzero(scope.ranking.place[ranks] < cap)]
    return ratio(np.diff(np.searchsorted(ranks, scope.ranking.bounds)), scope.objects)

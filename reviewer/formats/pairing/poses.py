"""Fitting predicted keypoints to the truth's: how many there are, and in which order."""

from dataclasses import replace

import numpy as np

from reviewer.formats.labels import Columns, Labels
from reviewer.formats.pairing.frames import Sides


def _keypoints(columns: Columns) -> int:
    return 0 if not columns.shapes or columns.shapes.keypoints is None else columns.shapes.keypoints.shape[1]


def with_the_truths_keypoints(sides: Sides) -> Sides:
    """Keeps those readings of the predictions that have as many keypoints as the truth, if any has."""
    truth, pred = sides.truth, sides.pred
    allowed = [each for each in truth.choices if truth.spec.allows(*each.words)]
    counts = {_keypoints(each) for each in [each for each in allowed if each.likely] or allowed}
    if len(counts) != 1 or counts == {0}:
        return sides
    if pred.skeletons and _keypoints(pred.columns):
        return replace(sides, pred=_in_order(pred, truth, *counts))
    fitting = [each for each in pred.choices if _keypoints(each) in counts and pred.spec.allows(*each.words)]
    return replace(sides, pred=replace(pred, choices=fitting)) if fitting else sides


def _in_order(pred: Labels, truth: Labels, count: int) -> Labels:
    """Points that are named go where the truth has those names. One that is missing is at 0, 0."""
    from reviewer.core.shapes.skeleton import Skeleton

    shapes = pred.columns.shapes
    assert shapes
    assert shapes.keypoints is not None
    given = shapes.keypoints
    named = {each.name or each.text: truth.skeletons.get(each.text) for each in truth.classes}
    orders = [each.names for each in truth.skeletons.values() if each.names]
    orders = orders or [Skeleton().completed(count).names]
    points = np.full((len(given), max(given.shape[1], *map(len, orders)), 3), np.nan)
    points[:, : given.shape[1]] = given
    for label, category in enumerate(pred.classes):
        names = pred.skeletons.get(category.text, Skeleton()).names
        same_class = named.get(category.name or category.text)
        candidates = [same_class.names] if same_class and same_class.names else orders
        stated = set(names) - {""}
        order = next((each for each in candidates if stated and stated <= set(each)), ())
        if order and len(set(order)) == len(order):
            places = {old: order.index(name) for old, name in enumerate(names) if name}
        elif pred.omits_keypoints and len(names) <= len(order := candidates[0]):
            places = {old: old for old in range(len(names))}
        else:
            continue
        has_all = np.count_nonzero(~np.isnan(given[:, :, 2]), axis=1) == len(names)
        rows = np.flatnonzero((pred.label == label) & has_all)
        points[rows], points[rows, : len(order)] = np.nan, 0
        if len(rows) and places:
            points[rows[:, None], list(places.values())] = given[rows[:, None], list(places)]
    return replace(pred, choices=[replace(pred.columns, shapes=replace(shapes, keypoints=points))])

"""Reading predicted poses by the number of keypoints that the truth has."""

from dataclasses import replace

from reviewer.formats.labels import Columns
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
    fitting = [each for each in pred.choices if _keypoints(each) in counts and pred.spec.allows(*each.words)]
    return replace(sides, pred=replace(pred, choices=fitting)) if fitting else sides

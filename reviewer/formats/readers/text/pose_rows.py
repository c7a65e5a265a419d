"""YOLO's pose rows: a class, a box, keypoints of two or three numbers each, and perhaps a score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.shapes.skeleton import MOST_KEYPOINTS
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Columns
from reviewer.formats.readers.shared.text_rows import Rows
from reviewer.formats.spec import Spec

ROWS_TO_BE_SURE = 10
_SIZE_WORDS = {3: "points-xyv", 2: "points-xy"}


class Pose(NamedTuple):
    """One way to divide the rows."""

    points: Floats  # (n, k, 2 or 3)
    scored: bool
    likely: bool


def poses(rows: Rows, spec: Spec) -> list[Pose]:
    """The ways that rows of this length allow."""
    if (rows.width != rows.width[0]).any() or not spec.allows("pose"):
        return []
    table, found = rows.first(int(rows.width[0])), []
    for size, word in _SIZE_WORDS.items():
        count, extra = divmod(table.shape[1] - 4, size)
        if 0 < count <= MOST_KEYPOINTS and extra <= 1 and spec.allows(word):
            points = table[:, 4 : 4 + count * size].reshape(len(table), count, size)
            found.append(Pose(points, bool(extra), _are_keypoints(table[:, :4], points)))
    unscored = [each for each in found if not each.scored]
    if spec.truth and not spec.get("score") and unscored:
        found = unscored if unscored[0].likely or not any(each.likely for each in found) else found
    return found


def pose_choices(rows: Rows, spec: Spec) -> Iterator[Columns]:
    found = poses(rows, spec)
    is_tie = len(found) == 2 and found[0].scored == found[1].scored  # six numbers are two points, or three
    if is_tie:
        box = rows.first(4)
        best, other = sorted(found, key=lambda each: -_fit(box, each.points))
        is_likely = best.likely or other.likely or spec.get("shape") == "pose"
        found = [best._replace(likely=True), other._replace(likely=False)] if is_likely else [best]
    for each in found:
        words = ("pose", "score-last" if each.scored else "no-score")
        size = (_SIZE_WORDS[each.points.shape[2]],) if is_tie else ()
        yield _columns(rows, spec, each, words + size)


def declared_poses(rows: Rows, spec: Spec, count: int, size: int) -> Columns:
    """The rows as the `kpt_shape` of a data.yaml describes them."""
    width = 4 + count * size
    scored = bool(2 * (rows.width == width + 1).sum() > len(rows))
    template = (
        "this row has {width} numbers after the class, but a box and the {count:# keypoint|# keypoints} "
        "of kpt_shape make {needed}"
    )
    rows.refuse(rows.width != width + scored, "keypoint-count", template, count=count, needed=width)
    pose = Pose(rows.first(width)[:, 4:].reshape(-1, count, size), scored, True)
    return _columns(rows, spec, pose, ("pose", "score-last" if scored else "no-score"))


def refuse_uneven_poses(rows: Rows, spec: Spec) -> None:
    """Where most rows are plainly poses, one of another length does not turn them all into polygons."""
    usual = rows.width == np.bincount(rows.width).argmax()
    if usual.all() or 2 * usual.sum() < len(rows):
        return
    most = rows.keeping(usual)
    is_sure = len(most) >= ROWS_TO_BE_SURE or most.values.max() > 1.5
    if spec.get("shape") == "pose" or (is_sure and any(each.likely for each in poses(most, spec))):
        template = "this row has {width} numbers after the class, but the other poses have {needed}"
        rows.refuse(~usual, "keypoint-count", template, needed=int(most.width[0]))


def _columns(rows: Rows, spec: Spec, pose: Pose, words: tuple[str, ...]) -> Columns:
    points = pose.points
    if points.shape[2] == 2:  # to Ultralytics, only a point with a negative coordinate is not labelled
        third = 2.0 * (points >= 0).all(axis=2) if spec.truth else np.ones(points.shape[:2])
        points = np.dstack([points, third])
    score, shapes = rows.last() if pose.scored else None, Shapes(keypoints=points)
    return Columns(rows.first(4), score, "cxcywh", words=words, likely=pose.likely, shapes=shapes)


def _reach(box: Floats, points: Floats) -> Floats:
    """How far each point is from its box's centre, where 1 is the edge. Those at 0, 0 are passed over."""
    xy = points[:, :, :2]
    reach = np.abs(xy - box[:, None, :2]) / np.maximum(box[:, None, 2:] / 2, 1e-9)
    result: Floats = reach.max(axis=2)[(xy > 0).any(axis=2)]
    return result


def _has_flags(points: Floats) -> bool:
    return points.shape[2] == 3 and bool(np.isin(points[:, :, 2], (0, 1, 2)).all())


def _fit(box: Floats, points: Floats) -> float:
    """The share of the points that lie in their box. Visibility flags count for more than any share."""
    if _has_flags(points) and points[:, :, 2].any():
        return 2
    reach = _reach(box, points)
    return float((reach <= 1.2).mean()) if len(reach) else 0


def _are_keypoints(box: Floats, points: Floats) -> bool:
    """Whether the points carry visibility flags, or lie in their box and span a fair part of it."""
    if _has_flags(points) and points[:, :, 2].max() == 2:
        return True
    reach = _reach(box, points)
    in_picture = (box[:, 2:] <= 2.2 * np.minimum(box[:, :2], 1 - box[:, :2])).mean() > 0.9
    # With two points, every small rotated box would pass.
    is_spread = points.shape[1] >= 3 and len(reach) and reach.max() > 0.4
    return bool(is_spread and in_picture and (reach <= 1.2).mean() > 0.9)

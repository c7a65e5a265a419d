"""Text rows that are longer than a box: polygons, rotated boxes and poses, and what may follow them.

Ultralytics writes the shape, then the score if it was asked to, then a track id if it was tracking.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, offsets, repeated_rows
from reviewer.core.dataset import Shape
from reviewer.formats.labels import Columns, Labels, Request
from reviewer.formats.readers.shared.collector import is_upright_box, shape_notes
from reviewer.formats.readers.shared.text_rows import Rows
from reviewer.formats.spec import Spec

_POSE_ROWS_TO_BE_SURE = 10
_TRACKED_ROWS_TO_BE_SURE = 5
_TRIANGLE = 6  # the numbers of the shortest polygon


def empty_masks(rows: Rows) -> Bools:
    """The rows among polygons that have no points: a class, and perhaps a score and a track id."""
    short = rows.width <= 2
    if not short.any() or rows.width.max() < _TRIANGLE:
        return np.zeros(len(rows), bool)
    numbered = np.array([word.isdigit() for word in rows.words], bool)[rows.word]
    last = rows.last()
    result: Bools = short & numbered & ((rows.width < 2) | ((last % 1 == 0) & (last >= 1)))
    return result


def ends_in_track_id(request: Request, rows: Rows) -> Bools:
    """The rows whose last number is a track id. Raises `InputError` if it could as well be something else."""
    spec, none = request.spec, np.zeros(len(rows), bool)
    stated = spec.get("track")
    if not len(rows) or stated == "no-track-id":
        return none
    # What follows a plain box is settled with its score.
    if not stated and (rows.width.max() < _TRIANGLE or (rows.width == _TRIANGLE).all()):
        return none
    last = rows.last()
    # A frame in which the tracker has confirmed nothing is saved without ids.
    tracked: Bools = (np.bincount(rows.file, last % 1 != 0) == 0)[rows.file] & (rows.width > 4)
    if stated or not tracked.any():
        return tracked
    ids, rest = last[tracked], rows.without_last(tracked)
    all_ones = bool(tracked.all() and (ids == 1).all() and not spec.truth)
    if rest.values.max() > 2 or not (all_ones or ids.max() > 1) or spec.get("scale"):
        return none
    as_written, shortened = _likely_poses(rows, spec), _likely_poses(rest, spec)
    if _ends_in_visibility(rows) or (all_ones and as_written and not shortened):
        return none
    is_odd = bool((rows.width % 2 == 1).all())  # as a polygon and its score are
    could_be_score = tracked.all() and not spec.truth and (True in as_written or (is_odd and not shortened))
    if all_ones:
        if could_be_score and True not in shortened:
            return none
        if shortened or len(rows) >= _TRACKED_ROWS_TO_BE_SURE:
            return tracked
        template = "every row ends in 1, which could be a track id or a point on the picture's edge"
    elif not could_be_score or True in shortened or _count_like_ids(rows, ids):
        return tracked
    else:
        template = "the rows end in whole numbers, which could be track ids or scores in percent"
    other = ("no-track-id",) if all_ones else ("no-track-id", "percent")
    raise Labels.empty(request.path, spec).doubt("which-layout", template, [("track-id",), other])


def _count_like_ids(rows: Rows, ids: Floats) -> bool:
    """Ids count up from 1 and differ within a file. No model's best score is 10%, nor is any above 100%."""
    if not 10 < ids.max() <= 100:
        return True
    counts_up = ids.min() == 1 and len(np.unique(ids)) >= 0.8 * ids.max() and ids.max() < 80
    return bool(counts_up and not repeated_rows(rows.file, ids).any())


def _ends_in_visibility(rows: Rows) -> bool:
    width = int(rows.width[0])
    is_pose = width > _TRIANGLE and (width - 4) % 3 == 0 and (rows.width == width).all()
    return bool(is_pose and np.isin(rows.first(width)[:, 6::3], (0, 1, 2)).all())


def _likely_poses(rows: Rows, spec: Spec) -> set[bool]:
    """For each likely reading of the rows as poses, whether it has a score."""
    return {each.score is not None for each in _poses(rows, spec) if each.likely}


def long_row_choices(rows: Rows, spec: Spec) -> Iterator[Columns]:
    """The readings as poses and as polygons that the numbers allow."""
    poses = list(_poses(rows, spec))
    yield from poses
    posed = any(each.likely for each in poses)
    flagged = rows.values.max() > 1.5  # keypoints carry a visibility of 0, 1 or 2
    if not (poses and spec.get("shape") == "pose") and not (posed and flagged):
        yield replace(_polygons(rows, spec), likely=not posed or len(rows) < _POSE_ROWS_TO_BE_SURE)


def _poses(rows: Rows, spec: Spec) -> Iterator[Columns]:
    """The readings as a box and keypoints of two or three numbers each, and perhaps a score."""
    if (rows.width != rows.width[0]).any() or not spec.allows("pose"):
        return
    table = rows.first(int(rows.width[0]))
    likely: dict[bool, bool] = {}  # by whether there is a score
    for size in (3, 2):
        points, extra = divmod(table.shape[1] - 4, size)
        if points > 0 and extra <= 1:
            keypoints = table[:, 4 : 4 + points * size].reshape(len(table), points, size)
            likely[bool(extra)] = likely.get(bool(extra), False) or _are_keypoints(table[:, :4], keypoints)
    if spec.truth and False in likely:
        likely = {False: any(likely.values())}
    for scored, fits in likely.items():
        words = ("pose", "score-last" if scored else "no-score")
        score, shape = table[:, -1] if scored else None, np.full(len(table), Shape.KEYPOINTS, np.int8)
        yield Columns(table[:, :4], score, "cxcywh", words=words, likely=fits, shape=shape)


def _are_keypoints(box: Floats, keypoints: Floats) -> bool:
    """Whether the points carry visibility flags, or lie in their box and span a fair part of it."""
    flags = keypoints[:, :, 2:]
    if flags.size and np.isin(flags, (0, 1, 2)).all() and flags.max() == 2:
        return True
    xy = keypoints[:, :, :2]
    reach = np.abs(xy - box[:, None, :2]) / np.maximum(box[:, None, 2:] / 2, 1e-9)
    reach = reach.max(axis=2)[xy.any(axis=2)]  # a keypoint that is not labelled is at 0, 0
    in_picture = (box[:, 2:] <= 2.2 * np.minimum(box[:, :2], 1 - box[:, :2])).mean() > 0.9
    # With two points, every small rotated box would pass.
    return bool(
        xy.shape[1] >= 3 and in_picture and len(reach) and (reach <= 1.2).mean() > 0.9 and reach.max() > 0.4
    )


def _polygons(rows: Rows, spec: Spec) -> Columns:
    """Polygons, with any YOLO boxes among them. An odd number of values ends in a score."""
    odd = rows.width % 2 == 1
    scored = bool(2 * odd.sum() + odd[0] > len(odd))  # as most rows, or else as the first
    rows.refuse(
        odd != scored,
        "row-length",
        "this row has {width} numbers after the class, which does not fit the other rows",
    )
    score = rows.last() if scored else None
    points = rows.without_last(odd).values.reshape(-1, 2)
    counts = rows.width // 2
    starts = offsets(counts)[:-1]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    rows.refuse(
        (counts > 2) & (high > 1.5).any(axis=1),
        "polygon-in-pixels",
        "a row with {width} numbers is a polygon, whose points must be fractions of the picture",
    )
    centred = np.where((counts == 2)[:, None], rows.first(4), np.hstack([(low + high) / 2, high - low]))
    words = ("polygons", "score-last" if scored else "no-score")
    outlines = (
        points[start : start + count] for start, count in zip(starts, counts, strict=True) if count > 2
    )
    just_boxes = spec.truth and all(is_upright_box([(x, y) for x, y in each.tolist()]) for each in outlines)
    shape = None if just_boxes else (counts > 2).astype(np.int8) * Shape.OUTLINE
    notes = shape_notes(spec, int((counts > 2).sum()))
    return Columns(centred, score, "cxcywh", words=words, notes=notes, shape=shape)

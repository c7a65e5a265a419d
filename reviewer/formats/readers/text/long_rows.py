"""Text rows that are longer than a box: polygons, rotated boxes and poses, and what may follow them.

Ultralytics writes the shape, then the score if it was asked to, then a track id if it was tracking.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Floats, repeated_rows
from reviewer.formats.labels import Columns, Labels, Request
from reviewer.formats.readers.shared.text_rows import Rows
from reviewer.formats.spec import Spec

if TYPE_CHECKING:  # plain boxes never load the modules of shapes
    from reviewer.formats.readers.text.pose_config import PoseConfig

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
    from reviewer.formats.readers.text.pose_rows import poses

    return {each.scored for each in poses(rows, spec) if each.likely}


def long_row_choices(rows: Rows, spec: Spec, pose: "PoseConfig | None") -> Iterator[Columns]:
    """The readings as poses and as polygons that the numbers allow. `pose` is what a data.yaml declares."""
    from reviewer.formats.readers.text import polygon_rows, pose_rows

    if pose and spec.allows("pose"):
        yield pose_rows.declared_poses(rows, spec, pose.keypoints, pose.size)
        return
    pose_rows.refuse_uneven_poses(rows, spec)
    poses = list(pose_rows.pose_choices(rows, spec))
    yield from poses
    posed = any(each.likely for each in poses)
    flagged = rows.values.max() > 1.5  # keypoints carry a visibility of 0, 1 or 2
    if not (poses and spec.get("shape") == "pose") and not (posed and flagged):
        likely = not posed or len(rows) < pose_rows.ROWS_TO_BE_SURE
        yield replace(polygon_rows.polygon_columns(rows), likely=likely)

"""Whether two copies of a picture are labelled alike."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.geometry import from_corners, iou, to_corners
from reviewer.core.wording import sentence

_SLACK = 0.01  # how far a box may stray before its IoU suffers, as a share of the picture
_LEAST_IOU = 0.5
_MOST_PAIRS = 250_000


class Labelled(NamedTuple):
    labels: Ints
    boxes: Floats  # fractions of the picture; NaN where its size is unknown

    def moved(self, transform: Floats) -> "Labelled":
        """The boxes around where a (3, 3) transform takes these."""
        corners = to_corners(self.boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        points = corners @ transform[:2, :2].T + transform[:2, 2]
        return Labelled(self.labels, from_corners(np.hstack([points.min(axis=1), points.max(axis=1)])))

    @property
    def in_view(self) -> Bools:
        centres = self.boxes[:, :2] + self.boxes[:, 2:] / 2
        return np.asarray(((centres >= 0) & (centres <= 1)).all(axis=1))


def label_difference(first: Labelled, twin: Labelled, transform: Floats, classes: Sequence[str]) -> str:
    """What sets the twin's labels apart, in a few words; "" if nothing does.

    `transform` takes the first picture to the twin, and an object that only one of them shows is passed over.
    It is NaN for an augmented copy, which may be cropped in any way. That differs only if each of the two
    has objects of a class that the other lacks.
    """
    ours, theirs = Counter(first.labels.tolist()), Counter(twin.labels.tolist())
    if np.isnan(transform).any():
        return _changes(theirs - ours, ours - theirs, classes) if theirs - ours and ours - theirs else ""
    if np.isnan(first.boxes).any() or np.isnan(twin.boxes).any():
        return _changes(theirs - ours, ours - theirs, classes)
    expected, shared = first.moved(transform), twin.moved(np.linalg.inv(transform).astype(float)).in_view
    more = Counter(twin.labels[shared].tolist()) - ours
    fewer = Counter(first.labels[expected.in_view].tolist()) - theirs
    if more or fewer:
        return _changes(more, fewer, classes)
    moved = int((shared & ~_fitted(twin, expected)).sum())
    return sentence("{moved:# box|# boxes} drawn elsewhere", moved=moved) if moved else ""


def _changes(more: Counter[int], fewer: Counter[int], classes: Sequence[str]) -> str:
    changes = [f"{count:,} more {classes[label]}" for label, count in more.items()]
    changes += [f"{count:,} fewer {classes[label]}" for label, count in fewer.items()]
    return sentence("{changes:3}", changes=changes)


def _fitted(some: Labelled, others: Labelled) -> Bools:
    """For each of `some`, whether one of `others` has its class and nearly its place."""
    padding = _SLACK * np.array([-1, -1, 1, 1])
    ours, theirs = (from_corners(to_corners(each.boxes).clip(0, 1) + padding) for each in (some, others))
    fitted, step = np.zeros(len(ours), bool), _MOST_PAIRS // max(len(theirs), 1) + 1
    for start in range(0, len(ours), step):
        mine, other = np.nonzero(some.labels[start : start + step, None] == others.labels)
        mine += start
        fitted[mine[iou(ours[mine], theirs[other]) >= _LEAST_IOU]] = True
    return fitted

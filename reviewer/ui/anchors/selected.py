"""The anchors of the selected object. A selected prediction stands for the object that it matched."""

import numpy as np

from reviewer.anchors.rule import Matches
from reviewer.core.tasks import Work
from reviewer.ui.anchors.survey import IOU, coverage
from reviewer.ui.state.derived import Background, derived_by_value
from reviewer.ui.state.snapshot import State


@derived_by_value
def selected_object(state: State) -> int | str:
    """Its position in the coverage, or else what to say."""
    if (box := state.box) is None or (covered := coverage(state)) is None:
        return ""
    row = box.row if box.is_object else state.point.matched_object[box.row]
    if len(found := np.flatnonzero(covered.rows == row)):
        return int(found[0])
    return "This object is left out" if row >= 0 else "This prediction has no object"


@derived_by_value
def _selected_image(state: State) -> int | None:
    which, covered = selected_object(state), coverage(state)
    return int(covered.image[which]) if covered is not None and isinstance(which, int) else None


@Background
def assigned(state: State) -> Work[Matches] | None:
    """Objects compete for anchors, so the whole image is assigned: slow, with thousands of them."""
    image, covered, iou = _selected_image(state), coverage(state), IOU(state)
    if image is None or covered is None:
        return None
    return lambda _: covered.assigned(np.flatnonzero(covered.image == image), iou)

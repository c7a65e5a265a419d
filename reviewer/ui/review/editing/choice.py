"""Which tools a label gets: one for each part that the truth's labels have, the likeliest first."""

from collections.abc import Callable
from functools import partial

from reviewer.review.judging.review import Review
from reviewer.review.verdicts import ShapedBox
from reviewer.ui.review.editing.box import BoxTool
from reviewer.ui.review.editing.tool import Tool

Tools = dict[str, Callable[[ShapedBox | None], Tool]]  # by their part


def tools_for(review: Review, label: ShapedBox | None, name: str = "", first: str = "") -> Tools:
    """For a label of the class `name`, or for drawing one. `first` may name the part to start with."""
    tools: Tools = {BoxTool.part: BoxTool}
    if not (truth := review.truth_shapes):
        return tools
    from reviewer.review.reshaping.fitting import is_plain
    from reviewer.ui.review.editing.keypoints import KeypointTool
    from reviewer.ui.review.editing.outline import OutlineTool
    from reviewer.ui.review.editing.rotated import RotatedTool

    shape = label and label.shape
    is_rotated = bool(shape.corners) if shape and label and label.has_region else truth.mostly_rotated
    if is_rotated or truth.masks or truth.rotated:
        region = RotatedTool if is_rotated or not truth.masks else OutlineTool
        is_main = not is_plain(shape) if label else truth.mostly_regions
        tools = {region.part: region} | tools if is_main else tools | {region.part: region}
    if label and (names := truth.skeleton(name).names):
        tools[KeypointTool.part] = partial(KeypointTool, names=names)
    return {first: tools[first]} | tools if first in tools else tools

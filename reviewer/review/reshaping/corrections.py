"""From what a verdict gives, a box or some parts of a shape, to the whole of the corrected label."""

from dataclasses import replace

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.shapes.shape import Shape
from reviewer.imaging.request import Size
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.reshaping.fitting import box_around, carried, inside, is_plain, region
from reviewer.review.reshaping.stored import from_json, to_json
from reviewer.review.reshaping.truth import TruthShapes, fits_frame
from reviewer.review.verdicts import Entry, ShapedBox, Xywh


def offered_by(lookup: BoxLookup, truth: TruthShapes, row: int, name: str) -> Shape:
    """The shape that a prediction would give to a label of a class."""
    frame = lookup.frame(int(lookup.data.predictions.image[row]))
    return truth.from_prediction(lookup.shaped(False, row).shape or Shape(), name, frame)


def _completed(given: Shape, xywh: Xywh, earlier: ShapedBox, tolerance: float) -> Shape:
    """The parts that are not given are the earlier ones, and follow the box if that has changed."""
    rest, xywh = earlier.shape or Shape(), box_around(given) or xywh
    if region(given) and not (rest.corners and rest.has_mask):  # it had one kind of region
        rest = Shape(keypoints=rest.keypoints)
    elif given.has_mask:
        rest = replace(rest, polygons=(), rle=None)
    elif given.corners and rest.has_four_points:  # which repeats the rotated box
        rest = replace(rest, polygons=(given.corners,))
    if given.corners:
        rest = replace(rest, corners=())
    if not np.allclose(xywh, earlier.xywh, 0, tolerance):
        rest = carried(rest, xywh)
    return Shape(
        given.corners or rest.corners,
        given.polygons or rest.polygons,
        given.rle or rest.rle,
        given.keypoints or rest.keypoints,
    )


def with_shape(
    lookup: BoxLookup, truth: TruthShapes, entry: Entry, earlier: Entry, source: int, by_keypoints: bool
) -> Entry:
    """With all of the shape that does not come from the truth, so that it holds under any other model.

    `source` is the prediction that the entry takes its box from, or -1. `earlier` is what it replaces.
    """
    image, own = lookup.image(entry.key.image), lookup.row(entry.key)
    given, xywh = from_json(entry.fixed_shape), entry.xywh
    if source >= 0:
        given = offered_by(lookup, truth, source, entry.label)
        given = region(given) if entry.verdict == "ignore" else given
        if entry.fixed_box and given and not region(given):
            # The box around some keypoints is not the object's, and a wrong pose is no fault of its mask.
            has_mask = not is_plain(lookup.shaped_at(entry.key).shape)
            if not lookup.data.predictions.own_boxes or (by_keypoints and has_mask):
                xywh, given = (
                    earlier.xywh,
                    replace(_readable(earlier.fixed_shape) or given, keypoints=given.keypoints),
                )
        elif entry.fixed_box and not given.keypoints:
            given = replace(given, keypoints=(_readable(earlier.fixed_shape) or given).keypoints)
        return replace(entry, fixed_box=entry.fixed_box and xywh, fixed_shape=to_json(given))
    if not given:  # a box that is a prediction's names that prediction
        rows, _ = lookup.index(False, image).equal_to(xywh, lookup.tolerance(image))
        if len(rows) == 1 and not np.allclose(xywh, earlier.xywh, 0, lookup.tolerance(image)):
            given = region(offered_by(lookup, truth, int(rows[0]), entry.label))
    before = ShapedBox(earlier.xywh, _readable(earlier.fixed_shape))
    if not before.shape and entry.adds and own >= 0:
        before = ShapedBox(entry.key.xywh, offered_by(lookup, truth, own, entry.label))
    before = before._replace(xywh=box_around(before.shape or Shape()) or before.xywh)
    return replace(entry, fixed_shape=to_json(_completed(given, xywh, before, lookup.tolerance(image))))


def _readable(text: str) -> Shape | None:
    try:
        return from_json(text)
    except InputError:
        return None


def after_resize(text: str, before: Size, after: Size) -> str:
    """A stored shape, scaled as its picture was. One that cannot be read stays as it is."""
    shape = _readable(text)
    return to_json(shape.moved(lambda points: points * np.divide(after, before))) if shape else text


def corrected_label(
    lookup: BoxLookup, truth: TruthShapes, entry: Entry, image: int, row: int, box: Xywh
) -> ShapedBox:
    """`box` is the entry's, cut to the picture, and `row` that of its key. Raises `InputError`."""
    stored, frame, earlier = from_json(entry.fixed_shape), lookup.frame(image), ShapedBox(box)
    counts = [truth.keypoint_count(name) for name in (entry.label, entry.key.label)]
    if stored.keypoints and counts[0] and len(stored.keypoints) not in counts:
        template = "the shape has {count:# keypoint|# keypoints}, but the class {name} has {expected}"
        count = len(stored.keypoints)
        raise InputError("keypoint-count", template, count=count, name=entry.label, expected=counts[0])
    if not fits_frame(stored, frame):
        raise InputError("bad-shape", "the shape's RLE is not the size of the picture")
    given = truth.parts_of(stored, entry.label)
    if entry.key.side == "object":
        earlier = lookup.shaped(True, row)
        if np.allclose(entry.xywh, earlier.xywh, 0, lookup.tolerance(image)):
            box = earlier.xywh  # not even cut, as only the shape is corrected
    elif row >= 0 and not entry.fixed_shape:  # it was given on the box alone
        earlier = ShapedBox(entry.key.xywh, region(offered_by(lookup, truth, row, entry.label)))
    earlier = earlier._replace(shape=truth.parts_of(earlier.shape or Shape(), entry.key.label))
    fitted = inside(given, frame, truth.four_points) if frame else given
    if region(given) and min((box_around(fitted) or (0, 0, 0, 0))[2:]) <= 0:
        raise InputError("outside-picture", "the shape covers none of the picture")
    shape = _completed(fitted, box, earlier, lookup.tolerance(image))
    if entry.key.side == "object" and region(shape) == region(earlier.shape or Shape()) and not region(given):
        return ShapedBox(box, shape)
    if frame:
        shape = replace(inside(shape, frame, truth.four_points), keypoints=shape.keypoints)
    return ShapedBox(box_around(shape) or box, shape)

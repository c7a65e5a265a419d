"""Which geometries a dataset can be matched in, and which is its own. Each is imported only when used."""

from collections.abc import Sequence

from reviewer.core.dataset import Boxes, Dataset
from reviewer.core.notes import InputError
from reviewer.metrics.choices import GEOMETRIES, check_choice, check_number
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.protocols import Protocol

_NEITHER = "{@geometry} asks for rotated boxes, but neither side has any"
_MISSING = {
    ("mask", True): "{@geometry} asks for masks, but the ground truth has none",
    ("mask", False): "{@geometry} asks for masks, but the predictions have none",
    ("keypoints", True): "{@geometry} asks for keypoints, but the ground truth has none",
    ("keypoints", False): "{@geometry} asks for keypoints, but the predictions have none",
}


def _stated(boxes: Boxes) -> set[str]:
    """The shapes that a side has, by their geometry."""
    shapes = boxes.shapes
    columns = (
        {"rotated": shapes.corners, "mask": shapes.masks, "keypoints": shapes.keypoints} if shapes else {}
    )
    return {name for name, column in columns.items() if column is not None}


def _usable(boxes: Boxes, other: Boxes) -> set[str]:
    """A rotated box can be a polygon, and polygons that all have four points can be rotated boxes."""
    own, theirs = _stated(boxes), _stated(other)
    if "rotated" in own and "mask" in theirs:
        own.add("mask")
    if "rotated" in theirs and boxes.shapes and boxes.shapes.quads is not None:
        own.add("rotated")
    return own


def _on_both_sides(data: Dataset) -> set[str]:
    """Nothing is matched on unlabelled pictures, but rotated boxes are shown and suppressed as such."""
    if data.load_info.boxes_only:
        return set()
    if data.load_info.unlabelled:
        return _stated(data.predictions) & {"rotated"}
    return _usable(data.objects, data.predictions) & _usable(data.predictions, data.objects)


def shared_geometries(datasets: Sequence[Dataset]) -> list[str]:
    """Those that the truth and every model have. A model that found nothing has them all."""
    shared = [_on_both_sides(data) for data in datasets if len(data.predictions)]
    return [name for name in GEOMETRIES if name == "box" or (shared and all(name in each for each in shared))]


def default_geometry(datasets: Sequence[Dataset]) -> str:
    """Rotated where both sides are; else box where predictions state their own; else the shape of both."""
    shared = shared_geometries(datasets)
    if "rotated" not in shared and any(
        len(data.predictions) and data.predictions.own_boxes for data in datasets
    ):
        return "box"
    return shared[min(1, len(shared) - 1)]


def geometry_for(
    data: Dataset, name: str | None, protocol: Protocol, sigmas: Sequence[float] = ()
) -> Geometry:
    """Raises `InputError` if the data lacks the shapes. Upright boxes may be matched with rotated ones."""
    name = default_geometry([data]) if name is None else name
    check_choice("geometry", name, GEOMETRIES)
    for sigma in sigmas:
        check_number("oks_sigmas", sigma, 1e-6, 1e6)
    if name == "box":
        return Geometry(data, protocol.plus_one)
    _check_shapes(data, name)
    if name == "rotated":
        from reviewer.metrics.geometries.rotated import ProbIou, Rotated

        return ProbIou(data) if protocol.prob_iou else Rotated(data)
    if name == "mask":
        from reviewer.metrics.geometries.masks import MaskGeometry

        return MaskGeometry(data)
    from reviewer.metrics.geometries.keypoints import Keypoints

    return Keypoints(data, sigmas, protocol.oks_by_box)


def _check_shapes(data: Dataset, name: str) -> None:
    sides = [(data.objects, data.predictions), (data.predictions, data.objects)]
    lacking = [boxes for boxes, other in sides if len(boxes) and name not in _usable(boxes, other)]
    if name == "mask":  # rotated boxes can always be asked for as polygons
        lacking = [boxes for boxes in lacking if "rotated" not in _stated(boxes)]
    if len(lacking) > (name == "rotated"):
        for note in data.notes:
            if name == "keypoints" and note.code == "unread-keypoints":
                raise note.values["error"]
        is_truth, source = lacking[0] is data.objects, data.source
        raise InputError(
            "no-such-shapes",
            _MISSING.get((name, is_truth), _NEITHER),
            None if source is None or name == "rotated" else source.gt if is_truth else source.pred,
            remedy="Both sides have: {shared}",
            shared=shared_geometries([data]),
        )

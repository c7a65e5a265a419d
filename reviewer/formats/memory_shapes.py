"""The "masks", "corners" and "keypoints" of `from_arrays`. They are put in COCO's form and read as that."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.labels import Columns
from reviewer.formats.readers.coco.found_shapes import FoundShapes
from reviewer.formats.readers.coco.shape_records import Shaped, pack_shapes
from reviewer.formats.readers.shared.outlines import cropped_rle
from reviewer.formats.spec import Spec

Refusal = Callable[..., InputError]  # from a template and its values

_NOT_A_MASK = (
    '"masks"[{row}] is not a mask: give (height, width) booleans or probabilities, an RLE, or polygons'
)


def shapes_of(record: Mapping[str, Any], truth: bool, refusal: Refusal) -> list[Shaped]:
    """One for each object of an image."""
    fields: dict[str, list[Any]] = {}
    if "masks" in record:
        if isinstance(masks := record["masks"], Mapping | str) or not hasattr(masks, "__len__"):
            raise refusal('"masks" must have an entry for each object')
        if len(getattr(masks, "shape", ())) == 2 and len(masks):
            raise refusal(
                '"masks" must have the shape (n, height, width), not {shape!s}', shape=(*masks.shape,)
            )
        fields["segmentation"] = [_mask(mask, row, refusal) for row, mask in enumerate(masks)]
    if "corners" in record:
        corners = _numbers(record["corners"], "corners", refusal)
        if corners.size and corners.shape[1:] not in ((4, 2), (8,)):
            raise refusal('"corners" must have the shape (n, 4, 2), not {shape!s}', shape=corners.shape)
        fields["poly"] = corners.reshape(-1, 8).tolist()
    if "keypoints" in record:
        fields["keypoints"] = _keypoints(_numbers(record["keypoints"], "keypoints", refusal), truth, refusal)
    if len(set(counts := [len(each) for each in fields.values()])) > 1:
        raise refusal("the shapes must be of the same objects, but there are {counts}", counts=counts)
    return [Shaped(**dict(zip(fields, row, strict=True))) for row in zip(*fields.values(), strict=True)]


def shaped_columns(
    xywh: Floats, shapes: list[Shaped | None], provenance: Provenance, truth: bool
) -> tuple[Columns, Floats | None]:
    """With the box around its shape for each row that is NaN; and the masks' areas, if all rows were."""
    boxes = [None if is_missing else (0, 0, 0, 0) for is_missing in np.isnan(xywh[:, 0]).tolist()]
    found = FoundShapes()
    found.add(pack_shapes([each or Shaped() for each in shapes], boxes)[1], 0)
    return found.completing(Columns(xywh.copy()), provenance, Spec(truth))[:2]


def _as_array(value: Any) -> NDArray[Any]:
    if hasattr(value, "detach"):  # a tensor, which may be on a GPU or of a type that NumPy lacks
        value = value.detach().cpu()
        return np.asarray(value.float() if "bfloat" in str(value.dtype) else value)
    return np.asarray(value)


def _numbers(value: Any, key: str, refusal: Refusal) -> Floats:
    try:
        return _as_array(value).astype(float)
    except (TypeError, ValueError) as error:
        raise refusal('"{key}" is not an array of numbers', key=key) from error


def _keypoints(points: Floats, truth: bool, refusal: Refusal) -> list[list[float]]:
    if not len(np.atleast_1d(points)):
        return []
    if points.ndim != 3 or points.shape[2] not in (2, 3):
        raise refusal(
            '"keypoints" must have the shape (n, k, 3) or (n, k, 2), not {shape!s}', shape=points.shape
        )
    if points.shape[2] == 2:
        points = np.dstack([points, np.full(points.shape[:2], 2.0 if truth else 1.0)])
    return list(points.reshape(len(points), -1).tolist())


def _mask(mask: Any, row: int, refusal: Refusal) -> msgspec.Raw:
    """As the JSON of a `segmentation`."""
    try:
        if not isinstance(mask, Mapping) and (pixels := _pixels(mask)) is not None:
            rle = cropped_rle(pixels, 0, 0, (pixels.shape[1], pixels.shape[0]))
            mask = {"size": pixels.shape, "counts": rle.counts}
        return msgspec.Raw(json.dumps(mask, default=_plain, allow_nan=False).encode())
    except (TypeError, ValueError) as error:
        raise refusal(_NOT_A_MASK, row=row) from error


def _pixels(mask: Any) -> NDArray[Any] | None:
    """None for polygons. Raises `ValueError` for a picture of anything but probabilities, such as logits."""
    is_list = isinstance(mask, list | tuple)
    if is_list and len({np.shape(each) for each in mask}) != 1:
        return None
    values = _as_array(mask)
    values = values[0] if values.ndim == 3 and len(values) == 1 else values
    if values.ndim != 2 or (values.shape[1] == 2 and values.dtype != bool):
        return None
    if values.dtype == bool:
        return values
    low, high = values.min(), values.max()
    if low >= 0 and (high <= 1 or (np.isin(values, (0, high)).all() and not is_list)):
        return np.asarray(values > 0.5)
    if is_list:
        return None
    raise ValueError


def _plain(value: Any) -> Any:
    if isinstance(value, bytes | Mapping):
        return value.decode() if isinstance(value, bytes) else dict(value)
    array = _as_array(value)
    if array.dtype == object:
        raise TypeError
    return array.tolist()

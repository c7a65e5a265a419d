"""The frame that an image's boxes are measured in, and how a new box is fitted to it."""

from contextlib import suppress

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.dataset import Dataset
from reviewer.core.geometry import from_corners, to_corners
from reviewer.imaging.header import PictureError, read_header
from reviewer.imaging.request import Size, picture_request, stated_frame

Xywh = tuple[float, float, float, float]
FRACTIONS = (1, 1)
_NEARLY_WHOLE = 0.01  # pixels; what is left of a whole number after a trip through fractions


def frame_of(data: Dataset, image: int) -> Size | None:
    """Its width and height as the window shows it: (1, 1) for fractions, and None if nothing tells."""
    return frame_and_rotation(data, image)[0]


def frame_and_rotation(data: Dataset, image: int) -> tuple[Size | None, int]:
    """`frame_of`, and the picture's EXIF orientation if the boxes were measured before it, or else 1."""
    if path := data.images.paths[image]:
        with suppress(PictureError):
            request, header = picture_request(data, image), read_header(path)
            rotation = 1 if request.turns(header) else header.orientation
            return request.frame(request.shown_size(header)), rotation
    return stated_frame(data, image), 1


def rescaled(xywh: Xywh, before: Size, after: Size) -> Xywh:
    (x, y, width, height), across, down = xywh, after[0] / before[0], after[1] / before[1]
    return x * across, y * down, width * across, height * down


def clipped(xywh: Floats, frame: Size) -> Floats:
    """The part of each box that is in the frame. A box that is all inside stays as it is, to the last bit."""
    corners = to_corners(xywh)
    inside = corners.clip(0, frame * 2)
    return np.where((inside == corners).all(axis=-1, keepdims=True), xywh, from_corners(inside))


def rounded(xywh: Floats) -> Floats:
    """In whole pixels. A side that would vanish takes the pixels that it touches."""
    corners = to_corners(xywh)
    nearest = corners.round()
    outward = np.concatenate([np.floor(corners[..., :2]), np.ceil(corners[..., 2:])], axis=-1)
    return from_corners(np.where(np.tile(nearest[..., :2] == nearest[..., 2:], 2), outward, nearest))


def _are_whole(xywh: Floats) -> Bools:
    corners = to_corners(xywh)
    return np.asarray((abs(corners - corners.round()) < _NEARLY_WHOLE).all(axis=1))


def in_whole_pixels(data: Dataset, image: int) -> bool:
    """Whether the image's labels are. For an image without any, the first labels of the truth tell."""
    rows = data.objects_by_image.rows(image)
    boxes = data.objects.xywh[rows] if len(rows) else data.objects.xywh[:20]
    return not data.images.relative[image] and bool(_are_whole(boxes).all())


def whole_pixel_images(data: Dataset) -> Bools:
    """`in_whole_pixels` of every image."""
    image, are_whole = data.objects.image, _are_whole(data.objects.xywh)
    whole = np.full(len(data.images), are_whole[:20].all())
    whole[image] = True
    whole[image[~are_whole]] = False
    return whole & ~data.images.relative

"""Small pictures and crops for the audit's HTML report, each with its boxes."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.geometry import surroundings
from reviewer.core.progress import Progress
from reviewer.core.splits import Splits
from reviewer.imaging.request import picture_request
from reviewer.reports.audit.sheets import MOST_THUMBNAILS, Shown

_PICTURE_SIDE, _CROP_SIDE = 280, 140
_MOST_BOXES = 100  # drawn on one picture


class Thumbnail(NamedTuple):
    jpeg: str  # in base64
    width: int
    height: int
    boxes: list[list[float]]  # in its own pixels


def image_of(splits: Splits, shown: Shown) -> int:
    return int(splits[shown.split].data.objects.image[shown.row]) if shown.is_object else shown.row


def thumbnails(splits: Splits, wanted: Iterable[Shown], progress: Progress) -> dict[Shown, Thumbnail]:
    """Of the first `MOST_THUMBNAILS` that have a picture, apart from any that cannot be read."""
    pictured = (
        each for each in dict.fromkeys(wanted) if splits[each.split].data.images.paths[image_of(splits, each)]
    )
    by_image = defaultdict(list)
    for shown in islice(pictured, MOST_THUMBNAILS):
        by_image[shown.split, image_of(splits, shown)].append(shown)
    made: dict[Shown, Thumbnail] = {}
    for done, ((split, image), on_image) in enumerate(by_image.items()):
        progress("Making thumbnails", done, len(by_image))
        made.update(_of_image(splits[split].data, image, on_image))
    return made


def _of_image(data: Dataset, image: int, wanted: Sequence[Shown]) -> Iterator[tuple[Shown, Thumbnail]]:
    from reviewer.imaging.crops import read_crops
    from reviewer.imaging.decode import Pixels, as_jpeg, read_picture, resized
    from reviewer.imaging.frames import frame_of

    def thumbnail(pixels: Pixels, boxes: np.ndarray) -> Thumbnail:
        jpeg = base64.b64encode(as_jpeg(pixels)).decode()
        return Thumbnail(jpeg, pixels.shape[1], pixels.shape[0], boxes.round(1).tolist())

    request, xywh = picture_request(data, image), data.objects.xywh
    if objects := [shown for shown in wanted if shown.is_object]:
        frame = frame_of(data, image) or request.blank
        squares = [surroundings(xywh[shown.row], frame) for shown in objects]
        crops = read_crops(request, squares, _CROP_SIDE)
        for shown, (left, top, side), pixels in zip(objects, squares, crops, strict=True):
            if pixels is not None:
                yield shown, thumbnail(pixels, (xywh[[shown.row]] - [left, top, 0, 0]) * _CROP_SIDE / side)
    for shown in (each for each in wanted if not each.is_object):
        picture = read_picture(request, side=_PICTURE_SIDE)
        if picture.pixels is not None:
            size = np.array(picture.pixels.shape[1::-1]) * _PICTURE_SIDE / max(picture.pixels.shape[:2])
            boxes = xywh[data.objects_by_image.rows(image)[:_MOST_BOXES]]
            yield shown, thumbnail(resized(picture.pixels, *size), boxes * np.tile(size / picture.frame, 2))

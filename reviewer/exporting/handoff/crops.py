"""Each box cut out of its picture at full resolution, in a folder for its class or its reason."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import PurePath

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.geometry import to_corners
from reviewer.core.notes import InputError, Note
from reviewer.core.parallel import parallel_map
from reviewer.core.progress import Progress
from reviewer.exporting.destination import Draft
from reviewer.exporting.handoff.lists import COLUMNS, ListedBox, as_csv, listed_boxes
from reviewer.exporting.handoff.share import Share
from reviewer.exporting.names import UniqueNames
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.pairing.catalog import GIVE_PICTURES
from reviewer.formats.writers.common import counted, note_any
from reviewer.imaging.request import picture_request

_MARGIN = 0.1  # of a box's width and height, on each side
_BYTES_PER_PIXEL, _BYTES_PER_FILE = 0.5, 4096  # to estimate the size
_PIXELS_UNKNOWN = 1e6  # of a picture whose boxes are fractions
_AT_ONCE = 4  # pictures that are decoded side by side
_NO_PICTURE = "Left out for having no picture: {count:# box|# boxes}."
_UNREADABLE = "Left out, since the picture cannot be read: {count:# box|# boxes}."
_OUTSIDE = "Left out for lying outside the picture: {count:# box|# boxes}."


def plan_crops(shares: Sequence[Share], by_reason: bool, progress: Progress) -> ExportPlan:
    every = [box for share in shares for box in listed_boxes(share, progress)]
    if not every:
        raise InputError("nothing-to-export", "there are no boxes to cut out")
    if not (boxes := [box for box in every if box.share.data.images.paths[box.image]]):
        raise InputError("no-pictures", "crops need the pictures, and none was found", remedy=GIVE_PICTURES)
    by_image = [list(group) for _, group in groupby(boxes, lambda box: (box.share, box.image))]
    pixels = sum(map(_pixels_in, boxes)) * (1 + 2 * _MARGIN) ** 2
    return ExportPlan(
        "crops-by-reason" if by_reason else "crops",
        len(by_image),
        len(boxes),
        notes=note_any(_NO_PICTURE, len(every) - len(boxes)),
        write_more=partial(_write, by_image, by_reason),
        more_bytes=round(pixels * _BYTES_PER_PIXEL + len(boxes) * _BYTES_PER_FILE),
    )


def _pixels_in(box: ListedBox) -> float:
    images = box.share.data.images
    width, height = images.sizes[box.image].tolist()
    area = box.xywh[2] * box.xywh[3] * (_PIXELS_UNKNOWN if images.relative[box.image] else 1)
    return float(min(area, width * height) if width > 0 else area)


def _write(by_image: list[list[ListedBox]], by_reason: bool, draft: Draft, progress: Progress) -> list[Note]:
    def folders(box: ListedBox) -> tuple[str, ...]:
        own = f"{box.outcome} {box.reason}".strip().replace(" ", "-") if by_reason else box.name
        return (box.share.split, own) if box.share.split else (own,)

    wanted = list(dict.fromkeys(folders(box) for boxes in by_image for box in boxes))
    names, remarks, rows = UniqueNames(), Counter[str](), []
    folder_of = dict(zip(wanted, names.take_all(wanted), strict=True))
    for first in range(0, len(by_image), _AT_ONCE):
        progress("Cutting out the boxes", first, len(by_image))
        batch = by_image[first : first + _AT_ONCE]
        for boxes, crops in zip(batch, parallel_map(_cut_out, batch, int(_PIXELS_UNKNOWN)), strict=True):
            stem = PurePath(boxes[0].share.data.images.paths[boxes[0].image] or "").stem
            for number, (box, crop) in enumerate(zip(boxes, crops, strict=True), 1):
                if isinstance(crop, str):
                    remarks[crop] += 1
                    continue
                own = "-".join(filter(None, [stem, str(number), box.name if by_reason else box.outcome]))
                draft.write(name := names.take(*folder_of[folders(box)].split("/"), own) + ".jpg", crop)
                rows.append([f"./{name}", *box.cells()])
    draft.write("crops.csv", as_csv(("file", *COLUMNS), rows))
    return counted(remarks)


def _cut_out(boxes: list[ListedBox]) -> list[bytes | str]:
    """Of one image's boxes: each as a JPEG, or the template that says why it is not."""
    from reviewer.imaging.decode import encoded, read_picture

    picture = read_picture(picture_request(boxes[0].share.data, boxes[0].image))
    if (pixels := picture.pixels) is None:
        return [_UNREADABLE] * len(boxes)
    edges = _edges(np.array([box.xywh for box in boxes]), np.array(pixels.shape[1::-1]), picture.frame)
    crops = (pixels[top:bottom, left:right] for left, top, right, bottom in edges.tolist())
    return [encoded(crop, ".jpg") if crop.size else _OUTSIDE for crop in crops]


def _edges(xywh: Floats, size: Ints, frame: tuple[float, float]) -> Ints:
    """Left, top, right and bottom in whole pixels, with the margin, and within the picture."""
    margin = xywh[:, 2:] * _MARGIN
    corners = ((to_corners(xywh) + np.hstack([-margin, margin])) * np.tile(size / frame, 2)).round(6)
    low = np.floor(corners[:, :2])
    edges: Ints = np.hstack([low, np.maximum(np.ceil(corners[:, 2:]), low + 1)]).clip(0, np.tile(size, 2))
    return edges.astype(int)

"""The worst errors, cut out of their pictures for the HTML report."""

import base64
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.geometry import surroundings
from reviewer.core.progress import Progress
from reviewer.imaging.request import picture_request
from reviewer.metrics.box_refs import BoxRef, box_at
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports import sentences, tables

_WORST = 8  # crops of each kind of error
_CROP_SIDE = 280


def worst_errors(point: OperatingPoint, progress: Progress) -> dict[Outcome, list[dict[str, Any]]]:
    """The most confident false alarms, and the largest missed objects."""

    def top(rows: Ints, values: Floats) -> Ints:
        return rows[np.argsort(-values[rows], kind="stable")[:_WORST]]

    data = point.data
    boxes = Selection(
        top(point.false_positives, data.predictions.score),
        top(point.false_negatives, point.scope.geometry.object_areas),
    )
    crops = crops_of(point, boxes, _CROP_SIDE, progress)
    return {each: [crop for crop in crops if crop["outcome"] == each] for each in (Outcome.FP, Outcome.FN)}


def crops_of(point: OperatingPoint, boxes: Selection, side: int, progress: Progress) -> list[dict[str, Any]]:
    rows, crops = tables.BoxRows(point, boxes), []
    for i in range(len(rows)):
        progress("Cutting out the worst errors", i, len(rows))
        crops.append(_crop(rows, i, side))
    return crops


def _crop(rows: tables.BoxRows, i: int, side: int) -> dict[str, Any]:
    data = rows.point.data
    request = picture_request(data, rows.image[i])
    square = surroundings(rows.xywh[i], request.blank)
    jpeg, problem = "", "no picture"
    try:
        from reviewer.imaging.crops import read_crops
        from reviewer.imaging.decode import as_jpeg
    except ImportError as error:
        problem = f"OpenCV did not load: {error}"
    else:
        (pixels,) = read_crops(request, [square], side)
        jpeg = "" if pixels is None else base64.b64encode(as_jpeg(pixels)).decode()

    def placed(box: BoxRef) -> dict[str, Any]:
        boxes, shape = data.objects if box.is_object else data.predictions, None
        if boxes.shapes:
            from reviewer.reports.svg_shapes import svg_shape

            shape = svg_shape(rows.point, box, square, side)
        xywh = ((boxes.xywh[box.row] - [*square[:2], 0, 0]) * 100 / square[2]).round(2).tolist()
        return {"shape": shape, "box": xywh if shape is None or shape["is_boxed"] else None}

    return {
        "outcome": Outcome(rows.outcome[i]),
        "jpeg": jpeg,
        "problem": problem,
        "own": placed(box_at(rows, i)),
        "partner": (partner := rows.partner_of(i)) and placed(partner),
        "heading": sentences.heading(rows, i),
        "sentence": sentences.sentence(rows, i),
        "image": data.images.names[rows.image[i]],
    }

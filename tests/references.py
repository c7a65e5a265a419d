"""Independent answers: pycocotools itself, and the VOC rule as a plain loop."""

import contextlib
import io
from fractions import Fraction

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.builders import as_coco


def pycocotools(data, **params):
    truth, results = as_coco(data)
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = truth
        coco.createIndex()
        run = COCOeval(coco, coco.loadRes(results), "bbox")
        vars(run.params).update(params)
        run.evaluate()
        run.accumulate()
        if not params:
            run.summarize()
    return run


def plain_iou(a, b, extra=0):
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]) + extra
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]) + extra
    if width <= 0 or height <= 0:
        return 0.0
    return (
        width * height / ((a[2] + extra) * (a[3] + extra) + (b[2] + extra) * (b[3] + extra) - width * height)
    )


def plain_voc(data, label, threshold, eleven_points, extra=1):
    """One class's AP, or None if it has no objects. `extra` is the pixel that each width and height gains."""
    objects, predictions = data.objects, data.predictions
    total = int(((objects.label == label) & ~objects.difficult).sum())
    if not total:
        return None
    rows = np.flatnonzero(predictions.label == label)
    taken, points, seen = set(), [], 0
    for row in sorted(rows, key=lambda row: (-predictions.score[row], predictions.image[row])):
        rivals = np.flatnonzero((objects.label == label) & (objects.image == predictions.image[row]))
        overlaps = [plain_iou(predictions.xywh[row], objects.xywh[rival], extra) for rival in rivals]
        if overlaps and max(overlaps) >= threshold:
            best = rivals[overlaps.index(max(overlaps))]
            if objects.difficult[best]:
                continue
            taken.add(best)
        seen += 1
        points.append((Fraction(len(taken), total), len(taken) / seen))
    levels = (
        [Fraction(k, 10) for k in range(11)]
        if eleven_points
        else [Fraction(k + 1, total) for k in range(total)]
    )
    return np.mean([max((p for recall, p in points if recall >= level), default=0) for level in levels])


def plain_nms(data, threshold, any_class=False, overlap=None):
    """For each suppressed row, the row that suppresses it. `overlap` takes the worse row and the better."""
    found, kept, causes = data.predictions, {}, {}
    boxes = found.xywh.tolist()
    overlap = overlap or (lambda a, b: plain_iou(boxes[a], boxes[b]))
    for row in sorted(range(len(found)), key=lambda row: -found.score[row]):
        group = kept.setdefault((found.image[row], any_class or found.label[row]), [])
        better = next((other for other in group if overlap(row, other) > threshold), None)
        if better is None:
            group.append(row)
        else:
            causes[row] = better
    return causes

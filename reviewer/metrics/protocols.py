"""Evaluation protocols, each a record of rules for the one matcher."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.metrics.engine import average_precision as ap

MIN_IOU, MAX_IOU = 0.05, 0.95

# linspace, as in pycocotools: its ninth value is one float step under 0.9.
COCO_IOUS: list[float] = np.linspace(0.5, 0.95, 10).tolist()


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    description: str
    integral: ap.Integral
    # Corners are inclusive pixel indices, so every box is one pixel wider and taller.
    plus_one: bool = False
    # A prediction whose best object is taken may have the next best.
    second_choice: bool = True
    # Between objects of equal IoU, the later one in the file wins.
    last_wins_ties: bool = False
    # A difficult object excuses any number of predictions, not just one.
    difficult_absorbs_all: bool = True
    # Crowds and repeated objects are struck from the truth, so predictions on a crowd are false.
    plain_truth: bool = False
    # Boxes without area do not count.
    skips_empty_predictions: bool = False
    skips_empty_objects: bool = False
    # A class counts only in the images that were checked for it.
    federated: bool = False
    # How many predictions an image keeps, over all classes.
    image_cap: int | None = None

    def applies_to(self, data: Dataset) -> bool:
        return not self.federated or data.federated is not None


_COCO = Protocol(
    "coco",
    "COCO",
    "As pycocotools: the best free object matches, crowds excuse predictions, AP samples 101 recall levels.",
    ap.COCO_LEVELS,
    last_wins_ties=True,
    difficult_absorbs_all=False,
)
_VOC = Protocol(
    "voc",
    "VOC",
    "PASCAL VOC from 2010: boxes gain a pixel, a taken object leaves no second choice, AP is the exact area.",
    ap.EXACT_AREA,
    plus_one=True,
    second_choice=False,
)
_VOC07 = replace(
    _VOC,
    name="voc07",
    title="VOC 2007",
    description="PASCAL VOC 2007: matches as VOC does, but AP samples only 11 recall levels.",
    integral=ap.ELEVEN_LEVELS,
)
_ULTRALYTICS = Protocol(
    "ultralytics",
    "Ultralytics",
    "Ultralytics from 8.4.176: predictions on crowds are false, AP is a trapezoid that tops out at 0.995.",
    ap.TRAPEZOID,
    plain_truth=True,
)
_YOLOV5 = replace(
    _ULTRALYTICS,
    name="yolov5",
    title="YOLOv5",
    description="YOLOv5, Ultralytics to 8.4.36: no second choice, and a ramp credits unreached recall.",
    integral=replace(ap.TRAPEZOID, ramp=True),
    second_choice=False,
)
_LVIS = replace(
    _COCO,
    name="lvis",
    title="LVIS",
    description="As COCO, with 300 predictions an image and a class judged only where it was checked.",
    skips_empty_predictions=True,
    skips_empty_objects=True,
    federated=True,
    image_cap=300,
)
_OPEN_IMAGES = replace(
    _VOC,
    name="openimages",
    title="Open Images",
    description="Open Images V2: VOC's rules without the extra pixel, and group-of boxes excuse predictions.",
    plus_one=False,
    skips_empty_predictions=True,
)
PROTOCOLS = {p.name: p for p in (_COCO, _VOC, _VOC07, _ULTRALYTICS, _YOLOV5, _LVIS, _OPEN_IMAGES)}


def own_protocol(data: Dataset) -> Protocol:
    """The default. LVIS leaves objects unlabelled on purpose, so other rules call right predictions false."""
    return _LVIS if _LVIS.applies_to(data) else _COCO


def protocol_for(data: Dataset, name: str | None) -> Protocol:
    if name is None:
        return own_protocol(data)
    if name not in PROTOCOLS:
        raise InputError(
            "uncoded", "{text}", text=f"unknown protocol {name!r}; choose from {', '.join(PROTOCOLS)}"
        )
    if not PROTOCOLS[name].applies_to(data):
        raise InputError(
            "uncoded",
            "{text}",
            text=(
                f"the {name} protocol needs truth that lists the classes checked in each image "
                "(neg_category_ids), and this truth does not; use the coco protocol"
            ),
        )
    return PROTOCOLS[name]

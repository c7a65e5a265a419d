"""Evaluation protocols, each a record of rules for the one matcher. Like `choices`, it loads no NumPy."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from reviewer.core.notes import InputError

if TYPE_CHECKING:
    from reviewer.core.dataset import Dataset

# How a precision-recall curve becomes AP. The ramp joins the curve's last point to recall 1, precision 0.
ApMethod = Literal[
    "101 levels", "101 exact levels", "11 levels", "exact area", "trapezoid", "trapezoid with ramp"
]


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    description: str
    ap_method: ApMethod
    # Corners are inclusive pixel indices, so every box is one pixel wider and taller.
    plus_one: bool = False
    # A prediction whose best object is taken may have the next best.
    second_choice: bool = True
    # Between objects of equal IoU, the later one in the file wins.
    last_wins_ties: bool = False
    # A difficult object absorbs any number of predictions, not just one.
    difficult_absorbs_all: bool = True
    # Crowds and repeated objects are removed from the truth, so predictions on a crowd are false.
    plain_truth: bool = False
    # Boxes without area do not count.
    skips_empty_predictions: bool = False
    skips_empty_objects: bool = False
    # A class counts only in the images that were checked for it.
    federated: bool = False
    # How many predictions an image keeps, over all classes.
    image_cap: int | None = None
    # Rotated boxes are compared by ProbIoU, not by their IoU.
    prob_iou: bool = False
    # OKS takes an object's size from its box, and an object without labelled keypoints counts as missed.
    oks_by_box: bool = False

    def applies_to(self, data: "Dataset") -> bool:
        return not self.federated or data.federated is not None


_COCO = Protocol(
    "coco",
    "COCO",
    "As pycocotools: the best free object matches, crowds excuse predictions, AP samples 101 recall levels.",
    "101 levels",
    last_wins_ties=True,
    difficult_absorbs_all=False,
)
_VOC = Protocol(
    "voc",
    "VOC",
    "PASCAL VOC from 2010: boxes gain a pixel, a taken object leaves no second choice, AP is the exact area.",
    "exact area",
    plus_one=True,
    second_choice=False,
)
_VOC07 = replace(
    _VOC,
    name="voc07",
    title="VOC 2007",
    description="PASCAL VOC 2007: matches as VOC does, but AP samples only 11 recall levels.",
    ap_method="11 levels",
)
_ULTRALYTICS = Protocol(
    "ultralytics",
    "Ultralytics",
    "Ultralytics from 8.4.176: predictions on crowds are false, AP is a trapezoid that tops out at 0.995.",
    "trapezoid",
    plain_truth=True,
    prob_iou=True,
    oks_by_box=True,
)
_YOLOV5 = replace(
    _ULTRALYTICS,
    name="yolov5",
    title="YOLOv5",
    description="YOLOv5, Ultralytics to 8.4.36: no second choice, and a ramp credits unreached recall.",
    ap_method="trapezoid with ramp",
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


def own_protocol(data: "Dataset") -> Protocol:
    """The default. LVIS leaves objects unlabelled on purpose, so other rules call right predictions false."""
    return _LVIS if _LVIS.applies_to(data) else _COCO


def protocol_for(data: "Dataset", name: str | None) -> Protocol:
    if name is None:
        return own_protocol(data)
    if not isinstance(name, str) or name not in PROTOCOLS:
        template = "unknown protocol {name!r}; choose from {names}"
        raise InputError("unknown-protocol", template, name=name, names=[*PROTOCOLS])
    if not PROTOCOLS[name].applies_to(data):
        template = (
            "the {name} protocol needs truth that lists the classes checked in each image "
            "(neg_category_ids), and this truth does not"
        )
        raise InputError("protocol-does-not-apply", template, remedy="Use the coco protocol", name=name)
    return PROTOCOLS[name]

"""The words around the table of protocols, and why tools disagree about shapes."""

from collections.abc import Mapping

from reviewer.core.notes import Note
from reviewer.core.wording import Option
from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometry_maps import geometry_choices
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import DASH, confidence_text, exact

_PROB_IOU = (
    "Ultralytics matches rotated boxes by ProbIoU, a likeness of two Gaussians that is kinder than IoU. "
    "So it prints an mAP50–95 of {theirs} for these boxes, where their IoU gives {ours}."
)
_OKS_AREA = (
    "For OKS, Ultralytics takes an object's area to be 0.53 of its box, and counts an object without "
    "labelled keypoints as missed. COCO takes the area that the truth states, if it states one, and ignores "
    "such objects. Here Ultralytics' rules give an mAP50–95 of {theirs}, and COCO's {ours}."
)
_MASK_SIZE = (
    "Ultralytics compares masks at the model's input size, or a quarter of it, so the mask mAP that it "
    "prints cannot be had from saved files. Its rules give {theirs} here, on masks of the pictures' own size."
)
_BY_GEOMETRY = {
    "rotated": ("prob-iou", _PROB_IOU),
    "keypoints": ("oks-area", _OKS_AREA),
    "mask": ("mask-size", _MASK_SIZE),
}
_OTHER = "These figures are for {matched}. The other tool may have matched {other}: see those with {option}."


def protocols_lead(point: OperatingPoint) -> str:
    geometry, iou, conf = point.scope.geometry, exact(point.iou), confidence_text(point.conf)
    shapes = GEOMETRIES[geometry.name].lower()
    similarity = "IoU or ProbIoU" if geometry.name == "rotated" else geometry.similarity
    return f"The same {shapes} under each protocol, at {similarity} {iou} and confidence {conf}."


def shape_explanations(evaluation: Evaluation, map50_95: Mapping[str, float | None]) -> list[Note]:
    """`map50_95` is by protocol. Plain boxes need none."""
    name, notes = evaluation.geometry.name, []
    if name in _BY_GEOMETRY:
        theirs, ours = (
            DASH if (v := map50_95[key]) is None else f"{v:.2f}" for key in ("ultralytics", "coco")
        )
        notes.append(Note(*_BY_GEOMETRY[name], theirs=theirs, ours=ours))
        notes.append(Note("no-extra-pixel", "VOC's extra pixel is added only to upright boxes."))
    for other in geometry_choices([evaluation]):
        if other != name:
            matched, title = GEOMETRIES[name].lower(), GEOMETRIES[other].lower()
            option = Option("geometry", other)
            notes.append(Note("other-geometry", _OTHER, matched=matched, other=title, option=option))
    return notes

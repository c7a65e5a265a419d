"""What is worth knowing about an evaluation's figures."""

from reviewer.core.notes import Note
from reviewer.metrics.coco_summary import coco_cap
from reviewer.metrics.engine.scope import Scope

# By whether there is a cap for each image and class, and one for each image.
_LEFT_OUT = {
    (True, False): "Left out {n:# prediction|# predictions} beyond the best {dets} of an image and class.",
    (False, True): "Left out {n:# prediction|# predictions} beyond the best {cap} of an image.",
    (True, True): "Left out {n:# prediction|# predictions} beyond the best {dets} of an image and class "
    "or the best {cap} of an image.",
}


def evaluation_notes(scope: Scope, max_dets: int | None, cap_matters: bool) -> list[Note]:
    """`cap_matters` where COCO's cap makes its AP differ from the mAP."""
    data, suppression = scope.data, scope.ranking.suppression
    notes = [*data.notes, *scope.geometry.notes]
    dropped = len(data.predictions) - len(scope.ranking)
    if suppression:
        notes.append(suppression.note)
        dropped -= suppression.count
    if dropped:
        dets, cap = max_dets, scope.protocol.image_cap
        notes.append(Note("max-dets", _LEFT_OUT[bool(dets), bool(cap)], n=dropped, dets=dets, cap=cap))
    if data.federated and not scope.protocol.federated:
        template = (
            "This truth is LVIS's, where not every class is labelled in every image, "
            "so right predictions can count as false."
        )
        notes.append(Note("federated", template, remedy="The lvis protocol allows for that."))
    if cap_matters:
        template = (
            "The COCO summary keeps only the best {cap} predictions of an image and class, "
            "so its AP differs from the mAP, which counts them all."
        )
        notes.append(Note("coco-cap", template, cap=coco_cap(scope.geometry)))
    return notes

"""Evaluating only the images that have predictions, and putting the others back for an export."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset, Images
from reviewer.core.notes import InputError, Note
from reviewer.formats.pairing.align import on_same_images

_ONLY = "Only the images that have predictions are evaluated: {count:,} of {total:,}."
_OF_OTHER_MODELS = (
    "The models are compared on the same images. This one has no predictions for {count:,} of them, so it "
    "misses their objects."
)


def only_predicted(data: Dataset, own: Collection[str], of_any_model: Collection[str]) -> Dataset:
    """Keeps the images that any of the models names, so that none gains by finding nothing on an image."""
    images, objects = data.images, data.objects
    keep = np.array([name in of_any_model for name in images.names], bool)
    if not keep.any():
        template = "no image has predictions, so {@only_predicted} leaves nothing to evaluate"
        raise InputError("nothing-predicted", template, data.source.pred if data.source else None)
    kept, place = np.flatnonzero(keep).tolist(), np.cumsum(keep) - 1
    names, paths = [images.names[each] for each in kept], [images.paths[each] for each in kept]
    notes = [Note("only-predicted", _ONLY, count=len(kept), total=len(keep))]
    if silent := sum(name not in own for name in names):
        notes.append(Note("only-predicted", _OF_OTHER_MODELS, count=silent))

    def on_kept(pairs: Ints) -> Ints:
        pairs = pairs[keep[pairs[:, 0]]]
        return np.column_stack([place[pairs[:, 0]], pairs[:, 1]])

    if federated := data.federated:
        negative, not_exhaustive = on_kept(federated.negative), on_kept(federated.not_exhaustive)
        federated = replace(federated, negative=negative, not_exhaustive=not_exhaustive)
    objects = objects.take(keep[objects.image])
    return replace(
        data,
        images=Images(names, paths, images.sizes[keep], images.relative[keep]),
        objects=replace(objects, image=place[objects.image]),
        predictions=replace(data.predictions, image=place[data.predictions.image]),
        notes=(*notes, *data.notes),
        federated=federated,
        whole=replace(data, predictions=data.predictions.take(np.zeros(0, np.intp))),
    )


def with_images_left_out(part: Dataset, origin: Ints) -> tuple[Dataset, Ints]:
    """`part` with the rest of its truth, in the files' order. Its objects may have been corrected.

    `origin` has each object's row before the corrections, or -1 for a new one. The result has its own.
    """
    if part.whole is None:
        return part, origin
    names = set(part.images.names)
    evaluated = np.array([name in names for name in part.whole.images.names], bool)[part.whole.objects.image]
    whole, part = on_same_images([part.whole, part])
    rows = np.append(np.flatnonzero(evaluated), -1)  # an origin of -1 stays -1
    origin = np.concatenate([np.flatnonzero(~evaluated), rows[origin]])
    order = np.argsort(np.where(origin < 0, len(evaluated), origin), kind="stable")
    objects = whole.objects.take(~evaluated).concat(part.objects).take(order)
    return replace(whole, objects=objects), origin[order]

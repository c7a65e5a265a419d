"""Evaluating only the images that have predictions, and putting the others back for a review."""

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


def whole_truth(data: Dataset) -> Dataset:
    """With the images that were left out, and with the classes and sizes that other models have added."""
    return data if data.whole is None else on_same_images([data.whole, data])[0]

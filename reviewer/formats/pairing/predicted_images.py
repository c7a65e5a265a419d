"""Evaluating only the images that have predictions, and putting the others back for a review."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Boxes, Dataset, Images
from reviewer.core.notes import InputError, Note
from reviewer.formats.pairing.align import on_same_images

B = TypeVar("B", bound=Boxes)
_ONLY = "Only the images that have predictions are evaluated: {count:,} of {total:,}."
_OF_OTHER_MODELS = (
    "The models are compared on the same images. This one has no predictions for {count:,} of them, so it "
    "misses their objects."
)


def only_predicted(data: Dataset, own: Collection[str], of_any_model: Collection[str]) -> Dataset:
    """Keeps the images that any of the models names, so that none gains by finding nothing on an image."""
    keep = np.array([name in of_any_model for name in data.images.names], bool)
    if not keep.any():
        template = "no image has predictions, so {@only_predicted} leaves nothing to evaluate"
        raise InputError("nothing-predicted", template, data.source.pred if data.source else None)
    kept = on_images(data, keep)
    notes = [Note("only-predicted", _ONLY, count=len(kept.images), total=len(keep))]
    if silent := sum(name not in own for name in kept.images.names):
        notes.append(Note("only-predicted", _OF_OTHER_MODELS, count=silent))
    whole = replace(data, predictions=data.predictions.take(np.zeros(0, np.intp)))
    return replace(kept, notes=(*notes, *data.notes), whole=whole)


def on_images(data: Dataset, keep: Bools) -> Dataset:
    """Some of the images, with their boxes."""
    images, kept, place = data.images, np.flatnonzero(keep).tolist(), np.cumsum(keep) - 1
    names, paths = [images.names[each] for each in kept], [images.paths[each] for each in kept]

    def pairs_on_kept(pairs: Ints) -> Ints:
        pairs = pairs[keep[pairs[:, 0]]]
        return np.column_stack([place[pairs[:, 0]], pairs[:, 1]])

    def boxes_on_kept(boxes: B) -> B:
        boxes = boxes if (on_kept := keep[boxes.image]).all() else boxes.take(on_kept)
        return replace(boxes, image=place[boxes.image])

    if federated := data.federated:
        negative, not_exhaustive = map(pairs_on_kept, (federated.negative, federated.not_exhaustive))
        federated = replace(federated, negative=negative, not_exhaustive=not_exhaustive)
    return replace(
        data,
        images=Images(names, paths, images.sizes[keep], images.relative[keep]),
        objects=boxes_on_kept(data.objects),
        predictions=boxes_on_kept(data.predictions),
        federated=federated,
    )


def whole_truth(data: Dataset) -> Dataset:
    """With the images that were left out, and with the classes and sizes that other models have added."""
    return data if data.whole is None else on_same_images([data.whole, data])[0]

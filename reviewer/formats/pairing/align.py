"""Give several models' datasets on one truth the same images and classes, so that they can be compared."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Boxes, Dataset, Images
from reviewer.core.notes import InputError
from reviewer.formats.image_names import match_names
from reviewer.formats.pairing.spelling import loosely

B = TypeVar("B", bound=Boxes)


def align(datasets: Sequence[Dataset]) -> list[Dataset]:
    """The first keeps its indices. Images and classes that only a later model names go at the end."""
    if len(datasets) == 1:
        return list(datasets)
    first, *_ = moved = on_same_images(datasets)
    theirs = first.objects.take(first.objects_by_image.order)
    for data in moved:
        mine = data.objects.take(data.objects_by_image.order)  # the images may be listed in another order
        same = np.array_equal(mine.image, theirs.image) and np.array_equal(mine.label, theirs.label)
        if not same or not np.allclose(mine.xywh, theirs.xywh, rtol=1e-9):
            raise InputError(
                "truths-differ",
                "the truth's boxes or class names come out differently beside these predictions, so the "
                "models cannot be compared",
                data.source.pred if data.source else None,
                remedy="Settle the truth's reading with {@gt_format}, {@names} or {@images}",
            )
    return [replace(data, objects=first.objects, federated=first.federated) for data in moved]


def on_same_images(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Each with the images and the classes of all, and its own boxes."""
    images, classes = datasets[0].images, list(datasets[0].classes)
    places = []
    for data in datasets:
        images, image = _with_images(images, data.images)
        places.append((image, _class_places(classes, data.classes)))
    return [_moved(data, images, classes, *place) for data, place in zip(datasets, places, strict=True)]


def _with_images(known: Images, other: Images) -> tuple[Images, Ints]:
    """`known` with any further images and sizes from `other`, and where each of `other` now is."""
    index = {name: place for place, name in enumerate(known.names)}
    place = np.array([index.get(name, -1) for name in other.names], np.intp)
    if (place < 0).any():  # two models may spell one image without objects differently
        place = np.where(place < 0, match_names(other.names, known.names).found, place)
    new = np.flatnonzero(place < 0)
    place[new] = len(known) + np.arange(len(new))
    sizes = np.vstack([known.sizes, other.sizes[new]])
    relative = np.append(known.relative, other.relative[new])
    learnt = np.flatnonzero(np.isnan(sizes[place, 0]) & ~np.isnan(other.sizes[:, 0]))
    sizes[place[learnt]], relative[place[learnt]] = other.sizes[learnt], False
    names = [*known.names, *(other.names[i] for i in new.tolist())]
    paths = [*known.paths, *(other.paths[i] for i in new.tolist())]
    return Images(names, paths, sizes, relative), place


def _class_places(known: list[str], names: Sequence[str]) -> Ints:
    """Where each name is in `known`, which gains those that it lacks under any spelling."""
    places = {name: i for i, name in enumerate(known)}
    spellings = {loosely(name): places[name] for name in places.keys() - set(names)}
    for name in names:
        if name not in places:
            places[name] = spellings.pop(loosely(name), len(known))
            if places[name] == len(known):
                known.append(name)
    return np.array([places[name] for name in names], int)


def _moved(data: Dataset, images: Images, classes: Sequence[str], image: Ints, label: Ints) -> Dataset:
    """Fractions become pixels where another model's files gave the size."""
    objects, found = data.objects, data.predictions
    if (sized := data.images.relative & ~images.relative[image]).any():
        scale = np.tile(np.where(sized[:, None], images.sizes[image], 1), 2)
        area = objects.area * scale[objects.image, 0] * scale[objects.image, 1]
        objects, found = replace(_scaled(objects, scale), area=area), _scaled(found, scale)
    objects = replace(objects, image=image[objects.image], label=label[objects.label])
    found = replace(found, image=image[found.image], label=label[found.label])
    return replace(data, images=images, classes=classes, objects=objects, predictions=found)


def _scaled(boxes: B, scale: Floats) -> B:
    """`scale` is (images, 4)."""
    shapes = boxes.shapes and boxes.shapes.moved(lambda points, rows: points * scale[boxes.image[rows], :2])
    return replace(boxes, xywh=boxes.xywh * scale[boxes.image], shapes=shapes)

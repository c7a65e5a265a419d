"""Give several models' datasets on one truth the same images and classes, so that they can be compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset, Images
from reviewer.core.notes import InputError


def align(datasets: Sequence[Dataset]) -> list[Dataset]:
    """The first keeps its indices. Images and classes that only a later model names go at the end."""
    first = datasets[0]
    if len(datasets) == 1:
        return [first]
    classes = list(dict.fromkeys(name for data in datasets for name in data.classes))
    owners: dict[str, tuple[Images, int]] = {}
    for data in datasets:
        for index, name in enumerate(data.images.names):
            owners.setdefault(name, (data.images, index))
    images = Images(
        list(owners),
        [side.paths[index] for side, index in owners.values()],
        np.array([side.sizes[index] for side, index in owners.values()]).reshape(-1, 2),
        np.array([side.relative[index] for side, index in owners.values()], bool),
    )

    aligned = []
    for data in datasets:
        image, label = _positions(data.images.names, images.names), _positions(data.classes, classes)
        mine, theirs = data.objects, first.objects
        same = (image[mine.image], theirs.image), (label[mine.label], theirs.label), (mine.xywh, theirs.xywh)
        if not all(np.array_equal(*pair) for pair in same):
            path = data.source.pred if data.source else None
            raise InputError(
                "the truth reads differently with these predictions, so the models cannot be compared", path
            )
        predictions = replace(
            data.predictions, image=image[data.predictions.image], label=label[data.predictions.label]
        )
        shared = replace(first, images=images, classes=classes, predictions=predictions)
        aligned.append(replace(shared, notes=data.notes, source=data.source, understood=data.understood))
    return aligned


def _positions(names: Sequence[str], among: Sequence[str]) -> Ints:
    position = {name: index for index, name in enumerate(among)}
    return np.array([position[name] for name in names], np.int32)


def model_names(datasets: Sequence[Dataset]) -> list[str]:
    """A short name for each: the last part of the predictions' path that tells it from the others."""
    paths = [data.source.pred.absolute() if data.source and data.source.pred else None for data in datasets]
    parts = [
        [path.stem if path.suffix else path.name, *path.parent.parts[::-1]] if path else [] for path in paths
    ]
    for candidates in zip(*parts, strict=False):
        if len(set(candidates)) == len(datasets):
            return list(candidates)
    return [f"{own[0] if own else 'model'} {number}" for number, own in enumerate(parts, 1)]

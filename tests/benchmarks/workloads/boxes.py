"""A made-up truth, and a made-up detector that fills its quota of predictions on every image."""

from dataclasses import dataclass

import numpy as np

_CLASSES_IN_A_SCENE = 3
_NEVER_SEEN = 0.15  # of the objects
_ON_BACKGROUND = 0.4  # of the predictions that are not an object's first


@dataclass(frozen=True)
class Recipe:
    images: int
    classes: int
    objects: int
    quota: int  # predictions on each image
    frame: tuple[int, int] = (640, 480)
    side: float = 64  # of the median object, in pixels
    variety: float = 0.9  # the spread of the logarithm of sizes, and of the objects in an image
    crowds: float = 0
    shape: str = ""  # besides the box: see `shapes.py`


@dataclass(frozen=True)
class Side:
    """Objects or predictions, by image."""

    image: np.ndarray
    label: np.ndarray
    xywh: np.ndarray
    source: np.ndarray  # the object that each is or is aimed at. Those on background get any
    looseness: np.ndarray  # the error of its edges, as a share of its sides
    score: np.ndarray | None = None


def _labels(rng, recipe, shape):
    """By Zipf's law."""
    bounds = np.cumsum(1 / np.arange(1, recipe.classes + 1))
    return np.searchsorted(bounds, rng.random(shape) * bounds[-1])


def _anywhere(rng, recipe, count):
    size, aspect = rng.normal(0, [recipe.variety, 0.2], (count, 2)).T
    sides = (recipe.side * np.exp(np.column_stack([size + aspect, size - aspect]))).clip(2, recipe.frame)
    return np.hstack([rng.uniform(0, recipe.frame - sides), sides])


def make_objects(rng, recipe):
    busy = rng.lognormal(0, recipe.variety, recipe.images)
    image = np.repeat(np.arange(recipe.images), rng.multinomial(recipe.objects, busy / busy.sum()))
    scenes, count = _labels(rng, recipe, (recipe.images, _CLASSES_IN_A_SCENE)), len(image)
    label = scenes[image, rng.integers(_CLASSES_IN_A_SCENE, size=count)]
    return Side(image, label, _anywhere(rng, recipe, count), np.arange(count), np.zeros(count))


def make_predictions(rng, recipe, objects):
    """An image's n-th prediction is the first on its n-th object. The rest are loose repeats, or strays."""
    image, slot = np.divmod(np.arange(recipe.images * recipe.quota), recipe.quota)
    count, held = len(image), np.bincount(objects.image, minlength=recipe.images)
    start, held = (np.cumsum(held) - held)[image], held[image]
    is_first = (slot < held) & (rng.random(count) > _NEVER_SEEN)
    is_stray = ~is_first & ((held == 0) | (rng.random(count) < _ON_BACKGROUND))
    source = np.minimum(start + np.where(is_first, slot, rng.integers(held + is_stray)), recipe.objects - 1)

    looseness = np.where(is_first, rng.gamma(3, 0.022, count), rng.uniform(0.1, 0.5, count))
    aimed = objects.xywh[source]
    low, high = (
        aimed[:, :2] + aimed[:, 2:] * (edge + rng.normal(0, looseness[:, None], (count, 2)))
        for edge in (0, 1)
    )
    xywh = np.hstack([np.maximum(np.minimum(low, high), 0), np.maximum(np.abs(high - low), 1)])
    xywh[is_stray] = _anywhere(rng, recipe, is_stray.sum())

    is_misnamed = is_stray | (rng.random(count) < np.where(is_first, 0.06, 0.33))
    label = np.where(is_misnamed, _labels(rng, recipe, count), objects.label[source])
    logit = np.where(is_first, 1.2 - 12 * looseness, -3.4) + rng.normal(0, np.where(is_first, 1, 1.4))
    score = np.maximum(1 / (1 + np.exp(-logit)), 0.001)
    order = np.lexsort((-score, image))
    return Side(*(column[order] for column in (image, label, xywh, source, looseness, score)))

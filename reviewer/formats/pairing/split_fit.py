"""Deciding which of the truth's splits the predictions are of, by their images and then by their boxes."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import Coverage, contenders, on_wrong_images
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.image_pairs import shared_images
from reviewer.formats.pairing.layouts import best_coverage
from reviewer.formats.splits import WHOLE, which_split

NEARLY_ALL = 0.9  # of the images
_SOME_AGREEMENT = 0.15  # a `Coverage.quality` that small boxes on the wrong images seldom reach


class Fit(NamedTuple):
    """How one model's predictions fit one split."""

    truth: Labels
    shared: Bools  # for each image that the predictions name, whether the split has it
    share_predicted: float  # of the split's images that have objects, those that the predictions name
    coverage: Coverage
    by_chance: Coverage  # of the same boxes on the wrong images

    @property
    def holds_predictions(self) -> bool:
        return bool(self.shared.mean() >= NEARLY_ALL)

    @property
    def is_mostly_predicted(self) -> bool:
        return self.share_predicted >= 0.5

    @property
    def boxes_agree(self) -> bool:
        return self.coverage.quality >= _SOME_AGREEMENT

    @property
    def is_beyond_chance(self) -> bool:
        """Large objects in the middle of their pictures agree fairly well with any picture's boxes."""
        return self.boxes_agree and self.coverage.quality >= 2 * self.by_chance.quality

    def has_images_of(self, other: "Fit") -> bool:
        """Whether this split has most of the predicted images that the other has."""
        return bool(2 * (self.shared & other.shared).sum() > other.shared.sum())


def fit_of(truth: Labels, pred: Labels, catalog: Catalog) -> Fit:
    sides, image_of = shared_images(truth, pred, catalog)
    with_objects = np.unique(truth.image)
    share = float(np.isin(with_objects, image_of).mean()) if len(with_objects) else 0.0
    return Fit(truth, image_of >= 0, share, best_coverage(sides), best_coverage(on_wrong_images(sides)))


def common_split(models: Sequence[Mapping[str, Fit]], default: str | None, path: Path) -> str | None:
    """The split for all the models, each given by how it fits each readable split. None if none fits."""
    best = [names for fits in models if (names := _best_splits(fits, default))]
    if not best:
        return None
    named = list(dict.fromkeys(name for names in best for name in names))
    common = [name for name in named if all(name in names for names in best)] or [
        # One model was run on `val`, and another on `trainval`.
        name
        for name in named
        if all(name in fits and fits[name].is_mostly_predicted and fits[name].boxes_agree for fits in models)
    ]
    if len(common) == 1:
        return common[0]
    if common:
        raise which_split("the predictions fit several splits", path, common)
    raise which_split("the models' predictions are of different splits, and are compared on one", path, named)


def _best_splits(fits: Mapping[str, Fit], default: str | None) -> list[str]:
    """The splits that fit one model equally well. The default wins a tie."""
    fits = _candidates(fits, default)
    # A model is silent on some images, so a split is measured against the one where it is least so.
    fullest = max((fit.share_predicted for fit in fits.values()), default=0)
    run_on = {name: fit for name, fit in fits.items() if 2 * fit.share_predicted >= fullest}
    holders = {
        name: fit
        for name, fit in fits.items()
        if fit.holds_predictions and all(map(fit.has_images_of, run_on.values()))
    }
    names = _smallest(holders, default) if holders else list(run_on)
    return [name for name in names if name == default] or names


def _candidates(fits: Mapping[str, Fit], default: str | None) -> dict[str, Fit]:
    """The splits that have some of the predicted images. Splits often use the same ids or file names."""
    fits = {name: fit for name, fit in fits.items() if fit.shared.any() or name == default}
    if default is not None and (default not in fits or fits[default].shared.any()):
        fits = {name: fit for name, fit in fits.items() if name == default or fit.boxes_agree}
    return {
        name: fit
        for name, fit in fits.items()
        if fit.shared.any() and not any(_outdoes(other, fit) for other in fits.values())
    }


def _outdoes(one: Fit, other: Fit) -> bool:
    """Whether both have the same predicted images by name, and the boxes match `one` clearly better."""
    if not (one.has_images_of(other) and other.has_images_of(one)):
        return False
    noise = 0.5 / math.sqrt(max(len(one.coverage.iou), 1))
    is_ahead = one.coverage.quality - other.coverage.quality > 0.1 + noise
    return is_ahead or contenders({"one": one.coverage, "other": other.coverage}) == ["one"]


def _smallest(holders: Mapping[str, Fit], default: str | None) -> list[str]:
    """Of `val` and `trainval` the smaller stays, and of two names for the same images the default."""
    most = max(fit.shared.sum() for fit in holders.values())
    names = [name for name, fit in holders.items() if fit.shared.sum() == most]
    names = [name for name in names if holders[name].is_mostly_predicted] or names
    names.sort(key=lambda name: (len(holders[name].truth.images), name != default, name == WHOLE))
    smallest: list[str] = []
    for name in names:
        if not any(_is_within(holders[other].truth, holders[name].truth) for other in smallest):
            smallest.append(name)
    return smallest


def _is_within(part: Labels, whole: Labels) -> bool:
    """Whether `whole` has all the images and boxes of `part`."""
    stems = [{without_suffix(name.rpartition("/")[2]) for name in side.images} for side in (part, whole)]
    # As a string of 32 bytes, a box is one value that `isin` can look up.
    boxes = [np.ascontiguousarray(side.columns.numbers, float).view("S32") for side in (part, whole)]
    return stems[0] <= stems[1] and bool(np.isin(boxes[0], boxes[1]).all())

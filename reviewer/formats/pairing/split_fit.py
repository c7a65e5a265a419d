"""Deciding which of the truth's splits the predictions are of, by their images and then by their boxes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import Coverage, contenders
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.image_pairs import shared_images
from reviewer.formats.pairing.layouts import best_coverage
from reviewer.formats.splits import WHOLE, which_split

NEARLY_ALL = 0.9  # of the images
_SOME_AGREEMENT = 0.15  # a `Coverage.quality` that boxes on the wrong images seldom reach


class Fit(NamedTuple):
    """How one model's predictions fit one split."""

    truth: Labels
    predicted: int  # how many images the predictions name
    shared: int  # how many of those the split has
    coverage: Coverage

    @property
    def holds_predictions(self) -> bool:
        return self.shared >= NEARLY_ALL * self.predicted

    @property
    def is_mostly_predicted(self) -> bool:
        return 2 * self.shared >= len(self.truth.images)

    @property
    def boxes_agree(self) -> bool:
        return self.coverage.quality >= _SOME_AGREEMENT

    @property
    def is_plausible(self) -> bool:
        return self.boxes_agree and (self.holds_predictions or self.is_mostly_predicted)


def fit_of(truth: Labels, pred: Labels, catalog: Catalog) -> Fit:
    sides, shared = shared_images(truth, pred, catalog)
    return Fit(truth, len(pred.images), shared, best_coverage(sides))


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
    names = [name for name, fit in fits.items() if fit.shared]
    if default is not None and (default in names or default not in fits):
        # Splits often share their ids or file names, so it takes matching boxes to overrule the default.
        names = [name for name in names if name == default or fits[name].boxes_agree]
    holders = [name for name in names if fits[name].holds_predictions]
    if not holders:
        names = [name for name in names if fits[name].is_mostly_predicted] or names
        return [name for name in names if name == default] or names

    names = contenders({name: fits[name].coverage for name in holders})
    most = max(fits[name].shared for name in names)
    names = [name for name in names if fits[name].shared == most]
    names = [name for name in names if fits[name].is_mostly_predicted] or names
    # Of `val` and `trainval` the smaller stays, and of two names for the same images the default.
    names.sort(key=lambda name: (len(fits[name].truth.images), name != default, name == WHOLE))
    smallest: list[str] = []
    for name in names:
        if not any(_is_within(fits[other].truth, fits[name].truth) for other in smallest):
            smallest.append(name)
    return smallest


def _is_within(part: Labels, whole: Labels) -> bool:
    """Whether `whole` has all the images and boxes of `part`."""
    stems = [{without_suffix(name.rpartition("/")[2]) for name in side.images} for side in (part, whole)]
    boxes = [np.ascontiguousarray(side.columns.numbers, float).view("S32") for side in (part, whole)]
    return stems[0] <= stems[1] and bool(np.isin(boxes[0], boxes[1]).all())

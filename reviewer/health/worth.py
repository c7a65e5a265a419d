"""Which unlabelled pictures are most worth labelling, and why.

A worth runs from 0 to 1. It orders the pictures, and is not a probability. It does not depend on the
confidence, so the order holds still while that is moved.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, best_first
from reviewer.core.dataset import Dataset, Predictions
from reviewer.core.setup import DEFAULT_CONF
from reviewer.core.wording import sentence
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.overlaps.search import find_overlaps

REASONS = ("uncertain", "disagree", "rare class", "duplicate", "")
Groups = Sequence[Sequence[int]]  # of images that show the same

_NOISE = 0.1  # lower scores say nothing
_UNSURE = (0.25, 0.75)  # the scores that are counted in words
_SAME_THING = 0.5  # IoU
_COUNTED = 3  # boxes of an image, so that a crowd does not win by numbers alone
_RARE = 0.5  # of the mean number of predictions in a class
_WHY = (
    "{unsure:# prediction has|# predictions have} an uncertain score",
    "the models disagree on {disputed:# box|# boxes}",
    "{rare} is rare, with {rare_count:# prediction|# predictions}",
)


@dataclass(frozen=True, eq=False)
class Worth:
    """Each array has a row for each image."""

    data: Dataset
    parts: Floats  # (images, 3), from 0 to 1: uncertainty, disagreement and rarity
    counts: Ints  # (images, 3): uncertain boxes, disputed boxes, and the predictions of the rare class
    rare_class: Ints
    duplicate_of: Ints  # the image that stands for it, or -1
    signals: int  # how many of the parts apply

    @property
    def value(self) -> Floats:
        """NaN for a near-duplicate."""
        return np.where(self.duplicate_of < 0, self.parts.sum(axis=1) / self.signals, np.nan)

    @property
    def reason(self) -> Ints:
        """The main one, as a position in `REASONS`."""
        parts = self.parts * (self.counts > 0)
        own = np.where(parts.any(axis=1), parts.argmax(axis=1), REASONS.index(""))
        return np.where(self.duplicate_of < 0, own, REASONS.index("duplicate"))

    def why(self, image: int) -> str:
        if (twin := self.duplicate_of[image]) >= 0:
            return f"a near-duplicate of {self.data.images.names[twin]}"
        values = dict(zip(("unsure", "disputed", "rare_count"), self.counts[image].tolist(), strict=True))
        values["rare"] = self.data.classes[self.rare_class[image]] if values["rare_count"] else ""
        strongest = [part for part in np.argsort(-self.parts[image]).tolist() if self.counts[image, part]]
        return "; ".join(sentence(_WHY[part], **values) for part in strongest) or "nothing stands out"

    def skipping(self, groups: Groups, checked: Bools) -> "Worth":
        """One image stands for each group: a checked one, or else the one that is worth most."""
        duplicate_of, total = np.full(len(checked), -1), self.parts.sum(axis=1)
        for group in groups:
            first = max(group, key=lambda image: (checked[image], total[image]))
            duplicate_of[[image for image in group if image != first and not checked[image]]] = first
        return replace(self, duplicate_of=duplicate_of)


def worth_of(models: Sequence[Evaluation], model: int = 0) -> Worth:
    """By the scores of one of the models, and by how the others differ from it."""
    data, every = models[model].data, [_telling(each) for each in models]
    own, images = every.pop(model), len(data.images)
    parts, counts = np.zeros((images, 3)), np.zeros((images, 3), int)

    parts[:, 0] = _strongest(own.image, 1 - np.abs(2 * own.score - 1), images)
    counts[:, 0] = np.bincount(own.image[(own.score >= _UNSURE[0]) & (own.score <= _UNSURE[1])], None, images)
    for other in every:
        image, gap, disputed = _differences(own, other, Geometry(data))
        differ = _strongest(image, gap, images)
        more = differ > parts[:, 1]
        parts[more, 1], counts[more, 1] = differ[more], np.bincount(image[disputed], None, images)[more]

    sure = own.take(own.score >= DEFAULT_CONF)
    sizes, rare_class = np.bincount(sure.label), np.zeros(images, int)
    usual = len(sure) / max(len(np.flatnonzero(sizes)), 1)
    rarity = (1 - sizes[sure.label] / (_RARE * usual)) * np.sqrt(sure.score)
    rarest = np.flatnonzero(rarity > 0)
    rarest = rarest[best_first(sure.image[rarest], rarity[rarest])]
    image, first = np.unique(sure.image[rarest], return_index=True)
    rare_class[image], parts[image, 2] = sure.label[rarest[first]], rarity[rarest[first]]
    counts[image, 2] = sizes[rare_class[image]]
    return Worth(data, parts, counts, rare_class, np.full(images, -1), 2 + bool(every))


def _telling(model: Evaluation) -> Predictions:
    """The predictions that NMS leaves and that are more than noise, with scores from 0 to 1."""
    found, rows = model.data.predictions, model.ranking.rows
    score = found.score
    if score.min(initial=0) < 0 or score.max(initial=1) > 1:
        score = (score - score.min()) / max(np.ptp(score), 1e-9)
    boxes = Predictions(found.image, found.label, found.xywh, score)
    return boxes.take(rows[score[rows] >= _NOISE])


def _strongest(image: Ints, values: Floats, images: int) -> Floats:
    """For each image, the mean of its few largest values. Those that it lacks count as 0."""
    order = best_first(image, values)
    image, values = image[order], values[order]
    counted = np.arange(len(image)) - np.searchsorted(image, image) < _COUNTED
    return np.bincount(image[counted], values[counted], images) / _COUNTED


def _differences(one: Predictions, other: Predictions, geometry: Geometry) -> tuple[Ints, Floats, Bools]:
    """For each box of both: its image, how far it outscores the other model there, and if it is alone."""
    pairs = find_overlaps(one, other, geometry, _SAME_THING, limited=False)
    answers = np.zeros(len(one) + len(other))
    np.maximum.at(answers, pairs.pred, other.score[pairs.obj])
    np.maximum.at(answers, len(one) + pairs.obj, one.score[pairs.pred])
    score = np.append(one.score, other.score)
    alone = (score >= DEFAULT_CONF) & (answers < DEFAULT_CONF)
    return np.append(one.image, other.image), (score - answers) * alone, alone

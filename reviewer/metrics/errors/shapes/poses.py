"""Each keypoint of a pair by itself, and as it would be with left and right exchanged."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, ratio
from reviewer.core.dataset import Predictions
from reviewer.core.shapes.table import Shapes
from reviewer.metrics.errors.shapes.memo import PairMemo
from reviewer.metrics.geometries.keypoints import Keypoints


class Points(NamedTuple):
    """Each is (pairs, the most points), and NaN where the object's point is not labelled."""

    similarity: Floats  # the point's own term of OKS
    twin_similarity: Floats  # that of the predicted point on the other side of the body
    distance: Floats  # pixels

    @property
    def labelled(self) -> Bools:
        return ~np.isnan(self.similarity)

    def wrong(self, least: float) -> Bools:
        return self.similarity < least

    def swapped(self, least: float) -> Bools:
        """The prediction has the point wrong, and has its twin where the point should be."""
        return self.wrong(least) & (self.twin_similarity >= least)


class Poses:
    def __init__(self, geometry: Keypoints) -> None:
        self._geometry, data = geometry, geometry.data
        self.names: dict[int, tuple[str, ...]] = {}  # of the points of each class that has any
        self._mirror = np.tile(np.arange(geometry.sigmas.shape[1]), (len(data.classes), 1))
        for label in np.flatnonzero(geometry.counts).tolist():
            skeleton = data.skeleton(label, count := int(geometry.counts[label]))
            self.names[label], self._mirror[label, :count] = skeleton.names, skeleton.mirror
        self.has_twins = bool((self._mirror != np.arange(self._mirror.shape[1])).any())
        self._points = PairMemo(self._measure)
        self.unswapped_oks = PairMemo(self._unswapped_oks)

    def points(self, pred: Ints, obj: Ints) -> Points:
        return Points(*self._points(pred, obj).swapaxes(0, 1))

    def mirrored(self, pred: Ints) -> Predictions:
        """These predictions, with every point and its twin exchanged."""
        found = self._geometry.data.predictions
        points, twins = self._geometry.points(found, pred)[0], self._mirror[found.label[pred]]
        exchanged = np.take_along_axis(points, twins[..., None], axis=1)
        return replace(replace(found, shapes=None).take(pred), shapes=Shapes(keypoints=exchanged))

    def _measure(self, pred: Ints, obj: Ints) -> Floats:
        geometry, data = self._geometry, self._geometry.data
        found, (true, labelled) = (
            geometry.points(data.predictions, pred)[0],
            geometry.points(data.objects, obj),
        )
        twins = np.take_along_axis(found, self._mirror[data.objects.label[obj], :, None], axis=1)
        own, other = (((each[..., :2] - true[..., :2]) ** 2).sum(axis=2) for each in (found, twins))
        spreads = geometry.spreads(data.objects, obj)
        # A point that the prediction lacks is wrong, and has no distance.
        similarities = (np.nan_to_num(np.exp(-each / spreads)) for each in (own, other))
        return np.where(labelled[:, None], np.stack([*similarities, np.sqrt(own)], axis=1), np.nan)

    def _unswapped_oks(self, pred: Ints, obj: Ints) -> Floats:
        """With those twins exchanged that fit better so. Often only the arms or the legs are swapped."""
        points, twins = self.points(pred, obj), self._mirror[self._geometry.data.objects.label[obj]]
        gain = np.nan_to_num(points.twin_similarity - points.similarity)
        exchanged = gain + np.take_along_axis(gain, twins, axis=1) > 0
        best = np.where(exchanged, points.twin_similarity, points.similarity)
        return ratio(np.nansum(best, axis=1), points.labelled.sum(axis=1))

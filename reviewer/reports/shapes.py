"""The errors of shape as figures and tables, and the boxes behind their numbers."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, ratio
from reviewer.core.cached import cached_property
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.errors.shapes.angles import ANGLE_EDGES, angle_bands
from reviewer.metrics.errors.shapes.errors import ShapeErrors
from reviewer.metrics.overlaps.search import Pairs
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table, Text, records, take
from reviewer.reports.figures import decimal, degrees, percent

_BOX_ONLY = {
    "mask": "The box fits, but the mask does not",
    "rotated": "The box fits upright, but not rotated",
    "keypoints": "The box fits, but the keypoints do not",
}


class ShapeReport:
    """Of all classes, or the chosen ones. `table` is what users of this kind of shape ask for first."""

    name: str  # of the table, in JSON

    def __init__(self, point: OperatingPoint, errors: ShapeErrors, labels: Ints | None) -> None:
        self._point, self._errors, self._labels = point, errors, labels
        self.geometry = errors.measures.name

    def _chosen(self, pairs: Pairs) -> Pairs:
        labels = self._point.data.objects.label
        return pairs if self._labels is None else pairs[np.isin(labels[pairs.obj], self._labels)]

    @cached_property
    def counts(self) -> dict[str, tuple[str, Ints]]:
        """By its key, the title of each count and its predictions."""
        box_only = _BOX_ONLY[self.geometry], self._chosen(self._errors.box_only).pred
        return {"box_only": box_only} | self._more_counts()

    def _more_counts(self) -> dict[str, tuple[str, Ints]]:
        return {}

    @cached_property
    def table(self) -> Table:
        return take(*self.rows)

    @cached_property
    def rows(self) -> tuple[Table, Ints]:
        """The table with a row for all that there could be, whatever the thresholds, and those to show."""
        raise NotImplementedError

    def boxes(self, row: int, key: str) -> Ints:
        """The predictions behind a cell of `rows`."""
        raise NotImplementedError

    @property
    def means(self) -> dict[str, float | None]:
        raise NotImplementedError

    @property
    def lead(self) -> str:
        """The `means` in a line."""
        raise NotImplementedError

    def figures(self) -> dict[str, Any]:
        counts = {key: len(rows) for key, (_, rows) in self.counts.items()}
        return {"geometry": self.geometry, **counts, **self.means, self.name: records(self.table)}


class MaskReport(ShapeReport):
    name = "masks"

    @cached_property
    def _matches(self) -> tuple[Pairs, Floats]:
        pairs = self._chosen(self._errors.matches)
        return pairs, self._errors.measures.box_iou(pairs.pred, pairs.obj)

    @cached_property
    def rows(self) -> tuple[Table, Ints]:
        data, (pairs, box_iou) = self._point.data, self._matches

        def by_class(pred: Ints, weights: Floats | None = None) -> Any:
            return np.bincount(data.predictions.label[pred], weights, len(data.classes))

        matches, box_only = by_class(pairs.pred), by_class(self.counts["box_only"][1])
        table: Table = {
            "class": Text.of(data.classes),
            "tp": matches,
            "box_iou": ratio(by_class(pairs.pred, box_iou), matches),
            "mask_iou": ratio(by_class(pairs.pred, pairs.iou), matches),
            "box_only": box_only,
        }
        return table, np.flatnonzero(matches + box_only)

    def boxes(self, row: int, key: str) -> Ints:
        pred = self.counts[key][1] if key == "box_only" else self._matches[0].pred
        return pred.compress(self._point.data.predictions.label[pred] == row)

    @property
    def means(self) -> dict[str, float | None]:
        pairs, box_iou = self._matches
        return {"box_iou": defined_mean(box_iou), "mask_iou": defined_mean(pairs.iou)}

    @property
    def lead(self) -> str:
        return "Mean IoU of the matches: boxes {}, masks {}".format(*map(decimal, self.means.values()))


class AngleReport(ShapeReport):
    name = "angles"

    @cached_property
    def _matches(self) -> tuple[Ints, Floats]:
        pairs = self._chosen(self._errors.matches)
        return pairs.pred, self._errors.measures.angle_error(pairs.pred, pairs.obj)

    @cached_property
    def rows(self) -> tuple[Table, Ints]:
        names = [f"{low}° to {high}°" for low, high in pairwise(ANGLE_EDGES)]
        counts = np.bincount(angle_bands(self._matches[1]) + 1, minlength=len(names) + 1)[1:]
        shares = ratio(counts, np.full(len(counts), counts.sum()))
        table: Table = {"angle_band": Text.of(names), "tp": counts, "share": shares}
        return table, np.arange(len(names) if counts.any() else 0)

    def boxes(self, row: int, key: str) -> Ints:
        return self._matches[0].compress(angle_bands(self._matches[1]) == row)

    @property
    def means(self) -> dict[str, float | None]:
        errors = self._matches[1][~np.isnan(self._matches[1])]
        median = float(np.median(errors)) if len(errors) else None
        return {"mean_angle_error": defined_mean(errors), "median_angle_error": median}

    @property
    def lead(self) -> str:
        if self._point.data.images.relative.all():
            return "Angles need the pictures' sizes, which are unknown"
        return "Angle error of the matches: mean {}, median {}".format(*map(degrees, self.means.values()))


class KeypointReport(ShapeReport):
    name = "keypoints"

    @cached_property
    def _poses(self) -> Pairs:
        return self._chosen(self._errors.poses)

    @cached_property
    def _points(self) -> tuple[dict[str, Bools], Floats]:
        """Each (poses, the most points): which are of each kind, and their distances."""
        points = self._errors.measures.poses.points(self._poses.pred, self._poses.obj)
        least = self._point.iou
        kinds = {"labelled": points.labelled, "wrong": points.wrong(least), "swapped": points.swapped(least)}
        return kinds, points.distance

    def _more_counts(self) -> dict[str, tuple[str, Ints]]:
        if not self._errors.measures.poses.has_twins:
            return {}
        swapped = self._poses.pred[self._points[0]["swapped"].any(axis=1)]
        failed = self._chosen(self._errors.failed_by_swap).pred
        return {
            "swapped_poses": ("Poses with left and right swapped", swapped),
            "failed_by_swap": ("Poses that fail for that alone", failed),
        }

    @cached_property
    def _cells(self) -> Ints:
        """(rows, 2): the class and the point of each row."""
        names = self._errors.measures.poses.names
        cells = [(label, point) for label, each in names.items() for point in range(len(each))]
        return np.array(cells, np.intp).reshape(-1, 2)

    @cached_property
    def rows(self) -> tuple[Table, Ints]:
        data, names, (kinds, distance) = self._point.data, self._errors.measures.poses.names, self._points
        most, (label, point) = distance.shape[1], self._cells.T
        cells = (data.objects.label[self._poses.obj, None] * most + np.arange(most)).ravel()

        def summed(values: Floats | Bools) -> Any:
            return np.bincount(cells, values.ravel(), len(data.classes) * most)[label * most + point]

        labelled, wrong, swapped = (summed(marks).astype(np.intp) for marks in kinds.values())
        table: Table = {
            "class": Text(data.classes, label),
            "keypoint": Text.of([name for each in names.values() for name in each]),
            "labelled": labelled,
            "accuracy": ratio(labelled - wrong, labelled),
            "wrong": wrong,
            "swapped": swapped,
            "distance": ratio(summed(np.nan_to_num(distance)), summed(~np.isnan(distance))),
        }
        return table, np.flatnonzero(np.isin(label, data.objects.label[self._poses.obj]))

    def boxes(self, row: int, key: str) -> Ints:
        (label, point), kinds = self._cells[row], self._points[0]
        of_class = self._point.data.objects.label[self._poses.obj] == label
        return self._poses.pred.compress(of_class & kinds.get(key, kinds["wrong"])[:, point])

    @property
    def means(self) -> dict[str, float | None]:
        labelled, wrong = (int(np.count_nonzero(self._points[0][kind])) for kind in ("labelled", "wrong"))
        return {"accuracy": 1 - wrong / labelled if labelled else None}

    @property
    def lead(self) -> str:
        return f"Keypoints that reach OKS {self._point.iou:.2f}: {percent(self.means['accuracy'])}"


_REPORTS: dict[str, Callable[[OperatingPoint, ShapeErrors, Ints | None], ShapeReport]] = {
    "mask": MaskReport,
    "rotated": AngleReport,
    "keypoints": KeypointReport,
}


def shape_report(point: OperatingPoint, errors: ShapeErrors, labels: Ints | None = None) -> ShapeReport:
    """With its measuring done. Raises `InputError` at a faulty shape."""
    report = _REPORTS[errors.measures.name](point, errors, labels)
    report.counts, report.table  # noqa: B018
    return report

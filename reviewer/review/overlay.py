"""A review's entries, laid over one model's dataset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.source import Progress, no_progress
from reviewer.metrics.outcomes import Selection
from reviewer.review.places import Places, as_tuple, overlaps
from reviewer.review.steps import reported
from reviewer.review.verdicts import Entry, Place, Xywh

_ALREADY_THERE = 0.8  # the IoU from which a box to be added is a label that its class already has
_AGREES = 0.5  # the IoU from which a prediction is the one that a corrected label answers
_NO_IMAGE = "the image is not in the data"


@dataclass(frozen=True)
class Fit:
    """Where an entry lands. Each index is -1 where there is none."""

    entry: Entry
    image: int
    obj: int = -1
    pred: int = -1  # the prediction that it is about, or that answers to the label
    problem: str = ""  # why it no longer fits, and so has no effect


class Review:
    """It never changes: `updated` gives another, and works only on the images that are touched."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.places = data, Places(data)
        self.entries: dict[Place, Entry] = {}
        self._fits: dict[int, list[Fit]] = {}  # by image
        self.checked = np.zeros(len(data.images), bool)
        self._judged = {True: np.zeros(len(data.objects), bool), False: np.zeros(len(data.predictions), bool)}

    def updated(self, entries: Iterable[Entry], progress: Progress = no_progress) -> "Review":
        news: dict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            news[self.places.image(entry.place.image)].append(entry)
        if not news:
            return self
        other = copy(self)
        other.entries, other._fits = dict(self.entries), dict(self._fits)
        other.checked = self.checked.copy()
        other._judged = {side: judged.copy() for side, judged in self._judged.items()}
        for image, changes in reported(news.items(), "Applying the verdicts", progress):
            other._refit(image, changes)
        return other

    def _refit(self, image: int, changes: list[Entry]) -> None:
        entries = {fit.entry.place: fit.entry for fit in self.fits_in(image)}
        for entry in changes:
            for table in (entries, self.entries):
                table.pop(entry.place, None)
                if entry:
                    table[entry.place] = entry
        if image < 0:
            self._fits[image] = [Fit(entry, image, problem=_NO_IMAGE) for entry in entries.values()]
            return
        self._mark(image, False)
        fits = [self._fit(entry, image) for entry in entries.values()]
        self._fits[image] = list(self._without_repeats(fits, image))
        self._mark(image, True)

    def _mark(self, image: int, on: bool) -> None:
        for fit in self.fits_in(image):
            if fit.entry.verdict and not fit.problem:
                if fit.entry.place.side == "image":
                    self.checked[image] = on
                if fit.obj >= 0:
                    self._judged[True][fit.obj] = on
                if fit.pred >= 0:
                    self._judged[False][fit.pred] = on

    def _fit(self, entry: Entry, image: int) -> Fit:
        place, images, row = entry.place, self.data.images, self.places.row(entry.place)
        if place.side == "object" and row < 0:
            return Fit(entry, image, problem="the truth has no such object")
        in_fractions = max(entry.xywh) <= 1.5
        if entry.adds and (images.sizes[image, 0] > 2 if in_fractions else images.relative[image]):
            return Fit(entry, image, problem="one of the box and its image is in fractions, one in pixels")
        obj, pred = (row, -1) if place.side == "object" else (-1, row)
        if pred < 0 and entry.corrects and not entry.removes:
            pred = self._best_prediction(image, entry.label, entry.xywh)
        if pred < 0 and entry.corrects and obj >= 0:
            # The prediction that found the label as it was, unless another label explains it too.
            found = self._best_prediction(image, place.label, place.xywh)
            if (
                found >= 0
                and len(self._on(True, image, place.label, as_tuple(self.data.predictions.xywh[found]))) == 1
            ):
                pred = found
        return Fit(entry, image, obj, pred)

    def _on(self, is_object: bool, image: int, label: str, xywh: Xywh) -> Ints:
        """The rows of one side and class that agree with a box."""
        boxes, rows = self.places.side(is_object), self.places.in_image(is_object, image)
        rows = rows[boxes.label[rows] == self.places.label(label)]
        return np.compress(overlaps(xywh, boxes.xywh[rows]) >= _AGREES, rows) if len(rows) else rows

    def _best_prediction(self, image: int, label: str, xywh: Xywh) -> int:
        rows = self._on(False, image, label, xywh)
        return int(rows[self.data.predictions.score[rows].argmax()]) if len(rows) else -1

    def _without_repeats(self, fits: list[Fit], image: int) -> Iterator[Fit]:
        """Two models may find one missing object, or the truth may have gained it since. It counts once."""
        objects, on_objects = self.data.objects, {fit.obj: fit for fit in fits if fit.obj >= 0}
        labels = [
            fit.entry for fit in on_objects.values() if not (fit.entry.removes or objects.crowd[fit.obj])
        ]
        for fit in fits:
            entry = fit.entry
            if fit.obj >= 0 and on_objects[fit.obj] is not fit:
                fit = replace(fit, problem="a later verdict is on the same object")
            elif entry.verdict == "missing_label" and not fit.problem:
                rows = self.places.in_image(True, image)
                rows = rows[~objects.crowd[rows] & (objects.label[rows] == self.places.label(entry.label))]
                untouched = objects.xywh[[row for row in rows.tolist() if row not in on_objects]]
                boxes = np.vstack([untouched, *(each.xywh for each in labels if each.label == entry.label)])
                if overlaps(entry.xywh, boxes).max(initial=0) >= _ALREADY_THERE:
                    fit = replace(fit, problem="that object has a label already")
                else:
                    labels.append(entry)
            yield fit

    def fits_in(self, image: int) -> list[Fit]:
        return self._fits.get(image, [])

    @property
    def fits(self) -> list[Fit]:
        """By image."""
        return [fit for image in sorted(self._fits) for fit in self._fits[image]]

    @property
    def corrections(self) -> list[Fit]:
        """The `fits` that change the truth."""
        return [fit for fit in self.fits if fit.entry.corrects and not fit.problem]

    @property
    def misfits(self) -> list[Fit]:
        return [fit for fits in self._fits.values() for fit in fits if fit.problem]

    def fit_of(self, entry: Entry) -> Fit:
        """Of one of `entries`."""
        if (image := self.places.image(entry.place.image)) < 0:
            return Fit(entry, image, problem=_NO_IMAGE)
        return next(fit for fit in self.fits_in(image) if fit.entry == entry)

    def on_box(self, is_object: bool, row: int) -> Entry | None:
        """A prediction with no verdict of its own has that of the corrected label that it agrees with."""
        fits = self.fits_in(int(self.places.side(is_object).image[row]))
        entries = [f.entry for f in fits if (f.obj if is_object else f.pred) == row and not f.problem]
        return max(entries, key=lambda e: (bool(e.verdict), e.place.side == "prediction"), default=None)

    def entry_at(self, place: Place) -> Entry:
        """The entry of this very place, however it was rounded when that was made; or else an empty one."""
        row, image = self.places.row(place), self.places.image(place.image)
        if image < 0:
            return self.entries.get(place, Entry(place))
        for fit in reversed(self.fits_in(image)):
            other = fit.entry.place
            if other.side == place.side and (
                self.places.row(other) == row if row >= 0 else self._same(other, place, image)
            ):
                return fit.entry
        return Entry(place if row < 0 else self.places.of_box(place.side == "object", row))

    def _same(self, a: Place, b: Place, image: int) -> bool:
        return (a.label, a.copy) == (b.label, b.copy) and np.allclose(
            a.xywh, b.xywh, 0, self.places.tolerance(image)
        )

    def _done(self, is_object: bool, rows: Ints) -> Bools:
        result: Bools = self._judged[is_object][rows] | self.checked[self.places.side(is_object).image[rows]]
        return result

    def reviewed(self, is_object: Bools, rows: Ints) -> Bools:
        """Which of these boxes have a verdict, or are in an image that has been checked."""
        done = np.empty(len(rows), bool)
        for side in (True, False):
            which = np.flatnonzero(is_object == side)
            done[which] = self._done(side, rows[which])
        return done

    def unreviewed(self, boxes: Selection) -> Selection:
        rows, objects = boxes.predictions, boxes.objects
        return Selection(rows[~self._done(False, rows)], objects[~self._done(True, objects)])

    def notes(self) -> list[Note]:
        return [
            Note(
                "verdicts-unfit",
                f"No effect, as {fit.problem}: {fit.entry.summary or 'note'} on {fit.entry.place}.",
            )
            for fit in self.misfits
        ]

"""A review's entries, laid over one model's dataset."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from copy import copy
from itertools import count

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.source import Progress, no_progress
from reviewer.metrics.outcomes import Selection
from reviewer.review.fitting import Fit, fitted
from reviewer.review.image_fits import ImageFits
from reviewer.review.places import Places
from reviewer.review.recognition import Recogniser
from reviewer.review.steps import reported
from reviewer.review.verdicts import Entry, Place

_NOTHING = ImageFits({}, {})


class Review:
    """It never changes: `updated` gives another, and works only on the entries that are given."""

    def __init__(self, data: Dataset, recogniser: Recogniser | None = None) -> None:
        self.data, self.places = data, Places(data)
        self.recogniser = recogniser or Recogniser(self.places)
        self.entries: dict[Place, Entry] = {}
        self._images: dict[int, ImageFits] = {}
        self.checked = np.zeros(len(data.images), bool)
        self._judged = {True: np.zeros(len(data.objects), bool), False: np.zeros(len(data.predictions), bool)}

    @staticmethod
    def of_models(datasets: Sequence[Dataset]) -> list["Review"]:
        """An empty one for each of several datasets that share their truth."""
        first = Review(datasets[0])
        return [first, *(Review(data, first.recogniser) for data in datasets[1:])]

    def updated(self, entries: Iterable[Entry], progress: Progress = no_progress) -> "Review":
        if not (entries := list(entries)):
            return self
        other = copy(self)
        other.entries, other._images = dict(self.entries), dict(self._images)
        other.checked = self.checked.copy()
        other._judged = {side: judged.copy() for side, judged in self._judged.items()}
        news: dict[int, list[Fit]] = defaultdict(list)
        for entry in reported(entries, "Applying the verdicts", progress):
            other.entries.pop(entry.place, None)
            if entry:
                other.entries[entry.place] = entry
            fit = fitted(entry, self.places, self.recogniser)
            news[fit.image].append(fit)
        for image, fits in reported(news.items(), "Applying the verdicts", progress):
            other._mark(image, False)
            other._images[image] = self._in(image).updated(fits, self.places)
            other._mark(image, True)
        return other

    def _in(self, image: int) -> ImageFits:
        return self._images.get(image, _NOTHING)

    def _mark(self, image: int, on: bool) -> None:
        fits = [fit for fit in self.fits_in(image) if fit.entry.verdict and not fit.problem]
        if any(fit.entry.place.side == "image" for fit in fits):
            self.checked[image] = on
        self._judged[True][[fit.obj for fit in fits if fit.obj >= 0]] = on
        self._judged[False][[fit.pred for fit in fits if fit.pred >= 0]] = on

    def fits_in(self, image: int) -> Collection[Fit]:
        """Oldest first."""
        return self._in(image).fits.values()

    @property
    def fits(self) -> list[Fit]:
        """By image."""
        return [fit for image in sorted(self._images) for fit in self.fits_in(image)]

    @property
    def corrections(self) -> list[Fit]:
        """The `fits` that change the truth."""
        return [fit for fit in self.fits if fit.entry.corrects and not fit.problem]

    @property
    def misfits(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.problem]

    def fit_of(self, entry: Entry) -> Fit:
        """Of one of `entries`."""
        return self._in(self.places.image(entry.place.image)).fits[entry.place]

    def sets_aside(self, entry: Entry) -> bool:
        """Whether an entry was given on another picture than its image now has, or in another frame."""
        return self.places.image(entry.place.image) >= 0 and bool(self.recogniser.doubt(entry))

    def on_box(self, is_object: bool, row: int) -> Entry | None:
        """A prediction with no verdict of its own has that of the corrected label that it agrees with."""
        entries = self._in(int(self.places.side(is_object).image[row])).on_boxes.get((is_object, row), ())
        return max(entries, key=lambda e: (bool(e.verdict), e.place.side == "prediction"), default=None)

    def entry_at(self, place: Place) -> Entry:
        """The entry of this very place, however it was rounded when that was made; or else an empty one.

        An entry that is set aside is not of this place.
        """
        row, image = self.places.row(place), self.places.image(place.image)
        if image < 0:
            return self.entries.get(place, Entry(place))
        if entry := self._in(image).entry_at(place, row, self.places.tolerance(image)):
            return entry
        own = place if row < 0 else self.places.of_box(place.side == "object", row)
        return Entry(unused(own, self.entries))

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
                "{text}",
                text=f"No effect, as {fit.problem}: {fit.entry.summary or 'note'} on {fit.entry.place}.",
            )
            for fit in self.misfits
        ]


def unused(place: Place, taken: Container[Place]) -> Place:
    """The first generation of a place that is not taken."""
    return next(each for nth in count() if (each := place._replace(generation=nth)) not in taken)

"""The entries of one image, taken together."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.cached import cached_property
from reviewer.review.box_index import BoxIndex
from reviewer.review.fitting import ALREADY_THERE, Fit
from reviewer.review.places import Places
from reviewer.review.verdicts import Entry, Place


@dataclass(frozen=True, eq=False)
class ImageFits:
    """Both mappings are oldest first."""

    alone: Mapping[Place, Fit]  # as each would be without the others
    fits: Mapping[Place, Fit]

    def updated(self, news: Sequence[Fit], places: Places) -> "ImageFits":
        alone = dict(self.alone)
        for fit in news:
            alone.pop(fit.entry.place, None)
            if fit.entry:
                alone[fit.entry.place] = fit
        latest = {fit.obj: fit for fit in alone.values() if fit.obj >= 0}
        fits = {
            place: replace(fit, problem="a later verdict is on the same object")
            if fit.obj >= 0 and latest[fit.obj] is not fit
            else fit
            for place, fit in alone.items()
        }
        # An added box gives way to labels and to older additions, so it stays as it was unless one changes.
        kept = {place: self.fits[place] for place, fit in self.alone.items() if alone.get(place) is fit}
        objects = {fit.obj for fit in news if fit.obj >= 0}
        changed = [fit for place, fit in self.alone.items() if place not in kept or fit.obj in objects]
        changed += [fit for fit in news if fit.obj >= 0]
        settled = {place: fit for place, fit in kept.items() if fit.entry.adds}
        if _any_overlap(changed, settled.values()):
            settled = {}
        return ImageFits(alone, fits | settled | _repeats(fits.values(), settled, places))

    @cached_property
    def on_boxes(self) -> Mapping[tuple[bool, int], list[Entry]]:
        """The entries that have effect, by whether a box is an object and by its row."""
        entries = defaultdict(list)
        for fit in self.fits.values():
            for is_object, row in ((True, fit.obj), (False, fit.pred)):
                if row >= 0 and not fit.problem:
                    entries[is_object, row].append(fit.entry)
        return entries

    @cached_property
    def _by_row(self) -> dict[tuple[str, int], Entry]:
        return {(place.side, fit.row): fit.entry for place, fit in self.fits.items() if fit.row >= 0}

    @cached_property
    def _rowless(self) -> tuple[list[Entry], BoxIndex]:
        entries = [fit.entry for fit in self.fits.values() if fit.row < 0 and not fit.set_aside]
        return entries, BoxIndex(np.reshape([entry.place.xywh for entry in entries], (-1, 4)))

    def entry_at(self, place: Place, row: int, tolerance: float) -> Entry | None:
        """`row` is that of the place's box, or -1."""
        if row >= 0:
            return self._by_row.get((place.side, row))
        entries, index = self._rowless
        near = (entries[nth] for nth in index.equal_to(place.xywh, tolerance)[0][::-1])
        kind = (place.side, place.label, place.copy)
        return next((e for e in near if (e.place.side, e.place.label, e.place.copy) == kind), None)


def _any_overlap(changed: Sequence[Fit], added: Collection[Fit]) -> bool:
    """Whether a label, as it was or as it is corrected, lies on an added box."""
    boxes = {box for fit in changed if fit.entry.corrects for box in (fit.entry.place.xywh, fit.box) if box}
    if not boxes or not added:
        return False
    index = BoxIndex(np.array([fit.box or fit.entry.xywh for fit in added]))
    return any(len(index.overlapping(box, ALREADY_THERE * 0.9)[0]) for box in boxes)  # a place may be rounded


def _repeats(fits: Collection[Fit], settled: Mapping[Place, Fit], places: Places) -> dict[Place, Fit]:
    """Two models may find one missing object, or the truth may have gained it since. It counts once.

    The result holds the additions that repeat a label. Those in `settled` are not looked at again.
    """
    added = [fit for fit in fits if fit.entry.verdict == "missing_label" and not fit.problem]
    if all(fit.entry.place in settled for fit in added):
        return {}
    crowd = places.data.objects.crowd
    corrected = {fit.obj: fit for fit in fits if fit.obj >= 0 and fit.entry.corrects and not fit.problem}
    labels = [*added, *(fit for fit in corrected.values() if not (fit.entry.removes or crowd[fit.obj]))]
    boxes = [fit.box or fit.entry.xywh for fit in labels]
    index, counts = BoxIndex(np.array(boxes)), np.arange(len(labels)) >= len(added)
    repeats = {}
    for nth, fit in enumerate(added):
        place, label = fit.entry.place, fit.entry.label
        if place in settled:
            counts[nth] = not settled[place].problem
            continue
        rows = places.overlapping(True, fit.image, label, boxes[nth], ALREADY_THERE)
        near, _ = index.overlapping(boxes[nth], ALREADY_THERE)
        if any(row not in corrected for row in rows[~crowd[rows]].tolist()) or any(
            labels[other].entry.label == label for other in near[counts[near]]
        ):
            repeats[place] = replace(fit, problem="that object has a label already")
        else:
            counts[nth] = True
    return repeats

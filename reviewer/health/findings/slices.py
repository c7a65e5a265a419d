"""The slices in which the model does worse than their classes, other slices and chance explain."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.progress import Progress
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import LEAST_IMAGES, excess_per_image, tail
from reviewer.health.findings.errors import Errors, Fault
from reviewer.health.findings.faults import WORDING
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.groups import Side, Weakness
from reviewer.metrics.counts import Totals
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.slices import Slicing
from reviewer.review.tags import slicing_title

# The chance of blaming any slice for its recall, or for its precision, when none is weak.
_RISK = {True: 0.02, False: 0.005}
_MOST = 3  # on each side
_ALIKE = 0.6  # the IoU of two sets of errors that are much the same

_MORE = "Add training images of this kind, and check that their labels are as good as the rest."
_LIGHT = "Add training images like these, or augment with changes of brightness and contrast."
_TURN = "Add training objects of this shape and angle, or augment with rotation."
_REMEDIES = {
    "object size": "Add training objects of this size, or widen the scale augmentation.",
    "aspect ratio": "Add training objects of this shape. If the model has anchors, check that some fit it.",
    "angle": _TURN,
    "objects per image": "Add training images with this many objects. For crowded ones, check the model's "
    "NMS and its limit on detections.",
    "brightness": _LIGHT,
    "contrast": _LIGHT,
    "sharpness": "Add training images like these, or augment with blur.",
}
_SMALLEST = "Train and predict at a higher resolution, or on tiles."


@dataclass(frozen=True, eq=False)
class Blamed:
    title: str
    slicing: Slicing
    slice: int
    rate: float
    failures: float

    def holds(self, side: Side) -> Bools:
        """For each of its trials."""
        result: Bools = side.column(self.slicing.objects, self.slicing.predictions) == self.slice
        return result


def blamed_slices(side: Side, slicings: Mapping[str, Slicing], progress: Progress) -> list[Blamed]:
    """The clearest first. Each is then held equal, so that no other is blamed for the same boxes."""
    side, blamed = side.within_classes(), list[Blamed]()
    tests = {title: _Test(side, title, slicing) for title, slicing in slicings.items()}
    tests = {title: test for title, test in tests.items() if test.slices > 1}
    risk = _RISK[side.is_recall] / max(len(tests), 1)
    while tests and len(blamed) < _MOST:
        progress("Testing the slices", 0, 0)
        passed = [found for test in tests.values() if (found := test.clearest(side, risk))]
        if not passed:
            break
        blamed.append(max(passed, key=lambda found: found[0])[1])
        side = side.split_by(blamed[-1].holds(side))
    return blamed


class _Test:
    """Of one slicing, on one side."""

    def __init__(self, side: Side, title: str, slicing: Slicing) -> None:
        self._title, self._slicing, count = title, slicing, len(slicing.names)
        self._group = side.column(slicing.objects, slicing.predictions)
        self.slices = int(np.count_nonzero(np.bincount(self._group) >= LEAST_IMAGES))
        # Precision also falls where objects are few. So the false alarms must be more for each image too,
        # which means nothing for a slicing of boxes.
        self._most_z: Floats | float = np.inf
        if side.is_recall:
            return
        if (images := slicing.images) is None:
            self.slices = 0
        else:
            false = np.bincount(side.errors.image[side.failures], minlength=len(images))
            self._most_z = excess_per_image(false, images, count)

    def clearest(self, side: Side, risk: float) -> tuple[float, Blamed] | None:
        """With its z. The slicing's `risk` is shared among its slices."""
        found = side.excess(self._group, len(self._slicing.names))
        z = np.minimum(found.z, self._most_z)
        best = int(z.argmax())
        if tail(z[best]) > risk / self.slices:
            return None
        return z[best], Blamed(self._title, self._slicing, best, found.rate[best], found.failures[best])


def slice_findings(
    errors: Errors, slicings: Mapping[str, Slicing], recall: list[Blamed], precision: list[Blamed]
) -> list[Finding]:
    sides: dict[tuple[str, int], dict[str, Blamed]] = {}
    for rate, blamed in (("recall", recall), ("precision", precision)):
        for each in blamed:
            sides.setdefault((each.title, each.slice), {})[rate] = each
    return [_finding(errors, slicings, *key, by_rate) for key, by_rate in sides.items()]


def tag_finding(errors: Errors, name: str, boxes: Selection) -> Finding | None:
    """People tag the errors that they see, so a tag is counted, and not compared with the rest."""
    which = errors.among(boxes)
    if not which.any():
        return None
    template = "Your tag “{name}” is on {misses:# miss|# misses} and {false:# false alarm|# false alarms}."
    sentence = Sentence(template, name=name, misses=errors.misses(which), false=errors.false(which))
    names = {"title": slicing_title(name), "slicing": slicing_title(name), "slice": name}
    return errors.finding("tag", which, sentence, Sentence(_MORE), errors.gain_of(which), **names)


def _of_errors(errors: Errors, slicing: Slicing) -> Ints:
    return errors.boxes.column(slicing.objects, slicing.predictions)


def _finding(
    errors: Errors, slicings: Mapping[str, Slicing], title: str, which: int, by_rate: Mapping[str, Blamed]
) -> Finding:
    slicing = slicings[title]
    name, counts = slicing.names[which], slicing.counts(errors.point)
    excesses = (by_rate[rate].failures if rate in by_rate else 0 for rate in ("recall", "precision"))
    weakness = Weakness(errors, _of_errors(errors, slicing) == which, *excesses)
    others = np.flatnonzero(counts.tp + counts.fp + counts.fn)
    others = others[others != which]
    inside, outside = counts.pooled(np.array([which])), counts.pooled(others)
    where = Sentence("in {name}", name=slicing.names[others[0]]) if len(others) == 1 else "elsewhere"
    gaps = [_gap(rate, inside, outside, where, blamed) for rate, blamed in by_rate.items()]
    sentence = Sentence(
        "{title} “{name}”{alike}: {gaps}{mostly}.",
        title=title,
        name=name,
        alike=_alike({key: each for key, each in slicings.items() if key != title}, slicing, which),
        gaps=gaps[0] if len(gaps) == 1 else Sentence("{first}, and {second}", first=gaps[0], second=gaps[1]),
        mostly=weakness.mostly,
    )
    remedy = _SMALLEST if (title, which) == ("object size", 0) else _REMEDIES.get(title, _MORE)
    if weakness.fault is not None and weakness.fault not in (Fault.MISSED, Fault.LOW_CONFIDENCE):
        remedy = remedy if remedy == _SMALLEST else WORDING[weakness.fault].remedy
    names = {"title": f"{title}: {name}", "slicing": title, "slice": name}
    return errors.finding("slice", weakness.which, sentence, Sentence(remedy), weakness.gain, **names)


def _gap(rate: str, inside: Totals, outside: Totals, where: Sentence | str, blamed: Blamed) -> Sentence:
    here, there = getattr(inside, rate) or 0, getattr(outside, rate) or 0
    template = "{rate} {here:.0%} ({tp:,} of {count:,}) against {there:.0%} {where}"
    if rate == "recall" and abs(there - here - blamed.rate) > blamed.rate / 3:
        template += ", a gap of {points:.0f} points among like objects"
    count = inside.tp + (inside.fn if rate == "recall" else inside.fp)
    values = {"here": here, "there": there, "tp": inside.tp, "count": count, "points": 100 * blamed.rate}
    return Sentence(template, rate=rate, where=where, **values)


def _alike(others: Mapping[str, Slicing], slicing: Slicing, which: int) -> Sentence | str:
    """Names a slice that holds much the same objects, since the data cannot tell which is to blame."""
    inside = slicing.objects == which
    for title, other in others.items() if inside.any() else ():
        shared = np.bincount(other.objects[inside], minlength=len(other.names))
        overlap = shared / (np.bincount(other.objects, minlength=len(shared)) + inside.sum() - shared)
        if overlap.max() >= _ALIKE and 2 * inside.sum() <= len(inside) + 1:
            name = other.names[int(overlap.argmax())]
            return Sentence(" (much the same as {title} “{name}”)", title=title, name=name)
    return ""

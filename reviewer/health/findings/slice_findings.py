"""Puts the weak slices, and the user's tags, into words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.core.wording import Sentence
from reviewer.health.findings.errors import Errors, Fault
from reviewer.health.findings.faults import WORDING
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.groups import Side, Weakness
from reviewer.health.findings.slices import Blamed, holding_equal
from reviewer.metrics.counts import Counts
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.slices import Slicing
from reviewer.review.tags import slicing_title

_ALIKE = 0.6  # the IoU of two sets of objects that are much the same

_MORE = "Add training images of this kind, and check that their labels are as good as the rest."
_LIGHT = "Add training images like these, or augment with changes of brightness and contrast."
_REMEDIES = {
    "object size": "Add training objects of this size, or widen the scale augmentation.",
    "aspect ratio": "Add training objects of this shape. If the model has anchors, check that some fit it.",
    "angle": "Add training objects at this angle, or augment with rotation.",
    "objects per image": "Add training images with this many objects. For crowded ones, check the model's "
    "NMS and its limit on detections.",
    "brightness": _LIGHT,
    "contrast": _LIGHT,
    "sharpness": "Add training images like these, or augment with blur.",
}
_SMALLEST = "Train and predict at a higher resolution, or on tiles."


class _Gap(NamedTuple):
    """Between the blamed slices of one slicing and like boxes in the others."""

    slices: list[int]  # the clearest first
    rate: float
    failures: float


def slice_findings(
    errors: Errors, slicings: Mapping[str, Slicing], blamed: Sequence[tuple[Side, Sequence[Blamed]]]
) -> list[Finding]:
    """The weak slices of one slicing make one finding. So do a slice's recall and its precision."""
    gaps: dict[tuple[str, int], dict[str, _Gap]] = {}
    for side, found in blamed:
        side = side.within_classes()
        for title in dict.fromkeys(each.title for each in found):
            own = [each for each in found if each.title == title]
            excess = side.trials.excess(np.any([each.holds(side) for each in own], axis=0).astype(int), 2)
            gap = _Gap([each.slice for each in own], excess.rate[1], excess.failures[1])
            if gap.failures:
                gaps.setdefault((title, own[0].slice), {})["recall" if side.is_recall else "precision"] = gap
            side = holding_equal(side, own)
    return [_finding(errors, slicings, *key, by_rate) for key, by_rate in gaps.items()]


def tag_finding(errors: Errors, name: str, boxes: Selection) -> Finding | None:
    """People tag the errors that they see, so a tag is counted, and not compared with the rest."""
    which = errors.among(boxes)
    if not which.any():
        return None
    misses, false = errors.misses(which), errors.false(which)
    parts = ["{misses:# miss|# misses}"] * bool(misses) + ["{false:# false alarm|# false alarms}"] * bool(
        false
    )
    sentence = Sentence(
        "Your tag “{name}” is on " + " and ".join(parts) + ".", name=name, misses=misses, false=false
    )
    names = {"title": slicing_title(name), "slicing": slicing_title(name), "slice": name}
    return errors.finding("tag", which, sentence, Sentence(_MORE), errors.gain_of(which), **names)


def _finding(
    errors: Errors, slicings: Mapping[str, Slicing], title: str, first: int, gaps: Mapping[str, _Gap]
) -> Finding:
    slicing = slicings[title]
    name, weak = slicing.names[first], sorted({each for gap in gaps.values() for each in gap.slices})
    inside = np.isin(errors.boxes.column(slicing.objects, slicing.predictions), weak)
    excesses = (gaps[rate].failures if rate in gaps else 0 for rate in ("recall", "precision"))
    weakness, counts = Weakness(errors, inside, *excesses), slicing.counts(errors.point)
    parts = [_against(rate, slicing, counts, gap, weak) for rate, gap in gaps.items()]
    sentence = Sentence(
        "{title} {names}{alike}: {parts}{mostly}.",
        title=title[:1].upper() + title[1:] if title in _REMEDIES else title,
        names=[Sentence("“{name}”", name=slicing.names[each]) for each in weak],
        alike=_alike({key: each for key, each in slicings.items() if key != title}, slicing, weak),
        parts=parts,
        mostly=weakness.mostly,
    )
    remedy = _REMEDIES.get(title, _MORE)
    if title == "object size" and weak[0] == 0:
        remedy = _SMALLEST
    elif weakness.fault is not None and weakness.fault not in (Fault.MISSED, Fault.LOW_CONFIDENCE):
        remedy = WORDING[weakness.fault].remedy
    names = {"title": f"{title}: {', '.join(slicing.names[each] for each in weak)}", "slicing": title}
    return errors.finding(
        "slice", weakness.which, sentence, Sentence(remedy), weakness.gain, slice=name, **names
    )


def _against(rate: str, slicing: Slicing, counts: Counts, gap: _Gap, weak: list[int]) -> Sentence:
    tried = counts.tp + (counts.fn if rate == "recall" else counts.fp)
    others = np.setdiff1d(np.flatnonzero(tried), weak)
    here, there = (getattr(counts.pooled(np.array(each, int)), rate) or 0 for each in (weak, others))
    template = "{rate} {here:.0%} ({tp:,} of {count:,}) against {there:.0%} "
    template += "in “{other}”" if len(others) == 1 else "elsewhere"
    if rate == "recall" and abs(there - here - gap.rate) > gap.rate / 3:
        template += ", a gap of {points:.0f} points among like objects"
    return Sentence(
        template,
        rate=rate,
        here=here,
        there=there,
        tp=int(counts.tp[weak].sum()),
        count=int(tried[weak].sum()),
        other=slicing.names[others[0]] if len(others) else "",
        points=100 * gap.rate,
    )


def _alike(others: Mapping[str, Slicing], slicing: Slicing, weak: list[int]) -> Sentence | str:
    """Names a slice that holds much the same objects, since the data cannot tell which is to blame."""
    inside = np.isin(slicing.objects, weak)
    for title, other in others.items() if inside.any() else ():
        shared = np.bincount(other.objects[inside], minlength=len(other.names))
        overlap = shared / (np.bincount(other.objects, minlength=len(shared)) + inside.sum() - shared)
        if overlap.max() >= _ALIKE and 2 * inside.sum() <= len(inside) + 1:
            name = other.names[int(overlap.argmax())]
            return Sentence(" (much the same as {title} “{name}”)", title=title, name=name)
    return ""

"""Settling what the numbers in a row mean: which is the score, corners or sizes, pixels or fractions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.geometry import MAX_FRACTION, SURELY_PIXELS
from reviewer.core.notes import Note
from reviewer.formats.labels import Columns, Labels
from reviewer.formats.pairing.agreement import (
    Coverage,
    closest,
    contenders,
    coverage,
    on_images,
    sample_of,
    spread,
)
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.frames import Sides, signed_xywh
from reviewer.formats.pairing.poses import with_the_truths_keypoints
from reviewer.formats.spec import describe

Words = tuple[str, ...]

_SAMPLE_IMAGES = 100
_MAX_MISFIT = 0.25
# The layouts that tools are known to write, unless inferred otherwise.
_USUAL = {"fractions": ("cxcywh",), "pixels": ("xyxy", "xywh")}


class Candidate(NamedTuple):
    words: Words
    misfit: float  # the share of boxes that come out backwards, as a point or well outside their picture
    usual: bool  # tools are known to write it
    proven: bool  # the numbers keep this layout's rule far too well for chance


def settle_layouts(sides: Sides) -> Sides:
    """States each side's layout in its spec, or raises `InputError` with the readings that remain."""
    sides = with_the_truths_keypoints(sides)
    truths, preds = _narrowed(candidates(sides.truth, sides.catalog)), candidates(sides.pred, sides.catalog)
    if len(truths) > 1 or len(preds) > 1:
        sample = sample_of(sides)
        covered = {
            (a.words, b.words): coverage(_stating(sample, a.words, b.words)) for a in truths for b in preds
        }
        # A missing size would stop every reading, so it is reported in place of the doubt.
        first = _stating(sides, truths[0].words, _narrowed(preds)[0].words)
        first.relative(first.sizes())
        of_truth = {a.words: closest(covered[a.words, b.words] for b in preds) for a in truths}
        truths = _best(truths, of_truth)
        if len(sides.pred) and len(likely := _narrowed(preds)) == 1:
            truths = _conventional(truths, of_truth, sides.truth, sides.pred.stating(*likely[0].words))
        of_pred = {b.words: covered[truths[0].words, b.words] for b in preds}
        preds = _conventional(
            _best(preds, of_pred), of_pred, sides.pred, sides.truth.stating(*truths[0].words)
        )
    return replace(sides, truth=_settled(sides.truth, truths), pred=_settled(sides.pred, preds))


def best_coverage(sides: Sides) -> Coverage:
    """The agreement of the sides under whichever layouts suit them best."""
    sample = sample_of(sides)
    truths, preds = (candidates(side, sides.catalog) for side in (sides.truth, sides.pred))
    return closest(coverage(_stating(sample, a.words, b.words)) for a in truths for b in preds)


def _stating(sides: Sides, truth: Words, pred: Words) -> Sides:
    return replace(sides, truth=sides.truth.stating(*truth), pred=sides.pred.stating(*pred))


def _best(found: list[Candidate], covered: dict[Words, Coverage]) -> list[Candidate]:
    """The candidates that agreement with the other side favours."""
    left = contenders(covered)
    return _narrowed([each for each in found if each.words in left])


def _conventional(
    found: list[Candidate], covered: dict[Words, Coverage], side: Labels, other: Labels
) -> list[Candidate]:
    """Of several usual layouts, that of the other side if it has the same format, or else the commonest.

    That is a habit and no rule, so the doubt remains if another layout matches more boxes.
    """
    commonest = "cxcywh" if side.stating(*found[0].words).in_fractions else side.columns.layouts[0]
    most = max(covered[each.words].matches for each in found)
    for layout in (other.layout, commonest) if side.format == other.format else (commonest,):
        if fitting := [each for each in found if layout in each.words]:
            return fitting if any(covered[each.words].matches == most for each in fitting) else found
    return found


def _narrowed(found: list[Candidate]) -> list[Candidate]:
    """The candidates that the side's own numbers favour."""
    found = [each for each in found if each.proven and "xyxy" in each.words] or found
    found = [each for each in found if each.usual or each.proven] or found
    found = [each for each in found if each.misfit == 0] or found
    # Among fractions either end of a row could be the score, and YOLO writes it last.
    yolo = any({"score-last", "fractions"} <= set(each.words) for each in found)
    return [each for each in found if not (yolo and "score-second" in each.words)]


def _settled(side: Labels, found: list[Candidate]) -> Labels:
    if len(found) > 1:
        shared = set.intersection(*(set(each.words) for each in found))
        readings = [tuple(word for word in each.words if word not in shared) for each in found]
        template = "the rows can be read in more than one way, and the files do not show which"
        raise side.doubt("which-layout", template, readings)
    words = found[0].words
    inferred = [word for word in words if word not in side.spec.words and word != "no-score"]
    expected = {"polygons", "fractions" if side.layout == "cxcywh" else "pixels"}
    plain = bool(side.spec.get("layout") or side.columns.layout) and expected.issuperset(inferred)
    settled = side.stating(*words)
    if len(side) and inferred and not plain:
        settled = settled.noting(
            Note("layout", "In {side}, {reading}.", side=side.spec.side, reading=describe(*inferred))
        )
    if settled.columns.units is None and len(side):
        _check_units(settled)
    return settled


def candidates(side: Labels, catalog: Catalog) -> list[Candidate]:
    """The readings that the numbers do not rule out; the least bad ones, if they rule out all."""
    spec = side.spec
    is_open = len(side.choices) > 1 or None in (side.columns.layout, side.columns.units)
    if not is_open or not len(side):
        return [Candidate((), 0, True, False)]
    sample = on_images(side, spread(np.bincount(side.image, minlength=len(catalog)) > 0, _SAMPLE_IMAGES))
    found = []
    for columns in [each for each in sample.choices if spec.allows(*each.words)] or sample.choices[:1]:
        units = spec.get("units") or columns.units or _apparent_units(columns.numbers)
        stated = spec.get("layout") or columns.layout
        for layout in [stated] if stated else columns.layouts:
            words = columns.words + (() if stated else (layout,)) + (() if columns.units else (units,))
            alone = stated and len(side.choices) == 1
            frame = None if units == "fractions" or alone else catalog.sizes(sample.image)[sample.image]
            misfit = 0.0 if alone else float(_misfits(columns.numbers, layout, frame).mean())
            usual = bool(stated) or layout in _USUAL[units] or layout == columns.layouts[0] == "xywh"
            proven = not stated and _proven(columns, layout, misfit, units)
            found.append(Candidate(words, misfit, usual and columns.likely, proven))
    least = min(each.misfit for each in found)
    return [each for each in found if each.misfit <= max(_MAX_MISFIT, least + 0.1)]


def _fraction_rows(numbers: Floats) -> Bools:
    return np.asarray((np.abs(numbers) <= MAX_FRACTION).all(axis=1))


def _apparent_units(numbers: Floats) -> str:
    small = _fraction_rows(numbers)
    return "fractions" if small.mean() >= 0.5 and (numbers[small] % 1).any() else "pixels"


def _broken(numbers: Floats, layout: str) -> Bools:
    """The boxes that are backwards, or start well before the picture does."""
    xywh = signed_xywh(numbers, layout)
    return np.asarray(((xywh[:, 2:] < 0) | (xywh[:, :2] < -0.2 * np.abs(xywh[:, 2:]))).any(axis=1))


def _misfits(numbers: Floats, layout: str, frame: Floats | None) -> Bools:
    xywh = signed_xywh(numbers, layout)
    beyond = xywh[:, :2] + 0.8 * xywh[:, 2:] > (1 if frame is None else frame)
    misfits: Bools = _broken(numbers, layout) | beyond.any(axis=1) | ~xywh[:, 2:].any(axis=1)
    return misfits


def _proven(columns: Columns, layout: str, misfit: float, units: str) -> bool:
    """Whether boxes would often break the layout's rule if their first and last two numbers were unrelated.

    Sizes have no reason to exceed positions, so a right edge beyond the left on every row shows corners.
    """
    numbers = columns.numbers
    if layout == "xywh" or (layout == "cxcywh" and (misfit > 0 or units == "fractions")):
        return False
    shuffled = np.hstack([numbers[:, :2], np.roll(numbers[:, 2:], len(numbers) // 2, axis=0)])
    expected = int(_broken(shuffled, layout).sum())
    return expected >= 5 + 5 * misfit * len(numbers)


def _check_units(side: Labels) -> None:
    """Refuses files in pixels among files in fractions, and the reverse."""
    numbers = side.columns.numbers
    if side.in_fractions:
        if max(numbers.max(), -numbers.min()) > SURELY_PIXELS:
            faulty = (np.abs(numbers) > SURELY_PIXELS).any(axis=1)
            template = "this box is in pixels, but the boxes are read as fractions of the picture"
            side.refuse(faulty, "mixed-units", template)
        return
    small = np.flatnonzero(np.maximum(numbers[:, 2], numbers[:, 3]) <= 1)
    small = small[_fraction_rows(numbers[small]) & (numbers[small] % 1 != 0).any(axis=1)]
    if 0 < len(small) < len(side):
        totals = np.bincount(side.image)
        throughout = np.bincount(side.image[small], minlength=len(totals)) == totals
        template = "this image's boxes are fractions of the picture, but others are in pixels"
        side.refuse(throughout[side.image], "mixed-units", template)

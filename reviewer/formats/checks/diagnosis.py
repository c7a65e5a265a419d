"""Finding out why files that are valid as stated hardly match, and which reading would."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reviewer.core.notes import Note
from reviewer.core.wording import counted
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import Overlap, on_images, overlap
from reviewer.formats.pairing.frames import Sides, as_xywh
from reviewer.formats.pairing.repairs import Repair
from reviewer.formats.spec import TOPICS, describe

_GOOD_FIT = 0.4
_INPUT_SIDES = (
    224,
    256,
    300,
    320,
    384,
    416,
    448,
    512,
    544,
    608,
    640,
    768,
    800,
    896,
    960,
    1024,
    1280,
    1536,
    2048,
)
_INPUT_SIZES = [(side, side) for side in _INPUT_SIDES] + [(640, 384), (640, 480), (1280, 720), (1920, 1080)]

Change = tuple[Labels, tuple[str, ...]]  # a side, and the qualifiers to try on it


def diagnose(few: Sides, covered: Overlap) -> list[Note]:
    """`covered` is the overlap within the sample `few`. A clear case raises `InputError`, to ask."""
    if not len(covered.iou):
        return []
    repair = (
        _better_reading(few, covered, _changes(few), "Few predictions match")
        if covered.fit < _GOOD_FIT
        else None
    )
    if repair := repair or _rotation(few, covered):
        return [repair.note_or_question(few)]
    if len(covered.iou) < 10 or covered.fit >= 0.01:
        return []
    message = (
        "Almost no prediction overlaps an object, under any reading that was tried. Check that the "
        "predictions were made on these pictures, at this size."
    )
    return [Note("nothing-matches", "{text}", text=message)]


def _better_reading(
    few: Sides, covered: Overlap, changes: Iterator[Change], symptom: str, enough_exact: int = 2
) -> Repair | None:
    best, bar = None, max(2 * covered.fit, 0.15)
    for side, words in changes:
        trial = overlap(few.having(side.stating(*words)))
        if trial.fit > bar and (trial.iou >= 0.5).sum() > (covered.iou >= 0.5).sum():
            # A later reading is a less likely one, so it must do clearly better.
            best, bar = (side, words, trial), trial.fit * 1.1
    if best is None:
        return None
    side, words, trial = best
    now, then = ((each.iou >= 0.5).mean() for each in (covered, trial))
    finding = (
        f"{symptom}: they cover {now:.0%} of a sample of objects, but {then:.0%} if in {side.spec.side} "
        f"{describe(*words)}"
    )
    sure = _beyond_luck(few.having(side.stating(*words)), trial, enough_exact)
    return Repair("other-reading", finding, side, words, sure)


def _beyond_luck(repaired: Sides, trial: Overlap, enough_exact: int) -> bool:
    """Among so many readings, one often makes random boxes overlap some objects.

    But those overlaps are loose, and the same boxes overlap about as many objects of another image.
    """
    tight, exact = (trial.iou >= 0.75).sum(), (trial.iou >= 0.95).sum()
    if (tight >= 3 or exact >= enough_exact) and 3 * tight >= trial.matches:
        return True
    images, place = np.unique(repaired.pred.image, return_inverse=True)
    misplaced = replace(repaired.pred, image=np.roll(images, 1)[place])
    return trial.matches >= 3 * overlap(repaired.having(misplaced)).matches + 10


def _changes(few: Sides) -> Iterator[Change]:
    sized = not np.isnan(few.catalog.sizes(few.truth.image)[few.truth.image]).any()
    for side in (few.pred, few.truth):
        small = np.abs(side.columns.numbers).max() <= 1.5
        units = ("fractions",) if sized and small and not side.in_fractions else ()
        for layout in TOPICS["layout"]:
            if layout != side.layout or units:
                yield side, units + ((layout,) if layout != side.layout else ())
        for columns in side.choices:
            if columns is not side.columns and columns.words:
                yield side, columns.words
    if any(few.catalog.pictures) and few.truth.sizes is not None:
        yield few.truth, ("picture-sizes",)
        yield few.truth, ("picture-sizes", "own-sizes")  # the pictures were resized after labelling
    if sized:
        yield from _resizes(few.pred)
        if not few.truth.in_fractions and few.truth.sizes is None:
            yield from _resizes(few.truth)


def _resizes(side: Labels) -> Iterator[Change]:
    if side.sizes is not None:
        yield side, ("own-sizes",)
    if side.in_fractions:
        yield side, ("letterbox-640x640",)  # any square gives the same fractions
        return
    xywh = as_xywh(side.columns.numbers, side.layout)
    reach = (xywh[:, :2] + xywh[:, 2:]).max(axis=0)
    roomy = sorted((size for size in _INPUT_SIZES if (reach <= np.multiply(size, 1.05)).all()), key=max)
    for width, height in roomy[: 6 if len(side) > 100 else None]:
        yield side, (f"resized-{width}x{height}",)
        yield side, (f"letterbox-{width}x{height}",)


def _rotation(few: Sides, covered: Overlap) -> Repair | None:
    """Looks at the pictures where nothing matches: one side may have ignored their EXIF orientation."""
    catalog = few.catalog
    images = few.truth.image[covered.objects]
    unmatched = set(images.tolist()) - set(images[covered.iou >= 0.75].tolist())
    turned = np.zeros(len(catalog), bool)
    for image in unmatched:
        header = catalog.header(image)
        turned[image] = header is not None and header.orientation != 1
    if not turned.any():
        return None
    few = replace(few, truth=on_images(few.truth, turned), pred=on_images(few.pred, turned))
    changes = [(few.truth, ("stored-frame",)), (few.pred, ("stored-frame",)), (few.truth, ("picture-sizes",))]
    symptom = f"Predictions miss on {counted(int(turned.sum()), 'picture')} with an EXIF rotation"
    # One box is enough here, since few readings are tried and the pictures themselves suggest them.
    return _better_reading(few, overlap(few), iter(changes), symptom, enough_exact=1)

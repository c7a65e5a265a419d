"""Finding out why files that are valid as stated hardly match, and which reading would."""

from collections.abc import Iterable, Iterator

import numpy as np

from reviewer.core.notes import Message, Note
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import Coverage, coverage, on_images, on_wrong_images
from reviewer.formats.pairing.frames import Sides, as_xywh
from reviewer.formats.pairing.repairs import propose_repair
from reviewer.formats.spec import TOPICS, describe

GOOD_QUALITY = 0.4
# The sizes that models usually resize pictures to.
_SQUARES = (224, 256, 300, 320, 384, 416, 448, 512, 544, 608, 640, 768, 800, 896, 960, 1024, 1280, 1536, 2048)
_INPUT_SIZES = [(side, side) for side in _SQUARES] + [(640, 384), (640, 480), (1280, 720), (1920, 1080)]
_FEW_MATCH = (
    "Few predictions match: they cover {now:.0%} of a sample of objects, but {then:.0%} if in {side} "
    "{reading}"
)
_MISS_WHERE_ROTATED = (
    "Predictions miss on {count:# picture|# pictures} with an EXIF rotation: they cover {now:.0%} of a "
    "sample of objects, but {then:.0%} if in {side} {reading}"
)

Change = tuple[Labels, tuple[str, ...]]  # a side, and the qualifiers to try on it


def diagnose(sample: Sides, covered: Coverage) -> list[Note]:
    """`covered` is the coverage of `sample`. A clear case raises `InputError`, to ask."""
    if not len(covered.iou):
        return []
    note = _better_reading(sample, covered, _changes(sample)) if covered.quality < GOOD_QUALITY else None
    if note := note or _rotation(sample, covered):
        return [note]
    if len(covered.iou) < 10 or not _is_chance(sample, covered):
        return []
    template = "Almost no prediction overlaps an object, under any reading that was tried."
    remedy = "Check that the predictions were made on these pictures, at this size."
    return [Note("nothing-matches", template, remedy=remedy)]


def _better_reading(
    sample: Sides, covered: Coverage, changes: Iterable[Change], rotated: int = 0
) -> Note | None:
    """`rotated` is the number of pictures in `sample`, if they were picked for their EXIF rotation."""
    best, bar = None, max(2 * covered.quality, 0.15)
    for side, words in changes:
        trial = coverage(sample.with_side(side.stating(*words)))
        if trial.quality > bar and (trial.iou >= 0.5).sum() > (covered.iou >= 0.5).sum():
            # A later reading is a less likely one, so it must do clearly better.
            best, bar = (side, words, trial), trial.quality * 1.1
    if best is None:
        return None
    side, words, trial = best
    now, then = (float((each.iou >= 0.5).mean()) for each in (covered, trial))
    template = _MISS_WHERE_ROTATED if rotated else _FEW_MATCH
    where, reading = side.spec.side, describe(*words)
    finding = Message(
        "other-reading", template, now=now, then=then, side=where, reading=reading, count=rotated
    )
    # One exact box is enough for a rotation, since few readings are tried and the pictures suggest them.
    significant = _is_significant(sample.with_side(side.stating(*words)), trial, 1 if rotated else 2)
    return propose_repair(finding, sample, side, words, significant)


def _is_significant(repaired: Sides, trial: Coverage, enough_exact: int) -> bool:
    """Among so many readings, one often makes random boxes overlap some objects.

    But those overlaps are loose, and the same boxes overlap about as many objects of another image.
    """
    tight, exact = (trial.iou >= 0.75).sum(), (trial.iou >= 0.95).sum()
    if (tight >= 3 or exact >= enough_exact) and 3 * tight >= trial.matches:
        return True
    return trial.matches >= 3 * _chance_matches(repaired) + 10


def _is_chance(sample: Sides, covered: Coverage) -> bool:
    """Whether the few matches are loose, and about as many as the same boxes have on the wrong images."""
    if covered.quality < 0.01:
        return True
    loose = (covered.iou >= 0.75).sum() <= max(2, covered.matches / 4)
    return bool(covered.quality < 0.12 and loose and covered.matches <= 2 * _chance_matches(sample) + 2)


def _chance_matches(sample: Sides) -> int:
    return coverage(on_wrong_images(sample)).matches


def _changes(sample: Sides) -> Iterator[Change]:
    sized = not np.isnan(sample.catalog.sizes(sample.truth.image)[sample.truth.image]).any()
    for side in (sample.pred, sample.truth):
        small = np.abs(side.columns.numbers).max() <= 1.5
        units = ("fractions",) if sized and small and not side.in_fractions else ()
        for layout in TOPICS["layout"]:
            if layout != side.layout or units:
                yield side, units + ((layout,) if layout != side.layout else ())
        for columns in side.choices:
            if columns is not side.columns and columns.words:
                yield side, columns.words
    if any(sample.catalog.pictures) and sample.truth.sizes is not None:
        yield sample.truth, ("picture-sizes",)
        yield sample.truth, ("picture-sizes", "own-sizes")  # the pictures were resized after labelling
    if sized:
        yield from _resizes(sample.pred)
        if not sample.truth.in_fractions and sample.truth.sizes is None:
            yield from _resizes(sample.truth)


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


def _rotation(sample: Sides, covered: Coverage) -> Note | None:
    """Looks at the pictures where nothing matches: one side may have ignored their EXIF orientation."""
    catalog = sample.catalog
    images = sample.truth.image[covered.objects]
    unmatched = set(images.tolist()) - set(images[covered.iou >= 0.75].tolist())
    turned = np.zeros(len(catalog), bool)
    for image in unmatched:
        header = catalog.header(image)
        turned[image] = header is not None and header.orientation != 1
    if not turned.any():
        return None
    truth, pred = on_images(sample.truth, turned), on_images(sample.pred, turned)
    sample = Sides(truth, pred, catalog)
    changes = [(truth, ("stored-frame",)), (pred, ("stored-frame",)), (truth, ("picture-sizes",))]
    return _better_reading(sample, coverage(sample), changes, int(turned.sum()))

"""Whether two square thumbnails show the same shot: one is laid over the other, and their detail compared.

A *transform* is a 3 x 3 matrix that takes an (x, y, 1) of one picture to the same spot of another, with x and
y as fractions of the width and height. A mirror image's is [[-1, 0, 1], [0, 1, 0], [0, 0, 1]].
"""

from functools import cache
from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from reviewer.core.arrays import Floats
from reviewer.imaging.decode import Pixels, turned
from reviewer.imaging.quality import WHITE

Levels = NDArray[np.float32]

THUMBNAIL_SIDE = _SIDE = 48
ORIENTATIONS = range(1, 9)  # EXIF's: every way to mirror a picture or turn it by quarters

_TO_FRACTIONS = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, _SIDE]]) / _SIDE
_TO_PIXELS = np.linalg.inv(_TO_FRACTIONS)
_BACKWARDS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)
_WHOLE = np.ones((_SIDE, _SIDE), np.float32)

_LEAST_OVERLAP = 0.7
_CORNERS = np.array([[0, _SIDE, 0, _SIDE], [0, 0, _SIDE, _SIDE], [1, 1, 1, 1]])
_LEAST_DETAIL = 3  # grey levels
_LEAST_SPREAD = 0.55  # the share of a picture that has detail
_NO_MISMATCH, _STILL = 0.02, 0.006
# By how far a corner has shifted, as a share of the side. A fixed camera's pictures must agree closely.
# A second shot by hand sees things from a little to one side. Beyond that, only a crop will do.
_MOST_MISMATCH = ((_STILL, 0.08), (0.05, 0.12), (np.inf, 0.04))

_MARGIN = 8  # pixels at each edge, which an augmentation may have cut off or filled
_COARSE, _COARSE_MARGIN = 16, 3
_ANGLES, _ZOOMS = (0, -12, 12, -25, 25, -38, 38), (1, 0.8, 1.25)
_LEAST_CORRELATION = 0.75


def thumbnail_of(grey: Pixels) -> Pixels:
    return np.asarray(cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))


@cache
def _unturning(orientation: int) -> Floats:
    """From the pixels of a thumbnail that has been `turned`, to where they were."""
    places = turned(np.dstack(np.meshgrid(range(_SIDE), range(_SIDE))), orientation)
    origin = places[0, 0]
    return np.vstack([np.column_stack([places[0, 1] - origin, places[1, 0] - origin, origin]), [0, 0, 1.0]])


def same_shot(first: Pixels, second: Pixels, orientation: int) -> Floats | None:
    """The transform from the first to the second, if no part of them differs once the second is `turned`.

    Judging by the worst part keeps apart two scenes that share a background.
    """
    one, other = _in_like_tones(first, turned(second, orientation))
    warp, shift = np.eye(3), 0.0
    if _mismatch(one, other, _WHOLE) > _NO_MISMATCH:
        if (aligned := _aligned(one, other, warp)) is None:
            return None
        warp, other, overlap = aligned
        shift = np.abs(warp @ _CORNERS - _CORNERS).max() / _SIDE
        limit = next(most for farthest, most in _MOST_MISMATCH if shift <= farthest)
        if overlap.mean() < _LEAST_OVERLAP or _mismatch(one, other, overlap) > limit:
            return None
    if not (_is_telling(first, shift) and _is_telling(second, shift)):
        return None
    return np.asarray(_TO_FRACTIONS @ _unturning(orientation) @ warp @ _TO_PIXELS)


def _is_telling(thumbnail: Pixels, shift: float) -> bool:
    """Any gradient matches another. So does any lone shape on a plain ground, once it may be shifted."""
    band = _band(thumbnail.astype(np.float32))
    if np.ptp(band[4:-4, 4:-4]) < _LEAST_DETAIL:  # at the very edge, even a gradient has some
        return False
    energy = cv2.blur(band**2, (5, 5))
    return shift <= _STILL or bool((energy > energy.mean() / 10).mean() > _LEAST_SPREAD)


def _in_like_tones(first: Pixels, second: Pixels) -> tuple[Levels, Levels]:
    """The one that has lost less to white and black is given the other's histogram."""
    counts = [np.bincount(each.ravel(), minlength=256) for each in (first, second)]
    lost = [each[WHITE:].sum() + each[: 256 - WHITE].sum() for each in counts]
    changed = int(lost[0] > lost[1])
    ranks = [each.cumsum() - each / 2 for each in counts]
    used = np.flatnonzero(counts[1 - changed])
    tones = np.interp(ranks[changed], ranks[1 - changed][used], used).astype(np.float32)
    if changed:
        return first.astype(np.float32), tones[second]
    return tones[first], second.astype(np.float32)


def _aligned(fixed: Levels, moving: Levels, start: Floats) -> tuple[Floats, Levels, Levels] | None:
    """The affine map of pixels that fits best near `start`, `moving` as it then lies, and 1 where it does."""
    try:
        warp = cv2.findTransformECC(
            fixed, moving, start[:2].astype(np.float32), cv2.MOTION_AFFINE, _UNTIL, np.empty(0), 3
        )[1]
    except cv2.error:  # which is how it says that nothing fits
        return None
    laid = cv2.warpAffine(moving, warp, fixed.shape, flags=_BACKWARDS, borderMode=cv2.BORDER_REPLICATE)
    overlap = cv2.warpAffine(_WHOLE, warp, fixed.shape, flags=_BACKWARDS) > 0.75
    return np.vstack([warp, [0, 0, 1]]), np.asarray(laid), overlap.astype(np.float32)


def _band(levels: Levels) -> Levels:
    """Without the lighting and the finest grain."""
    return np.asarray(cv2.GaussianBlur(levels, (5, 5), 0.8) - cv2.GaussianBlur(levels, (13, 13), 2.5))


def _detail(levels: Levels, overlap: Levels) -> Levels:
    """The band within the overlap, scaled to a mean square of 1."""
    band = _band(levels) * overlap
    return np.asarray(band * (len(band) / max(cv2.norm(band), 1e-6)), np.float32)


def _mismatch(first: Levels, second: Levels, overlap: Levels) -> float:
    """The most that any 5 x 5 patch differs, for the detail that is in it: from 0 to about 1."""
    one, other = _detail(first, overlap), _detail(second, overlap)
    difference, detail = cv2.blur((one - other) ** 2, (5, 5)), cv2.blur(one**2 + other**2, (5, 5))
    return float((difference / (detail + 2)).max())


def same_source(first: Pixels, second: Pixels) -> bool:
    """Whether the middle of one is in the other, however that was turned, cropped, sheared or spotted.

    It is slower and more lenient than `same_shot`, for pictures that there is other reason to suspect.
    """
    return _holds_middle(first, second) or _holds_middle(second, first)


def _holds_middle(whole: Pixels, source: Pixels) -> bool:
    levels = whole.astype(np.float32)
    for orientation, start in _likely_places(levels, source):
        middle = turned(source, orientation)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN].astype(np.float32)
        if aligned := _aligned(middle, levels, start):
            warp, laid, overlap = aligned
            stretches = np.linalg.svd(warp[:2, :2], compute_uv=False)
            plausible = overlap.mean() > _LEAST_OVERLAP and 0.55 < stretches[1] <= stretches[0] < 1.8
            if plausible and (_detail(middle, overlap) * _detail(laid, overlap)).mean() > _LEAST_CORRELATION:
                return True
    return False


def _likely_places(whole: Levels, source: Pixels) -> list[tuple[int, Floats]]:
    """The best few orientations of the source's middle, each with a map from its pixels to the whole's."""
    views, step, window = _views(), _SIDE // _COARSE, _COARSE - 2 * _COARSE_MARGIN
    soft, soft_source = (cv2.blur(each.astype(np.float32), (step, step)) for each in (whole, source))
    seen = np.array([cv2.warpAffine(soft, view[:2], (_COARSE, _COARSE), flags=_BACKWARDS) for view in views])
    patches = sliding_window_view(seen, (window, window), (1, 2))
    inside = slice(_COARSE_MARGIN * step + 1, -_COARSE_MARGIN * step, step)
    middles = np.array([turned(soft_source[inside, inside], each) for each in ORIENTATIONS])
    scores = _unit_rows(patches.reshape(-1, window**2)) @ _unit_rows(middles.reshape(-1, window**2)).T
    places = []
    for best in np.argsort(-scores.max(axis=0))[:2]:
        view, y, x = np.unravel_index(scores[:, best].argmax(), patches.shape[:3])
        left, top = np.array([x, y]) - (inside.start - _MARGIN) / step
        places.append(
            (ORIENTATIONS[best], views[view] @ [[1 / step, 0, left], [0, 1 / step, top], [0, 0, 1]])
        )
    return places


@cache
def _views() -> list[Floats]:
    """Maps from a coarse grid to a thumbnail's pixels, at each angle and zoom."""
    step, centre = _SIDE // _COARSE, (_SIDE - 1) / 2
    grid = np.array([[step, 0, 1], [0, step, 1], [0, 0, 1]])
    turns = [cv2.getRotationMatrix2D((centre, centre), *each) for each in product(_ANGLES, _ZOOMS)]
    return [np.vstack([turn, [0, 0, 1]]) @ grid for turn in turns]


def _unit_rows(rows: Levels) -> Levels:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-3))

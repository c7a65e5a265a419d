"""Each picture's likeliest twins, found without comparing every pair.

A thumbnail's *signature* is its 63 lowest cosine frequencies, as in a perceptual hash, but kept as a unit
vector. The dot product of two is their similarity. Each of several random trees halves the signatures until
few are left together, and only those are compared.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Ints, offsets, run_starts
from reviewer.core.progress import Progress
from reviewer.imaging.decode import Pixels, turned
from reviewer.imaging.likeness import ORIENTATIONS, THUMBNAIL_SIDE

Vectors = NDArray[np.float32]

LEAST_SIMILARITY = 0.7
NEIGHBOURS = 6

_FREQUENCIES = 8
_TREES = 16
_LEAF = 256
_CHUNK = 2048


@cache
def _waves() -> tuple[Vectors, Vectors]:
    """(63, side, side) orthonormal waves, and the weight of each. Unweighted, the lighting would decide."""
    frequency = np.arange(_FREQUENCIES)[:, None]
    lines = np.cos(np.pi * frequency * (np.arange(THUMBNAIL_SIDE) + 0.5) / THUMBNAIL_SIDE)
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    waves = np.einsum("ay,bx->abyx", lines, lines).reshape(-1, THUMBNAIL_SIDE, THUMBNAIL_SIDE)
    weights = np.sqrt(np.hypot(frequency, frequency.T)).ravel()
    return waves[1:].astype(np.float32), weights[1:].astype(np.float32)


@cache
def _turns() -> Vectors:
    """(8, 63, 63): `signature @ turns[n]` is the signature of the thumbnail in the nth orientation."""
    waves = _waves()[0]
    each = np.array([[turned(wave, orientation) for wave in waves] for orientation in ORIENTATIONS])
    return np.tensordot(each, waves, ((2, 3), (1, 2))).round()


def signatures_of(thumbnails: Pixels) -> Vectors:
    waves, weights = _waves()
    signatures = np.empty((len(thumbnails), len(waves)), np.float32)
    for first in range(0, len(thumbnails), _CHUNK):
        part = np.tensordot(thumbnails[first : first + _CHUNK], waves, ((1, 2), (1, 2))) * weights
        signatures[first : first + _CHUNK] = part / (np.linalg.norm(part, axis=1, keepdims=True) + 1e-3)
    return signatures


def best_orientation(first: Vectors, second: Vectors) -> int | None:
    """In which the second is most like the first, if it is like it in any."""
    similarities = second @ _turns() @ first
    return ORIENTATIONS[similarities.argmax()] if similarities.max() >= LEAST_SIMILARITY else None


class Neighbours:
    """`neighbours[row]` lists the pictures among `rows` that are most like it, the likest first.

    It has its own few, and those that have it among theirs. Pictures of one `group` are not neighbours.
    """

    def __init__(self, signatures: Vectors, rows: Ints, group: Ints, progress: Progress) -> None:
        count, random = len(signatures), np.random.default_rng(0)
        pairs, similarity = np.zeros(0, np.int64), np.zeros(0, np.float32)  # a pair is row * count + other
        for tree in range(_TREES if len(rows) > 1 else 0):
            posed, found = _posed(signatures, random), [(pairs, similarity)]
            for leaf in _leaves(posed, rows, random):
                progress("Looking for duplicates", tree, _TREES)
                found.append(_likest_pairs(posed, leaf, group))
            pairs, similarity = map(np.concatenate, zip(*found, strict=True))
            pairs, similarity = _likest_first(pairs, similarity, count)
            bounds = offsets(np.bincount(pairs // count, minlength=count))
            kept = np.arange(len(pairs)) - bounds[pairs // count] < NEIGHBOURS
            pairs, similarity = pairs[kept], similarity[kept]
        both_ways = np.concatenate([pairs, pairs % count * count + pairs // count])
        pairs = _likest_first(both_ways, np.tile(similarity, 2), count)[0]
        self._bounds, self._others = offsets(np.bincount(pairs // count, minlength=count)), pairs % count

    def __getitem__(self, row: int) -> list[int]:
        others: list[int] = self._others[self._bounds[row] : self._bounds[row + 1]].tolist()
        return others


def _posed(signatures: Vectors, random: np.random.Generator) -> Vectors:
    """Each in the orientation that is most like one random picture, so that mirrored twins face one way."""
    choice = (signatures @ (_turns() @ random.standard_normal(signatures.shape[1], np.float32)).T).argmax(
        axis=1
    )
    posed = np.empty_like(signatures)
    for number, turn in enumerate(_turns()):
        posed[choice == number] = signatures[choice == number] @ turn
    return posed


def _leaves(signatures: Vectors, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
    """Halving along the line between two of the pictures suits any data, even if all of it looks alike."""
    if len(rows) > _LEAF:
        one, other = signatures[rows[random.integers(len(rows), size=2)]]
        rows = rows[np.argpartition(signatures[rows] @ (one - other), half := len(rows) // 2)]
        yield from _leaves(signatures, rows[:half], random)
        yield from _leaves(signatures, rows[half:], random)
    elif len(rows) > 1:
        yield rows


def _likest_pairs(signatures: Vectors, leaf: Ints, group: Ints) -> tuple[Ints, Vectors]:
    table = signatures[leaf] @ signatures[leaf].T
    table[group[leaf][:, None] == group[leaf]] = 0
    wanted, most = np.flatnonzero(table.max(axis=1) >= LEAST_SIMILARITY), min(NEIGHBOURS, len(leaf))
    others = np.argpartition(table[wanted], -most, axis=1)[:, -most:]
    similarity = table[wanted[:, None], others]
    alike = similarity >= LEAST_SIMILARITY
    return (leaf[wanted, None].astype(np.int64) * len(signatures) + leaf[others])[alike], similarity[alike]


def _likest_first(pairs: Ints, similarity: Vectors, count: int) -> tuple[Ints, Vectors]:
    """Each pair once, by its first row and then by falling similarity."""
    order = np.argsort(pairs)
    order = order[run_starts(pairs[order])]
    order = order[np.argsort(pairs[order] // count * 2.0 - similarity[order], kind="stable")]
    return pairs[order], similarity[order]

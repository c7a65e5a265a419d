"""Whether a group of boxes fails more often than chance allows, given that boxes share images."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, ratio
from reviewer.core.cached import cached_property

LEAST_IMAGES = 3  # failures in fewer say something of those images, and nothing of a group
_CONTINUITY = 0.25  # taken off a count, since a z is too sure of a few whole boxes


def tail(z: float) -> float:
    """The chance of a `z` this high."""
    return math.erfc(z / math.sqrt(2)) / 2


def deviance(observed: Floats | Ints, expected: Floats, count: Floats | Ints) -> Floats:
    """The binomial likelihood ratio. Its root is a z that holds for small counts too. 0 without an excess."""

    def term(seen: Floats | Ints, mean: Floats) -> Floats:
        return np.asarray(seen * np.log(np.maximum(seen, 1e-12) / np.maximum(mean, 1e-12)), float)

    both = term(observed, expected) + term(count - observed, count - expected)
    return np.where(observed > expected + 1e-9, np.maximum(2 * both, 0), 0)


def _sums(index: Ints, values: Floats | Ints | Bools, length: int = 0) -> Floats:
    return np.bincount(index, values, length).astype(float)


class Excess(NamedTuple):
    """One entry for each group."""

    rate: Floats  # by how much its share of failures exceeds that of like boxes outside it
    failures: Floats  # how many fewer it would have at their share
    z: Floats  # in standard deviations of chance, if every box failed on its own. 0 where there is no excess


@dataclass(frozen=True, eq=False)
class Trials:
    """Boxes that each fail or not. Those of one `cluster`, usually an image, tend to fail together."""

    failed: Bools
    cluster: Ints
    stratum: Ints  # a box is compared only with others of its stratum, such as its class

    def split_by(self, inside: Bools) -> "Trials":
        """The same, comparing no box that is `inside` with one that is not."""
        return Trials(self.failed, self.cluster, self.stratum.astype(np.int64) * 2 + inside)

    @cached_property
    def _strata(self) -> tuple[Ints, Floats]:
        """The size of each, and its share of failures."""
        size = np.maximum(np.bincount(self.stratum), 1)
        return size, _sums(self.stratum, self.failed) / size

    def excess(self, group: Ints, groups: int) -> Excess:
        """Each group against all other boxes, stratum by stratum, as Mantel and Haenszel compare them."""
        cells, cell = np.unique(self.stratum.astype(np.int64) * groups + group, return_inverse=True)
        stratum, of_cell = np.divmod(cells, groups)
        size, usual = (each[stratum] for each in self._strata)
        # A cell that is its whole stratum has nothing to be compared with.
        inside = np.bincount(cell) * (np.bincount(cell) < size)
        weight = inside * (1 - inside / size)
        count, failed, expected, weights, variance = (
            _sums(of_cell, values, groups)
            for values in (
                inside,
                _sums(cell, self.failed) * (inside > 0),
                inside * usual,
                weight,
                weight * usual * (1 - usual) * size / np.maximum(size - 1, 1),
            )
        )
        rate = np.nan_to_num(ratio(failed - expected, weights))
        binomial = expected * (1 - expected / np.maximum(count, 1))
        z = np.sqrt(
            deviance(failed - _CONTINUITY, expected, count) * np.nan_to_num(ratio(binomial, variance))
        )
        return Excess(rate, np.clip(rate * count, 0, failed), z)

    def clustered(self, inside: Bools, z: float) -> float:
        """What is left of a group's `z` once it is allowed that boxes share clusters.

        The variance grows by the larger of two estimates. One takes the correlation in all clusters, so it
        holds for a small group. The other takes the group's own, and notices when a few hold its failures.
        """
        size, usual = self._strata
        contrast = inside - (_sums(self.stratum, inside) / size)[self.stratum]
        spread = (
            np.count_nonzero(np.bincount(self.cluster[each & (contrast != 0)]))
            for each in (inside & self.failed, ~inside & ~self.failed)
        )
        if z <= 0 or min(spread) < LEAST_IMAGES:
            return 0.0
        residual = self.failed - usual[self.stratum]
        residual -= contrast * (contrast * residual).sum() / (contrast**2).sum()
        weight, pull = contrast * np.sqrt(usual * (1 - usual))[self.stratum], contrast * residual
        by_cluster = _sums(self.cluster, weight) ** 2
        correlation = self._correlation(residual)
        shared = 1 - correlation + correlation * by_cluster.sum() / (weight**2).sum()
        own = (_sums(self.cluster, pull) ** 2).sum() / max((pull**2).sum(), 1e-9)
        growth = max(shared, own, 1)
        # Where a few clusters carry the comparison, that growth is itself uncertain. So z is read as
        # Student's t, with Satterthwaite's degrees of freedom and Wallace's way back to a z.
        clusters = by_cluster.sum() ** 2 / max((by_cluster**2).sum(), 1e-18)
        freedom = max(clusters - 1, 1) / max(1 - 1 / growth, 1e-3) ** 2
        return math.sqrt(freedom * math.log1p(z**2 / growth / freedom))

    def _correlation(self, residual: Floats) -> float:
        """Between two boxes of one cluster."""
        size, squares = np.bincount(self.cluster), residual**2
        pairs = squares.mean() * float((size * (size - 1)).sum())
        alike = (_sums(self.cluster, residual) ** 2).sum() - squares.sum()
        return float(np.clip(alike / pairs, 0, 1)) if pairs else 0.0


def excess_per_image(counts: Ints, group: Ints, groups: int) -> Floats:
    """The z of each group of images for having more of something than the rest, which may come in bursts."""
    images, total = np.bincount(group, minlength=groups), _sums(group, counts, groups)
    if not (everything := total.sum()):
        return np.zeros(groups)
    squares = _sums(group, (counts - (total / np.maximum(images, 1))[group]) ** 2, groups)
    dispersion = np.fmax(ratio(squares, total), max(squares.sum() / everything, 1))
    expected = everything * images / len(counts)
    return np.sqrt(deviance(total, expected, np.full(groups, everything)) / dispersion)

"""Whether a group of boxes fails more often than chance allows, given that boxes share images."""

import math
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, ratio

LEAST_IMAGES = 3  # failures in fewer say something of those images, and nothing of a group


@dataclass(frozen=True, eq=False)
class Trials:
    """Boxes that each fail or not. Those of one `cluster`, usually an image, tend to fail together."""

    failed: Bools
    cluster: Ints
    stratum: Ints  # a box is compared only with others of its stratum, such as its class

    def split_by(self, inside: Bools) -> "Trials":
        """The same, comparing no box that is `inside` with one that is not."""
        return Trials(self.failed, self.cluster, self.stratum.astype(np.int64) * 2 + inside)


@dataclass(frozen=True, eq=False)
class Excess:
    """One entry for each group."""

    rate: Floats  # by how much its share of failures exceeds that of like boxes outside it
    failures: Floats  # how many fewer it would have at their share
    z: Floats  # in standard deviations of chance. It is 0 where there is no excess or too little to tell


def tail(z: float) -> float:
    """The chance of a `z` this high."""
    return math.erfc(z / math.sqrt(2)) / 2


def deviance(observed: Floats | Ints, expected: Floats, count: Floats | Ints) -> Floats:
    """The binomial likelihood ratio. Its root is a z that holds for small counts too. 0 without an excess."""

    def term(seen: Floats | Ints, mean: Floats) -> Floats:
        return np.asarray(seen * np.log(np.maximum(seen, 1e-12) / np.maximum(mean, 1e-12)), float)

    both = term(observed, expected) + term(count - observed, count - expected)
    return np.where(observed > expected + 1e-9, np.maximum(2 * both, 0), 0)


class _Cells:
    """The combinations of a group and a key that occur. Listing them all would need groups × keys."""

    def __init__(self, group: Ints, groups: int, key: Ints) -> None:
        cells, self.of_box = np.unique(key.astype(np.int64) * groups + group, return_inverse=True)
        self.key, self.group = np.divmod(cells, groups)
        self.count, self._groups = np.bincount(self.of_box), groups

    def by_group(self, values: Floats | Ints | Bools) -> Floats:
        return _sums(self.group, values, self._groups)


def _sums(index: Ints, values: Floats | Ints | Bools, length: int = 0) -> Floats:
    return np.bincount(index, values, length).astype(float)


def excess(trials: Trials, group: Ints, groups: int) -> Excess:
    """Each group against all other boxes, stratum by stratum, as Mantel and Haenszel compare them."""
    if not len(group):
        return Excess(*np.zeros((3, groups)))
    stratum = np.unique(trials.stratum, return_inverse=True)[1]
    size = np.bincount(stratum)
    usual = _sums(stratum, trials.failed) / size
    cells = _Cells(group, groups, stratum)
    count, failed = cells.by_group(cells.count), _sums(group, trials.failed, groups)
    expected = cells.by_group(cells.count * usual[cells.key])
    weight = cells.count * (1 - cells.count / size[cells.key])
    variance = cells.by_group(weight * (usual * (1 - usual) * size / np.maximum(size - 1, 1))[cells.key])
    rate = np.nan_to_num(ratio(failed - expected, cells.by_group(weight)))

    clusters = _Cells(group, groups, trials.cluster)
    variance *= _design_effect(clusters, group, trials.failed - usual[stratum], count)
    binomial = expected * (1 - expected / np.maximum(count, 1))
    z = np.sqrt(deviance(failed, expected, count) * np.nan_to_num(ratio(binomial, variance)))
    is_spread = clusters.by_group(_sums(clusters.of_box, trials.failed) > 0) >= LEAST_IMAGES
    return Excess(rate, np.clip(rate * count, 0, failed), z * is_spread)


def _design_effect(cells: _Cells, group: Ints, residual: Floats, count: Floats) -> Floats:
    """How many times more a group's excess varies than if every box failed on its own.

    It is the larger of two estimates. One takes the correlation within all clusters, and so holds for a small
    group. The other takes the group's own clusters, and so notices when a few of them hold all its failures.
    """
    cluster, share = cells.key[cells.of_box], count / len(group)
    residual = residual - np.nan_to_num(ratio(_sums(group, residual, len(count)), count))[group]
    size, total, squares = np.bincount(cluster), _sums(cluster, residual), residual**2

    def contrast(inside: Floats | Ints, whole: Floats | Ints) -> Floats:
        """The sum over all clusters of (a group's part - its share of the whole) squared."""
        crossed = cells.by_group(inside * whole[cells.key])
        return cells.by_group(inside**2) - 2 * share * crossed + share**2 * float((whole**2).sum())

    pairs = squares.mean() * float((size * (size - 1)).sum())
    correlation = min(max(((total**2).sum() - squares.sum()) / pairs, 0), 1) if pairs else 0
    shared = 1 - correlation + correlation * ratio(contrast(cells.count, size), count * (1 - share))
    alone = (1 - 2 * share) * _sums(group, squares, len(count)) + share**2 * squares.sum()
    own = ratio(contrast(_sums(cells.of_box, residual), total), alone)
    result: Floats = np.fmax(np.fmax(shared, own), 1)
    return result


def excess_per_image(counts: Ints, group: Ints, groups: int) -> Floats:
    """The z of each group of images for having more of something than the rest, which may come in bursts."""
    images, total = np.bincount(group, minlength=groups), _sums(group, counts, groups)
    if not (everything := total.sum()):
        return np.zeros(groups)
    squares = _sums(group, (counts - (total / np.maximum(images, 1))[group]) ** 2, groups)
    dispersion = np.fmax(ratio(squares, total), max(squares.sum() / everything, 1))
    expected = everything * images / len(counts)
    return np.sqrt(deviance(total, expected, np.full(groups, everything)) / dispersion)

import numpy as np
import pytest

from reviewer.core.arrays import Grouping, best_first, expand_ranges, repeated_rows, stable_order

VALUES = {
    "scores": lambda rng, n: rng.random(n).round(2),
    "one float step apart": lambda rng, n: np.r_[1e-300, 0.5 + rng.integers(0, 9, n - 1) * 2.0**-53],
    "logits": lambda rng, n: np.r_[-0.0, 0.0, 1e-30, rng.normal(0, 50, n - 3)],
    "signed zeros": lambda rng, n: rng.choice([-0.0, 0.0, 0.5], n),
    "all equal": lambda rng, n: np.ones(n),
}


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("groups", [1, 7, 2**40])
def test_best_first_is_a_stable_sort(kind, groups):
    rng = np.random.default_rng(1)
    values, group = VALUES[kind](rng, 5000), rng.integers(0, 3, 5000) * (groups // 3)
    assert np.array_equal(best_first(group, values), np.lexsort((-values, group)))


@pytest.mark.parametrize("largest", [6, 2**16 - 1, 2**16, 2**60 - 1, 2**60, 2**62])
def test_stable_order_of_keys_of_any_width(largest):
    assert stable_order(np.array([largest, 5, largest, 0])).tolist() == [3, 1, 0, 2]


def test_expand_ranges():
    assert expand_ranges(np.array([5, 9, 0]), np.array([2, 0, 3])).tolist() == [5, 6, 0, 1, 2]


def test_grouping_keeps_file_order():
    groups = Grouping(np.array([2, 0, 2, 0]), 4)
    assert [groups.rows(i).tolist() for i in range(4)] == [[1, 3], [], [0, 2], []]


def test_stable_order_of_keys_that_come_in_runs():
    keys = np.repeat([7, 2, 7, 0, 2], [30, 50, 1, 40, 25])
    assert np.array_equal(stable_order(keys), np.argsort(keys, kind="stable"))


def test_rows_are_repeats_only_if_every_column_is_equal():
    # Beside the first column, the second is too small to change a sum.
    large, small = np.array([1e30, 1e30, 2, 1e30, 2]), np.array([0, 1, 0, 0, 1])
    assert repeated_rows(large, small).tolist() == [False, False, False, True, False]

"""Seeded random use of the window. `MONKEY_SEEDS=100-200 pytest tests/e2e/test_monkey.py` tries others."""

import os

import pytest

from tests.e2e.monkey import Monkey, datasets
from tests.e2e.shape_monkey import ShapeMonkey, shape_datasets

FIRST, STOP = map(int, os.environ.get("MONKEY_SEEDS", "0-4").split("-"))


@pytest.mark.parametrize("seed", range(FIRST, STOP))
def test_random_use_leaves_nothing_stale(start, tmp_path, seed):
    sets = datasets(tmp_path)
    let_loose(Monkey(start(sets[0][0]), sets, seed), seed, 90)


@pytest.mark.parametrize("seed", range(FIRST, STOP if "MONKEY_SEEDS" in os.environ else 2))
def test_random_use_of_shapes_leaves_nothing_stale(start, tmp_path, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr("reviewer.ui.errors.shapes._MOST_AT_ONCE", 0)
    sets = shape_datasets(tmp_path, seed)
    let_loose(ShapeMonkey(start(sets[0][0]), sets, seed), seed, 60)


def let_loose(monkey, seed, steps):
    if seed % 2:
        monkey.window.store.pending.large = 0  # so that changes are computed in a task
    try:
        monkey.load()
        monkey.run(steps)
        monkey.assert_screen_is_fresh()
    finally:
        print(*monkey.done, sep="\n")

"""Seeded random use of the window. `MONKEY_SEEDS=100-200 pytest tests/e2e/test_monkey.py` tries others."""

import os

import pytest

from tests.e2e.monkey import Monkey, datasets

FIRST, STOP = map(int, os.environ.get("MONKEY_SEEDS", "0-4").split("-"))


@pytest.mark.parametrize("seed", range(FIRST, STOP))
def test_random_use_leaves_nothing_stale(start, tmp_path, seed):
    sets = datasets(tmp_path)
    monkey = Monkey(start(sets[0][0]), sets, seed)
    if seed % 2:
        monkey.window.store.pending.large = 0  # so that changes are computed in a task
    try:
        monkey.load()
        monkey.run(90)
        monkey.assert_screen_is_fresh()
    finally:
        print(*monkey.done, sep="\n")

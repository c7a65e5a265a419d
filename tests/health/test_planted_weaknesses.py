"""A small run of the seeded trials. The benchmark's part `findings` has the full one."""

import pytest

from tests.planted import KINDS, blamed_share, found_share


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_weakness_is_among_the_first_three(kind):
    assert found_share(range(10), kind) >= 0.9


def test_a_slice_is_seldom_blamed_where_none_is_weak():
    assert blamed_share(range(60), images=150, correlation=2) <= 0.05

"""Sizes are cut as COCO cuts them, unless that tells the objects apart no more."""

import pytest

from reviewer.metrics.slices import slicings
from tests.builders import dataset, obj

COCO = ["small (under 32 px)", "medium (32 to 96 px)", "large (from 96 px)"]


def by_size(sides, given=()):
    return slicings(dataset([obj((0, 0, side, side)) for side in sides], []), given)["object size"]()


def test_large_objects_are_cut_into_thirds():
    slicing = by_size(range(1000, 4100, 100))
    assert slicing.names == ["smaller (under 2000 px)", "middling (2000 to 3000 px)", "larger (from 3000 px)"]
    assert slicing.objects.tolist() == [0] * 10 + [1] * 10 + [2] * 11


@pytest.mark.parametrize("sides", [range(10, 300, 10), range(1000, 2000, 100), [500] * 30, []])
def test_spread_few_or_equal_objects_keep_cocos_sizes(sides):
    assert by_size(sides).names == COCO


def test_given_sizes_win():
    assert by_size(range(1000, 4100, 100), (32, 96)).names == COCO

"""`assign_anchors` and the training targets of one image."""

import math

import numpy as np
import pytest

from reviewer import InputError, assign_anchors
from reviewer.anchors.targets import decode, encode, training_targets
from tests.anchors.plain import dense_iou, dense_rule, xyxy

OBJECTS = [(0.1, 0.08, 0.52, 0.92), (0.55, 0.2, 0.9, 0.88)]
ANCHORS = [
    (0, 0.1, 0.2, 0.3),
    (0.15, 0.2, 0.4, 0.4),
    (0.63, 0.05, 0.88, 0.98),
    (0.66, 0.45, 0.8, 0.8),
    (0.57, 0.3, 0.92, 0.9),
]


def strips(*spans):
    return [(left, 0, right, 1) for left, right in spans]


def test_the_worked_example():
    assert assign_anchors(OBJECTS, ANCHORS, iou=0.5).tolist() == [-1, 0, 1, -1, 1]


@pytest.mark.parametrize(
    ("objects", "anchors", "expected"),
    [
        pytest.param([], [(0, 1)], [-1], id="no objects"),
        pytest.param([(0, 1)], [], [], id="no anchors"),
        pytest.param([(0, 2), (0, 9), (0, 5)], [(0, 10)], [1], id="more objects than anchors"),
        pytest.param([(0, 10)], [(0, 10), (0, 5), (0, 4)], [0, 0, -1], id="the threshold itself counts"),
        pytest.param([(0, 10), (0, 2)], [(0, 10), (0, 9)], [0, 1], id="forcing overrides"),
        pytest.param([(0, 1)], [(5, 6)], [-1], id="no overlap"),
        pytest.param([(0.9, 1)], [(0.3, 0.9)], [-1], id="touching, where 0.3 + (0.9 - 0.3) > 0.9"),
        pytest.param([(3, 3)], [(0, 10), (3, 3)], [-1, -1], id="empty boxes"),
    ],
)
def test_small_cases(objects, anchors, expected):
    assert assign_anchors(strips(*objects), strips(*anchors)).tolist() == expected


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_the_dense_rule(seed):
    """Whole numbers make ties and exact thresholds common."""
    rng = np.random.default_rng(seed)
    draw = rng.integers if seed % 2 else rng.uniform
    for _ in range(15):
        objects, anchors = (xyxy(draw(0, 6, (rng.integers(most), 4))) for most in (25, 60))
        threshold = rng.choice([0.05, 0.25, 0.5, 0.75, 1])
        expected = dense_rule(dense_iou(objects, anchors), threshold)
        assert assign_anchors(objects, anchors, threshold).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 0, 1)], ANCHORS), r"objects: boxes must have the shape \(n, 4\)"),
        ((OBJECTS, [(0, 0, 1, 1), (0, 0, math.nan, 1)]), r"anchors\[1\]: a corner is not a finite"),
        (([(5, 5, 2, 9)], ANCHORS), r"objects\[0\]: the box ends before it starts"),
        (("boxes", ANCHORS), "objects: this is not an array of numbers"),
        ((OBJECTS, ANCHORS, 50), "at most 1, not 50"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        assign_anchors(*arguments)


def test_targets_hold_a_class_and_offsets_for_each_anchor():
    """The centre moves from (5, 10) to (10, 5), the width doubles and the height halves."""
    targets = training_targets([(0, 0, 20, 10)], [7], [(50, 50, 60, 60), (0, 0, 10, 20)])
    assert (targets.objects.tolist(), targets.labels.tolist()) == ([-1, 0], [-1, 7])
    np.testing.assert_allclose(targets.offsets, [[0, 0, 0, 0], [0.5, -0.25, math.log(2), -math.log(2)]])
    assert training_targets([], [], ANCHORS).labels.tolist() == [-1] * 5
    with pytest.raises(InputError, match="labels"):
        training_targets(OBJECTS, [0], ANCHORS)


def test_decoding_undoes_encoding():
    objects, anchors = map(xyxy, np.random.default_rng(0).uniform(0.01, 900, (2, 500, 4)))
    np.testing.assert_allclose(decode(encode(objects, anchors), anchors), objects, atol=1e-9)

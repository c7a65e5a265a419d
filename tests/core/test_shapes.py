"""Masks against pycocotools, and rotated boxes against shapely."""

import numpy as np
import pytest
import shapely
from pycocotools import mask as coco

from reviewer.core.shapes import quads
from reviewer.core.shapes.masks import MaskTable
from reviewer.core.shapes.measuring import mask_runs
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.core.shapes.table import Shapes, concat_shapes

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


def runs_of(shapes, width, height):
    return mask_runs(
        MaskTable.of(shapes), np.tile([float(width), height], (len(shapes), 1)), lambda _: (None, "")
    )


def pixels(runs, row, width, height):
    flat = np.zeros(width * height, np.uint8)
    for start, stop in runs.runs[row].tolist():
        flat[start:stop] = 1
    return flat.reshape(width, height).T


def reference(polygons, width, height):
    return coco.merge(coco.frPyObjects([np.ravel(each).tolist() for each in polygons], height, width))


def random_pixels(rng, width, height):
    kind = rng.integers(5)
    if kind == 0:
        return np.full((height, width), rng.integers(2), np.uint8)
    if kind == 1:  # runs that go on from one column to the next
        return np.repeat(rng.integers(2, size=(1, width)), height, axis=0).astype(np.uint8)
    y, x = np.mgrid[:height, :width]
    blob = np.hypot(x - rng.uniform(0, width), y - rng.uniform(0, height)) < rng.uniform(0, width / 2)
    return (blob ^ (rng.random((height, width)) < (0, 0.02, 0.5)[kind - 2])).astype(np.uint8)


@pytest.mark.parametrize("step", [None, 1, 0.5, 0.1])
def test_polygons_cover_the_pixels_that_pycocotools_gives_them(step):
    """Random points cross themselves and the picture's edge, and round ones put crossings on the steps."""
    rng, (width, height) = np.random.default_rng(3), (41, 29)
    masks = [
        [rng.uniform(-15, 55, (rng.integers(3, 9), 2)) for _ in range(rng.integers(1, 4))] for _ in range(400)
    ]
    if step:
        masks = [[(polygon / step).round() * step for polygon in mask] for mask in masks]
    runs = runs_of([Shape(polygons=tuple(map(as_points, mask))) for mask in masks], width, height)
    expected = [reference(mask, width, height) for mask in masks]
    for row, rle in enumerate(expected):
        assert np.array_equal(pixels(runs, row, width, height), coco.decode(rle)), row
    assert runs.areas.tolist() == [coco.area(rle) for rle in expected]
    assert runs.extents.tolist() == [coco.toBbox(rle).tolist() for rle in expected]


@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 1), (1, 9), (40, 33), (700, 900)])
def test_rle_is_written_read_and_measured_as_pycocotools_does(width, height):
    rng = np.random.default_rng(width)
    masks = [random_pixels(rng, width, height) for _ in range(30 if width < 100 else 5)]
    expected = [coco.encode(np.asfortranarray(mask)) for mask in masks]
    assert [Rle.of(mask).counts for mask in masks] == [rle["counts"].decode() for rle in expected]

    runs = runs_of([Shape(rle=Rle(height, width, rle["counts"].decode())) for rle in expected], width, height)
    assert runs.extents.tolist() == [coco.toBbox(rle).tolist() for rle in expected]
    one, other = (each.ravel() for each in np.indices((len(masks), len(masks))))
    shared = [(masks[a] & masks[b]).sum() for a, b in zip(one, other, strict=True)]
    assert runs.shared(one, runs, other).tolist() == shared


def test_a_part_of_a_picture_is_encoded_in_its_place():
    whole = np.zeros((20, 30), np.uint8)
    whole[12:, 25:] = np.random.default_rng(0).integers(2, size=(8, 5))
    assert (
        Rle.of(whole[12:, 25:], 25, 12, (30, 20)).counts
        == coco.encode(np.asfortranarray(whole))["counts"].decode()
    )


def test_traced_polygons_hold_exactly_the_pixels_of_the_mask():
    rng = np.random.default_rng(1)
    for _ in range(60):
        mask = random_pixels(rng, 23, 17)
        polygons = Shape(rle=Rle.of(mask)).as_polygons()
        assert np.array_equal(coco.decode(reference(polygons, 23, 17)), mask) if mask.any() else not polygons


def simple_quads(rng, count, whole):
    corners = rng.integers(0, 6, (count, 4, 2)).astype(float) if whole else rng.uniform(0, 50, (count, 4, 2))
    return corners[shapely.is_valid(shapely.polygons(corners))]


@pytest.mark.parametrize("offset", [0, 20_000])
@pytest.mark.parametrize("whole", [False, True])
def test_any_two_simple_quadrilaterals_share_what_shapely_says(whole, offset):
    """Half are not convex. On a small grid, corners touch and edges coincide or stand upright."""
    corners = simple_quads(np.random.default_rng(2), 12_000, whole) + offset
    other = np.roll(corners, 1, axis=0)
    other[:50] = corners[:50, ::-1]
    one, two = shapely.polygons(corners), shapely.polygons(other)
    expected = shapely.area(shapely.intersection(one, two))
    assert (expected > 0).mean() > 0.5
    np.testing.assert_allclose(quads.areas(corners), shapely.area(one), atol=1e-8, rtol=0)
    np.testing.assert_allclose(quads.shared_areas(corners, other), expected, atol=1e-8, rtol=0)


def test_edges_that_are_nearly_upright_lose_no_precision():
    angles = np.pi / 2 * np.arange(4).repeat(18) + np.tile(10.0 ** -np.arange(18), 4)
    one = quads.from_rotated(np.column_stack([np.tile([500, 400, 80, 30], (72, 1)), angles]))
    other = quads.from_rotated(np.column_stack([np.tile([500, 403, 80, 30], (72, 1)), -angles]))
    expected = shapely.area(shapely.intersection(shapely.polygons(one), shapely.polygons(other)))
    np.testing.assert_allclose(quads.shared_areas(one, other), expected, atol=1e-8, rtol=0)


def test_a_box_turned_by_30_degrees_has_its_right_end_lower():
    corners = quads.from_rotated(np.array([[10, 20, 4, 2, np.pi / 6]]))
    assert corners[0, 1] == pytest.approx([10 + 3**0.5 + 0.5, 20 + 1 - 3**0.5 / 2])
    assert quads.to_rotated(corners)[0] == pytest.approx([10, 20, 4, 2, np.pi / 6])
    tall = quads.from_rotated(np.array([[10, 20, 2, 4, np.pi / 6]]))
    assert quads.to_rotated(tall)[0] == pytest.approx([10, 20, 4, 2, -np.pi / 3])


def test_the_fitted_rectangle_is_the_smallest():
    corners = simple_quads(np.random.default_rng(4), 500, False)
    expected = shapely.area(shapely.minimum_rotated_rectangle(shapely.polygons(corners)))
    np.testing.assert_allclose(quads.to_rotated(corners)[:, 2:4].prod(axis=1), expected)


def test_only_corners_whose_sides_cross_are_put_in_order():
    corners = np.random.default_rng(5).uniform(0, 50, (2000, 4, 2))
    ordered, crossed = quads.untangled(corners)
    assert np.array_equal(crossed, ~shapely.is_valid(shapely.polygons(corners)))
    assert np.array_equal(ordered[~crossed], corners[~crossed])
    hulls = shapely.convex_hull(shapely.multipoints(corners[crossed]))
    np.testing.assert_allclose(quads.areas(ordered[crossed]), shapely.area(hulls))


def test_shapes_keep_their_rows_when_taken_joined_and_moved():
    triangle, square = ((0, 0), (4, 0), (0, 4)), ((1, 1), (3, 1), (3, 3), (1, 3))
    rle = Rle.of(np.eye(3))
    first = [Shape(polygons=(triangle, square)), Shape(), Shape(rle=rle, keypoints=((1, 2, 2),))]
    second = [Shape(corners=square), Shape(polygons=(square,), keypoints=((1, 1, 0), (5, 6, 1)))]
    both = concat_shapes(concat_shapes(Shapes.of(first), 3, None, 1), 4, Shapes.of(second), 2)
    assert both.each(np.arange(6)) == [*first, Shape(), *second]
    assert both.take(np.array([5, 2, 0])).each(np.array([2, 0, 1])) == [first[0], second[1], first[2]]
    moved = both.moved(lambda points, rows: points + rows[:, None]).each(np.array([4, 5]))
    assert (moved[0].corners[0], moved[1].polygons[0][0], moved[1].keypoints[1]) == (
        (5, 5),
        (6, 6),
        (10, 11, 1),
    )


def test_a_skeleton_finds_its_left_and_right_by_name():
    names = ("tail", "L_Paw", "left ear", "R_Paw", "right ear", "left_only")
    assert Skeleton(names).completed(6).mirror == (0, 3, 4, 1, 2, 5)
    assert Skeleton().completed(17).mirror[:5] == (0, 2, 1, 4, 3)
    assert Skeleton().completed(4).sigmas == (0.25,) * 4

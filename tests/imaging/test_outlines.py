"""The lines that are drawn of a shape, against shapely and hand arithmetic."""

import numpy as np
import pytest
import shapely

from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.imaging.outlines import Outline, Pose


def inside(loops, x, y):
    """Even-odd, as a mask is filled."""
    return sum(shapely.contains_xy(shapely.Polygon(loop), x, y).astype(int) for loop in loops) % 2 == 1


def test_a_polygon_is_cut_to_the_view_with_its_slopes_unchanged():
    triangle = ((0, 0), (1000, 100), (200, 900))
    (loop,) = Outline(Shape(polygons=(triangle,))).loops(1, (100, -50, 600, 400))
    wanted = shapely.Polygon(triangle) & shapely.box(100, -50, 600, 400)
    assert (shapely.Polygon(loop) ^ wanted).area < 1e-6


@pytest.mark.parametrize("pixel", [1, 4, 16])
def test_a_large_ring_is_drawn_with_few_points_and_close_to_its_edge(pixel):
    y, x = np.ogrid[:2000, :2000]
    radius = np.hypot(x - 999.5, y - 999.5)
    loops = Outline(Shape(rle=Rle.of((radius < 900) & (radius > 300)))).loops(pixel)
    hole, rim = sorted((np.hypot(*(loop - 1000).T) for loop in loops), key=np.mean)
    assert max(np.abs(hole - 300).max(), np.abs(rim - 900).max()) < 1.5 * max(pixel, 2)
    assert len(rim) < 4000 / pixel


def test_thinning_keeps_the_corners_of_long_edges():
    dense = np.column_stack([np.linspace(0, 100, 500), np.zeros(500)])
    (loop,) = Outline(Shape(polygons=(as_points([*dense, (100, 80), (0, 80)]),))).loops(2)
    assert len(loop) < 30
    assert shapely.Polygon(loop).area == pytest.approx(8000)


def test_a_speckled_mask_is_coarse_from_afar_and_exact_from_close_by():
    pixels = np.random.default_rng(0).random((600, 800)) < 0.3
    outline = Outline(Shape(rle=Rle.of(pixels)))
    assert 0 < sum(map(len, outline.loops(1))) <= 12_000
    y, x = np.mgrid[200:220, 300:330]
    assert (inside(outline.loops(1 / 16, (300, 200, 330, 220)), x + 0.5, y + 0.5) == pixels[y, x]).all()


@pytest.mark.parametrize("row", [6, 7])
@pytest.mark.parametrize("turned", [False, True])
def test_a_hairline_is_seen_from_afar(row, turned):
    pixels = np.zeros((16, 2000), bool)
    pixels[row] = True
    loops = Outline(Shape(rle=Rle.of(pixels.T if turned else pixels))).loops(8)
    assert np.ptp(np.concatenate(loops), axis=0).max() == 2000


def test_labelled_points_are_left_out_or_hollow_by_their_visibility():
    shape = Shape(keypoints=((1, 1, 2), (2, 2, 1), (3, 3, 0)))
    pose = Pose(shape, Skeleton(bones=((0, 1), (1, 2))), predicted=False)
    assert (pose.placed.tolist(), pose.hollow.tolist()) == ([True, True, False], [False, True, False])
    assert pose.bones.tolist() == [[[1, 1], [2, 2]]]


def test_predicted_points_are_all_drawn_and_a_doubtful_one_has_no_bones():
    skeleton = Skeleton(bones=((0, 1), (1, 2)))
    pose = Pose(Shape(keypoints=((1, 1, 1), (2, 2, 0.6), (3, 3, 0.1))), skeleton, predicted=True)
    assert (pose.placed.all(), pose.hollow.tolist(), len(pose.bones)) == (True, [False, False, True], 1)
    assert len(Pose(Shape(keypoints=((1, 1, 0), (2, 2, 0), (3, 3, 0))), skeleton, predicted=True).bones) == 2

"""Corrections of masks, rotated boxes and keypoints. Figures are from arithmetic, shapely or pycocotools."""

import csv
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from shapely import Polygon, box

import reviewer
from reviewer.core.shapes.shape import Shape, as_points
from reviewer.review.judging.corrected import corrected
from reviewer.review.reshaping.fitting import carried, inside
from tests.review.one_picture import around, bar, label, masked, outlined, rotated, session

OBJECT, PREDICTION = ("object", 0), ("prediction", 0)
TRIANGLE, FAR_TRIANGLE = [(10, 10), (110, 10), (10, 60)], [(200, 100), (300, 100), (200, 200)]
POSE = {"bbox": [10, 10, 100, 50], "keypoints": [20, 20, 2, 30, 40, 1, 0, 0, 0], "num_keypoints": 2}


def ell():
    """1,500 pixels in the box 200, 100, 50, 40."""
    pixels = np.zeros((300, 400), bool)
    pixels[100:140, 200:250] = True
    pixels[100:120, 225:250] = False
    return pixels


def is_rectangle(corners):
    return Polygon(corners).area == pytest.approx(Polygon(corners).minimum_rotated_rectangle.area)


def test_an_accepted_mask_gives_the_label_its_box_and_area_under_any_model(tmp_path):
    review = session(tmp_path, [outlined(TRIANGLE)], [masked(ell(), bbox=[190, 90, 70, 60])])
    review.judge(PREDICTION, "missing_label")
    other = session(tmp_path, [outlined(TRIANGLE)], [{"bbox": [0, 0, 5, 5]}])
    for each in review, other:
        xywh, shape = label(each)
        assert (xywh, shape.rle.counts) == ([200, 100, 50, 40], masked(ell())["segmentation"]["counts"])
        assert (each.corrected().objects.area.tolist(), corrected(each.review).reshaped) == (
            [1000, 1500],
            {1},
        )
    review.undo()
    assert len(review.corrected().objects) == 1


@pytest.mark.parametrize(("truth", "options"), [({}, {}), (outlined(TRIANGLE), {"gt_format": "boxes-only"})])
def test_a_truth_of_boxes_takes_just_the_box(tmp_path, truth, options):
    found = masked(ell(), bbox=[190, 90, 70, 60])
    review = session(tmp_path, [{"bbox": [10, 10, 100, 50]} | truth], [found], **options)
    review.judge(PREDICTION, "missing_label")
    xywh, shape = label(review)
    assert (xywh, bool(shape), "fixed_shape" in review.verdicts()) == ([190, 90, 70, 60], False, False)


@pytest.mark.parametrize("also", [{}, outlined(bar(80, 80, 30))])
def test_a_mask_gives_a_rotated_truth_the_smallest_rectangle_around_it(tmp_path, also):
    corners = bar(250, 150, 30, width=40)
    dented = [*corners[:2], (250, 150), *corners[2:]]
    review = session(tmp_path, [rotated(bar(80, 80, 30)) | also], [outlined(dented), masked(ell())])
    review.judge([PREDICTION, ("prediction", 1)], "missing_label")
    found = sorted((Polygon(label(review, row)[1].corners) for row in (1, 2)), key=lambda each: -each.area)
    for each, expected in zip(found, (Polygon(corners), box(200, 100, 250, 140)), strict=True):
        assert each.symmetric_difference(expected).area == pytest.approx(0, abs=1e-3)


def test_polygons_of_four_points_are_still_matched_as_rotated_boxes_after_a_review(tmp_path):
    bars, overhanging = [bar(80, 80, 45), bar(200, 200, 45)], bar(370, 100, 45)
    review = session(tmp_path, [*map(outlined, bars)], [*map(rotated, [*bars, overhanging])])
    review.judge(("prediction", 2), "missing_label")
    (cut,) = label(review)[1].polygons
    assert (len(cut), is_rectangle(cut), np.max(cut)) == (4, True, pytest.approx(400))
    assert reviewer.evaluate(review.corrected(), resamples=0).geometry == "rotated"
    review.add("a.jpg", "cat", shape={"polygons": [[(10, 200), (50, 200), (10, 250)]]})
    assert [review.summary()[key] for key in ("tp", "fp", "fn")] == [3, 0, 1]


def test_polygons_of_four_points_stay_rectangles(tmp_path):
    review = session(tmp_path, [outlined(bar(80, 80, 30))], [masked(ell())])
    review.judge(PREDICTION, "missing_label")
    review.judge(OBJECT, "bad_box", fixed_box=(30, 30, 100, 80))
    (stretched,), (enclosed,) = (label(review, row)[1].polygons for row in (0, 1))
    assert (is_rectangle(stretched), around(stretched)) == (True, pytest.approx([30, 30, 100, 80]))
    assert Polygon(enclosed).equals(box(200, 100, 250, 140))


def test_a_new_rotated_box_leaves_no_stale_polygon(tmp_path):
    old, new = bar(80, 80, 30), bar(80, 80, -30)
    review = session(tmp_path, [rotated(old) | outlined(old), outlined(TRIANGLE)], [])
    review.judge([OBJECT], "bad_box", fixed_shape={"corners": new})
    review.judge(("object", 1), "bad_box", fixed_shape={"corners": bar(200, 200, 30)})
    assert label(review, 0)[1] == Shape(as_points(new), (as_points(new),))
    assert label(review, 1)[1] == Shape(as_points(bar(200, 200, 30)))


def test_an_outline_follows_a_plain_box_and_keypoints_do_not(tmp_path):
    review = session(tmp_path, [POSE | outlined(TRIANGLE)], [])
    review.judge(OBJECT, "bad_box", fixed_box=(20, 10, 50, 100))
    assert label(review)[1] == Shape(
        polygons=(((20, 10), (70, 10), (20, 110)),), keypoints=((20, 20, 2), (30, 40, 1), (0, 0, 0))
    )
    assert review.corrected().objects.area[0] == pytest.approx(2500, rel=0.02)


def test_corrections_of_different_parts_add_up(tmp_path):
    review, points = session(tmp_path, [POSE | outlined(TRIANGLE)], []), np.array([[5, 5, 2]] * 3)
    review.judge(OBJECT, "bad_box", fixed_shape={"keypoints": points})
    assert (label(review)[0], review.corrected().objects.area[0]) == ([10, 10, 100, 50], 1000)
    review.judge(OBJECT, "bad_box", fixed_shape={"polygons": [FAR_TRIANGLE]})
    review.judge(OBJECT, "bad_box", fixed_box=(100, 100, 200, 100))
    assert label(review)[1] == Shape((), (((100, 100), (300, 100), (100, 200)),), None, as_points(points))
    review.judge(OBJECT, "wrong_class", fixed_class="dog")  # which has no keypoints
    assert label(review)[1] == Shape((), (((100, 100), (300, 100), (100, 200)),))


def test_another_class_keeps_a_shape_that_was_adjusted(tmp_path):
    review = session(tmp_path, [outlined(TRIANGLE)], [masked(ell())])
    review.judge(PREDICTION, "bad_box", fixed_shape={"polygons": [FAR_TRIANGLE]})
    review.judge(PREDICTION, "wrong_class", fixed_class="dog")
    assert (label(review)[1].polygons, review.corrected().objects.label[1]) == ((tuple(FAR_TRIANGLE),), 1)


def test_confident_keypoints_in_the_picture_become_visible(tmp_path):
    found = {"bbox": [300, 100, 90, 90], "keypoints": [310, 110, 0.9, 320, 120, 0.2, 410, 120, 0.9]}
    review = session(tmp_path, [POSE | {"num_keypoints": 0}], [found])
    review.judge(PREDICTION, "missing_label")
    assert label(review) == (found["bbox"], Shape(keypoints=((310, 110, 2), (0, 0, 0), (0, 0, 0))))
    assert review.corrected().objects.keypoints_ignored.tolist() == [True, False]
    review.judge(OBJECT, "bad_box", fixed_shape={"keypoints": [(20, 20, 1)] * 3})
    assert review.corrected().objects.keypoints_ignored.tolist() == [False, False]


@pytest.mark.parametrize("stated", [{}, {"bbox": [15, 15, 60, 60]}])
def test_a_predicted_pose_leaves_the_mask_and_its_box_alone(tmp_path, stated):
    found = {"keypoints": [20, 20, 1, 60, 40, 1, 50, 50, 1]} | stated
    review = session(tmp_path, [POSE | outlined(TRIANGLE)], [found], geometry="keypoints")
    assert review.suspects()["why"] == ["predicted with score 0.90, but OKS 0.68"]  # (1 + e^-1.0125) / 2
    review.judge(OBJECT, "bad_box")
    points = ((20, 20, 2), (60, 40, 2), (50, 50, 2))
    assert label(review) == ([10, 10, 100, 50], Shape(polygons=(tuple(TRIANGLE),), keypoints=points))


def test_another_pose_in_a_labels_box_disputes_that_label(tmp_path):
    found = {"bbox": POSE["bbox"], "keypoints": [109, 59, 1, 109, 11, 1, 50, 50, 1]}
    suspects = session(tmp_path, [POSE | {"area": 100}], [found], geometry="keypoints").suspects()
    assert (suspects["box"], suspects["why"]) == ([OBJECT], ["predicted with score 0.90, but OKS 0.00"])


def test_the_queue_measures_masks(tmp_path):
    square = [(200, 100), (250, 100), (250, 140), (200, 140)]
    half = ell() & (np.arange(400) < 225)
    review = session(tmp_path, [outlined(square)], [masked(half, bbox=around(square))], geometry="mask")
    assert review.suspects()["why"] == ["predicted with score 0.90, but mask overlap 0.50"]


@pytest.mark.parametrize("degrees", [0, 10, 44, 45, 90, 120])
@pytest.mark.parametrize("xywh", [(10, 20, 200, 50), (10, 20, 80, 90)])
def test_a_rotated_box_stays_a_rectangle_in_a_new_box(degrees, xywh):
    corners = np.array(carried(Shape(as_points(bar(200, 150, degrees))), xywh).corners)
    assert around(corners) == pytest.approx(xywh)
    assert is_rectangle(corners)
    if degrees % 90:
        assert np.sign(np.cov(corners.T)[0, 1]) == np.sign(90 - degrees)


def test_shapes_are_kept_inside_the_picture():
    picture, random = box(0, 0, 400, 300), np.random.default_rng(0)
    for x, y, degrees in random.uniform(0, [400, 300, 180], (200, 3)):
        corners = bar(x, y, degrees, 200, 30)
        points, seen = as_points(corners), Polygon(corners) & picture
        assert Polygon(inside(Shape(polygons=(points,)), (400, 300)).polygons[0]).area == pytest.approx(
            seen.area
        )
        cut = inside(Shape(points, (points,)), (400, 300))
        assert cut.polygons == (cut.corners,)
        assert is_rectangle(cut.corners)
        assert seen.buffer(1e-6).contains(Polygon(cut.corners))
        assert Polygon(cut.corners).area > 0.3 * seen.area


@pytest.mark.parametrize("kind", [rotated, outlined])
def test_a_neighbour_with_nearly_the_same_box_is_no_repeat(tmp_path, kind):
    bars = [bar(200 + 3 * step, 150 - 3 * step, 45, 200, 8) for step in (0, 1, -1, 1.01, 0.01)]
    review = session(tmp_path, [kind(bars[0])], [kind(each) for each in bars[1:]])
    review.add(0, "dog", (1, 1, 5, 5))
    for corners in bars[1:3]:
        review.add(0, "cat", shape={"corners": corners})
    for corners in bars[3:]:
        with pytest.raises(reviewer.InputError, match="has a label already"):
            review.add(0, "cat", shape={"corners": corners})
    assert len(review.corrected().objects) == 4


def test_the_bars_of_an_x_are_told_apart_in_any_order(tmp_path):
    labels, found = ([bar(x, 150, 45), bar(x, 150, 135)] for x in (100, 300))
    review = session(tmp_path, [*map(rotated, labels)], [*map(rotated, found)])
    review.judge(OBJECT, "not_an_object")
    review.judge(("prediction", 1), "missing_label")
    again = session(tmp_path, [*map(rotated, labels[::-1])], [*map(rotated, found[::-1])])
    assert np.allclose(again.corrected().objects.shapes.corners, [labels[1], found[1]])
    again.judge(("prediction", 1), "missing_label")
    for degrees in 45, 135:
        again.add(0, "cat", shape={"corners": bar(200, 50, degrees)})
    assert len(again.corrected().objects) == 5


def test_a_table_that_names_only_a_box_takes_the_shape_or_is_refused(tmp_path):
    found = [bar(300, 150, 45), bar(300, 150, 135)]
    predictions = [rotated(found[0]), rotated(found[1], score=0.6)]
    review, table = session(tmp_path, [rotated(bar(100, 150, 0))], predictions), tmp_path / "v.csv"
    text = "image,class,x,y,width,height,verdict,score\na.jpg,cat,{:.2f},{:.2f},{:.2f},{:.2f},missing_label,"
    table.write_text(text.format(*around(found[0])))
    with pytest.raises(reviewer.InputError, match=r"line 2.*several shapes have this box"):
        review.merge(table)
    table.write_text(text.format(*around(found[0])) + "0.6")
    review.merge(table)
    assert np.allclose(label(review)[1].corners, found[1])


def test_a_long_shape_goes_through_a_spreadsheet_and_conflicts_with_another(tmp_path):
    turns = np.linspace(0, 6, 4000)
    ring = (np.column_stack([np.cos(turns), np.sin(turns)]) * 90 + 150).round(6)
    ours, theirs = (session(tmp_path, [outlined(TRIANGLE)], [], name) for name in "ab")
    ours.judge(OBJECT, "bad_box", fixed_shape={"polygons": [ring]})
    ours.export_verdicts(table := tmp_path / "v.csv")
    assert (
        max(len(cell) for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row) < 32_767
    )
    theirs.merge(table)
    assert np.array_equal(label(theirs)[1].polygons, [ring])
    assert not ours.merge(theirs.path).conflicts
    ring[7] = 150
    theirs.judge(OBJECT, "bad_box", fixed_shape={"polygons": [ring]})
    (conflict,) = theirs.merge(table).conflicts
    assert str(conflict).endswith("with another shape")


def test_a_shape_is_scaled_when_it_counts_again(tmp_path):
    session(tmp_path, [outlined(TRIANGLE)], [masked(ell())]).judge(PREDICTION, "missing_label")
    review = session(tmp_path, [outlined(np.multiply(TRIANGLE, 2))], [], scale=2)
    assert len(review.corrected().objects) == 1
    review.count_again(review.verdicts()["key"])
    assert (label(review)[0], review.corrected().objects.area[1]) == ([400, 200, 100, 80], 6000)


@pytest.mark.parametrize(
    "text",
    [
        '{"polygons": [[[1, 2], [3',
        '{"circle": 3}',
        '{"corners": [[1, 2]]}',
        '{"polygons": [[[1, 2], [1e300, 4], [5, 9]]]}',
        '{"rle": {"size": [300, 400], "counts": "12"}}',
        '{"rle": {"size": [900000, 900000], "counts": "12"}}',
        '{"rle": {"size": [1, 3], "counts": "12"}}',
        '{"keypoints": [[1, 2, 2]]}',
        '{"keypoints": [[1, 2, 0.7], [1, 2, 2], [1, 2, 2]]}',
    ],
)
def test_a_bad_shape_is_refused_or_has_no_effect(tmp_path, text):
    review = session(tmp_path, [POSE | outlined(TRIANGLE)], [])
    with pytest.raises(reviewer.InputError, match=r"shape|corners|visibility"):
        review.judge(OBJECT, "bad_box", fixed_shape=text)
    review.judge(OBJECT, "bad_box", fixed_box=(0, 0, 9, 9))
    with closing(sqlite3.connect(review.path)) as db, db:
        db.execute("UPDATE log SET fixed_shape = ?", [text])
    again = session(tmp_path, [POSE | outlined(TRIANGLE)], [])
    assert again.verdicts()["problem"][0]
    assert label(again)[0] == [10, 10, 100, 50]


def test_an_earlier_verdict_on_a_box_alone_takes_its_predictions_shape(tmp_path):
    files = [rotated(bar(100, 150, 0))], [rotated(bar(300, 150, 30))]
    review = session(tmp_path, *files)
    review.judge(PREDICTION, "missing_label")
    with closing(sqlite3.connect(review.path)) as db, db:
        db.execute("UPDATE log SET fixed_shape = ''")
    assert np.allclose(label(session(tmp_path, *files))[1].corners, bar(300, 150, 30))

"""Adjusting and drawing outlines, rotated boxes and keypoints on the canvas."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from shapely import Polygon

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from tests.e2e.test_review_labels import answer, drag
from tests.review.one_picture import bar, label, masked, outlined, rotated, write

Key, SHIFT, CTRL = Qt.Key, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
TRIANGLE = [(100, 100), (200, 100), (100, 200)]
POSE = {"bbox": [100, 100, 100, 100], "keypoints": [120, 120, 2, 160, 180, 1, 0, 0, 0]}


@pytest.fixture
def editing(start, tmp_path):
    """Opens the editor on the one object, or to draw another."""

    def editing(truth, geometry, key=Key.Key_B):
        user = start(Setup((Source(*write(tmp_path, [truth], [])),), geometry=geometry))
        user.window.store.select(BoxRef(True, 0))
        user.press(key)
        return user

    return editing


def keys(user, *pressed):
    for key in pressed:
        user.press(*key if isinstance(key, tuple) else [key])


def click(user, *points):
    for point in points:
        drag(user, point, point)


def kept(user):
    user.window.grab()  # which paints the handles
    if user.window.reviewing.editor.active:
        user.press(Key.Key_Return)
    user.settle()
    return label(user.state.project.review)


def near(points):
    return pytest.approx(np.array(points, float), abs=1.5)


def test_vertices_are_dragged_added_and_removed(editing):
    user = editing(outlined(TRIANGLE), "mask")
    drag(user, (200, 100), (210, 90))
    drag(user, (100, 150), (90, 150))
    keys(user, Key.Key_A, Key.Key_Tab, Key.Key_Delete, Key.Key_Delete, (Key.Key_Z, CTRL))
    drag(user, (130, 140), (135, 140))
    assert np.array(kept(user)[1].polygons[0]) == near([(215, 90), (105, 200), (95, 150), (100, 125)])


def test_an_rle_is_simplified_only_if_it_is_changed_and_keeps_its_hole(editing):
    distance = np.hypot(*(np.indices((300, 400)) - 149.5))
    user = editing(masked((distance < 80) & (distance > 30), bbox=[70, 70, 160, 160]), "mask")
    assert kept(user)[1].rle
    user.window.store.select(BoxRef(True, 0))
    keys(user, Key.Key_B, (Key.Key_Right, SHIFT))
    assert len(kept(user)[1].polygons[0]) < 60
    assert user.state.project.review.corrected().objects.area[0] == pytest.approx(
        np.pi * (80**2 - 30**2), rel=0.03
    )


def test_an_outline_is_drawn_by_clicks(editing):
    user = editing(outlined(TRIANGLE), "mask", Key.Key_X)
    click(user, (250, 50), (350, 50), (390, 10))
    user.press(Key.Key_Backspace)
    click(user, (300, 150), (250, 50))
    answer(user, "class_search", "dog")
    assert np.array(kept(user)[1].polygons[0]) == near([(250, 50), (350, 50), (300, 150)])


def test_a_rectangle_stays_one_as_it_is_dragged_and_turned(editing):
    user = editing(rotated(bar(200, 150, 0, 100, 40)), "rotated")
    drag(user, (250, 170), (260, 180))
    drag(user, (150, 155), (140, 150))
    stalk = 26 / user.find("canvas").transform.m11()
    drag(user, (200, 130 - stalk), (260, 155))  # a quarter turn
    keys(user, Key.Key_R, Key.Key_R, (Key.Key_R, SHIFT))
    corners = kept(user)[1].corners
    assert np.array(corners) == near(bar(200, 155, 91, 120, 50))
    assert Polygon(corners).area == pytest.approx(Polygon(corners).minimum_rotated_rectangle.area, rel=1e-4)


def test_any_other_quadrilateral_has_free_corners(editing):
    user = editing(rotated([(100, 100), (200, 110), (190, 160), (110, 190)]), "rotated")
    drag(user, (200, 110), (210, 100))
    assert np.array(kept(user)[1].corners) == near([(100, 100), (210, 100), (190, 160), (110, 190)])


def test_a_rotated_box_is_drawn_from_end_to_end(editing):
    user = editing(rotated(bar(100, 150, 20)), "rotated", Key.Key_X)
    drag(user, (250, 100), (340, 190))
    user.press(Key.Key_Return)
    answer(user, "class_search", "dog")
    assert np.array(sorted(kept(user)[1].corners)) == near([(235, 115), (265, 85), (325, 205), (355, 175)])


def test_keypoints_are_moved_hidden_and_placed_and_the_mask_stays(editing):
    user = editing(POSE | outlined(TRIANGLE), "keypoints")
    drag(user, (120, 120), (130, 110))
    keys(user, Key.Key_V, Key.Key_Tab, Key.Key_Delete, Key.Key_Tab)
    click(user, (150, 150))
    xywh, shape = kept(user)
    assert np.array(shape.keypoints)[:, :2] == near([(130, 110), (0, 0), (150, 150)])
    assert ([point[2] for point in shape.keypoints], shape.polygons) == ([1, 0, 2], (tuple(TRIANGLE),))
    assert (xywh, user.state.project.review.corrected().objects.area[0]) == (POSE["bbox"], 1000)


def test_a_new_pose_is_a_box_then_a_class_then_its_points(editing):
    user = editing(POSE, "keypoints", Key.Key_X)
    drag(user, (250, 50), (350, 150))
    answer(user, "class_search", "cat")
    click(user, (260, 60), (262, 62))
    xywh, shape = kept(user)
    assert np.array(xywh) == near([250, 50, 100, 100])
    assert np.array(shape.keypoints) == near([(260, 60, 2), (262, 62, 2), (0, 0, 0)])


def test_where_boxes_are_matched_the_box_comes_first_and_stretches_the_outline(editing):
    user = editing(outlined(TRIANGLE), "box")
    drag(user, (200, 150), (220, 150))
    user.press(Key.Key_B)
    drag(user, (100, 200), (110, 190))
    assert np.array(kept(user)[1].polygons[0]) == near([(100, 100), (220, 100), (110, 190)])


def test_marks_and_a_selection_of_several_are_painted_as_shapes(start, tmp_path):
    found = [outlined(np.add(TRIANGLE, (step, 0))) for step in (-100, 150)]
    user = start(Setup((Source(*write(tmp_path, [outlined(TRIANGLE)], found)),), geometry="mask"))
    canvas = user.find("canvas")

    def colours():
        """Inside the second prediction's triangle, and in the rest of its box."""
        picture = canvas.grab().toImage()
        return [
            picture.pixel(canvas.transform.map(QPointF(*at)).toPoint()) for at in ((275, 130), (335, 185))
        ]

    user.window.store.select(BoxRef(False, 0))
    before = colours()
    user.window.store.select_several([BoxRef(False, 1), BoxRef(False, 0)])
    assert np.equal(before, colours()).tolist() == [False, True]
    user.press(Key.Key_2)
    user.window.store.select(BoxRef(False, 0))
    assert np.equal(before, colours()).tolist() == [False, True]


@pytest.mark.parametrize("truth", [outlined(TRIANGLE), rotated(bar(100, 150, 20))])
def test_a_shape_is_drawn_without_a_mouse(editing, truth):
    user = editing(truth, None, Key.Key_X)
    keys(user, Key.Key_Up, Key.Key_Tab, Key.Key_Right, Key.Key_Return)
    answer(user, "class_search", "dog")
    (_, _, width, height), shape = kept(user)
    assert (width / height, len(shape.outlines()[0])) == (pytest.approx(82 / 80, abs=0.002), 4)

"""Shapes on the canvas, in the gallery and in exports, as pixels that are worked out by hand."""

import json
import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

import reviewer
from reviewer.core.setup import Setup
from reviewer.core.shapes.rle import Rle
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef

BOX = [40, 40, 120, 120]
LOWER_LEFT, UPPER_LEFT = [[40, 40, 160, 160, 40, 160]], [[40, 40, 160, 40, 40, 160]]  # their IoU is 1/3
FALLING, RISING = [[40, 50, 50, 40, 160, 150, 150, 160]], [[40, 150, 150, 40, 160, 50, 50, 160]]


@pytest.fixture
def files(tmp_path):
    """One image of 200 x 200. A record is given as its shape, and has `BOX`."""

    def write(objects, predictions, **category):
        common = {"image_id": 1, "category_id": 1, "bbox": BOX}
        truth = {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 200}],
            "categories": [{"id": 1, "name": "leaf", **category}],
            "annotations": [common | {"id": n, "area": 7200} | each for n, each in enumerate(objects, 1)],
        }
        paths = tmp_path / "truth.json", tmp_path / "results.json"
        for path, content in zip(
            paths, (truth, [common | {"score": 0.9} | each for each in predictions]), strict=True
        ):
            path.write_text(json.dumps(content), encoding="utf-8")
        return paths

    return write


@pytest.fixture
def show(start, files):
    def show(geometry, objects, predictions, **category):
        user = start(Setup((Source(*files(objects, predictions, **category)),), geometry=geometry))
        user.command("show_labels")
        return user

    return show


def masks(*segmentations):
    return [{"segmentation": each} for each in segmentations]


def hues(image, x, y, reach=5):
    """The names of the strong colours near a pixel."""
    near = [
        image.pixelColor(int(x) + i, int(y) + j) for i in range(-reach, reach) for j in range(-reach, reach)
    ]
    named = {"orange": 17, "gold": 41, "blue": 210, "magenta": 338}
    strong = {colour.hue() for colour in near if colour.saturation() > 90 and colour.value() > 110}
    return {name for name, hue in named.items() if any(abs(hue - each) < 9 for each in strong)}


def seen(user, x, y):
    canvas = user.find("canvas")
    return hues(canvas.grab().toImage(), *canvas.transform.map(QPointF(x, y)).toTuple())


def click_at(user, x, y):
    canvas = user.find("canvas")
    user.click(canvas, canvas.transform.map(QPointF(x, y)).toPoint())
    return user.state.box


def test_masks_stand_in_for_boxes_until_shapes_are_hidden(show):
    user = show("mask", masks(LOWER_LEFT), masks(UPPER_LEFT))
    assert [seen(user, *at) for at in ((130, 130), (130, 70), (160, 100))] == [{"gold"}, {"magenta"}, set()]
    user.press(Qt.Key.Key_S)
    assert (seen(user, 130, 70), seen(user, 160, 100)) == (set(), {"magenta"})


def test_where_boxes_are_matched_both_are_drawn(show):
    user = show("box", masks(LOWER_LEFT), masks(UPPER_LEFT))
    assert [seen(user, *at) for at in ((130, 130), (130, 70), (160, 100))] == [{"blue"}] * 3
    assert user.find("show_shapes").isVisible()


def test_plain_boxes_have_no_switch_for_shapes(show):
    user = show(None, [{}], [{}])
    assert not user.find("show_shapes").isVisible()
    assert not user.window.menus.actions["show_shapes"].isEnabled()


def test_a_selected_pair_shows_what_was_missed_and_what_is_extra(show):
    user = show("mask", masks(LOWER_LEFT), masks(UPPER_LEFT))
    only_labelled, only_predicted, both = (100, 140), (100, 60), (60, 100)
    assert seen(user, *only_labelled) == seen(user, *only_predicted) == set()
    assert click_at(user, *only_predicted) == BoxRef(False, 0)
    assert [seen(user, *at) for at in (only_labelled, only_predicted, both)] == [{"gold"}, {"magenta"}, set()]


def test_a_suspect_is_shaded_against_its_prediction_until_it_is_edited(show):
    """The label is matched by a weak prediction, and a sure one has IoU 1/3 with it."""
    weak = {"segmentation": LOWER_LEFT, "score": 0.3}
    user = show("mask", masks(LOWER_LEFT), [*masks(UPPER_LEFT), weak])
    user.press(Qt.Key.Key_N)
    user.settle()
    places = (100, 140), (100, 60), (60, 100)
    assert user.state.box == BoxRef(True, 0)
    assert [seen(user, *at) for at in places] == [{"gold"}, {"magenta"}, set()]
    user.press(Qt.Key.Key_B)
    assert [seen(user, *at) for at in places] == [set()] * 3
    user.press(Qt.Key.Key_Escape)
    assert seen(user, *places[0]) == {"gold"}


def test_the_selected_crop_is_shaded(show):
    user = show("mask", masks(LOWER_LEFT), masks(UPPER_LEFT))
    user.command("gallery")
    grid = user.find("gallery")
    side = grid.cell_rect(0).width()
    assert hues(grid.viewport().grab().toImage(), side / 2, side * 0.72) == set()
    user.click(grid.viewport(), grid.cell_rect(0).center())
    assert hues(grid.viewport().grab().toImage(), side / 2, side * 0.72) == {"gold"}


@pytest.mark.parametrize("geometry", ["box", "mask"])
def test_a_click_picks_the_one_of_two_crossing_shapes_that_it_is_on(show, geometry):
    user = show(geometry, masks(FALLING), masks(RISING))
    assert (click_at(user, 70, 70), click_at(user, 130, 70)) == (BoxRef(True, 0), BoxRef(False, 0))
    assert (click_at(user, 100, 55) is None) == (geometry == "mask")


def test_a_hole_is_no_part_of_a_mask_at_any_zoom(show):
    pixels = np.zeros((200, 200), bool)
    pixels[40:160, 40:160] = True
    pixels[80:120, 80:120] = False
    user = show("mask", masks(FALLING), masks({"size": [200, 200], "counts": Rle.of(pixels).counts}))
    assert (click_at(user, 60, 100), click_at(user, 113, 87)) == (BoxRef(False, 0), None)
    canvas = user.find("canvas")
    canvas.zoom(200, canvas.transform.map(QPointF(120, 90)))
    assert (seen(user, 120, 90), seen(user, 119.9, 90)) == ({"magenta"}, set())


def test_a_line_leads_from_a_predicted_point_to_its_label(show):
    labelled, predicted = [40, 40, 2, 40, 160, 2, 160, 160, 2], [40, 40, 1, 40, 160, 1, 160, 40, 1]
    category = {"keypoints": ["a", "b", "c"], "skeleton": [[1, 2], [2, 3]]}
    user = show(
        "keypoints", [{"keypoints": labelled, "num_keypoints": 3}], [{"keypoints": predicted}], **category
    )
    assert (seen(user, 100, 100), seen(user, 160, 100)) == ({"blue"}, set())
    assert click_at(user, 100, 100) == BoxRef(False, 0)
    assert seen(user, 160, 100) == {"orange"}


def test_masks_that_cannot_be_read_leave_their_boxes(show):
    other_size = Rle.of(np.ones((100, 100)))
    broken = [
        {"size": [200, 200], "counts": "zz~é"},
        {"size": [200, 200], "counts": [5, -3]},
        {"size": [10**9, 10**9], "counts": "0"},
        {"size": [0, -4], "counts": "04"},
        {"size": [100, 100], "counts": other_size.counts},
        [[1, 2, 3]],
        [[1e300, 0, 5, 5, 0, 9]],
        "polygon",
    ]
    user = show("box", masks(*broken), masks(*broken))
    assert (seen(user, 160, 100), seen(user, 100, 70)) == ({"blue"}, set())
    assert click_at(user, 100, 100) is not None
    assert seen(user, 100, 70) == set()


def test_the_gallery_and_the_exported_picture_show_shapes(show, tmp_path):
    user = show("mask", [{"bbox": [0, 0, 5, 5], "segmentation": [[0, 0, 5, 0, 0, 5]]}], masks(UPPER_LEFT))
    user.window.exports.picture(tmp_path / "out.png")
    user.settle()
    saved = QImage(str(tmp_path / "out.png"))  # five times the size
    assert (hues(saved, 650, 350), hues(saved, 800, 500)) == ({"magenta"}, set())
    user.command("gallery")
    grid = user.find("gallery")
    crops, side = grid.viewport().grab().toImage(), grid.cell_rect(0).width()
    assert (hues(crops, side / 2, side / 2), hues(crops, side * 0.83, side / 2)) == ({"magenta"}, set())


@pytest.mark.parametrize(("geometry", "rectangles"), [("mask", 0), ("box", 2)])
def test_the_report_draws_shapes_in_its_crops(files, tmp_path, geometry, rectangles):
    paths = files([{"bbox": [0, 0, 5, 5], "segmentation": [[0, 0, 5, 0, 0, 5]]}], masks(UPPER_LEFT))
    reviewer.evaluate(*paths, geometry=geometry).write_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    # The crop is 1.45 times the box, so the box runs from 15.5% to 84.5% of it.
    assert '<path d="M15.5 15.5 84.5 15.5 15.5 84.5z"/>' in page
    assert len(re.findall("<rect ", page)) == rectangles

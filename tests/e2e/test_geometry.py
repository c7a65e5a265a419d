"""Choosing what is matched in the window, and the errors of shape."""

from dataclasses import replace

from PySide6.QtWidgets import QApplication, QMessageBox

import reviewer
from reviewer.api.opening import setup_of
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.widgets.settings import recent
from tests import shape_scenes as scenes
from tests.builders import one_of_each_error


def opened(start, files, **options):
    return start(setup_of(files[0], files[1:], options))


def switch(user, geometry):
    user.click(f"geometry_{geometry}")
    user.settle()


def test_boxes_alone_show_nothing_new(start):
    user = start(one_of_each_error())
    assert not any(user.find(name).isVisible() for name in ("geometry_box", "shapes_dock"))
    assert not any(user.window.menus.actions[name].isVisible() for name in ("match_box", "shapes_dock"))


def test_one_click_switches_and_keeps_the_place_and_the_review(start, tmp_path):
    user = opened(start, scenes.mask_files(tmp_path))
    assert (user.counts(), user.find("geometry_mask").text()) == ((3, 0, 0), "Masks  0.337")
    assert "the box fits (0.82) but the mask does not (0.41)" in [row[-1] for row in user.rows("boxes")]
    assert user.find("classes").isVisible()
    user.state.project.review.check("a.jpg")
    user.window.store.select(box := BoxRef(False, 1))
    switch(user, "mask")
    assert (user.counts(), user.state.box, user.state.review.checked.tolist()) == ((1, 2, 2), box, [True])
    assert [user.find(f"geometry_{name}").isChecked() for name in ("box", "mask")] == [False, True]
    user.window.opener.remember()
    assert recent()[0].geometry == "mask"
    user.command("match_box")
    assert (user.counts(), user.state.setup.geometry) == ((3, 0, 0), None)


def test_a_report_exported_after_a_switch_lists_every_geometry(start, tmp_path):
    user = opened(start, scenes.mask_files(tmp_path))
    switch(user, "mask")
    user.window.exports.html(tmp_path / "report.html")
    user.settle()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(user.state.result().geometries) == ["box", "mask"]
    # The second box has IoU 0.82, so at three of the ten IoUs AP is (34 + 33 * 2/3) / 101.
    assert f"{(7 + 3 * 56 / 101) / 10:.3f}" in page


def test_on_large_data_the_shapes_tab_follows_once_the_slider_rests(start, tmp_path, monkeypatch):
    monkeypatch.setattr("reviewer.ui.errors.shapes._MOST_AT_ONCE", 0)
    user = opened(start, scenes.mask_files(tmp_path))
    user.dock("shapes")
    assert user.rows("shape_errors")[0][1] == "2"
    user.window.store.set_iou(0.4)
    assert user.find("shape_means").text() == "Updating…"
    user.settle()
    assert (user.rows("shape_errors")[0][1], user.find("shape_means").text()[:8]) == ("1", "Mean IoU")


def test_a_geometry_that_cannot_be_measured_changes_nothing(start, tmp_path):
    user = opened(start, scenes.broken_mask_files(tmp_path))
    assert user.find("geometry_mask").text() == "Masks  –"
    user.dock("notes"), user.dock("shapes")
    assert "the RLE is broken" in user.find("notes").toPlainText()
    assert "the RLE is broken" in user.find("shapes").empty
    switch(user, "mask")
    (message,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMessageBox)]
    assert "the RLE is broken" in message.text()
    message.close()
    assert (user.counts(), user.find("geometry_mask").isChecked()) == ((3, 0, 0), False)


def test_a_remembered_geometry_gives_way_to_a_model_without_it(start, tmp_path):
    user = opened(start, scenes.mask_files(tmp_path), geometry="mask")
    assert user.counts() == (1, 2, 2)
    objects, predictions = scenes.mask_records()
    boxes = [{"bbox": each["bbox"], "score": each["score"]} for each in predictions]
    path, setup = scenes.saved_scene(tmp_path / "boxes", objects, boxes)[1], user.state.setup
    user.window.opener.open(replace(setup, sources=(*setup.sources, setup.sources[0].with_predictions(path))))
    user.settle()
    assert (user.counts(), len(user.state.project.models)) == ((3, 0, 0), 2)
    assert "geometry-dropped" in [note.code for note in user.state.notes]
    assert not any(user.find(name).isVisible() for name in ("geometry_mask", "shapes_dock"))


def test_keypoints_bring_their_words_and_numbers_that_open_their_boxes(start, tmp_path):
    user = opened(start, scenes.pose_files(tmp_path))
    switch(user, "keypoints")
    model = user.find("boxes").model()
    assert [user.find("iou").accessibleName(), model.heading(model.columns[3])] == ["OKS", "OKS"]
    assert "OKS 0.60; left and right are swapped at left_hand, right_hand" in str(user.rows("boxes"))
    assert "OKS" in user.find("map50").toolTip()
    user.dock("shapes")
    assert [row[1] for row in user.rows("shape_errors")] == ["2", "3", "2"]
    assert user.rows("shapes")[3][:4] == ["left_foot", "50.0%", "2", "2"]
    user.click_cell("shapes", 1, 3)
    assert sorted(user.state.selection.predictions) == [1, 2, 3]
    user.click_cell("shape_errors", 2, 1)
    assert sorted(user.state.selection.predictions) == [2, 3]
    user.window.store.set_iou(0.7)
    assert (user.rows("shape_errors")[2][1], len(user.state.selection)) == ("3", 3)


def test_the_shapes_tab_follows_the_data_whatever_layout_was_stored(start, tmp_path):
    for has_shapes in (False, True, False, True):
        user = opened(start, scenes.mask_files(tmp_path)) if has_shapes else start(one_of_each_error())
        docks = user.window.docks.docks
        assert (docks["shapes"] in user.window.tabifiedDockWidgets(docks["classes"])) is has_shapes
        assert {"Classes", "Errors", "Slices"} & {
            panel.accessibleName() for panel in user.window.docks.on_show()
        }
        if has_shapes:
            user.dock("shapes")
        else:
            docks["shapes"].setObjectName("unknown")  # as in a layout from before there was such a tab
        user.window.close()


def test_show_takes_a_geometry(qtbot, tmp_path):
    window = reviewer.show(reviewer.evaluate(*scenes.mask_files(tmp_path)), geometry="mask")
    tp = window.store.state.point.tp
    window.close()
    window.deleteLater()
    assert tp == 1

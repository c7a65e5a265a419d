"""The Open dialog's options: an encoding, a table's columns, splits, runs and only the predicted images."""

from dataclasses import fields

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.widgets.settings import recent
from tests.e2e.test_accessible_names import controls, nameless
from tests.e2e.test_opening import confirm, drop_and_open, name_files
from tests.formats.scene import write
from tests.review.test_other_readings import predicted, yolo_project

Key = Qt.Key
HEADER = "image,class,xmin,ymin,xmax,ymax"


def read_again(user):
    dialog = user.find("open_dialog")
    user.qtbot.waitUntil(lambda: dialog.result_so_far is not None, timeout=30_000)
    return user.find("preview").toPlainText()


def test_an_encoding_is_asked_for_and_remembered(start, tmp_path):
    truth = write(tmp_path / "gt.csv", f"{HEADER}\na,狗,0,0,9,9".encode("gbk"))
    found = write(tmp_path / "dt.csv", f"{HEADER},score\na,狗,0,0,9,9,0.9".encode("gbk"))
    user = start(Setup())
    name_files(user, truth, found)
    assert ("“Encoding”" in read_again(user), user.find("encoding").isVisible()) == (True, True)
    user.choose("encoding", "gbk")
    assert "狗" in read_again(user)
    confirm(user)
    assert start(recent()[0]).counts() == (1, 0, 0)


def test_every_field_of_every_model_survives_the_dialog(start, tmp_path):
    texts = {"split": "test", "gt_format": "csv", "encoding": "gbk", "gt_columns": "image,-"}
    paths = {name: tmp_path / name for name in ("gt", "images", "names", "pred_names", "class_map")}
    shared = texts | paths | {"count_difficult": True, "only_predicted": True}
    own = [{"pred": tmp_path / name, "pred_format": name, "pred_columns": f"{name},-"} for name in "abcdefgh"]
    unset = {
        "tile": None,
        "model_size": None,
        "model_resize": None,
        "model_pixels": None,
        "model_output": None,
    }
    own = [each | unset for each in own]
    for name, size in (("a.onnx", "640"), ("b.onnx", "320x240")):
        options = {
            "model_size": size,
            "model_resize": "stretch",
            "model_pixels": "0-1",
            "model_output": "xywh",
        }
        own.append({"pred": tmp_path / name, "tile": 512, **options})
    assert {*shared, *own[0]} == {each.name for each in fields(Source)}
    setup = Setup(tuple(Source(**shared, **each) for each in own))
    user = start(setup)
    dialog = user.find("open_dialog")
    assert (dialog.setup, dialog.height() <= 700) == (setup, True)
    user.find("predictions_path").setText("other")
    assert [each.pred_columns for each in dialog.setup.sources[:2]] == [None, "b,-"]


def name_columns(user, *names):
    for number, name in enumerate(names, 1):
        user.choose(f"column_{number}", name)
    return read_again(user)


def test_the_columns_of_each_side_are_named_in_turn(start, tmp_path):
    truth = write(tmp_path / "gt.csv", "a,b,c,d,e,f,g\n<b>7</b>,cat,p.jpg,10,20,30,40\n8,cat,q.jpg,1,2,3,4")
    found = write(tmp_path / "dt.csv", "0.9;10;20;40;60;p.jpg;cat")
    user = start(Setup())
    dialog = name_files(user, truth, found)
    namer = user.find("column_namer")
    cells = {each.text(): each.textFormat() for each in namer.findChildren(QLabel) if each.isVisible()}
    assert cells["<b>7</b>"] == Qt.TextFormat.PlainText
    assert (nameless(controls(dialog)), dialog.width() <= 1366, dialog.height() <= 700) == ([], True, True)
    asked = name_columns(user, "not used", "class", "image", "xmin", "ymin", "width", "height")
    assert ("Predictions: dt.csv" in asked, user.find("table").currentText()) == (
        True,
        "Ground truth: gt.csv",
    )
    user.choose("table", "Predictions: dt.csv")
    assert "2 objects" in name_columns(user, "score", "xmin", "ymin", "xmax", "ymax", "image", "class")
    confirm(user)
    (source,) = recent()[0].sources
    assert source.gt_columns == "-,class,image,xmin,ymin,width,height"
    assert user.counts() == start(recent()[0]).counts() == (1, 0, 1)


def test_an_understood_table_is_named_anew_by_keyboard(start, tmp_path):
    truth = write(tmp_path / "gt.csv", f"{HEADER}\na,cat,0,0,9,9")
    found = write(tmp_path / "dt.csv", "filename,class,zoo,xmin,ymin,xmax,ymax\na,dog,cat,0,0,9,9")
    user = start(Setup())
    dialog = name_files(user, truth, found)
    assert not user.find("column_namer").isVisible()
    dialog.form.show_more(True)
    user.click("name_columns")
    assert (user.find("encoding").isVisible(), dialog.height() <= 700) == (False, True)
    dialog.activateWindow()
    user.qtbot.waitUntil(dialog.isActiveWindow)
    for key in (
        Key.Key_Down,
        Key.Key_Tab,
        Key.Key_Tab,
        Key.Key_Home,
        Key.Key_Tab,
        Key.Key_Down,
        Key.Key_Down,
    ):
        user.qtbot.keyClick(QApplication.focusWidget(), key)
    read_again(user)
    assert QApplication.focusWidget().accessibleName() == "Column 3"
    assert dialog.setup.sources[0].pred_columns == "image,-,class,xmin,ymin,xmax,ymax"
    confirm(user)
    assert user.counts() == (1, 0, 0)


def choices(user):
    buttons = user.find("open_dialog").findChildren(QPushButton)
    return [each for each in buttons if each.text() == "Use this reading" and each.isVisible()]


@pytest.mark.parametrize("way", ["typed", "dropped", "command line"])
def test_a_folder_of_runs_opens_as_models(start, tmp_path, way):
    truth, runs = yolo_project(tmp_path / "data", {"val": "abc"}), tmp_path / "runs" / "detect"
    for name, images in (("val", "abc"), ("val2", "ab")):
        predicted(runs / name / "labels", images)
    user = start(Setup((Source(truth, runs),)) if way == "command line" else Setup())
    if way == "dropped":
        drop_and_open(user, runs, truth)
    elif way == "typed":
        name_files(user, truth, runs)
        confirm(user)
    for project in (user.state.project, start(recent()[0]).state.project):
        assert (project.names, [model.at().tp for model in project.models]) == (["val", "val2"], [3, 2])


def test_the_split_is_asked_for_where_several_fit(start, tmp_path):
    truth = yolo_project(tmp_path / "data", {"train": "uvxy", "val": "abc", "test": "wxyz"})
    user = start(Setup((Source(truth, predicted(tmp_path / "found", "xy")),)))
    assert "--" not in read_again(user).replace(str(tmp_path), "")
    assert len(choices(user)) == 2
    user.click(choices(user)[1])
    user.settle()
    confirm(user)
    assert (user.counts(), user.state.setup.sources[0].split in ("train", "test")) == ((2, 0, 2), True)


def test_only_the_predicted_images_are_one_click_away(start, tmp_path):
    truth = write(tmp_path / "gt.csv", HEADER + "".join(f"\ni{each},cat,0,0,9,9" for each in range(100)))
    rows = "".join(f"\ni{each},cat,0,0,9,9,0.9" for each in range(5))
    user = start(Setup())
    dialog = name_files(user, truth, write(tmp_path / "dt.csv", f"{HEADER},score{rows}"))
    assert "“Only images with predictions”" in read_again(user)
    user.click(dialog.findChild(QPushButton, "repair"))
    user.settle()
    assert user.find("only_predicted").isChecked()
    confirm(user)
    assert user.counts() == start(recent()[0]).counts() == (5, 0, 0)

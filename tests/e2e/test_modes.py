"""The window on data without outcomes: labels alone, and unlabelled pictures."""

import os
import re
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QLabel, QMenu, QPlainTextEdit, QWidget

import reviewer
from reviewer.api.review.labelling import labelled_so_far
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.reports.figures import COLOURS
from reviewer.ui.canvas.colours import CLASS_COLOURS
from reviewer.ui.shell.centre import PAGES
from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.shell.modes import LEFT_OUT, TITLES
from reviewer.ui.widgets.basics import Line
from reviewer.ui.widgets.table import DataTable
from tests.e2e.monkey import Monkey
from tests.e2e.test_accessible_names import controls, nameless
from tests.e2e.test_monkey import FIRST, STOP, let_loose
from tests.unlabelled_scene import pictures, results

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier
OUTCOMES = re.compile(
    r"\b(TP|FP|FN|m?AP\d*|[Rr]ecall|[Pp]recision|errors?|missed|(true|false) (pos|neg)\w+)\b"
)


@pytest.fixture
def shots(tmp_path):
    return Source(pictures(tmp_path / "site/new/shots"), results(tmp_path / "found.json"))


@pytest.fixture
def labels(tmp_path):
    """The predictions of `shots` have a class that these lack."""
    folder = pictures(tmp_path / "labelled")
    rows = {"a": "cat 10 10 50 30\nowl 100 50 120 80\n", "b": "cat 20 20 70 70\n", "c": "owl 5 5 60 40\n"}
    for name, text in rows.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return Source(folder, gt_format="text:xyxy")


def everything_said(user):
    """By every page and panel that can be reached, the menus and the list of keys."""
    window, said = user.window, []

    def read():
        assert not nameless(each for each in controls(window) if each.x() >= 0)  # Qt parks spare tab bars
        for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
            said.append(widget.toolTip())
            if isinstance(widget, QLabel | Line | QAbstractButton):
                said.append(widget.text())
            elif isinstance(widget, QPlainTextEdit):
                said.append(widget.toPlainText())
            elif isinstance(widget, QComboBox):
                said.extend(map(widget.itemText, range(widget.count())))
            elif isinstance(widget, DataTable):
                model = widget.model()
                said.extend([*map(model.heading, model.columns), *map(" ".join, user.rows(widget))])

    for name in DOCKS:
        if window.menus.actions[f"{name}_dock"].isVisible():
            user.dock(name)
            read()
    for name in PAGES:
        if window.menus.actions[name].isVisible():
            user.command(name)
            read()
    user.command("gallery")
    window.centre.gallery.grid.grab()
    said += [f"{cell.title} {cell.why}" for cell in window.centre.gallery.grid._cells.values()]
    for name in ("keys", "export_dataset", "verdicts"):
        user.command(name)
        read()
        next(each for each in window.findChildren(QDialog) if each.isVisible()).reject()
    menus = [menu for menu in window.findChildren(QMenu) if menu.menuAction().isVisible()]
    return said + [each.text() for menu in menus for each in menu.actions() if each.isVisible()]


def colours_drawn(user):
    image = user.find("canvas").grab().toImage()
    return {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(0, image.height(), 7)}


def open_docks(user):
    return {name for name, dock in user.window.docks.docks.items() if dock.isVisible()}


def test_the_tables_of_modes_name_real_commands(demo):
    names = demo.window.menus.actions
    for listed in {name for table in (LEFT_OUT, TITLES) for each in table.values() for name in each}:
        assert any(name.startswith(listed) if listed.endswith("_") else name == listed for name in names), (
            listed
        )
    assert OUTCOMES.search(demo.window.menus.actions["see_fn"].text())


def test_labels_alone_are_shown_by_class_and_no_figure_is_claimed(start, labels):
    user = start(Setup((labels,)))
    assert user.rows("images") == [["a.png", "2"], ["b.png", "1"], ["c.png", "1"], ["d.png", "0"]]
    assert user.rows("classes") == [["cat", "2", "2"], ["owl", "2", "2"]]
    assert user.find("class_key").colours == dict(zip(("cat", "owl"), CLASS_COLOURS, strict=False))
    drawn = colours_drawn(user)
    assert drawn >= set(CLASS_COLOURS[:2])
    assert not drawn & set(COLOURS.values())
    assert not any(user.find(name).isVisible() for name in ("iou", "confidence", "protocol", "has_fn"))
    assert not list(filter(OUTCOMES.search, everything_said(user)))
    assert user.window.centre.gallery.grid.entries.row.tolist() == [0, 2, 1, 3]  # the cats, then the owls


def test_adding_predictions_keeps_the_place_the_review_and_each_modes_layout(start, labels, shots):
    scored = Setup((labels.with_predictions(shots.pred),))
    user = start(scored)
    user.command("curve_dock")
    user.click("has_fp")
    layout = open_docks(user)
    user.window.opener.open(Setup((labels,)))
    user.settle()
    assert open_docks(user) == {"images", "labelling", "classes", "boxes", "notes"}
    assert len(user.rows("images")) == 4

    user.command("classes_dock")
    user.window.store.show_image(2)
    user.press(Key.Key_Tab)
    user.press(Key.Key_5)
    user.click("add_predictions")
    dialog = user.window.opener.dialog
    dialog.form._models[0].show_path(shots.pred)
    user.click(dialog.open_button)
    user.qtbot.waitUntil(lambda: user.state.mode == "scored", timeout=30_000)
    user.settle()
    assert (user.state.image, open_docks(user)) == (2, layout)
    assert [(key.label, entry.verdict) for key, entry in user.state.review.entries.items()] == [
        ("owl", "not_an_object")
    ]
    assert user.counts() == (2, 3, 2)
    assert user.find("iou").isVisible()
    assert not user.find("add_predictions").isVisible()

    user.window.close()
    again = start(Setup((labels,)))
    assert open_docks(again) == {"images", "labelling", "boxes", "notes"}
    again.window.close()
    assert open_docks(start(scored)) == layout


def test_dropped_pictures_are_listed_by_worth_and_no_outcome_is_claimed(start, shots):
    shutil.copy(shots.gt / "b.png", shots.gt / "a2.png")
    user = start(Setup())
    user.window.opener.drop([shots.pred, shots.gt])
    user.settle()
    assert "Unlabelled: 5 pictures" in user.find("preview").toPlainText()
    user.click(user.window.opener.dialog.open_button)
    user.qtbot.waitUntil(lambda: user.window.store.loaded)
    user.settle()
    assert [row[:3] for row in user.rows("images")] == [
        ["b.png", "uncertain", "0.30"],
        ["a.png", "uncertain", "0.15"],
        ["c.png", "", "0.00"],
        ["d.png", "", "0.00"],
        ["a2.png", "duplicate", "–"],
    ]
    assert user.find("labelling_why").text() == "This image: 2 predictions have an uncertain score."
    user.window.store.set_conf(0.45)
    assert [row[:2] for row in user.rows("boxes")] == [["cat", "0.500"]]
    assert not list(filter(OUTCOMES.search, everything_said(user)))


def test_labelling_by_keyboard(start, shots):
    user = start(Setup((shots,)))

    def press(*keys):
        for key in keys:
            user.press(*key) if isinstance(key, tuple) else user.press(key)
            user.settle()

    def made():
        data = labelled_so_far(user.state.project).data
        return list(data.images.names), data.objects.xywh[:, 0].tolist()

    press(Key.Key_Tab, Key.Key_2, Key.Key_1)
    assert [row[2].split("  ")[0] for row in user.rows("boxes")] == ["✓ accepted as cat", "✓ rejected"]
    assert user.state.image == 1  # only Space leaves it
    press(Key.Key_Space)
    assert (made(), user.state.image) == ((["b.png"], [20]), 0)

    press(Key.Key_Space)  # two predictions are on show, with no verdict
    user.find("undecided_dialog", QDialog).reject()
    user.settle()
    assert made() == (["b.png"], [20])
    press(Key.Key_2, Key.Key_Space)
    user.click("reject_and_check")
    user.settle()
    assert (made(), user.state.image) == ((["a.png", "b.png"], [10, 20]), 2)

    press((Key.Key_A, SHIFT), Key.Key_Space)
    assert made() == (["a.png", "b.png", "c.png"], [10, 20, 30])
    user.command("undo")
    assert made() == (["a.png", "b.png"], [10, 20])

    chip = user.find("labelling_passed_over")
    assert not chip.isVisible()
    user.window.store.set_conf(0.01)
    user.click(chip)
    assert (user.state.page, user.state.selection.predictions.tolist()) == ("gallery", [2])


def test_a_class_filter_never_lets_hidden_predictions_be_decided(start, shots):
    user = start(Setup((shots,)))
    user.choose("class", "dog")
    user.window.store.show_image(0)
    user.command("accept_all")
    assert [key.label for key in user.state.review.entries] == ["dog", "dog"]
    user.command("check_image")
    assert not user.state.review.checked.any()
    assert "Clear the filter" in user.find("message").text()


@pytest.mark.parametrize("seed", range(FIRST, STOP if "MONKEY_SEEDS" in os.environ else 1))
def test_random_use_of_every_mode_leaves_nothing_stale(start, labels, shots, tmp_path, seed):
    other = results(tmp_path / "other.json", [("a", "fox", 0.7, [12, 10, 40, 20])])
    projects = [
        reviewer.open_project(shots.gt, shots.pred, other),
        reviewer.open_project(shots.gt),
        reviewer.open_project(labels.gt, gt_format=labels.gt_format),
        reviewer.open_project(labels.gt, shots.pred, gt_format=labels.gt_format),
    ]
    sets = [[model.data for model in project.models] for project in projects]
    let_loose(Monkey(start(sets[0][0]), sets, seed), seed, 30)


def test_nms_keeps_a_second_prediction_from_becoming_a_label(start, tmp_path):
    twice = [("a", "cat", 0.9, [10, 10, 40, 20]), ("a", "cat", 0.8, [20, 10, 40, 20])]  # IoU 0.6
    user = start(Setup((Source(pictures(tmp_path / "shots", "a"), results(tmp_path / "found.json", twice)),)))
    user.choose("overlapping_predictions", "NMS 0.5")
    user.command("accept_rest")
    user.command("check_image")
    assert [effect.box for effect in user.state.review.corrections] == [(10, 10, 40, 20)]
    assert user.state.review.checked.all()


def test_labels_alone_can_be_seen_as_corrected(start, labels):
    user = start(Setup((labels,)))
    user.command("next_error")  # the cat of a
    user.command("not_an_object")
    user.command("corrected_labels")
    assert [row[:2] for row in user.rows(user.dock("classes").table)] == [["owl", "2"], ["cat", "1"]]
    assert not [text for text in everything_said(user) if "favour" in text]

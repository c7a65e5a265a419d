from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu

from reviewer.metrics.box_refs import BoxRef, box_at
from reviewer.ui.exporting import reveal


def entries(user):
    """Of the menu that is open, with those of its submenus, by their names or else their titles."""
    (menu,) = (each for each in user.window.findChildren(QMenu) if each.isVisible())
    menu.hide()
    actions = [action for each in (menu, *menu.findChildren(QMenu)) for action in each.actions()]
    return {action.objectName().removesuffix("_action") or action.text(): action for action in actions}


def right_click(user, widget, at):
    user.qtbot.mouseClick(widget, Qt.MouseButton.RightButton, pos=at)
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    )
    return entries(user)


def right_click_row(user, name, row):
    table = user.find(name)
    return right_click(user, table.viewport(), table.visualRect(table.model().index(row, 0)).center())


def test_the_menus_of_rows_and_of_the_picture(demo, monkeypatch):
    image = int(demo.state.image_order[2])
    name, path = demo.state.data.images.names[image], demo.state.data.images.paths[image]
    menu, opened = right_click_row(demo, "images", 2), []
    assert {"tag_image", "export_this", "Sort by FP"} <= menu.keys()
    menu["copy_name"].trigger()
    assert QApplication.clipboard().text() == name
    menu["copy_path"].trigger()
    assert Path(QApplication.clipboard().text()).samefile(path)
    monkeypatch.setattr(reveal, "reveal_command", lambda *_: None)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(Path(url.toLocalFile())))
    menu["show_in_folder"].trigger()
    assert opened[0].samefile(path.parent)
    assert "No file manager" in demo.find("message").text()
    menu["check_image"].trigger()
    assert demo.state.review.checked.nonzero()[0].tolist() == [image]

    demo.dock("boxes")
    menu = right_click_row(demo, "boxes", 0)
    box = demo.state.box
    menu["model_error"].trigger()
    assert demo.state.review.on_box(*box).verdict == "model_error"

    canvas, state = demo.find("canvas"), demo.state
    row = int(state.rows.boxes.predictions[0])
    x, y, _, height = state.data.predictions.xywh[row]
    demo.window.store.select(None)
    menu = right_click(demo, canvas, canvas.transform.map(QPointF(x, y + height / 2)).toPoint())
    assert demo.state.box in (BoxRef(False, row), state.rows.partner_of(0))
    assert {"tag", "model_error"} <= menu.keys()
    assert "check_image" in right_click(demo, canvas, QPoint(1, 1))
    assert demo.state.box is None


def test_a_crop_that_is_selected_stands_for_the_whole_selection(demo):
    demo.command("gallery")
    grid = demo.find("gallery")
    boxes = [box_at(grid.entries, place) for place in range(3)]
    demo.window.store.select_several(boxes[:2])
    right_click(demo, grid.viewport(), grid.cell_rect(0).center())["copy_name"].trigger()
    names = dict.fromkeys(demo.state.data.images.names[demo.state.image_of(box)] for box in boxes[:2])
    assert QApplication.clipboard().text().split("\n") == [*names]
    assert demo.state.boxes == tuple(boxes[:2])
    right_click(demo, grid.viewport(), grid.cell_rect(2).center())
    assert demo.state.boxes == (boxes[2],)
    grid.setFocus()
    demo.press(Qt.Key.Key_F10, Qt.KeyboardModifier.ShiftModifier)
    entries(demo)["export_this"].trigger()
    demo.settle()
    assert demo.find("export_what").currentText() == "The selected box (1 image, 1 box)"
    demo.find("export_dialog").reject()


@pytest.mark.parametrize(("platform", "program"), [("win32", "explorer.exe"), ("darwin", "/usr/bin/open")])
def test_a_name_reaches_the_file_manager_as_one_argument(platform, program, tmp_path):
    file = tmp_path / "-a & b; $c.jpg"
    started, (_, argument) = reveal.reveal_command(file, platform)
    assert (started, Path(argument)) == (program, file)

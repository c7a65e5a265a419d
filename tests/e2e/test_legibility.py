"""Each figure is named once, nothing is drawn without a key, and no room is wasted."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtWidgets import QLabel

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.canvas.viewport import Viewport
from reviewer.ui.opening.naming import describe
from reviewer.ui.widgets.basics import Line
from tests.builders import dataset, det, obj, saved, spaced

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.mark.parametrize(
    ("iou", "maps", "compared"),
    [
        (0.5, ["mAP50", "mAP75", "mAP50–95"], ["mAP50–95", "mAP50", "mAP75"]),
        (0.6, ["mAP60", "mAP50", "mAP50–95"], ["mAP50–95", "mAP50", "mAP75", "mAP60"]),
        (0.75, ["mAP75", "mAP50", "mAP50–95"], ["mAP50–95", "mAP50", "mAP75"]),
    ],
)
def test_no_map_is_given_twice(demo, iou, maps, compared):
    demo.window.store.set_iou(iou)
    demo.command("compare")
    lines = [line.text() for line in demo.dock("metrics").findChildren(Line) if line.isVisible()]
    assert [text for text in lines if text.startswith("mAP")][:3] == maps
    assert "False-alarm rate" in lines
    assert [row[0] for row in demo.rows("differences") if row[0].startswith("mAP")] == compared
    demo.command("protocols")
    headings = [each.text() for each in demo.find("protocols").findChildren(QLabel)]
    assert sorted(text for text in headings if text.startswith("mAP")) == sorted(compared)


@pytest.mark.parametrize(("command", "name"), [("picture", "boxes"), ("thresholds", "class_thresholds")])
def test_a_long_class_name_is_whole_where_there_is_room(start, command, name):
    long = "paddle_polarization_controller"
    user = start(dataset([obj(spaced(0))], [det(spaced(0), 0.9)], classes=[long]))
    user.command(command)
    table = user.find(name)
    assert table.columnWidth(user.rows(table)[0].index(long)) - 10 >= table.fontMetrics().horizontalAdvance(
        long
    )
    assert table.horizontalScrollBar().maximum() == 0


def test_the_confidence_line_cannot_cross_the_legend(demo):
    demo.command("thresholds")
    plot = demo.find("rates_against_confidence")
    (legend,) = (item for item in plot.scene().items() if isinstance(item, pg.LegendItem))
    middles = [name.sceneBoundingRect().center() for _, name in legend.items]
    assert len(middles) == 3
    assert all(6 < middle.y() < plot.getViewBox().sceneBoundingRect().top() - 6 for middle in middles)


@pytest.mark.parametrize("box", [(0, 0, 50, 50), (3950, 2950, 50, 50), (1000, 2400, 2000, 600)])
def test_zooming_to_a_box_at_the_edge_keeps_the_picture_over_the_canvas(qapp, box):
    viewport, view, frame = Viewport(None), QSize(800, 500), (4000, 3000)
    viewport.zoom_to(view, frame, np.array(box, float))
    transform, canvas = viewport.transform(view, frame), QRectF(0, 0, 800, 500)
    assert canvas.contains(transform.mapRect(QRectF(*box)))
    assert transform.mapRect(QRectF(0, 0, *frame)).contains(canvas.adjusted(41, 41, -41, -41))


def test_predictions_under_the_confidence_are_in_the_legend_while_they_are_drawn(start):
    user = start(dataset([obj((20, 20, 100, 100))], [det((30, 30, 100, 100), 0.1)]))
    entry, canvas = user.find("show_low_score"), user.find("canvas")
    drawn = canvas.grab().toImage()
    assert entry.isVisible()
    user.click(entry)
    assert canvas.grab().toImage() != drawn
    user.window.store.set_conf(0.05)
    assert not entry.isVisible()


@pytest.mark.parametrize(("width", "is_one_line"), [(1366, True), (900, False)])
def test_the_toolbar_names_its_lists_and_loses_nothing_in_a_narrow_window(demo, width, is_one_line):
    demo.window.store.change(equal_in="precision")
    demo.window.resize(width, 700)
    demo.settle()
    toolbar = demo.find("toolbar")
    labels = [each for each in toolbar.findChildren(QLabel) if each.isVisible()]
    assert sorted(each.text() for each in labels) == ["Confidence", "IoU", "Model", "Protocol"]
    assert all(each.width() >= each.sizeHint().width() for each in labels)
    slider, model = (demo.find(name).mapTo(toolbar, QPoint()).y() for name in ("iou", "model"))
    assert (demo.window.width(), abs(model - slider) < 10) == (width, is_one_line)


@pytest.mark.parametrize(
    ("truth", "models", "name"),
    [
        ("belt/data/raw/data.yaml", [], "belt: data/raw/data.yaml"),
        ("belt/valid/a.json", ["runs/val3/b.json"], "belt: valid/a.json  +  val3/b.json"),
        ("belt/labels", ["x/a.onnx", "x/b.onnx", "x/c.onnx"], "belt: labels  +  x/a.onnx and 2 more"),
    ],
)
def test_files_are_called_by_their_project(tmp_path, truth, models, name):
    sources = [Source(tmp_path / truth, tmp_path / model) for model in models] or [Source(tmp_path / truth)]
    assert describe(Setup(tuple(sources))) == name


@pytest.mark.parametrize("name", ["confidence", "search"])
def test_commands_keep_their_keys_in_a_field(demo, name):
    pressed = []
    for command in ("export_csv", "export_dataset", "palette"):
        action = demo.window.menus.actions[command]
        action.triggered.disconnect()
        action.triggered.connect(lambda _=False, command=command: pressed.append((command, demo.state.conf)))
    demo.find(name).setFocus()
    demo.press(Qt.Key.Key_A, CONTROL)
    demo.qtbot.keyClicks(demo.find(name), "0.4")
    for key in (Qt.Key.Key_E, Qt.Key.Key_D, Qt.Key.Key_K):
        demo.press(key, CONTROL)
    conf = 0.4 if name == "confidence" else 0.25
    assert pressed == [("export_csv", conf), ("export_dataset", conf), ("palette", conf)]


def test_a_dock_comes_back_filled_after_its_neighbour_was_moved_away(demo):
    docks = demo.window.docks
    demo.command("gallery")
    demo.dock("notes")
    demo.window.tabifyDockWidget(docks.docks["images"], docks.docks["notes"])
    demo.dock("notes")
    demo.command("picture")
    assert docks.panel("boxes") in docks.on_show()


def test_the_status_line_names_the_split(start, tmp_path):
    for split, count in (("train", 2), ("valid", 1)):
        (tmp_path / split).mkdir()
        truth, predictions = saved(dataset([obj(spaced(i)) for i in range(count)], []), tmp_path / split)
        predictions.unlink()
        truth.replace(tmp_path / split / "_annotations.coco.json")
    user = start(Setup((Source(tmp_path, split="train"),)))
    assert user.window.statusBar().findChild(Line).text().startswith("train: 1 image, 2 objects")

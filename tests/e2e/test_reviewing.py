"""Slide, step and look. The expected counts are worked out by hand from `one_of_each_error`."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS
from reviewer.ui.widgets import basics
from tests.builders import dataset, det, obj, one_of_each_error, spaced

Key, Modifier = Qt.Key, Qt.KeyboardModifier


@pytest.fixture
def user(start):
    return start(one_of_each_error())


@pytest.fixture
def browser(start):
    """a.jpg has one FN, b.jpg no errors, and c.jpg two FP and one FN."""
    objects = [obj(spaced(0), 0), obj(spaced(0), 1), obj(spaced(0), 2, label=1)]
    predictions = [det(spaced(0), 0.9, 1), det(spaced(3), 0.4, 2), det(spaced(5), 0.6, 2)]
    return start(dataset(objects, predictions, ["a.jpg", "b.jpg", "c.jpg"], ["cat", "dog"]))


def on_canvas(user, x, y):
    return user.find("canvas").transform.map(QPointF(x, y)).toPoint()


def colours_on(user):
    image = user.find("canvas").grab().toImage()
    seen = {image.pixel(x, y) for x in range(image.width()) for y in range(0, image.height(), 7)}
    return {outcome for outcome, colour in COLOURS.items() if QColor(colour).rgb() in seen}


def test_every_view_follows_the_thresholds(user):
    assert user.counts() == (2, 5, 5)
    user.find("confidence").setValue(0.05)
    assert user.counts() == (3, 5, 4)
    user.find("iou").setValue(0.4)
    assert user.counts() == (4, 4, 3)
    assert (user.find("precision").text(), user.find("recall").text()) == ("50.0%", "57.1%")
    assert user.rows("images") == [["0.jpg", "4", "3", "7"]]
    assert user.rows("classes")[0][:1] + user.rows("classes")[0][4:7] == ["cat", "4", "2", "3"]
    assert [row[0] for row in user.rows("boxes")] == ["FP"] * 4 + ["FN"] * 3 + ["TP"] * 4


def test_a_slider_is_live_while_it_is_held(user):
    slider = user.find("confidence_slider")
    slider.setSliderDown(True)
    slider.setSliderPosition(slider.maximum() * 85 // 100)
    assert (user.find("confidence").value(), user.counts()) == (0.85, (2, 0, 5))


def test_stepping_the_number_lands_exactly_on_a_score(start):
    user = start(dataset([obj(spaced(0))], [det(spaced(0), 0.3)]))
    for _ in range(5):
        user.find("confidence").stepUp()
    assert (user.state.conf, user.counts()) == (0.3, (1, 0, 0))


def test_a_confidence_can_be_typed(user):
    number = user.find("confidence")
    number.setFocus()
    number.selectAll()
    user.qtbot.keyClicks(number, "0,65\r")
    assert (user.state.conf, user.counts()) == (0.65, (2, 2, 5))
    assert user.window.focusWidget() is user.find("canvas")


def test_keys_move_the_thresholds(user):
    user.press(Key.Key_BracketRight)
    user.press(Key.Key_BraceLeft)
    assert (user.state.iou, user.state.conf) == (0.45, 0.3)


def test_the_protocol_changes_the_figures(start):
    objects = [obj((0, 0, 100, 100)), obj((20, 0, 100, 100))]
    user = start(dataset(objects, [det((0, 0, 100, 100), 0.9), det((5, 0, 100, 100), 0.8)]))
    user.choose("protocol", "VOC")
    assert (user.counts(), user.find("map").text()) == ((1, 1, 1), "0.500")


def test_images_are_listed_worst_first_and_filtered(browser):
    def listed():
        return [row[0] for row in browser.rows("images")]

    assert (listed(), browser.state.image) == (["c.jpg", "a.jpg", "b.jpg"], 2)
    browser.find("has_fn").click()
    assert listed() == ["c.jpg", "a.jpg"]
    browser.find("has_fp").click()
    assert listed() == ["c.jpg"]
    browser.find("has_fp").click()
    browser.choose("class", "cat")
    assert (listed(), browser.counts()) == (["a.jpg"], (1, 2, 1))


def test_letters_do_not_fire_while_typing(browser):
    browser.press(Key.Key_Slash)
    browser.press(Key.Key_A)
    assert ([row[0] for row in browser.rows("images")], browser.state.image) == (["a.jpg"], 2)
    browser.press(Key.Key_Return)
    assert browser.state.image == 0


def test_stepping_through_images_and_errors(browser):
    images = []
    for key in (Key.Key_D, Key.Key_Right, Key.Key_D, Key.Key_A, Key.Key_D):
        browser.press(key)
        images.append(browser.state.image)
    assert images == [0, 1, 2, 1, 2]
    boxes = []
    for _ in range(5):
        browser.press(Key.Key_Tab)
        boxes.append(browser.state.box)
    assert boxes == [BoxRef(False, 2), BoxRef(False, 1), BoxRef(True, 2), BoxRef(True, 0), BoxRef(False, 2)]
    browser.press(Key.Key_Backtab, Modifier.ShiftModifier)
    assert (browser.state.box, browser.state.image) == (BoxRef(True, 0), 0)


def test_a_table_sorts_by_its_header(browser):
    header = browser.find("images").horizontalHeader()
    browser.click(header.viewport(), QPoint(20, 5))
    browser.press(Key.Key_A)
    assert ([row[0] for row in browser.rows("images")], browser.state.image) == (
        ["a.jpg", "b.jpg", "c.jpg"],
        1,
    )


def test_the_legend_hides_boxes(user):
    assert colours_on(user) == {Outcome.TP, Outcome.FP, Outcome.FN}
    user.click("show_fp")
    assert colours_on(user) == {Outcome.TP, Outcome.FN}
    user.press(Key.Key_T)
    assert colours_on(user) == set()


def test_hovering_and_picking_a_box(user):
    at = on_canvas(user, 250, 46)
    user.qtbot.mouseMove(user.find("canvas"), at)
    user.qtbot.waitUntil(
        lambda: "cat 0.70\nFP prediction, IoU 0.460\noverlap 0.46; needs 0.50" in QToolTip.text()
    )
    user.click("canvas", at)
    assert user.state.box == BoxRef(False, 2)
    assert user.find("boxes").currentIndex().siblingAtColumn(4).data() == "overlap 0.46; needs 0.50"
    QToolTip.hideText()
    user.qtbot.waitUntil(lambda: not QToolTip.isVisible())


def test_the_wheel_zooms_at_the_pointer_and_a_drag_pans(user):
    canvas, at = user.find("canvas"), on_canvas(user, 250, 50)
    fitted = canvas.transform.m11()
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        Modifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas, wheel)
    assert canvas.transform.m11() > 2 * fitted
    assert (on_canvas(user, 250, 50) - at).manhattanLength() <= 3
    before = on_canvas(user, 250, 50)
    user.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=at)
    user.qtbot.mouseMove(canvas, at + QPoint(40, 10))
    user.qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=at + QPoint(40, 10))
    assert (on_canvas(user, 250, 50) - before, user.state.box) == (QPoint(40, 10), None)
    user.press(Key.Key_F, Modifier.ControlModifier)
    assert canvas.transform.m11() == fitted


def test_clicking_the_curve_sets_the_confidence(user):
    plot = user.find("pr_curve")
    at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(2 / 7, 1)))
    user.click(plot.viewport(), at)
    assert (user.state.conf, user.counts()) == (0.9, (2, 0, 5))


def test_several_classes_each_get_a_curve(demo):
    demo.click_cell("classes", 0, 0)
    demo.click_cell("classes", 2, 0, Modifier.ControlModifier)
    chosen = [demo.rows("classes")[i] for i in (0, 2)]
    legend = [label.text for _, label in demo.find("pr_curve").getPlotItem().legend.items]
    assert sorted(legend) == sorted(row[0] for row in chosen)
    assert demo.counts()[0] == sum(int(row[5]) for row in chosen)


def test_neighbouring_pictures_are_decoded_ahead(demo):
    demo.press(Key.Key_D)
    assert demo.find("canvas").picture.pixels.shape == (683, 1024, 3)


def test_names_are_never_read_as_html(start):
    name = "<b>R&D</b><img src=x>"
    user = start(
        dataset(
            [obj(spaced(0)), obj(spaced(1), label=1)], [det(spaced(0), 0.9)], [f"{name}.jpg"], [name, "b"]
        )
    )
    user.window.store.change(labels=(0, 1))
    assert "R&&D" in user.find("filter").text()
    assert "&lt;b&gt;" in user.find("filter").toolTip()
    assert user.find("pr_curve").getPlotItem().legend.items[0][1].item.toPlainText() == name
    assert basics.label(name).textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize(
    "data",
    [
        dataset([obj(spaced(0))], []),
        dataset([], [det(spaced(0), 0.9)]),
        dataset([], []),
        dataset([obj(spaced(0))], [det(spaced(0), 1)], scored=False),
    ],
    ids=["no predictions", "no objects", "nothing", "no scores"],
)
def test_every_view_copes_with_an_empty_side(start, data):
    user = start(data)
    for name in ("errors", "slices", "notes"):
        user.dock(name)
    for page in ("gallery", "confusion", "thresholds", "picture", "next_error", "next_image", "raise_iou"):
        user.command(page)
        user.window.grab()
    user.click(user.find("pr_curve").viewport())
    assert sum(user.counts()) == max(len(data.objects), len(data.predictions))
    assert user.find("map").text() == ("0.000" if len(data.objects) and data.predictions.scored else "–")

"""Reaching everything without a mouse, and knowing where one is."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcutEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMenu

from reviewer.core.setup import Setup
from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.focus_ring import FocusRing
from tests.builders import dataset, det, obj, spaced

Key, Modifier = Qt.Key, Qt.KeyboardModifier
ALT, CTRL, SHIFT = Modifier.AltModifier, Modifier.ControlModifier, Modifier.ShiftModifier
focused = QApplication.focusWidget


def is_ringed(widget):
    """Judged by its pixels, half way down its left edge."""
    image = widget.grab().toImage()
    return image.pixelColor(1, image.height() // 2) == theme.colour(theme.Role.Highlight)


def round_trip(user, *key):
    user.press(*key)
    stops = []
    while focused() not in stops:
        stops.append(focused())
        assert is_ringed(focused()), focused()
        assert user.window.rect().contains(focused().mapTo(user.window, focused().rect().center())), focused()
        user.press(*key)
    assert focused() is stops[0]
    return stops


def choose_option(user, text):
    user.press(Key.Key_F10, SHIFT)
    menu = QApplication.activePopupWidget()
    (action,) = [each for each in menu.actions() if each.text() == text]
    menu.setActiveAction(action)
    user.qtbot.keyClick(menu, Key.Key_Return)
    user.settle()


@pytest.mark.parametrize(
    ("page", "own"),
    [
        ("picture", ["canvas", "show_fp"]),
        ("gallery", ["gallery", "gallery_order"]),
        ("confusion", ["listed_pairs", "confused_pairs"]),
        ("thresholds", ["rates_against_confidence", "goal", "class_thresholds"]),
        ("compare", ["ranking_goal", "models", "model_a", "differences", "changes"]),
    ],
)
def test_f6_goes_round_all_that_is_on_show_and_marks_each(demo, page, own):
    for name in ("classes", "errors"):
        demo.dock(name)
    demo.command(page)
    stops = round_trip(demo, Key.Key_F6)
    names = [stop.objectName() for stop in stops]
    start = names.index("iou_slider")
    expected = [
        "iou_slider",
        "protocol",
        "pages",
        *own,
        "search",
        "images",
        "fp",
        "pr_curve",
        "errors",
        *["boxes"] * (page == "picture"),
    ]
    assert [name for name in names[start:] + names[:start] if name in expected] == expected
    assert "classes" not in names
    assert round_trip(demo, Key.Key_F6, SHIFT) == stops[::-1]


def test_each_panel_has_a_key(demo):
    keys = [
        *((Key(ord(digit)), ALT) for digit in "1234567890"),
        (Key.Key_N, Qt.KeyboardModifier.ControlModifier),
    ]
    for key, name in zip(
        keys, [n for n, dock in DOCKS.items() if not dock.applies and "scored" in dock.modes], strict=True
    ):
        demo.press(*key)
        demo.settle()
        assert demo.window.docks.panel(name).on_show
        assert demo.window.docks.panel(name).isAncestorOf(focused())
        assert is_ringed(focused())


def test_a_floating_panel_is_reached_too(demo):
    demo.window.docks.docks["metrics"].setFloating(True)
    demo.press(Key.Key_3, ALT)
    demo.qtbot.waitUntil(lambda: focused() is demo.find("tp"))
    demo.qtbot.keyClick(focused(), Key.Key_1, CTRL)
    demo.qtbot.waitUntil(lambda: focused() is demo.find("canvas"))


def test_the_pages_key_leaves_a_panel_and_keeps_the_filter(demo):
    demo.press(Key.Key_5, ALT)
    demo.press(Key.Key_Down)
    demo.press(Key.Key_1, CTRL)
    assert (focused(), len(demo.state.labels)) == (demo.find("canvas"), 1)
    assert not any(ring.isVisible() for ring in demo.window.findChildren(FocusRing))


def test_enter_presses_a_button(demo):
    demo.press(Key.Key_3, ALT)
    demo.press(Key.Key_Tab)
    demo.press(Key.Key_Return)
    assert (demo.state.page, len(demo.state.selection)) == ("gallery", demo.counts()[1])


def test_enter_opens_a_recent_file(demo, start):
    counts = demo.counts()
    demo.window.close()
    user = start(Setup())
    user.find("recent").setFocus()
    user.press(Key.Key_Down)
    user.press(Key.Key_Return)
    user.settle()
    assert user.counts() == counts


def test_a_table_is_sorted_and_its_counts_opened_from_the_keyboard(start):
    objects = [obj(spaced(0)), obj(spaced(1), label=1), obj(spaced(2), label=1), obj(spaced(3), label=1)]
    user = start(dataset(objects, [det(spaced(1), 0.9, label=1)], classes=["a", "b"]))
    user.press(Key.Key_5, ALT)
    choose_option(user, "Sort by FN")
    assert [row[0] for row in user.rows("classes")] == ["b", "a"]
    choose_option(user, "See the boxes: FN 2")
    assert (user.state.page, user.state.selection.objects.tolist()) == ("gallery", [2, 3])


def test_a_plot_zooms_and_pans_from_the_keyboard(demo):
    demo.press(Key.Key_4, ALT)
    plot, image = demo.find("pr_curve"), demo.state.image
    whole = plot.viewRange()[0]
    choose_option(demo, "Zoom &in")
    left, right = plot.viewRange()[0]
    assert whole[0] < left < right < whole[1]
    demo.press(Key.Key_Right)
    assert (plot.viewRange()[0][0] > left, demo.state.image) == (True, image)
    choose_option(demo, "Show &all")
    assert plot.viewRange()[0] == pytest.approx(whole)


def test_the_open_dialogs_labels_lead_to_their_fields(demo):
    demo.command("open")
    dialog = demo.find("open_dialog")
    dialog.activateWindow()
    demo.qtbot.waitUntil(dialog.isActiveWindow)
    for key, name in ((Key.Key_P, "predictions"), (Key.Key_I, "pictures"), (Key.Key_T, "truth")):
        demo.qtbot.keyClick(focused(), key, ALT)
        assert focused() is demo.find(f"{name}_path", QLineEdit)
        assert is_ringed(focused())


def test_no_letter_has_two_meanings_in_a_menu(demo):
    menus = demo.window.findChildren(QMenu)
    assert len(menus) > 7
    for menu in menus:
        letters = re.findall(r"&(\w)", " ".join(action.text() for action in menu.actions()).lower())
        assert sorted(letters) == sorted(set(letters)), menu.title()


def test_the_commands_of_panels_are_in_the_menus(demo):
    assert not demo.window.menus.actions["thresholds_use_overall"].isEnabled()
    demo.command("choose_thresholds")
    demo.command("thresholds_use_per_class")
    assert demo.find("per_class").isVisible()
    demo.command("thresholds_use_overall")
    assert not demo.find("per_class").isVisible()

    for command in ("slices_ask_sizes", "anchors_edit"):
        demo.command(command)
        assert demo.window.docks.panel(command.partition("_")[0]).on_show
        (dialog,) = [each for each in demo.window.findChildren(QDialog) if each.isVisible()]
        dialog.reject()


def test_a_press_that_fits_two_keys_of_a_command_runs_it(demo):
    """X11 reports Shift+] as both itself and `}`."""
    QApplication.sendEvent(demo.window.menus.actions["raise_iou"], QShortcutEvent(QKeySequence("}"), 0, True))
    assert demo.state.iou == 0.55

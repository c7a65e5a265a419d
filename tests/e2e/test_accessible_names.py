"""Every control of every panel, page and dialog, as a screen reader is told of it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QDialog, QDialogButtonBox, QProgressBar, QTabBar, QWidget

from reviewer.ui.shell.centre import PAGES
from reviewer.ui.shell.docks import DOCKS


def is_control(widget):
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) or isinstance(
        widget, QAbstractButton | QProgressBar
    )


def controls(root):
    """Those on show, but for the inner parts of another, such as a list's scroll bar."""
    found = [
        widget
        for widget in root.findChildren(QWidget)
        if is_control(widget) and widget.isVisible() and not isinstance(widget, QDialogButtonBox)
    ]
    found = [widget for widget in found if widget.focusProxy() is None]
    return {widget for widget in found if not any(w is not widget and w.isAncestorOf(widget) for w in found)}


def nameless(widgets):
    def name(widget):
        return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(
            QAccessible.Text.Name
        )

    # Qt parks the tab bar of docks that have gone outside the window, with no tabs.
    widgets = [widget for widget in widgets if not isinstance(widget, QTabBar) or widget.count()]
    return [widget for widget in widgets if not any(map(str.isalpha, name(widget)))]


def test_every_panel_and_page(demo):
    seen = set()
    demo.window.store.change(labels=(0,))
    for name in DOCKS:
        demo.dock(name)
        seen |= controls(demo.window)
    for name in PAGES:
        demo.command(name)
        seen |= controls(demo.window)
    demo.dock("anchors")
    views = demo.find("anchor_view")
    for index in range(views.count()):
        demo.choose("anchor_view", views.itemText(index))
        seen |= controls(demo.window)
    assert len(seen) > 80
    assert nameless(seen) == []


def test_every_dialog(demo, tmp_path):
    demo.command("next_suspect")
    demo.command("model_error")
    runner = demo.window.reviewing.runner
    demo.window.reviewing.sharing.export_verdicts(tmp_path / "theirs.csv")
    demo.settle()
    ignored = [replace(entry, verdict="ignore") for entry in demo.state.review.entries.values()]
    runner.run(runner.session.commit, ignored)
    commands = ("open", "keys", "protocols", "choose_class", "write_note", "verdicts")
    for show in (
        *(demo.window.menus.actions[name].trigger for name in commands),
        demo.dock("anchors").edit,
        demo.dock("slices").ask_sizes,
        lambda: demo.window.reviewing.sharing.merge(tmp_path / "theirs.csv"),
    ):
        show()
        demo.settle()
        (dialog,) = [each for each in demo.window.findChildren(QDialog) if each.isVisible()]
        for button in dialog.findChildren(QAbstractButton):
            if button.accessibleName() == "More options":
                button.click()
        assert dialog.windowTitle()
        assert controls(dialog)
        assert nameless(controls(dialog)) == []
        assert (dialog.width() <= 1366, dialog.height() <= 700) == (True, True), dialog
        assert all(button.icon().isNull() for button in dialog.findChild(QDialogButtonBox).buttons())
        dialog.reject()

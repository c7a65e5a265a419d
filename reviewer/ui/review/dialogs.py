"""The review's small dialogs: a class, a note, the list of verdicts, and conflicts."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QKeyEvent, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from reviewer.core.notes import counted
from reviewer.formats.labels import clean_name
from reviewer.reports.columns import Table, Text
from reviewer.review.merging import Conflict
from reviewer.review.verdicts import Entry, Place
from reviewer.ui.review.session import Session
from reviewer.ui.store import Store
from reviewer.ui.widgets.basics import STRETCH, Part, button, column, configured, label, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_Button = QDialogButtonBox.StandardButton
_NAME = Qt.ItemDataRole.UserRole


def _dialog(parent: QWidget, name: str, title: str) -> QDialog:
    dialog = configured(QDialog(parent), objectName=name, windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def _open(
    dialog: QDialog, *parts: Part, buttons: _Button, beside: Sequence[Part] = (), grow: Part = None
) -> None:
    box = QDialogButtonBox(buttons)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, row(*beside, STRETCH, box), grow=grow, margin=12, spacing=8))
    dialog.open()


def inform(parent: QWidget, text: str) -> None:
    message = label(text, wrap=True)
    message.setMinimumWidth(440)
    _open(_dialog(parent, "information", "Detection Reviewer"), message, buttons=_Button.Ok)


class _Search(QLineEdit):
    """Up and down go to the list below it."""

    def __init__(self, names: QListWidget) -> None:
        super().__init__(placeholderText="Type to find a class, or to name a new one")
        configured(self, objectName="class_search", accessibleName="Find a class")
        self._names = names

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QCoreApplication.sendEvent(self._names, event)
        else:
            super().keyPressEvent(event)


def ask_class(parent: QWidget, classes: Sequence[str], current: str, chosen: Callable[[str], None]) -> None:
    dialog = _dialog(parent, "class_dialog", "Choose the class")
    names = configured(QListWidget(), accessibleName="Classes", uniformItemSizes=True)
    search = _Search(names)

    def narrow(typed: str) -> None:
        text = clean_name(typed)
        wanted = text.casefold()
        found = [name for name in classes if wanted in name.casefold()]
        found.sort(
            key=lambda name: (name != text, name.casefold() != wanted, not name.casefold().startswith(wanted))
        )
        names.clear()
        for name in found:
            QListWidgetItem(name, names).setData(_NAME, name)
        if text and wanted not in map(str.casefold, found):
            QListWidgetItem(f"New class: {text}", names).setData(_NAME, text)
        names.setCurrentRow(found.index(current) if current in found and not text else 0)

    narrow("")
    search.textChanged.connect(narrow)
    names.itemDoubleClicked.connect(dialog.accept)
    dialog.accepted.connect(lambda: chosen(names.currentItem().data(_NAME)) if names.count() else None)
    _open(dialog, search, names, buttons=_Button.Ok | _Button.Cancel)
    search.setFocus()


def ask_note(parent: QWidget, note: str, written: Callable[[str], None]) -> None:
    dialog = _dialog(parent, "note_dialog", "Note on the box")
    text = configured(QLineEdit(note), objectName="note", accessibleName="Note", minimumWidth=420)
    dialog.accepted.connect(lambda: written(text.text().strip()))
    _open(dialog, text, buttons=_Button.Ok | _Button.Cancel)
    text.setFocus()


def _table(name: str, titles: dict[str, str], empty: str) -> DataTable:
    table = DataTable(name, [Col(key, title=title) for key, title in titles.items()], empty=empty)
    table.setSelectionMode(DataTable.SelectionMode.ExtendedSelection)
    table.setMinimumSize(820, 320)
    return table


def _about(entries: Sequence[Entry]) -> Table:
    places = [entry.place for entry in entries]
    boxes = ["" if p.side == "image" else f"{p.label} at {p.xywh[0]:.4g}, {p.xywh[1]:.4g}" for p in places]
    return {"image": Text.of([place.image for place in places]), "box": Text.of(boxes)}


def _chosen(table: DataTable) -> list[int]:
    """A list that always holds the selected rows."""
    rows: list[int] = []

    def follow(chosen: tuple[int, ...]) -> None:
        rows[:] = chosen

    table.chosen.connect(follow)
    return rows


def show_verdicts(parent: QWidget, store: Store, session: Session, show: Callable[[Place], None]) -> None:
    """Those that no longer fit come first."""
    dialog = _dialog(parent, "verdicts_dialog", "Verdicts")
    titles = {
        "image": "Image",
        "box": "Box",
        "verdict": "Verdict",
        "note": "Note",
        "problem": "No longer fits",
    }
    table, lead, entries = _table("Verdicts", titles, "No verdicts yet"), label(wrap=True), list[Entry]()
    chosen = _chosen(table)

    def fill() -> None:
        fits = sorted(store.state.review.fits, key=lambda fit: not fit.problem)
        entries[:], chosen[:] = [fit.entry for fit in fits], []
        texts = {
            "verdict": [entry.summary for entry in entries],
            "note": [entry.note for entry in entries],
            "problem": [fit.problem for fit in fits],
        }
        table.show_rows(_about(entries) | {key: Text.of(values) for key, values in texts.items()})
        unfit = sum(bool(fit.problem) for fit in fits)
        lead.setText(
            f"{counted(len(fits), 'entry', 'entries')}, kept in {session.file.path}"
            + f"\n{unfit:,} no longer fit this truth. They have no effect, and stay until removed."
            * bool(unfit)
        )

    def remove() -> None:
        if session.commit([Entry(entries[i].place) for i in chosen]):
            fill()

    fill()
    table.opened.connect(dialog.accept)
    table.opened.connect(lambda i: show(entries[i].place))
    QShortcut(Qt.Key.Key_Delete, table).activated.connect(remove)
    hint = label("Enter shows a verdict's box.", quiet=True)
    _open(dialog, lead, table, buttons=_Button.Close, beside=[button("&Remove", remove), hint], grow=table)
    table.setFocus()


def show_conflicts(
    parent: QWidget, lead: str, conflicts: Sequence[Conflict], commit: Callable[[list[Entry]], bool]
) -> None:
    dialog = _dialog(parent, "conflicts_dialog", "Conflicting verdicts")
    titles = {"image": "Image", "box": "Box", "ours": "In this review", "theirs": "In the file"}
    table, left = _table("Conflicts", titles, "No conflicts are left"), set(range(len(conflicts)))
    columns = _about([each.ours for each in conflicts]) | {
        "ours": Text.of([each.sides[0] for each in conflicts]),
        "theirs": Text.of([each.sides[1] for each in conflicts]),
    }
    chosen = _chosen(table)

    def take(rows: list[int]) -> None:
        if commit([entry for i in rows for entry in conflicts[i].taking_theirs()]):
            left.difference_update(rows)
            chosen.clear()
            table.show_rows(columns, np.array(sorted(left), int))

    table.show_rows(columns)
    choices = [
        button("&Take the file's", lambda: take(list(chosen)), "For the selected rows"),
        button("Take &all of the file's", lambda: take(sorted(left))),
    ]
    message = label(
        f"{lead} Where these conflict, this review's verdict stays unless you take the file's.", wrap=True
    )
    _open(dialog, message, table, buttons=_Button.Close, beside=choices, grow=table)
    table.setFocus()

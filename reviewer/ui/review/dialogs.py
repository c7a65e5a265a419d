"""The review's small dialogs: a class, the list of verdicts, and conflicts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from reviewer.core.progress import Progress
from reviewer.core.wording import counted
from reviewer.formats.labels import clean_name
from reviewer.reports.columns import Table, Text
from reviewer.reports.without_outcomes import verdict_text
from reviewer.review.judging.effects import Effect
from reviewer.review.judging.merging import Conflict
from reviewer.review.judging.review import Review
from reviewer.review.verdicts import BoxKey, Entry
from reviewer.ui.review.session import SessionRunner
from reviewer.ui.widgets.basics import button, configured, label
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog
from reviewer.ui.widgets.search_list import SearchField
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_Button = QDialogButtonBox.StandardButton
_PLURALS = {"class": "Classes", "tag": "Tags"}


def inform(parent: QWidget, text: str) -> None:
    message = label(text, wrap=True)
    message.setMinimumWidth(440)
    open_dialog(new_dialog(parent, "information", "Detection Reviewer"), message, buttons=_Button.Ok)


def ask_name(
    parent: QWidget,
    kind: Literal["class", "tag"],
    known: Sequence[str],
    current: str,
    chosen: Callable[[str], None],
    hints: Mapping[str, str] | None = None,
    beside: Sequence[QWidget] = (),
) -> None:
    """One of the `known` names, or a new one. `hints` are shown after the names."""
    dialog = new_dialog(parent, f"{kind}_dialog", f"Choose the {kind}")

    def find(typed: str) -> list[tuple[str, str]]:
        text = clean_name(typed)
        wanted = text.casefold()
        found = [name for name in known if wanted in name.casefold()]
        found.sort(
            key=lambda name: (name != text, name.casefold() != wanted, not name.casefold().startswith(wanted))
        )
        rows = [(f"{name}  ({hints[name]})" if hints and name in hints else name, name) for name in found]
        is_new = text and wanted not in map(str.casefold, found)
        return [*rows, (f"New {kind}: {text}", text)] if is_new else rows

    search = SearchField(_PLURALS[kind], find)
    configured(search, objectName=f"{kind}_search", accessibleName=f"Find a {kind}")
    search.setPlaceholderText(f"Type to find a {kind}, or to name a new one")
    if current in search.values:
        search.results.setCurrentRow(search.values.index(current))
    search.results.itemDoubleClicked.connect(dialog.accept)
    dialog.accepted.connect(lambda: chosen(search.chosen) if search.values else None)
    open_dialog(dialog, search, search.results, buttons=_Button.Ok | _Button.Cancel, beside=beside)
    search.setFocus()


def _table(name: str, titles: dict[str, str], empty: str) -> DataTable:
    table = DataTable(name, [Col(key, title=title) for key, title in titles.items()], empty=empty)
    table.setSelectionMode(DataTable.SelectionMode.ExtendedSelection)
    table.setMinimumSize(820, 320)
    return table


def _about(entries: Sequence[Entry]) -> Table:
    keys = [entry.key for entry in entries]
    boxes = ["" if k.side == "image" else f"{k.label} at {k.xywh[0]:.4g}, {k.xywh[1]:.4g}" for k in keys]
    return {"image": Text.of([key.image for key in keys]), "box": Text.of(boxes)}


def _listed(review: Review, geometry: str) -> tuple[list[Effect], Table]:
    """Those that no longer fit come first."""
    effects = sorted(review.effects, key=lambda effect: not effect.problem)
    return effects, _about([effect.entry for effect in effects]) | {
        "verdict": Text.of([verdict_text(effect.entry, review.data.mode, geometry) for effect in effects]),
        "note": Text.of([effect.entry.comment for effect in effects]),
        "problem": Text.of([str(effect.problem or "") for effect in effects]),
    }


def show_verdicts(parent: QWidget, runner: SessionRunner, show: Callable[[BoxKey], None]) -> None:
    dialog = new_dialog(parent, "verdicts_dialog", "Verdicts")
    titles = {
        "image": "Image",
        "box": "Box",
        "verdict": "Verdict",
        "note": "Note",
        "problem": "No longer fits",
    }
    table, lead, listed = _table("Verdicts", titles, "No verdicts yet"), label(wrap=True), list[Effect]()
    session = runner.session

    def fill() -> None:
        review, geometry = session.review, session.models[0].geometry.name
        effects, columns = runner.modal.run(
            "Listing the verdicts",
            lambda _: _listed(review, geometry),
            len(review.entries),
            cancellable=False,
        )
        listed[:] = effects
        again.setVisible(any(effect.set_aside for effect in effects))
        table.show_rows(columns)
        problems = Counter(effect.problem for effect in effects if effect.problem)
        lines = [f"{counted(len(effects), 'entry', 'entries')}, kept in {session.path}"]
        if problems:
            lines.append("Those that no longer fit have no effect, and stay until they are removed.")
        lines += [f"• {counted(count, 'entry', 'entries')}: {why}" for why, count in problems.most_common(5)]
        lead.setText("\n".join(lines))

    def chosen_keys() -> list[BoxKey]:
        """Without those that another window has removed meanwhile."""
        keys = (listed[i].entry.key for i in table.selected_rows())
        return [key for key in keys if key in session.review.entries]

    def remove() -> None:
        if runner.run(session.remove, chosen_keys()):
            fill()

    def count_again() -> None:
        if (change := runner.run(session.count_again, chosen_keys())) and change.after:
            fill()
        elif change:
            hint.setText("Select some that are set aside. A cropped or turned picture's cannot count again.")

    tip = "The selected verdicts still hold. If the picture was resized, their boxes are scaled with it."
    again = configured(button("Count a&gain", count_again, tip), objectName="count_again")
    fill()
    table.opened.connect(dialog.accept)
    table.opened.connect(lambda i: show(listed[i].entry.key))
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):  # a Mac's delete key sends the second
        QShortcut(key, table).activated.connect(remove)
    hint = label("Enter shows a verdict's box.", quiet=True)
    beside = [button("&Remove", remove), again, hint]
    open_dialog(dialog, lead, table, buttons=_Button.Close, beside=beside, grow=table)
    table.setFocus()


def show_conflicts(parent: QWidget, lead: str, conflicts: Sequence[Conflict], runner: SessionRunner) -> None:
    dialog = new_dialog(parent, "conflicts_dialog", "Conflicting verdicts")
    titles = {"image": "Image", "box": "Box", "ours": "In this review", "theirs": "In the file"}
    table, left = _table("Conflicts", titles, "No conflicts are left"), set(range(len(conflicts)))

    def listed(progress: Progress) -> Table:
        return _about([each.ours for each in conflicts]) | {
            "ours": Text.of([each.sides[0] for each in conflicts]),
            "theirs": Text.of([each.sides[1] for each in conflicts]),
        }

    columns = runner.modal.run("Listing the conflicts", listed, len(conflicts), cancellable=False)

    def take(rows: Sequence[int]) -> None:
        if runner.run(runner.session.take_theirs, [conflicts[i] for i in rows]):
            left.difference_update(rows)
            table.show_rows(columns, np.array(sorted(left), int))

    table.show_rows(columns)
    choices = [
        button("&Take the file's", lambda: take(table.selected_rows()), "For the selected rows"),
        button("Take &all of the file's", lambda: take(sorted(left))),
    ]
    message = label(
        f"{lead} Where these conflict, this review's verdict stays unless you take the file's.", wrap=True
    )
    open_dialog(dialog, message, table, buttons=_Button.Close, beside=choices, grow=table)
    table.setFocus()

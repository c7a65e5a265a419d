"""The audit of every split: its sections, and what they share."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup, QMenu, QSpinBox, QStackedWidget, QToolButton

from reviewer.core.notes import InputError
from reviewer.health.audit.audit import Audit
from reviewer.ui.dataset.audits import Views, of_labels
from reviewer.ui.dataset.cards import holds_focus
from reviewer.ui.dataset.measuring import Measuring
from reviewer.ui.dataset.sections import SECTION, Section
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.review.switch import can_switch
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.state.train_size import TRAIN_SIZE
from reviewer.ui.widgets.basics import STRETCH, Line, column, configured, label, row, tip, tool_button
from reviewer.ui.widgets.wording import FIELDS, worded

# For each, its module and class, which are loaded when it is first shown.
SECTIONS = {
    "overview": "overview:Overview",
    "classes": "counts:Classes",
    "plots": "plots:Plots",
    "duplicates": "duplicates:Duplicates",
    "problems": "counts:Problems",
}
_OF_LABELS = ("classes", "plots")


class DatasetPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._sections: dict[str, Section] = {}
        self._buttons = {
            name: tool_button(name.capitalize(), partial(store.choose, {SECTION: name})) for name in SECTIONS
        }
        group = QButtonGroup(self)
        for name, button in self._buttons.items():
            configured(button, objectName=f"dataset_{name}", checkable=True).setProperty("option", True)
            group.addButton(button)
        size = self._size = configured(
            QSpinBox(),
            objectName="train_size",
            accessibleName=FIELDS["train_size"],
            toolTip=tip(
                "The longer side that pictures are resized to for training. Sizes are measured at it."
            ),
            minimum=32,
            maximum=16384,
            singleStep=32,
            keyboardTracking=False,
        )
        size.valueChanged.connect(lambda value: store.choose({TRAIN_SIZE: value}))
        self._message = configured(label(quiet=True, wrap=True), alignment=Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._message)
        measuring = Measuring(store, "measure_for_audit")
        sizing = (label(FIELDS["train_size"], quiet=True), size)
        self._of_labels = (*sizing, *(self._buttons[name] for name in _OF_LABELS))
        self._labels = configured(Line(quiet=True), objectName="audited_labels")
        header = row(*self._buttons.values(), STRETCH, measuring, *sizing, self._export_button())
        self.setMinimumWidth(320)  # or its header would narrow the docks, even behind another page
        self.setLayout(column(header, self._labels, self._stack, grow=self._stack, margin=8, spacing=8))

    def _export_button(self) -> QToolButton:
        button = configured(
            QToolButton(),
            text="Report…",
            objectName="audit_report",
            accessibleName="Export the audit's report",
            popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
        )
        button.setProperty("option", True)
        button.setMenu(menu := QMenu(button))
        for kind in ("html", "csv"):
            menu.addAction(
                f"&{kind.upper()}…", partial(self.store.command_wanted.emit, f"export_audit_{kind}")
            )
        return button

    def section(self, name: str) -> Section:
        if name not in self._sections:
            self._sections[name] = resolve_name(f"reviewer.ui.dataset.{SECTIONS[name]}")(self.store)
            self._stack.addWidget(self._sections[name])
        return self._sections[name]

    def show_failure(self, error: InputError) -> None:
        self._message.setText(worded(error))

    @shows(of_labels)
    def _name_labels(self, state: State, labels: tuple[Audit, Views] | None) -> None:
        self._labels.setVisible(can_switch(state))
        notes = labels[1].splits.notes if labels else ()
        applied = next((worded(note) for note in notes if note.code == "corrected-splits"), "")
        self._labels.setText(applied if state.corrected else "These are the labels without your corrections.")

    @shows(of_labels)
    def _show_section(self, state: State, labels: tuple[Audit, Views] | None) -> None:
        has_labels = state.mode != "unlabelled"
        for part in self._of_labels:
            part.setVisible(has_labels)
        name = SECTION(state) if has_labels or SECTION(state) not in _OF_LABELS else "overview"
        self._buttons[name].setChecked(True)
        with QSignalBlocker(self._size):
            self._size.setValue(TRAIN_SIZE(state))
        self._message.setText("Reading the labels of every split…")
        on_show = self._message if labels is None else self.section(name)
        had_focus = self._stack.currentWidget() is not on_show and holds_focus(self._stack)
        self._stack.setCurrentWidget(on_show)
        self.setFocusProxy(on_show)
        if had_focus:
            self.setFocus()

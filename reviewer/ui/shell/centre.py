"""The middle of the window: its pages, and above them the filter that is in force."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QTabBar, QWidget

from reviewer.core.wording import counted
from reviewer.ui.dataset.visits import WayBack
from reviewer.ui.gallery.page import GalleryPage
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.picture.page import PicturePage
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    configured,
    label,
    literal,
    row,
    shortened,
    tip,
    tool_button,
)
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.wording import worded


@dataclass(frozen=True)
class PageSpec:
    title: str
    panel: str  # its module and class, which are loaded when it is first shown
    keys: str = ""
    purpose: str = ""  # its tab's tooltip
    applies: Callable[[State], bool] = lambda state: True  # it comes and goes with the data
    without: tuple[str, ...] = ()  # the docks that say nothing about it, and give up their room


def _scored(state: State) -> bool:
    return state.project.mode == "scored"


def _two_scored(state: State) -> bool:
    return state.comparing and _scored(state)


_PICTURE, _OF_IMAGE = "picture.page:PicturePage", ("boxes",)
_OF_ONE_SPLIT = (
    *_OF_IMAGE,
    "metrics",
    "curve",
    "classes",
    "errors",
    "slices",
    "anchors",
    "nms",
    "shapes",
    "labelling",
)
# In the order of their tabs.
PAGES = {
    "summary": PageSpec(
        "Summary",
        "summary.page:SummaryPage",
        "Ctrl+7",
        "Why the model is weak, and what to try",
        _scored,
        _OF_IMAGE,
    ),
    "picture": PageSpec("Picture", _PICTURE, "Ctrl+1", "One image with its boxes"),
    "gallery": PageSpec(
        "Gallery", "gallery.page:GalleryPage", "Ctrl+2 G", "Many boxes at once, as crops", without=_OF_IMAGE
    ),
    "confusion": PageSpec(
        "Confusion",
        "errors.confusion:ConfusionPage",
        "Ctrl+3",
        "Which classes are taken for which",
        _scored,
        _OF_IMAGE,
    ),
    "thresholds": PageSpec(
        "Thresholds",
        "decisions.thresholds:ThresholdsPage",
        "Ctrl+4",
        "Choose a confidence for a goal",
        _scored,
        _OF_IMAGE,
    ),
    "compare": PageSpec(
        "Compare",
        "decisions.compare:ComparePage",
        "Ctrl+5",
        "Which model is best, and where two differ",
        _two_scored,
        _OF_IMAGE,
    ),
    "side": PageSpec(
        "Side by side", _PICTURE, "Ctrl+6", "Two models on one image", lambda state: state.comparing
    ),
    "dataset": PageSpec(
        "Dataset",
        "dataset.page:DatasetPage",
        "Ctrl+8",
        "Every split's classes, duplicates, leaks and faulty labels",
        without=_OF_ONE_SPLIT,
    ),
}
# These are reached from the Dataset page, and lie under its tab.
_BROWSER = PageSpec("", "dataset.browser:BrowserPage", without=_OF_ONE_SPLIT)
EVERY_PAGE = PAGES | {"tiles": _BROWSER, "tile": _BROWSER}


@guarded
class _FilterChip(QWidget):
    """It has the room that the tabs leave, and cuts its text short to fit."""

    def __init__(self, clear: Callable[[], object]) -> None:
        super().__init__()
        self._text = ""
        self._chip = configured(tool_button("", clear, "Clear this filter", chip=True), objectName="filter")
        self.setLayout(row(STRETCH, self._chip, spacing=0))
        self.setMinimumWidth(60)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_filter(self, text: str) -> None:
        self._text, metrics = text, self._chip.fontMetrics()
        self._chip.setText("  ✕")
        room = self.width() - self._chip.sizeHint().width() - 2
        self._chip.setVisible(bool(text))
        self._chip.setText(
            literal(metrics.elidedText(shortened(text, 60), Qt.TextElideMode.ElideRight, room)) + "  ✕"
        )
        self._chip.setToolTip(tip(f"Showing only: {text}. Click to clear."))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_filter(self._text)


class Centre(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.picture, self.gallery = PicturePage(store), GalleryPage(store)
        self._panels: dict[str, Panel] = {_PICTURE: self.picture, PAGES["gallery"].panel: self.gallery}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.picture)
        self._stack.addWidget(self.gallery)
        self._tabs = configured(
            QTabBar(), objectName="pages", accessibleName="Views", drawBase=False, expanding=False
        )
        self._tabs.setStyleSheet("QTabBar::tab { padding: 5px 7px; }")  # which leaves the filter more room
        self._tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for spec in PAGES.values():
            self._tabs.setTabToolTip(self._tabs.addTab(spec.title), spec.purpose)
        self._tabs.currentChanged.connect(lambda index: store.show_page(list(PAGES)[index]))
        self._tabs.tabBarClicked.connect(self._leave_inner_page)
        self._filter = _FilterChip(store.clear_filters)

        self._diagnosis, self._repair = label(wrap=True), button("Repair", self._apply_repair)
        self._repair.setObjectName("repair")
        self._banner = QFrame()
        self._banner.setProperty("banner", True)
        dismiss = tool_button("✕", self._banner.hide, "Dismiss")
        self._banner.setLayout(row(self._diagnosis, self._repair, dismiss, grow=self._diagnosis, margin=6))
        top = row(self._tabs, self._filter, WayBack(store), grow=self._filter, spacing=2)
        self.setLayout(column(self._banner, top, self._stack, grow=self._stack, spacing=1))
        self._page = ""
        self._diagnosed: object = None
        store.pending.slow_values.append(lambda state: self.page(state.page).slow_values)

    def page(self, name: str) -> Panel:
        if (panel := EVERY_PAGE[name].panel) not in self._panels:
            self._panels[panel] = resolve_name(f"reviewer.ui.{panel}")(self.store)
            self._stack.addWidget(self._panels[panel])
        return self._panels[panel]

    def _leave_inner_page(self, tab: int) -> None:
        if tab == self._tabs.currentIndex() and self.store.state.page not in PAGES:
            self.store.show_page(list(PAGES)[tab])

    @shows()
    def _show_page(self, state: State) -> None:
        with QSignalBlocker(self._tabs):
            for index, spec in enumerate(PAGES.values()):
                # A call that changes nothing makes Qt forget that an earlier one needs a new layout.
                if self._tabs.isTabVisible(index) != spec.applies(state):
                    self._tabs.setTabVisible(index, spec.applies(state))
                    self._tabs.updateGeometry()
            self._tabs.setCurrentIndex(list(PAGES).index(state.page if state.page in PAGES else "dataset"))
        if self._page != state.page:  # other data on the same page leaves the keyboard where it is
            self._page = state.page
            self._stack.setCurrentWidget(page := self.page(state.page))
            page.catch_up()  # one panel may be two pages, with the keyboard elsewhere in each
            self.take_focus()

    @shows()
    def _show_filter(self, state: State) -> None:
        names = [state.data.classes[label] for label in state.labels]
        parts = [
            *(names if len(names) < 3 else [counted(len(names), "class", "classes")]),
            *([state.focus.title] if state.focus else []),
            *(["unreviewed"] if state.unreviewed_only else []),
        ]
        self._filter.show_filter(" · ".join(parts))

    @shows()
    def _show_diagnosis(self, state: State) -> None:
        if self._diagnosed is not state.data.notes:
            self._diagnosed = state.data.notes
            notes = [note for note in state.data.notes if note.is_diagnosis]
            note = next(iter(notes or (n for n in state.project.notes if n.code == "geometry-dropped")), None)
            self._banner.setVisible(note is not None)
            if note:
                self._diagnosis.setText(worded(note))
                self._repair.setVisible(note.repair is not None)
                self._repair.setToolTip(tip(note.repair.label if note.repair else ""))

    def take_focus(self) -> None:
        self.page(self.store.state.page).setFocus()

    def _apply_repair(self) -> None:
        state = self.store.state
        repair = next(note.repair for note in state.data.notes if note.repair)
        self.store.change_setup(sources=state.setup.reread(state.model, repair).sources)

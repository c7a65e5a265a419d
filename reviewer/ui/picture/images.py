"""The list of images: the worst first, or the fullest, or those most worth labelling."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit

from reviewer.core.arrays import Bools
from reviewer.formats.image_names import without_suffix
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses, modes
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Line, column, configured, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import without_hash


class ImagesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._names: Sequence[str] = ()
        self._checked: Bools = np.zeros(0, bool)
        self._start_alike = False
        self.search = configured(
            QLineEdit(), objectName="search", accessibleName="Search images", clearButtonEnabled=True
        )
        self.search.setPlaceholderText("Search  ( / )")
        self.search.textChanged.connect(lambda text: store.change_listing(search=text))
        self.search.returnPressed.connect(self._show_first)
        self._only = {
            key: configured(QCheckBox(title), objectName=key)
            for key, title in (("has_fp", "Has FP"), ("has_fn", "Has FN"))
        }
        for key, box in self._only.items():
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.toggled.connect(lambda on, key=key: store.change_listing(**{key: on}))
        self._count = Line(True, Qt.AlignmentFlag.AlignRight)
        name, why = Col("image", write=self._name), Col("why", 8.5, hint=self._why)
        self._columns = {
            "scored": [name, Col("fp", 3), Col("fn", 3), Col("errors", 3.5, "All")],
            "labels": [name, Col("objects", 7)],
            "unlabelled": [name, why, Col("worth", 5.6), Col("boxes", 5, optional=True)],
        }
        self.table = DataTable("Images", self._columns["scored"], empty="No image passes the filters")
        self.table.picked.connect(store.show_image)
        self.table.menu_opening.connect(lambda _, image: store.show_image(image))
        self.table.menu_opening.connect(lambda menu, _: store.menu_wanted.emit(menu, False))
        self.table.opened.connect(self._open)
        self.table.resorted.connect(
            lambda key, descending: store.change_listing(sort=key, descending=descending)
        )
        filters = row(*self._only.values(), self._count, grow=self._count)
        self.setLayout(column(column(self.search, filters, margin=3), self.table, spacing=0))
        self.setFocusProxy(self.search)

    def _name(self, image: int) -> str:
        name = self._names[image]
        metrics, room = self.fontMetrics(), self.table.columnWidth(0) - 12
        if metrics.horizontalAdvance(name) > room:  # what tells it from the others is kept
            name = without_suffix(without_hash(name))
            name = metrics.elidedText(name, Qt.TextElideMode.ElideLeft, room) if self._start_alike else name
        return "✓ " * bool(self._checked[image]) + name

    def _why(self, image: int) -> str:
        return modes.worth(self.store.state).why(image)

    def _show_first(self) -> None:
        if len(order := self.store.state.image_order):
            self.store.show_image(int(order[0]))
            self.table.setFocus()

    def _open(self, image: int, key: str) -> None:
        state = self.store.state
        name = state.data.images.names[image]
        if state.mode == "scored":
            focus = focuses.column(key, focuses.in_image(name, image, state.focus))
        else:
            focus = focuses.in_image(name, image, state.focus or Focus("all", modes.every_box))
        self.store.drill(focus, state.labels)

    @shows()
    def _keep_names(self, state: State) -> None:
        self._names = names = state.data.images.names
        self._start_alike = min(names)[:4] == max(names)[:4]

    @shows()
    def _show_listing(self, state: State) -> None:
        listing = state.listing
        for key, box in self._only.items():
            with QSignalBlocker(box):
                box.setChecked(getattr(listing, key))
            box.setVisible(state.mode == "scored")
        if self.search.text() != listing.search:
            with QSignalBlocker(self.search):
                self.search.setText(listing.search)
        self.table.show_sort(listing.sort, listing.descending)

    @shows(modes.duplicates)
    def _show_images(self, state: State, duplicates: object) -> None:
        self.table.set_columns(self._columns[state.mode])
        self._checked, listed, total = state.review.checked, len(state.image_order), len(state.data.images)
        self._count.setText(f"{total:,}" if listed == total else f"{listed:,}/{total:,}")
        self.table.show_rows(state.image_table, state.image_order, [state.image], presorted=True)
        if self.has_moved(state, "image"):
            self.table.mark([state.image], reveal=True)

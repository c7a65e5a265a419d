"""The main window. It only assembles the parts."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QDialog,
    QMainWindow,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QWidget,
)

from reviewer.api.opening import open_project
from reviewer.api.project import Project
from reviewer.core.dataset import Dataset
from reviewer.core.setup import Setup
from reviewer.ui.exporting.context_menus import ContextMenus
from reviewer.ui.exporting.exports import Exports
from reviewer.ui.labelling.commands import LabellingCommands
from reviewer.ui.opening.drops import dropped_paths
from reviewer.ui.opening.naming import describe
from reviewer.ui.opening.opener import Opener
from reviewer.ui.opening.reader import LoadTask
from reviewer.ui.review.menu import review_menu
from reviewer.ui.review.switch import LabelSwitch
from reviewer.ui.shell.adjusting import ToneSign
from reviewer.ui.shell.centre import Centre
from reviewer.ui.shell.commands import CommandTable
from reviewer.ui.shell.controls import Controls
from reviewer.ui.shell.docks import Docks
from reviewer.ui.shell.keyboard import Keyboard
from reviewer.ui.shell.menus import Menus
from reviewer.ui.shell.palette import add_palette_button
from reviewer.ui.shell.room import Room
from reviewer.ui.shell.status import StatusLine
from reviewer.ui.shell.welcome import Welcome, app_icon
from reviewer.ui.state.commands import EXPORT
from reviewer.ui.state.store import Store
from reviewer.ui.tags.commands import TagCommands
from reviewer.ui.tasks.interpreter import GarbageGuard
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets import settings, theme
from reviewer.ui.widgets.basics import configured, tool_button
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.saving import attempt

TITLE = "Detection Reviewer"
_LASTING_DIALOGS = ("crash", "keys")  # as are those with a class of their own: none is about the data
_ROOMY = QSize(1600, 940)


def _own_project(given: Dataset | Project) -> Project:
    """A caller's project is copied, so that its review and the window's meet only in their file."""
    if isinstance(given, Project):
        return Project([model.data for model in given.with_original_labels().models], given.setup)
    return open_project(given)


@guarded
class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle=TITLE, windowIcon=app_icon(), acceptDrops=True)
        self.setStyleSheet(theme.STYLE_SHEET)
        self._titled = Setup()
        self._garbage = GarbageGuard(self)
        self.store = store = Store(self)
        self.opener, self.exports = Opener(self, store), Exports(self, store)
        self.centre = Centre(store)
        self.docks = Docks(self, store, self.centre.take_focus)
        controls = Controls(store)
        self.keyboard = Keyboard(self, self.centre, self.docks, controls, self._parts_on_show)
        canvas, grid = self.centre.picture.canvas, self.centre.gallery.grid
        show_review = partial(self.docks.bring_up, "review")
        self.reviewing = LabellingCommands(self, store, canvas, grid, self.exports.saver, show_review)
        table = CommandTable(self, store, self.opener, self.exports, self.centre, self.docks, self.keyboard)
        tags = TagCommands(self, store, self.reviewing).menu()
        review = review_menu(store, self.reviewing, tags, self.reviewing.commands())
        self.menus = Menus(self, store, table.menus(review))
        add_palette_button(self.menuBar(), self.menus.actions["palette"])
        context = ContextMenus(self, store, self.menus.actions, self.exports.dataset)
        context.watch_canvases(canvas, self.centre.picture.second)
        context.watch(grid.select_for_menu, grid, grid.viewport())
        self._pages = QStackedWidget()
        self._welcome = Welcome(self.opener)
        self._pages.addWidget(self._welcome)
        self._pages.addWidget(self.centre)
        self.setCentralWidget(self._pages)

        self._toolbar = configured(QToolBar("Operating point", self), objectName="toolbar", movable=False)
        export = configured(
            QToolButton(), text="Export", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup
        )
        export.setMenu(self.menus.by_title[EXPORT])
        self._toolbar.addWidget(tool_button("Open", self.opener.ask))
        self._toolbar.addWidget(export)
        self._toolbar.addSeparator()
        self._toolbar.addWidget(controls)
        self.addToolBar(self._toolbar)
        for number in controls.findChildren(QAbstractSpinBox):
            number.editingFinished.connect(self._leave_number)
        status = StatusLine(
            store,
            (self.opener.runner, self.opener.model_runner, self.exports.saver, store.pending),
            lambda: self.docks.bring_up("notes"),
        )
        self.statusBar().addPermanentWidget(status, 1)
        self.statusBar().addPermanentWidget(LabelSwitch(store))
        self.statusBar().addPermanentWidget(ToneSign(store))
        self.statusBar().setSizeGripEnabled(False)
        for part in (self._toolbar, self.statusBar(), *self.docks.docks.values()):
            part.hide()

        store.changed.connect(self._follow)
        self.closed.connect(Room(self, store, self.docks).give_back)  # before the layout is saved
        store.replaced.connect(self._close_dialogs)
        store.relabelled.connect(self._close_dialogs)
        store.save_wanted.connect(self.exports.plot)
        if not self.restoreGeometry(settings.bytes_setting("geometry")):
            self.resize(_ROOMY.boundedTo(self.screen().availableSize()))
            if self.size() != _ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def start(self, what: Dataset | Project | Setup, reading: LoadTask | None = None) -> None:
        self.show()
        if not self.store.loaded:
            self._welcome.setFocus()
        if not isinstance(what, Setup):
            attempt(self, lambda: self.store.open(_own_project(what).prepare()))
            if isinstance(what, Project) and what.corrections and self.store.loaded:
                self.store.change(corrected=True)
        elif what.sources:
            self.opener.open(what, reading)
        QTimer.singleShot(50, self, self.docks.build_defaults)

    def _follow(self) -> None:
        if self._pages.currentWidget() is not self.centre:
            self._toolbar.show()
            self.statusBar().show()
            self.docks.follow_mode()
            self._pages.setCurrentWidget(self.centre)
        self.docks.follow_data()
        if (setup := self.store.state.project.setup) is not self._titled:
            self._titled = setup
            self.setWindowTitle(f"{describe(setup)} – {TITLE}" if setup.sources else TITLE)

    def _close_dialogs(self) -> None:
        """Data can finish loading behind a dialog, which would go on asking about a box that is gone."""
        for dialog in self.findChildren(QDialog):
            if type(dialog) is QDialog and dialog.isVisible() and dialog.objectName() not in _LASTING_DIALOGS:
                dialog.reject()

    def _leave_number(self) -> None:
        """After Enter, so that the letter keys work again."""
        if isinstance(number := self.focusWidget(), QAbstractSpinBox) and number is self.sender():
            self.centre.take_focus()

    def _parts_on_show(self) -> list[QWidget]:
        return [self._toolbar, self._pages, *self.docks.on_show(), self.statusBar()]

    def focusNextPrevChild(self, next: bool) -> bool:
        self.keyboard.step(1 if next else -1)
        return True

    def createPopupMenu(self) -> None:
        """The Window menu lists the docks, and the toolbar is not to be hidden."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if self.keyboard.keeps(event):
                event.accept()
                return True
        elif event.type() == QEvent.Type.ApplicationPaletteChange:
            self.setStyleSheet(theme.STYLE_SHEET)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Outside a dialog, Qt presses a button only with Space."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QAbstractButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.drop(dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.exports.saver.finish()
        for runner in self.findChildren(TaskRunner):
            runner.shut_down()
        self.reviewing.runner.leave()
        self._garbage.close()
        self.closed.emit()
        settings.settings().setValue("geometry", self.saveGeometry())
        if self.store.loaded:
            self.docks.save()
            self.opener.remember()

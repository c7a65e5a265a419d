"""Uses the window at random, and checks that what it shows is what a fresh start would show."""

import random
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMenu,
)

import reviewer
from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.curves import PooledCurve
from reviewer.metrics.decisions.comparison import Baseline, Changes
from reviewer.metrics.errors.confusion import Confusion
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.tables import BoxRows
from reviewer.review.judging.review import Review
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.errors.confusion_grid import ConfusionGrid
from reviewer.ui.gallery.grid import GalleryGrid
from reviewer.ui.panels.panel import Panel
from reviewer.ui.panels.plot import Plot
from reviewer.ui.shell.centre import EVERY_PAGE, PAGES
from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.state.derived import Derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets.basics import Line
from reviewer.ui.widgets.table import DataTable
from tests.builders import awkward, saved

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_NONE, _CTRL, _SHIFT = Modifier.NoModifier, Modifier.ControlModifier, Modifier.ShiftModifier
_MOVES = ["Down", "Down", "Up", "Left", "Right", "End", "PageDown", "Return", "Escape", "Tab", "F6"]
_VIEWS = [*"EQMGTLZ", "BracketLeft", "BracketRight", "BraceLeft", "BraceRight"]
_REVIEWS = [*"NNNUU1234560BXC", "Delete", "Space", "Space"]
_KEYS = [(Key[f"Key_{name}"], _NONE) for name in (*_MOVES, *_VIEWS, *_REVIEWS)] + [
    (Key.Key_A, _CTRL),
    (Key.Key_Z, _CTRL),
    (Key.Key_Y, _CTRL),
    (Key.Key_L, _CTRL),
    (Key.Key_N, _SHIFT),
    (Key.Key_G, _SHIFT),
    (Key.Key_Down, _SHIFT),
]
_COMMANDS = ["see_tp", "see_fp", "see_fn", "clear_filter", "thresholds_use_per_class", "next_model"]
_COMMANDS += ["nms_use_suggested", "nms_suppress_more", "nms_see_suppressed"]
_FROM_TASKS = (
    "<lambda>",
    "_rows",
    "_report",
    "current_survey",
    "selected_object",
    "_selected_image",
    "_corrections",
    "shown_audit",
)
_PASSING = ("message", "bar_count")  # lines that say what has just been done, or is under the pointer
# Images, classes and models. The last has the truth of the first, so the user keeps their place.
_SIZES = [(14, 5, 3), (2, 1, 1), (6, 2, 2), (1, 3, 2), (14, 5, 1)]


def datasets(folder):
    """For each of `_SIZES`, a dataset for each model."""
    result = []
    for images, classes, models in _SIZES:
        data, each = awkward(images * 4 + 3, images, classes, most=7), []
        for model in range(models):
            rng, found = np.random.default_rng(model), data.predictions
            kept = np.flatnonzero(rng.random(len(found)) < 1 - model / 4)
            columns = {name: getattr(found, name)[kept] for name in ("image", "label", "xywh")}
            own = replace(data, predictions=replace(found, **columns, score=rng.random(len(kept))))
            each.append(reviewer.load(*saved(own, folder / f"set{images}", f"model{model}.json")))
        result.append(each)
    return result


def plain(value):
    """A derived value as something that `assert_equal` can compare."""
    if isinstance(value, OperatingPoint):
        return plain([id(value.scope), value.iou, value.conf, value.classes, value.images])
    if isinstance(value, BoxRows):
        return plain([value.point, value.table(), value.row, value.partner])
    if isinstance(value, Review):
        return plain([id(value.data), value.effects])
    if isinstance(value, Confusion):
        return [value.true, value.predicted, value.count]
    if isinstance(value, Changes):
        return plain([value.a, value.b])
    if isinstance(value, Baseline):
        return plain([value.point, value.equal_in])
    if isinstance(value, PooledCurve):
        return {name: each for name, each in vars(value).items() if isinstance(each, np.ndarray)}
    if is_dataclass(value):
        return plain([getattr(value, each.name) for each in fields(value)])
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if callable(value) else value


def assert_derived_values_are_fresh(state):
    """Those of `State`, and those of the panels that have been asked for, unless they come from a task."""
    fresh = replace(state, memo={})
    for each in {*(value for value in vars(State).values() if isinstance(value, Derived)), *state.memo}:
        name = each.function.__name__
        applies = state.comparing or name not in ("changes", "comparison", "_counted_changes")
        if applies and name not in _FROM_TASKS:
            np.testing.assert_equal(plain(each(state)), plain(each(fresh)), name)
    for model in range(len(state.project.models)):
        np.testing.assert_equal(plain(state.point_of(model)), plain(fresh.point_of(model)))


class Monkey:
    def __init__(self, user, sets, seed):
        self.user, self.window, self.sets = user, user.window, sets
        self.random = random.Random(seed)
        self.done = []  # printed when a check fails

    def weights(self):
        return {
            self.load: 2,
            self.press: 12,
            self.click_table: 5,
            self.click_view: 3,
            self.click_button: 1,
            self.choose: 3,
            self.turn_page: 3,
            self.move_dock: 4,
            self.command: 2,
            self.search: 0.5,
            self.correct: 4,
        }

    def run(self, steps):
        weights = self.weights()
        for _ in range(steps):
            (step,) = self.random.choices(list(weights), list(weights.values()))
            self.done.append((step.__name__, step()))
            QApplication.processEvents()
            self.answer_dialogs()
            assert_derived_values_are_fresh(self.user.state)
            self.read_every_table()
            if self.random.random() < 0.2:  # otherwise background work runs on into the next step
                self.assert_screen_is_fresh()

    def on_show(self, kind):
        def shown(widget):
            panel = widget
            while panel is not None and not isinstance(panel, Panel):
                panel = panel.parent()
            return panel is not None and panel.on_show and widget.isVisible()

        return [widget for widget in self.window.findChildren(kind) if shown(widget)]

    def any_of(self, widgets):
        usable = [widget for widget in widgets if widget.isEnabled()]
        return self.random.choice(usable) if usable else None

    def load(self):
        which, store = self.random.randrange(len(self.sets)), self.window.store
        setup = Setup(tuple(data.source for data in self.sets[which]))
        self.window.opener.runner.run(Project(self.sets[which], setup).prepare, store.open)
        if self.random.random() < 0.7:
            self.window.opener.runner.finish()
        for dock in self.window.docks.docks.values():
            dock.grab()  # covered and closed ones too
        return which

    def press(self):
        key, modifier = self.random.choice(_KEYS)
        self.user.press(key, modifier)
        return key.name, modifier.name

    def click_table(self):
        table = self.any_of([table for table in self.on_show(DataTable) if table.model().rowCount()])
        if table is None:
            return None
        model = table.model()
        row, column = self.random.randrange(model.rowCount()), self.random.randrange(model.columnCount())
        table.setFocus()
        if self.random.random() < 0.15:
            table.horizontalHeader().sectionClicked.emit(column)
        elif not table.isColumnHidden(column):
            self.user.click_cell(table, row, column, self.random.choice([_NONE, _NONE, _CTRL]))
        return table.objectName(), row, column

    def click_view(self):
        grids = [grid.viewport() for grid in self.on_show(GalleryGrid)]
        plots = [plot.viewport() for plot in self.on_show(Plot)]

        view = self.any_of([*self.on_show(Canvas) * 2, *grids * 2, *plots, *self.on_show(ConfusionGrid)])
        if view is None:
            return None
        at = QPoint(*(self.random.randrange(1, max(side, 2)) for side in (view.width(), view.height())))
        self.user.click(view, at, self.random.choice([_NONE, _NONE, _CTRL, _SHIFT]))
        return type(view).__name__, at

    def click_button(self):
        """Not those that ask for a file or open a menu, which would wait for an answer."""
        buttons = [each for each in self.on_show(QAbstractButton) if not self._waits(each)]
        button = self.any_of(buttons)
        button.click()
        return button.text()

    @staticmethod
    def _waits(button):
        return button.text().endswith("…") or button.text() == "More"

    def choose(self):
        choice = self.any_of([each for each in self.on_show(QComboBox) if each.count()])
        choice.setCurrentIndex(index := self.random.randrange(choice.count()))
        return choice.objectName(), index

    def turn_page(self):
        self.window.menus.actions[page := self.random.choice(list(PAGES))].trigger()
        return page

    def move_dock(self):
        name = self.random.choice(list(DOCKS))
        how = self.random.choice(["raise"] * 4 + ["enter"] * 2 + ["close", "float", "tab"])
        docks = self.window.docks
        dock, other = docks.docks[name], docks.docks[self.random.choice(list(DOCKS))]
        if how == "raise":
            docks.bring_up(name)
        elif how == "enter":
            self.window.keyboard.go_to_panel(name)
        elif how == "close":
            dock.close()
        elif EVERY_PAGE[self.user.state.page].without and (dock.isHidden() or other.isHidden()):
            return None  # it may have given up its room, and nobody can drag it then
        elif how == "float":
            dock.setFloating(not dock.isFloating())
        elif other is not dock and not other.isFloating() and not dock.isFloating():
            self.window.tabifyDockWidget(other, dock)
        return how, name, other.objectName()

    def command(self):
        self.window.menus.actions[name := self.random.choice(_COMMANDS)].trigger()
        return name

    def search(self):
        for field in self.on_show(QLineEdit):
            if field.objectName() == "search":
                field.setText(self.random.choice(["", "", "1", "nothing"]))
                return field.text()
        return None

    def correct(self):
        """Draws a box, or changes the class of one label, which must be the only one to change."""
        reviewing, store, state = self.window.reviewing, self.window.store, self.user.state
        if state.mode != "scored" or reviewing.editor.active:
            return None
        if not state.corrected and self.random.random() < 0.3:
            self.window.menus.actions["corrected_labels"].trigger()
        objects = [BoxRef(True, row) for row in state.data.objects_by_image.rows(state.image).tolist()]
        boxes = objects + [effect.entry.key for effect in state.added] * 3
        if not boxes or self.random.random() < 0.3:
            box = (self.random.uniform(0, 50), self.random.uniform(0, 50), 9, 9)
            reviewing.runner.run(reviewing.runner.session.add, state.image, "drawn", box)
            return box
        store.show_image(state.image)
        store.select(box := self.random.choice(boxes))
        place, name = self.user.state.selected_xywh, f"class {len(self.done)}"
        with suppress(InputError):  # it was removed a moment ago
            reviewing.runner.run(reviewing.runner.session.judge, box, "wrong_class", fixed_class=name)
            fixed = reviewing.runner.session.corrected()
            (row,) = np.flatnonzero(fixed.objects.label == fixed.classes.index(name))
            assert fixed.objects.image[row] == state.image
            if (state.project.corrections and not state.is_behind_labels) or not isinstance(box, BoxRef):
                np.testing.assert_allclose(fixed.objects.xywh[row], place)
        return box

    def assert_labels_are_fresh(self):
        """The objects on show are those of the review, whose every verdict still has its box."""
        state = self.user.state
        assert not [each for each in state.applied.review.unfit if each.problem.code == "no-such-object"]
        if not self.window.reviewing.editor.active:
            self.user.qtbot.waitUntil(lambda: not self.user.state.is_behind_labels)
            state, origin = self.user.state, state.project.origin
            wanted = (origin.with_corrected_labels() if state.corrected else origin).models[0].data
            for name in ("image", "label", "xywh", "crowd", "difficult"):
                np.testing.assert_equal(getattr(state.data.objects, name), getattr(wanted.objects, name))

    def answer_dialogs(self):
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                self.random.choice([dialog.accept, dialog.reject])()
        for menu in self.window.findChildren(QMenu):
            menu.close()

    def read_every_table(self):
        """A screen reader may ask for the cells of a table that is out of sight."""
        for table in self.window.findChildren(DataTable):
            model = table.model()
            for column in range(model.columnCount() if model.rowCount() else 0):
                assert model.index(model.rowCount() - 1, column).data() is not None

    def settle(self):
        self.user.settle()
        self.answer_dialogs()

    def screen(self):
        """What the panels on show hold."""
        self.settle()
        in_sight = [
            name
            for name, dock in self.window.docks.docks.items()
            if dock.isVisible() and (dock.isFloating() or dock.geometry().right() >= 0)
        ]
        following = [panel.accessibleName() for panel in self.window.docks.on_show()]
        np.testing.assert_equal(
            following, [DOCKS[name].title for name in in_sight], f"{following} {in_sight}"
        )
        texts = [*self.on_show(Line), *self.on_show(QLabel), *self.on_show(QAbstractButton)]
        tables, canvases = self.on_show(DataTable), self.on_show(Canvas)
        return {
            "texts": sorted(  # a stack of pages changes the order of its children
                f"{each.objectName()}: {each.text()}" for each in texts if each.objectName() not in _PASSING
            ),
            "choices": sorted((each.objectName(), each.currentText()) for each in self.on_show(QComboBox)),
            "tables": {table.objectName(): self.user.rows(table) for table in tables},
            "marked": {
                table.objectName(): sorted(index.row() for index in table.selectionModel().selectedRows())
                for table in tables
                if table.objectName() in ("images", "boxes", "classes", "suspects", "models")
            },
            "scenes": [
                plain([each.scene.rows, each.scene.emphasised, each.scene.selected, each.scene.hidden])
                for each in canvases
                if each.scene or each.objectName() != "tile_canvas"  # a file of no image has no boxes
            ],
            "crops": [plain([grid.entries.point, grid.entries.row]) for grid in self.on_show(GalleryGrid)],
            "curves": [
                [each.getData() for each in plot.plotItem.listDataItems() if each.isVisible()]
                for plot in self.on_show(Plot)
                if plot.accessibleName() in ("PR curve", "Rates against confidence", "Reliability diagram")
            ],
        }

    def assert_screen_is_fresh(self):
        """Every panel is made to forget all that it holds, and to fill itself from a state with no memory."""
        self.done.append(("check", None))
        QCursor.setPos(-1000, -1000)  # what it rests on would be described afresh
        self.settle()
        self.assert_labels_are_fresh()
        before, store = self.screen(), self.window.store
        store.replaced.emit()
        # A new point would end a selection of several.
        store.change(memo={}, image=store.state.image, also=store.state.boxes[:-1])
        np.testing.assert_equal(before, self.screen())

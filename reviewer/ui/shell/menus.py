"""Every command, with its key, in the menu bar."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcutEvent
from PySide6.QtWidgets import QMenu

from reviewer.ui.canvas.legend import ENTRIES
from reviewer.ui.review.menu import fill_review_menu
from reviewer.ui.shell.analyse_menu import fill_analyse_menu
from reviewer.ui.shell.centre import NEED_TWO_MODELS, PAGES
from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.shell.welcome import describe
from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets import dialogs, theme
from reviewer.ui.widgets.basics import configured, literal
from reviewer.ui.widgets.plot import Plot
from reviewer.ui.widgets.settings import recent, text_setting

if TYPE_CHECKING:
    from reviewer.ui.shell.window import MainWindow

Test = Callable[[State], bool]
_ORIENTATIONS = {
    "auto": "As the truth's sizes suggest",
    "upright": "Always upright",
    "stored": "Always as stored",
}


def _any_data(state: State) -> bool:
    return True


def _comparing(state: State) -> bool:
    return state.comparing


class _Action(QAction):
    def event(self, event: QEvent) -> bool:
        # One press can fit two of an action's keys, as `}` and Shift+`]`, and Qt would then do nothing.
        if isinstance(event, QShortcutEvent) and event.isAmbiguous():
            self.trigger()
            return True
        return super().event(event)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._store = window, window.store
        self.actions: dict[str, QAction] = {}
        self._keyed: dict[str, list[QAction]] = {}  # by the title of their menu
        self._needs: dict[QAction, Test] = {}
        self._checks: dict[QAction, Test] = {}
        bar = window.menuBar()
        self.export = QMenu("&Export", window)
        self._file(bar.addMenu("&File"))
        self._view(bar.addMenu("&View"))
        self._go(bar.addMenu("&Go"))
        fill_analyse_menu(self, bar.addMenu("&Analyse"), window)
        fill_review_menu(self, bar.addMenu("&Review"), window)
        self._panels(bar.addMenu("&Window"))
        self.add(
            bar.addMenu("&Help"),
            "keys",
            "&Keys",
            lambda: dialogs.show_keys(window, self._keyed),
            "F1",
            needs=None,
        )
        self._fix_roles()
        self._store.command_wanted.connect(lambda name: self.actions[name].trigger())
        self._store.changed.connect(self._follow)
        self._follow()

    def add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        run: Callable[[], object],
        *keys: str,
        needs: Test | None = _any_data,
        checked: Test | None = None,
    ) -> QAction:
        """`needs` says when the command applies to the open data; None means that it needs none."""
        action = self.actions[name] = configured(
            _Action(text, self._window), objectName=f"{name}_action", checkable=checked is not None
        )
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: run())
        menu.addAction(action)
        if keys:
            self._keyed.setdefault(menu.title(), []).append(action)
        if needs:
            self._needs[action] = needs
        if checked:
            self._checks[action] = checked
        return action

    def _fix_roles(self) -> None:
        """On macOS, Qt would take an entry such as "Options of this table" for Preferences, and move it."""
        for menu in self._window.findChildren(QMenu):
            for action in menu.actions():
                action.setMenuRole(QAction.MenuRole.NoRole)
        self.actions["quit"].setMenuRole(QAction.MenuRole.QuitRole)

    def _follow(self) -> None:
        state = self._store.state if self._store.loaded else None
        for action, test in self._needs.items():
            action.setEnabled(state is not None and test(state))
        for action, test in self._checks.items():
            action.setChecked(state is not None and test(state))

    def _file(self, menu: QMenu) -> None:
        opener, exports, add = self._window.opener, self._window.exports, self.add
        add(menu, "open", "&Open…", opener.ask, "Ctrl+O", needs=None)
        recents = menu.addMenu("Open &recent")
        recents.aboutToShow.connect(partial(self._list_recent, recents))
        add(menu, "resume_review", "Resu&me a review…", opener.resume, needs=None)
        add(menu, "demo", "Open the &demo", opener.demo, needs=None)
        add(menu, "reload", "Re&load", opener.reload, "F5", "Ctrl+R")
        menu.addSeparator()
        menu.addMenu(self.export)
        add(self.export, "export_csv", "&CSV report…", exports.csv, "Ctrl+E")
        add(self.export, "export_html", "&HTML report…", exports.html, "Ctrl+Shift+E")
        add(self.export, "export_comparison", "Co&mparison as CSV…", exports.comparison_csv, needs=_comparing)
        add(self.export, "save_picture", "&Picture with its boxes…", exports.picture, "Ctrl+S")
        plots = self.export.addMenu("Plo&t")
        plots.aboutToShow.connect(partial(self._list_plots, plots))
        menu.addSeparator()
        add(menu, "quit", "&Quit", self._window.close, "Ctrl+Q", needs=None)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for setup in recent():
            menu.addAction(literal(describe(setup))).triggered.connect(
                lambda _=False, setup=setup: self._window.opener.open(setup)
            )
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _list_plots(self, menu: QMenu) -> None:
        menu.clear()
        for plot in self._window.findChildren(Plot):
            action = menu.addAction(f"{plot.accessibleName()}…")
            action.setEnabled(plot.isVisible())
            action.triggered.connect(lambda _=False, plot=plot: self._window.exports.plot(plot))

    def _view(self, menu: QMenu) -> None:
        store, picture, add = self._store, self._window.centre.picture, self.add
        for number, (page, title) in enumerate(PAGES.items(), 1):
            needs = _comparing if page in NEED_TWO_MODELS else _any_data
            add(
                menu,
                page,
                title,
                partial(self._window.go_to_page, page),
                f"Ctrl+{number}",
                *["G"] * (page == "gallery"),
                needs=needs,
            )
        menu.addSeparator()
        add(menu, "fit", "&Fit the picture", picture.viewport.fit, "Ctrl+F")
        add(menu, "actual_size", "&Actual size", picture.actual_size, "Ctrl+0")
        add(menu, "zoom_in", "Zoom &in", partial(picture.canvas.zoom, 1.4), "+", "=", "Ctrl++")
        add(menu, "zoom_out", "Zoom &out", partial(picture.canvas.zoom, 1 / 1.4), "-", "Ctrl+-")
        add(
            menu,
            "zoom_to_box",
            "&Zoom to the box",
            lambda: store.inspect(store.state.box),
            "Z",
        )
        menu.addSeparator()
        layers = {"boxes": ("Show &boxes", "T"), "labels": ("Show &labels", "L")}
        for layer, (text, *keys) in (
            layers | {key: (f"Show {meaning}",) for key, (_, meaning) in ENTRIES.items()}
        ).items():
            add(
                menu,
                f"show_{layer}",
                text,
                partial(store.toggle_layer, layer),
                *keys,
                checked=partial(_is_shown, layer),
            )
        menu.addSeparator()
        turning = menu.addMenu("EXIF o&rientation")
        for mode, text in _ORIENTATIONS.items():
            add(
                turning,
                mode,
                text,
                partial(store.update, orientation=mode),
                checked=partial(_is_oriented, mode),
            )
        looks, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for scheme in theme.SCHEMES:
            action = group.addAction(
                add(looks, scheme, scheme.capitalize(), partial(theme.choose, scheme), needs=None)
            )
            action.setCheckable(True)
            action.setChecked(scheme == text_setting("scheme", "system"))

    def _go(self, menu: QMenu) -> None:
        window, store, add = self._window, self._store, self.add

        def step(elsewhere: Callable[[int], None], by: int) -> None:
            (window.centre.gallery.grid.step if store.state.page == "gallery" else elsewhere)(by)

        add(menu, "next_image", "&Next image", partial(step, store.step_image, 1), "D", "Right")
        add(menu, "previous_image", "&Previous image", partial(step, store.step_image, -1), "A", "Left")
        add(menu, "next_error", "Next &error", partial(step, store.step_error, 1), "Tab", "E")
        add(menu, "previous_error", "Previous e&rror", partial(step, store.step_error, -1), "Shift+Tab", "Q")
        add(
            menu,
            "next_model",
            "Next &model",
            lambda: store.show_model((store.coming.model + 1) % len(store.state.project.models)),
            "M",
            needs=_comparing,
        )
        menu.addSeparator()
        add(menu, "search", "&Search images", partial(window.go_to_panel, "images"), "/")
        panels = menu.addMenu("P&anel")
        # On many Mac keyboards Option and a digit types a bracket, which is the key of a slider.
        held = "Ctrl+Meta" if sys.platform == "darwin" else "Alt"
        for number, (name, spec) in enumerate(DOCKS.items(), 1):
            add(panels, f"go_{name}", spec.title, partial(window.go_to_panel, name), f"{held}+{number % 10}")
        add(menu, "next_control", "Next &control", window.next_control, "F6")
        add(menu, "previous_control", "Previous con&trol", partial(window.keyboard.step, -1), "Shift+F6")
        add(menu, "options", "&Options of this table or plot", window.keyboard.show_options, "Shift+F10")
        add(menu, "back", "&Back out", window.back, "Esc")

    def _panels(self, menu: QMenu) -> None:
        docks = self._window.docks
        for name, spec in DOCKS.items():
            self.add(menu, f"{name}_dock", spec.title, partial(docks.toggle, name)).setCheckable(True)

        def tick_open_docks() -> None:
            for name, dock in docks.docks.items():
                self.actions[f"{name}_dock"].setChecked(dock.isVisible())

        menu.aboutToShow.connect(tick_open_docks)
        menu.addSeparator()
        rearrange = self.add(
            menu, "rearrange", "Show every title bar, to &move panels", docks.toggle_rearranging
        )
        rearrange.setCheckable(True)
        self.add(menu, "reset", "&Reset layout and settings", self._window.reset, needs=None)


def _is_shown(layer: str, state: State) -> bool:
    return layer not in state.hidden


def _is_oriented(mode: str, state: State) -> bool:
    return state.orientation == mode

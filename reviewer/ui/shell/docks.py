"""The docks, and where each one starts. A new dock is one module and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QSignalBlocker, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget
from shiboken6 import isValid

from reviewer.core.dataset import Mode
from reviewer.ui.panels.panel import Panel
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import settings
from reviewer.ui.widgets.basics import configured

Area = Qt.DockWidgetArea


@dataclass(frozen=True)
class DockSpec:
    title: str
    panel: str  # its module and class, which are loaded when it is first shown
    area: Area
    behind: str = ""  # the dock that it shares its tabs with
    open: bool = True
    applies: Callable[[State], bool] | None = None  # it comes and goes with the data
    modes: tuple[Mode, ...] = ("scored", "labels", "unlabelled")  # each has a layout of its own


_SCORED: tuple[Mode, ...] = ("scored",)

DOCKS = {
    "images": DockSpec("Images", "picture.images:ImagesPanel", Area.LeftDockWidgetArea),
    "review": DockSpec(
        "Review", "review.panel:ReviewPanel", Area.LeftDockWidgetArea, behind="images", modes=_SCORED
    ),
    "metrics": DockSpec("Metrics", "metrics.headline:MetricsPanel", Area.RightDockWidgetArea, modes=_SCORED),
    "curve": DockSpec("PR curve", "metrics.curve:CurvePanel", Area.RightDockWidgetArea, modes=_SCORED),
    "classes": DockSpec("Classes", "metrics.classes:ClassesPanel", Area.RightDockWidgetArea),
    "errors": DockSpec(
        "Errors", "errors.reasons:ErrorsPanel", Area.RightDockWidgetArea, behind="classes", modes=_SCORED
    ),
    "slices": DockSpec(
        "Slices", "errors.slices:SlicesPanel", Area.RightDockWidgetArea, behind="classes", modes=_SCORED
    ),
    "anchors": DockSpec(
        "Anchors",
        "anchors.panel:AnchorsPanel",
        Area.RightDockWidgetArea,
        behind="curve",
        open=False,
        modes=("scored", "labels"),
    ),
    "boxes": DockSpec("Boxes of this image", "picture.boxes:BoxesPanel", Area.BottomDockWidgetArea),
    "notes": DockSpec("Notes", "opening.notes:NotesPanel", Area.BottomDockWidgetArea, behind="boxes"),
    "nms": DockSpec(
        "NMS", "nms.panel:NmsPanel", Area.RightDockWidgetArea, behind="curve", open=False, modes=_SCORED
    ),
    "shapes": DockSpec(
        "Shapes",
        "errors.shapes:ShapesPanel",
        Area.RightDockWidgetArea,
        behind="classes",
        open=False,
        applies=lambda state: state.geometries != ["box"],
        modes=_SCORED,
    ),
    "tags": DockSpec(
        "Tags",
        "tags.panel:TagsPanel",
        Area.LeftDockWidgetArea,
        behind="images",
        open=False,
        applies=lambda state: bool(state.tags),
    ),
    "labelling": DockSpec(
        "Labelling",
        "labelling.panel:LabellingPanel",
        Area.RightDockWidgetArea,
        modes=("labels", "unlabelled"),
    ),
}


class Docks:
    def __init__(self, window: QMainWindow, store: Store, rest_focus: Callable[[], None]) -> None:
        """`rest_focus` takes the keyboard out of the docks."""
        self._window, self._store, self._rest_focus = window, store, rest_focus
        self._panels: dict[str, Panel] = {}
        self._held: dict[str, bool] | None = None
        self._applied: dict[str, bool] = {}
        self._mode: Mode | None = None  # whose layout is in use
        self.rearranging = False
        self.docks: dict[str, QDockWidget] = {}
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        for name, spec in DOCKS.items():
            dock = self.docks[name] = configured(QDockWidget(spec.title, window), objectName=f"{name}_dock")
            dock.visibilityChanged.connect(partial(self._uncover, name))
            dock.visibilityChanged.connect(self._drop_repeated_titles)
            dock.topLevelChanged.connect(partial(self._float, name))
            dock.topLevelChanged.connect(self._drop_repeated_titles)

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            panel = self._panels[name] = resolve_name(f"reviewer.ui.{DOCKS[name].panel}")(self._store)
            panel.set_covered(True)
            self._store.pending.slow_values.append(lambda _: panel.slow_values if panel.on_show else ())
            panel.setAccessibleName(DOCKS[name].title)
            self.docks[name].setWidget(panel)
        return self._panels[name]

    def on_show(self) -> list[Panel]:
        return [self._panels[name] for name in DOCKS if name in self._panels and self._panels[name].on_show]

    def build_defaults(self) -> None:
        """Makes the panels that are open at first. Loading the plots is slow, so it is best done early."""
        for name, spec in DOCKS.items():
            if self._starts_open(spec) and not spec.behind:
                self.panel(name)

    def _is_in_mode(self, spec: DockSpec) -> bool:
        return (self._mode or "scored") in spec.modes

    def _starts_open(self, spec: DockSpec) -> bool:
        return spec.open and self._is_in_mode(spec)

    @property
    def _layout_key(self) -> str:
        return "layout" if self._mode == "scored" else f"layout_{self._mode}"

    def save(self) -> None:
        if self._mode:
            settings.settings().setValue(self._layout_key, self._window.saveState())

    def follow_mode(self) -> None:
        """Puts one mode's layout away and brings out another's, so that neither spoils the other."""
        if (mode := self._store.state.mode) != self._mode:
            self.save()
            self._mode = mode
            self._applied.clear()
            self.restore(settings.bytes_setting(self._layout_key))

    def follow_data(self) -> None:
        """Adds the tabs that have come to apply, behind the one on show, and takes away the others."""
        self.follow_mode()
        for name, spec in DOCKS.items():
            if not self._is_in_mode(spec):
                continue
            if spec.applies and self._applied.get(name) != (applies := spec.applies(self._store.state)):
                self._applied[name], dock = applies, self.docks[name]
                if applies and dock.isHidden():
                    tabs = [
                        self.docks[spec.behind],
                        *self._window.tabifiedDockWidgets(self.docks[spec.behind]),
                    ]
                    front = [tab for tab in tabs if tab.widget() in self.on_show()]
                    self._window.tabifyDockWidget(self.docks[spec.behind], dock)
                    with QSignalBlocker(dock):
                        dock.show()
                    for tab in front:
                        tab.raise_()
                    self._drop_repeated_titles()
                elif not applies:
                    dock.hide()

    def _uncover(self, name: str, visible: bool) -> None:
        # Nothing covers a floating dock, though Qt may say so of one that has left its tabs.
        visible |= self.docks[name].isFloating() and not self.docks[name].isHidden()
        if self._held is not None:
            self._held[name] = visible
        elif visible or name in self._panels:
            self.panel(name).set_covered(not visible)
            if visible and self._covers_focus(name):
                self._rest_focus()

    def _float(self, name: str, floating: bool) -> None:
        if floating:
            self._uncover(name, False)

    def _covers_focus(self, name: str) -> bool:
        """Qt leaves the keyboard in a dock that goes behind another's tab."""
        focused, covered = self._window.focusWidget(), self._window.tabifiedDockWidgets(self.docks[name])
        return focused is not None and any(dock.isAncestorOf(focused) for dock in covered)

    def _drop_repeated_titles(self) -> None:
        """A dock among tabs is named by its tab, and needs its title bar only to be dragged by."""
        if not isValid(self._window):  # a script has ended with the window open
            return
        for dock in self.docks.values():
            among_tabs = not (dock.isFloating() or self.rearranging) and any(
                not other.isHidden() for other in self._window.tabifiedDockWidgets(dock)
            )
            if among_tabs and dock.titleBarWidget() is None:
                dock.setTitleBarWidget(QWidget(dock))
            elif not among_tabs and (blank := dock.titleBarWidget()) is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                blank.deleteLater()

    def _place(self) -> None:
        """Puts each dock, hidden, where it starts."""
        window, docks = self._window, self.docks
        for dock in docks.values():
            dock.setFloating(False)
            window.removeDockWidget(dock)
        for name, spec in DOCKS.items():
            if name != "labelling":
                window.addDockWidget(spec.area, docks[name])
            if spec.behind:
                window.tabifyDockWidget(docks[spec.behind], docks[name])
            elif name == "curve":  # it takes the place of the figures, and comes last only for its key
                window.addDockWidget(spec.area, docks["labelling"])

    def restore(self, layout: QByteArray) -> None:
        """Qt shows each dock before it covers some. Panels are told only the outcome, and so filled once."""
        self._place()
        self._held = outcome = dict[str, bool]()
        restored = self._window.restoreState(layout)
        self._held = None
        for name, visible in outcome.items():
            self._uncover(name, visible)
        if not restored:
            self._show_defaults()

    def reset(self) -> None:
        self._place()
        self._show_defaults()
        self._applied.clear()
        self.follow_data()

    def _show_defaults(self) -> None:
        window, docks = self._window, self.docks
        for name, spec in DOCKS.items():
            with QSignalBlocker(docks[name]):
                docks[name].setVisible(self._starts_open(spec))
        for name, spec in DOCKS.items():
            if in_front := self._starts_open(spec) and not spec.behind:
                docks[name].raise_()
            self._uncover(name, in_front)
        self._drop_repeated_titles()
        width, height = window.width(), window.height()
        sides = [max(220, width // 7), max(min(400, width // 3), width // 4)]
        if self._mode != "scored":
            sides = [max(290 if self._mode == "unlabelled" else 240, width // 6), max(320, width // 6)]
        right = docks["metrics" if self._mode == "scored" else "labelling"]
        window.resizeDocks([docks["images"], right], sides, Qt.Orientation.Horizontal)
        heights = [height // 5, height * 32 // 100, height * 35 // 100]
        window.resizeDocks(
            [docks["boxes"], docks["curve"], docks["classes"]], heights, Qt.Orientation.Vertical
        )

    def toggle_rearranging(self) -> None:
        self.rearranging = not self.rearranging
        self._drop_repeated_titles()

    def toggle(self, name: str) -> None:
        if self.docks[name].isVisible():
            self.docks[name].hide()
        else:
            self.bring_up(name)

    def bring_up(self, name: str) -> Panel:
        name = "labelling" if name == "review" and self._mode != "scored" else name
        if self._is_in_mode(DOCKS[name]):
            self.docks[name].show()
            self.docks[name].raise_()
        return self.panel(name)

"""The table of commands: every menu entry, with its keys."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QMainWindow

from reviewer.metrics.choices import GEOMETRIES
from reviewer.ui.anchors import ANCHOR_COMMANDS
from reviewer.ui.canvas.legend import ENTRIES
from reviewer.ui.canvas.look import has_shapes
from reviewer.ui.canvas.tone import NEUTRAL, TONE
from reviewer.ui.exporting.exports import Exports
from reviewer.ui.metrics.protocols import show_protocols
from reviewer.ui.nms import NMS_COMMANDS
from reviewer.ui.opening.naming import describe
from reviewer.ui.opening.opener import Opener
from reviewer.ui.panels.plot import Plot
from reviewer.ui.shell.adjusting import TonePopup
from reviewer.ui.shell.centre import PAGES, Centre
from reviewer.ui.shell.docks import DOCKS, Docks
from reviewer.ui.shell.key_list import show_keys
from reviewer.ui.shell.keyboard import Keyboard
from reviewer.ui.shell.palette import show_palette
from reviewer.ui.state import focuses
from reviewer.ui.state.commands import EXPORT, SEPARATOR, Command, Entry, Menu
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import settings, theme
from reviewer.ui.widgets.basics import literal

_ORIENTATIONS = {
    "auto": "As the truth's sizes suggest",
    "upright": "Always upright",
    "stored": "Always as stored",
}
# Each is a method of its panel, which is made only when it is first needed.
_THRESHOLDS = {"use_overall": "Use for &all classes", "use_per_class": "Use per &class", "save": "&Save…"}
_AUDIT = {
    "duplicates": "&Duplicates and leaks",
    "problems": "&Problems in pictures and labels",
    "classes": "Class &balance",
    "plots": "&Sizes and positions",
}
_SLICES = {"ask_sizes": "Object &sizes…", "ask_columns": "Add a &CSV of image facts…"}


def _can_report(state: State) -> bool:
    """Not while the corrected labels are yet to follow the latest verdict."""
    return not state.is_behind_labels


def _comparing(state: State) -> bool:
    return state.comparing


@dataclass
class CommandTable:
    """The parts of the window that commands act on."""

    window: QMainWindow
    store: Store
    opener: Opener
    exports: Exports
    centre: Centre
    docks: Docks
    keyboard: Keyboard

    def menus(self, *features: Menu) -> list[Menu]:
        """A feature may bring a menu of its own."""
        inner = [entry for menu in features for entry in menu.entries if isinstance(entry, Menu)]
        exports = [entry for menu in inner if menu.title == EXPORT for entry in (SEPARATOR, *menu.entries)]
        menus = [self._file(exports), self._view(), self._go(), self._analyse(), *features, self._window()]
        keys = Command("keys", "&Keys", lambda: show_keys(self.window, menus, self.store), "F1", None)
        find = Command("palette", "&Find a command…", partial(show_palette, self.window), "Ctrl+K", None)
        menus.append(Menu("&Help", [find, keys]))
        return menus

    def _file(self, more_exports: list[Entry]) -> Menu:
        opener, exports = self.opener, self.exports

        def recent() -> list[tuple[str, Callable[[], object] | None]]:
            setups = [(literal(describe(each)), partial(opener.open, each)) for each in settings.recent()]
            return [*setups] or [("Nothing yet", None)]

        def plots() -> list[tuple[str, Callable[[], object] | None]]:
            return [
                (f"{plot.accessibleName()}…", partial(exports.plot, plot) if plot.isVisible() else None)
                for plot in self.window.findChildren(Plot)
            ]

        export: list[Entry] = [
            *exports.commands(_can_report),
            Command(
                "export_comparison",
                "Co&mparison as CSV…",
                exports.comparison_csv,
                enabled=lambda state: state.comparing and _can_report(state),
            ),
            Command("export_audit_html", "&Audit as HTML…", exports.audit_html),
            Command("export_audit_csv", "A&udit as CSV…", exports.audit_csv),
            Command("save_picture", "&Picture with its boxes…", exports.picture, "Ctrl+S"),
            Menu("Plo&t", listing=plots),
        ]
        entries: list[Entry] = [
            Command("open", "&Open…", opener.ask, "Ctrl+O", None),
            Command(
                "add_predictions",
                "&Add predictions or a model…",
                opener.add_predictions,
                applies=lambda state: state.data.source is not None and state.data.source.pred is None,
            ),
            Menu("Open &recent", listing=recent),
            Command("resume_review", "Resu&me a review…", opener.resume, enabled=None),
            Command("demo", "Open the &demo", opener.demo, enabled=None),
            Command("reload", "Re&load", opener.reload, "F5 Ctrl+R"),
            SEPARATOR,
            Menu(EXPORT, export + more_exports),
            SEPARATOR,
            Command("quit", "&Quit", self.window.close, "Ctrl+Q", None),
        ]
        return Menu("&File", entries)

    def _view(self) -> Menu:
        store, picture = self.store, self.centre.picture

        def page(name: str) -> Command:
            spec, run = PAGES[name], partial(self.keyboard.go_to_page, name)
            return Command(name, spec.title, run, spec.keys, spec.applies)

        def layer(name: str, title: str, keys: str = "") -> Command:
            def is_shown() -> bool:
                return store.loaded and name not in store.state.hidden

            return Command(f"show_{name}", title, partial(store.toggle_layer, name), keys, checked=is_shown)

        def orientation(name: str, title: str) -> Command:
            run = partial(store.change, orientation=name)
            return Command(name, title, run, checked=lambda: store.loaded and store.state.orientation == name)

        def scheme(name: str) -> Command:
            run = partial(theme.choose, name)
            return Command(name, name.capitalize(), run, enabled=None, checked=lambda: theme.chosen() == name)

        kinds = [layer(name, f"Show {meaning}") for name, (_, meaning) in ENTRIES.items() if name != "shapes"]
        entries: list[Entry] = [
            *map(page, PAGES),
            SEPARATOR,
            Command("fit", "&Fit the picture", picture.viewport.fit, "Ctrl+F"),
            Command("actual_size", "&Actual size", picture.actual_size, "Ctrl+0"),
            Command("zoom_in", "Zoom &in", partial(picture.canvas.zoom, 1.4), "+ = Ctrl++"),
            Command("zoom_out", "Zoom &out", partial(picture.canvas.zoom, 1 / 1.4), "- Ctrl+-"),
            Command("zoom_to_box", "&Zoom to the box", lambda: store.inspect(store.state.box), "Z"),
            Command("adjust", "Ad&just brightness…", partial(TonePopup, self.centre, store), "Ctrl+B"),
            SEPARATOR,
            layer("boxes", "Show &boxes", "T"),
            layer("labels", "Show &labels", "L"),
            replace(layer("shapes", "Show &shapes", "S"), enabled=lambda state: has_shapes(state.data)),
            Menu("&Kinds of box", kinds),
            SEPARATOR,
            Menu("EXIF o&rientation", [orientation(*each) for each in _ORIENTATIONS.items()]),
            Menu("&Theme", [scheme(name) for name in theme.SCHEMES], one_of=True),
        ]
        return Menu("&View", entries)

    def _go(self) -> Menu:
        store, keyboard = self.store, self.keyboard

        def step(elsewhere: Callable[[int], None], by: int) -> Callable[[], None]:
            return lambda: (self.centre.gallery.grid.step if store.state.page == "gallery" else elsewhere)(by)

        # On many Mac keyboards Option and a digit types a bracket, which is the key of a slider.
        held = "Ctrl+Meta" if sys.platform == "darwin" else "Alt"
        keys = {name: f"{held}+{digit}" for name, digit in zip(DOCKS, "1234567890", strict=False)}
        panels = [
            Command(
                f"go_{name}",
                dock.title,
                partial(keyboard.go_to_panel, name),
                keys.get(name, ""),
                applies=dock.applies,
            )
            for name, dock in DOCKS.items()
        ]
        entries: list[Entry] = [
            Command("next_image", "&Next image", step(store.step_image, 1), "D Right"),
            Command("previous_image", "&Previous image", step(store.step_image, -1), "A Left"),
            Command("next_error", "Next &error", step(store.step_error, 1), "Tab E"),
            Command("previous_error", "Previous e&rror", step(store.step_error, -1), "Shift+Tab Q"),
            Command("next_model", "Next &model", store.show_next_model, "M", _comparing),
            SEPARATOR,
            Command("search", "&Search images", partial(keyboard.go_to_panel, "images"), "/"),
            Menu("P&anel", panels),
            Command("next_control", "Next &control", keyboard.next_control, "F6"),
            Command("previous_control", "Previous con&trol", partial(keyboard.step, -1), "Shift+F6"),
            Command("options", "&Options of this table or plot", keyboard.show_options, "Shift+F10"),
            Command("back", "&Back out", keyboard.back, "Esc"),
        ]
        return Menu("&Go", entries)

    def _analyse(self) -> Menu:
        store = self.store

        def see(key: str) -> Command:
            focus = partial(focuses.column, key)
            return Command(
                f"see_{key}", f"See the {focus().title}", lambda: store.drill(focus(), store.state.labels)
            )

        def nudge_iou(name: str, title: str, by: float, keys: str) -> Command:
            run = partial(store.nudge_iou, by)
            return Command(
                name, title.format("IoU"), run, keys, retitled=lambda s: title.format(s.similarity)
            )

        def match(name: str) -> Command:
            return Command(
                f"match_{name}",
                f"Match {GEOMETRIES[name].lower()}",
                partial(store.choose_geometry, name),
                checked=lambda: store.loaded and store.state.evaluation.geometry.name == name,
                applies=lambda state: name in state.geometries and len(state.geometries) > 1,
            )

        def on_page(page: str, method: str, title: str) -> Command:
            def run() -> None:
                getattr(self.centre.page(page), method)()

            return Command(f"{page}_{method}", title, run, enabled=lambda state: state.page == page)

        def in_dock(dock: str, method: str, title: str) -> Command:
            return Command(f"{dock}_{method}", title, lambda: getattr(self.docks.bring_up(dock), method)())

        def audit(section: str, title: str) -> Command:
            def run() -> None:
                from reviewer.ui.dataset.sections import SECTION  # the audit is slow to import

                store.choose({SECTION: section})
                self.keyboard.go_to_page("dataset")

            return Command(f"dataset_{section}", title, run)

        tune_nms = Command("tune_nms", "&Tune NMS", partial(self.keyboard.go_to_panel, "nms"), "Ctrl+N")
        thresholds = [
            Command(
                "choose_thresholds",
                "Solve for a &goal",
                partial(self.keyboard.go_to_page, "thresholds"),
                enabled=PAGES["thresholds"].applies,
            ),
            *(on_page("thresholds", *each) for each in _THRESHOLDS.items()),
            Command("load_thresholds", "&Load per-class thresholds…", self.opener.ask_thresholds),
        ]
        entries: list[Entry] = [
            Command("raise_conf", "Raise confidence", partial(store.nudge_conf, 0.05), "]"),
            Command("lower_conf", "Lower confidence", partial(store.nudge_conf, -0.05), "["),
            nudge_iou("raise_iou", "Raise {}", 0.05, "} Shift+]"),
            nudge_iou("lower_iou", "Lower {}", -0.05, "{ Shift+["),
            *map(match, GEOMETRIES),
            SEPARATOR,
            *map(see, ("tp", "fp", "fn")),
            Command("clear_filter", "&Clear the filter", store.clear_filters),
            SEPARATOR,
            Menu("&Dataset", [audit(*each) for each in _AUDIT.items()]),
            Menu("&Thresholds", thresholds),
            Menu("&NMS", [tune_nms, *(in_dock("nms", *each) for each in NMS_COMMANDS.items())]),
            Menu("&Slices", [in_dock("slices", *each) for each in _SLICES.items()]),
            Menu("&Anchors", [in_dock("anchors", *each) for each in ANCHOR_COMMANDS.items()]),
            SEPARATOR,
            Command(
                "protocols", "&Why is my mAP different?", lambda: show_protocols(self.window, store.state)
            ),
        ]
        return Menu("&Analyse", entries)

    def _window(self) -> Menu:
        docks, rearrange = self.docks, "Show every title bar, to &move panels"

        def toggle(name: str) -> Command:
            run, spec, is_open = partial(docks.toggle, name), DOCKS[name], docks.docks[name].isVisible
            return Command(f"{name}_dock", spec.title, run, checked=is_open, applies=spec.applies)

        entries: list[Entry] = [
            *map(toggle, DOCKS),
            SEPARATOR,
            Command("rearrange", rearrange, docks.toggle_rearranging, checked=lambda: docks.rearranging),
            Command("reset", "&Reset layout and settings", self._reset, enabled=None),
        ]
        return Menu("&Window", entries)

    def _reset(self) -> None:
        settings.reset()
        theme.choose("system")
        if self.store.loaded:
            self.docks.reset()
            self.store.change(hidden=frozenset(), orientation="auto")
            self.store.choose({TONE: NEUTRAL})
            self.centre.take_focus()

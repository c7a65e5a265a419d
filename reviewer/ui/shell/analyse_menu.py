"""The Analyse menu: the operating point, and the commands of the panels that analyse."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from reviewer.ui.state import focuses
from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets import dialogs

if TYPE_CHECKING:
    from reviewer.ui.shell.menus import Menus
    from reviewer.ui.shell.window import MainWindow

# Each is a method of its panel, which is made only when it is first needed.
_THRESHOLDS = {"use_overall": "Use &overall", "use_per_class": "Use per &class", "save": "&Save…"}
_SLICES = {"ask_sizes": "Object &sizes…", "ask_columns": "Add a &CSV of image facts…"}
ANCHOR_COMMANDS = {
    "edit": "&Edit anchors…",
    "open_set": "&Open anchor set…",
    "save_set": "&Save anchor set…",
    "export_targets": "Export training &targets…",
}


def _shows_thresholds(state: State) -> bool:
    return state.page == "thresholds"


def fill_analyse_menu(menus: "Menus", menu: QMenu, window: "MainWindow") -> None:
    store, add = window.store, menus.add

    def see(key: str) -> None:
        store.drill(focuses.column(key), store.state.labels)

    def on_page(method: str) -> None:
        getattr(window.centre.page("thresholds"), method)()

    def in_dock(dock: str, method: str) -> None:
        getattr(window.docks.bring_up(dock), method)()

    add(menu, "raise_conf", "Raise confidence", partial(store.nudge_conf, 0.05), "]")
    add(menu, "lower_conf", "Lower confidence", partial(store.nudge_conf, -0.05), "[")
    add(menu, "raise_iou", "Raise IoU", partial(store.nudge_iou, 0.05), "}", "Shift+]")
    add(menu, "lower_iou", "Lower IoU", partial(store.nudge_iou, -0.05), "{", "Shift+[")
    menu.addSeparator()
    for key in ("tp", "fp", "fn"):
        add(menu, f"see_{key}", f"See the {focuses.column(key).title}", partial(see, key))
    add(menu, "clear_filter", "&Clear the filter", store.clear_filters)
    menu.addSeparator()
    thresholds = menu.addMenu("&Thresholds")
    add(thresholds, "choose_thresholds", "Solve for a &goal", partial(window.go_to_page, "thresholds"))
    for method, text in _THRESHOLDS.items():
        add(thresholds, f"thresholds_{method}", text, partial(on_page, method), needs=_shows_thresholds)
    add(thresholds, "load_thresholds", "&Load per-class thresholds…", window.opener.ask_thresholds)
    for dock, title, commands in (("slices", "&Slices", _SLICES), ("anchors", "&Anchors", ANCHOR_COMMANDS)):
        inner = menu.addMenu(title)
        for method, text in commands.items():
            add(inner, f"{dock}_{method}", text, partial(in_dock, dock, method))
    menu.addSeparator()
    add(menu, "protocols", "&Why is my mAP different?", lambda: dialogs.show_protocols(window, store.state))

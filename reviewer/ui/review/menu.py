"""The Review menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from reviewer.formats.registry import LABEL_FORMATS
from reviewer.reports.figures import words
from reviewer.review.verdicts import VERDICTS
from reviewer.ui.review.queue import key_of
from reviewer.ui.state.snapshot import State

if TYPE_CHECKING:
    from reviewer.ui.shell.menus import Menus
    from reviewer.ui.shell.window import MainWindow


def _shows_picture(state: State) -> bool:
    return state.page in ("picture", "side")


def _shows_boxes(state: State) -> bool:
    return _shows_picture(state) or state.page == "gallery"


def _has_entries(state: State) -> bool:
    return bool(state.review.entries)


def fill_review_menu(menus: "Menus", menu: QMenu, window: "MainWindow") -> None:
    do, add = window.reviewing, partial(menus.add, menu)
    add("next_suspect", "&Next suspect", do.next_suspect, "N")
    add("previous_suspect", "&Previous suspect", do.previous_suspect, "Shift+N")
    add("see_suspects", "Suspects in the &gallery", do.see_suspects, "Shift+G")
    add(
        "unreviewed",
        "&Unreviewed only",
        do.toggle_unreviewed,
        "U",
        checked=lambda state: bool(state.unreviewed_only),
    )
    menu.addSeparator()
    on_boxes: list[tuple[str, str, Callable[[], None], str]] = [
        *((each, words(each).capitalize(), partial(do.give, each), key_of(each)) for each in VERDICTS),
        ("choose_class", "Choose the &class…", do.choose_class, "C"),
        ("edit_box", "Adjust the &box", do.edit_box, "B"),
        ("draw_object", "&Draw a missed object", do.draw_object, "X"),
        ("write_note", "Write a n&ote…", do.write_note, "F2"),
        ("clear_verdict", "&Take the verdict back", do.clear, "0"),
        ("select_all", "&Select all in sight", do.select_all, "Ctrl+A"),
    ]
    for name, text, run, key in on_boxes:
        add(name, text, run, key, needs=_shows_boxes).setAutoRepeat(False)  # a held key would judge unseen
    check = add("check_image", "Mark the &image as checked", do.toggle_checked, "Space", needs=_shows_picture)
    check.setAutoRepeat(False)
    menu.addSeparator()
    add("undo", "Undo", do.undo, "Ctrl+Z")
    add("redo", "Redo", do.redo, "Ctrl+Shift+Z", "Ctrl+Y")
    menu.addSeparator()
    add("verdicts", "&All verdicts…", do.list_verdicts)
    add("merge_verdicts", "&Merge verdicts from a file…", do.sharing.merge)
    add("keep_review", "&Keep the review in another file…", do.sharing.keep_in)

    exports, out = window.exports, menu.addMenu("&Export")
    menus.add(out, "export_verdicts", "V&erdicts as CSV…", exports.verdicts, needs=_has_entries)
    for kind, title in LABEL_FORMATS.items():
        write = partial(exports.fixed_labels, kind)
        menus.add(out, f"export_{kind}", f"Corrected labels as {title}…", write, needs=_has_entries)
    menus.export.addSeparator()
    menus.export.addActions(out.actions())

"""The Review menu."""

from collections.abc import Callable, Sequence
from functools import partial

from reviewer.formats.registry import LABEL_FORMATS
from reviewer.reports.figures import words
from reviewer.review.verdicts import VERDICTS, Verdict, verdict_words
from reviewer.ui.review.commands import ReviewCommands
from reviewer.ui.review.switch import can_switch
from reviewer.ui.state.commands import EXPORT, SEPARATOR, Command, Entry, Menu
from reviewer.ui.state.queue import key_of
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store


def _shows_picture(state: State) -> bool:
    return state.page in ("picture", "side")


def _shows_boxes(state: State) -> bool:
    return _shows_picture(state) or state.page == "gallery"


def _has_entries(state: State) -> bool:
    return bool(state.review.entries)


def _only_added_selected(state: State) -> bool:
    labels = state.project.corrections
    first_added = len(labels.origin if labels else state.data.objects)
    is_added = (box.is_object and box.row >= first_added for box in state.boxes)
    return bool(state.boxes or state.added_selected) and all(is_added)


def review_menu(store: Store, do: ReviewCommands, tags: Menu, in_bulk: Sequence[Command]) -> Menu:
    once = partial(Command, repeats=False)  # a held key would judge unseen
    on_boxes = partial(once, enabled=_shows_boxes)

    def is_narrowed() -> bool:
        return store.loaded and store.state.listing.unreviewed

    def verdict(name: Verdict) -> Command:
        def title(state: State) -> str:
            return verdict_words(name, state.evaluation.geometry.name).capitalize()

        return on_boxes(name, words(name).capitalize(), partial(do.give, name), key_of(name), retitled=title)

    def export(name: str, title: str, run: Callable[[], None]) -> Command:
        return Command(f"export_{name}", title, run, enabled=_has_entries)

    labels = [
        export(kind, f"Corrected labels as {title}…", partial(do.sharing.export_labels, kind))
        for kind, title in LABEL_FORMATS.items()
    ]
    entries: list[Entry] = [
        Command("next_suspect", "&Next suspect", do.next_suspect, "N"),
        Command("previous_suspect", "&Previous suspect", do.previous_suspect, "Shift+N"),
        Command("see_suspects", "Suspects in the &gallery", do.see_suspects, "Shift+G"),
        Command("unreviewed", "&Unreviewed only", do.toggle_unreviewed, "U", checked=is_narrowed),
        Command(
            "corrected_labels",
            "Use the co&rrected labels",
            do.switcher.toggle,
            "Ctrl+L",
            can_switch,
            checked=lambda: store.loaded and store.state.corrected,
            repeats=False,
            applies=can_switch,
        ),
        SEPARATOR,
        *map(verdict, VERDICTS),
        *in_bulk,
        on_boxes("choose_class", "Choose the &class…", do.choose_class, "C"),
        on_boxes("edit_box", "Adjust the &box or shape", do.edit_box, "B"),
        on_boxes("draw_object", "&Draw a missed object", do.draw_object, "X"),
        on_boxes(
            "delete_added",
            "De&lete the added label",
            partial(do.give, "not_an_object"),
            "Backspace",
            enabled=lambda state: _shows_boxes(state) and _only_added_selected(state),
            applies=_only_added_selected,
        ),
        on_boxes("write_note", "Write a n&ote…", do.write_note, "F2"),
        tags,
        on_boxes("clear_verdict", "&Take the verdict back", do.clear, "0"),
        on_boxes("select_all", "&Select all in sight", do.select_all, "Ctrl+A"),
        once("check_image", "Mark the &image as checked", do.toggle_checked, "Space", _shows_picture),
        SEPARATOR,
        Command("undo", "Undo", do.undo, "Ctrl+Z"),
        Command("redo", "Redo", do.redo, "Ctrl+Shift+Z Ctrl+Y"),
        SEPARATOR,
        Command("verdicts", "&All verdicts…", do.list_verdicts),
        Command("merge_verdicts", "&Merge verdicts from a file…", do.sharing.merge),
        Command("keep_review", "&Keep the review in another file…", do.sharing.keep_in),
        Menu(EXPORT, [export("verdicts", "V&erdicts as CSV…", do.sharing.export_verdicts), *labels]),
    ]
    return Menu("&Review", entries)

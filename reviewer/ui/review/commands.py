"""What the reviewer's keys do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtWidgets import QWidget

from reviewer.api.review.session import RANKING
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.tasks import Cancelled
from reviewer.core.wording import counted
from reviewer.metrics.box_refs import BoxRef, box_at, position_of
from reviewer.review.judging.rules import NeedsFix, effective, judged
from reviewer.review.shapes import NeedsShape
from reviewer.review.steps import reported
from reviewer.review.verdicts import BoxKey, Entry, Verdict, Xywh
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.gallery.grid import Entries, GalleryGrid
from reviewer.ui.review import dialogs, queue
from reviewer.ui.review.editor import BoxEditor
from reviewer.ui.review.marks import Marks
from reviewer.ui.review.queue import SUSPECTS, Accused
from reviewer.ui.review.session import Session, Step
from reviewer.ui.review.sharing import Sharing
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.dialogs import ask_text
from reviewer.ui.widgets.wording import worded

T = TypeVar("T")


class ReviewCommands:
    def __init__(
        self,
        window: QWidget,
        store: Store,
        canvas: Canvas,
        grid: GalleryGrid,
        show_dock: Callable[[], object],
    ) -> None:
        self._window, self._store, self._grid, self._show_dock = window, store, grid, show_dock
        self.session = Session(window, store)
        self.sharing = Sharing(window, store, self.session, show_dock)
        self.editor = BoxEditor(canvas, store)
        store.decorations += [Marks(store, lambda: self.editor.active).draw, self.editor.draw]
        self.session.opened.connect(self._resume)
        self._last_class = ""

    @property
    def _state(self) -> State:
        return self._store.state

    def _say(self, text: str) -> None:
        self._store.said.emit(text[:1].upper() + text[1:])

    def _resume(self, another: bool) -> None:
        state, bookmark = self._state, self.session.file.bookmark
        if not another or bookmark is None:
            return
        # Files that are opened afresh keep the model and thresholds that they were opened with.
        if state.project.setup.review and state.conf == bookmark.setup.conf:
            self._store.update(class_conf=bookmark.class_conf or state.class_conf)
            self._store.select_in(bookmark.model if 0 <= bookmark.model < len(state.reviews) else 0, None)
        self._show_dock()
        if bookmark.in_queue:
            self._store.update(focus=SUSPECTS)
        if bookmark.place:
            self._show(bookmark.place)
        here = position_of(self._state.suspects, self._state.box) if bookmark.in_queue else None
        if bookmark.in_queue and (here is None or self._state.suspects_done[here]):
            self.next_suspect()

    def _ranked(self) -> bool:
        """Waits for the queue, which is ranked in the background after opening. False after Cancel."""
        project, model = self._state.project, self._state.model
        try:
            if not project.review.is_ranked(model):
                self.session.modal.run(RANKING, partial(project.review.suspects, model))
        except Cancelled:
            return False
        return True

    def see_suspects(self) -> None:
        if self._ranked():
            self._store.drill(SUSPECTS, self._state.labels)

    def next_suspect(self) -> None:
        if not self._ranked():
            return
        state = self._state
        if state.focus is not SUSPECTS:
            state = replace(state, box=None)
            self._show_dock()
        if waiting := queue.upcoming(state):
            self._store.show_suspect(waiting[0], SUSPECTS)
        elif state.suspects_done.all():
            self._say("Every suspect has a verdict" if len(state.suspects) else "No label is suspect")

    def previous_suspect(self) -> None:
        if box := queue.previous(self._state):
            self._store.show_suspect(box, SUSPECTS)

    def _accused(self) -> list[Accused]:
        """The selected boxes. One that a slider has since hidden gets no verdict."""
        state = self._state
        shown = self._grid.entries if state.page == "gallery" else state.rows
        if shown is None or position_of(shown, state.box) is None:
            self._say("Select a box first, or press N for the next suspect")
            return []
        return self._about_boxes(partial(queue.accused, state, state.boxes))

    def _about_boxes(self, look_up: Callable[[Progress], list[T]]) -> list[T]:
        """Something for each selected box, of which there may be a thousand."""
        return self.session.modal.run(queue.FINDING, look_up, len(self._state.boxes), cancellable=False)

    def give(self, verdict: Verdict) -> None:
        try:
            self._judge(self._accused(), lambda each: verdict)
        except NeedsFix as error:
            if verdict == "wrong_class":
                self.choose_class()
            elif len(self._state.boxes) == 1:
                self.edit_box()
            else:
                self._say(f"{worded(error)}, so nothing was changed")

    def _judge(
        self,
        boxes: Sequence[Accused],
        verdict: Callable[[Accused], Verdict],
        label: str = "",
        xywh: Xywh | None = None,
    ) -> None:
        """All of them or none, and then on to the next."""
        review, modal = self._state.review, self.session.modal

        def plan(progress: Progress) -> list[Entry]:
            changes = []
            for each in reported(boxes, "Judging the boxes", progress):
                entry = judged(review, each.subject, verdict(each), label, xywh)
                earlier = review.on_box(*each.box)
                if earlier and earlier.verdict and earlier.key != entry.key:
                    changes.append(earlier.withdrawn())
                changes.append(entry.after(review.entry_at(entry.key)))
            return effective(review, changes, progress)

        crops = self._grid.entries  # as they are now, before a filter drops the judged ones
        try:
            with self._store.as_one_change(), modal.one_dialog():
                changes = modal.run("Judging the boxes", plan, len(boxes))
                if boxes and self.session.commit(changes):
                    summary = next(entry.summary for entry in reversed(changes) if entry.verdict)
                    self._say(summary + (f", on {len(boxes):,} boxes" if len(boxes) > 1 else ""))
                    self._go_on(crops, [each.box for each in boxes])
        except Cancelled:
            pass
        except InputError as error:
            if isinstance(error, NeedsFix) and not label:
                raise
            self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        if isinstance(error, NeedsShape):
            dialogs.offer_boxes_only(self._window, self._store, error, "Nothing was changed.")
        else:
            self._say(f"{worded(error)}. Nothing was changed")

    def _go_on(self, crops: Entries | None, done: Sequence[BoxRef]) -> None:
        state = self._state
        if state.page == "gallery" and crops is not None:
            self._store.select(queue.next_waiting(state, crops, done))
        elif state.focus is SUSPECTS:
            self.next_suspect()
        else:
            self._store.step_error(1, unreviewed=True)

    def _ask_class(self, chosen: Callable[[str], None], current: str) -> None:
        def remember(name: str) -> None:
            self._last_class = name
            chosen(name)

        added = (entry.label for entry in self._state.review.entries.values() if entry.corrects)
        dialogs.ask_class(
            self._window, list(dict.fromkeys([*self._state.data.classes, *added])), current, remember
        )

    def choose_class(self) -> None:
        if boxes := self._accused():
            self._ask_class(lambda name: self._judge(boxes, _fixing("wrong_class"), name), self._last_class)

    def edit_box(self) -> None:
        if boxes := [each for each in self._accused() if each.box == self._state.box]:
            self._store.inspect(boxes[0].box)
            entry = self._state.review.on_box(*boxes[0].box)
            start = entry.xywh if entry else boxes[0].subject.key.xywh
            self.editor.start(start, lambda xywh: self._judge(boxes, _fixing("bad_box"), xywh=xywh))

    def draw_object(self) -> None:
        self._store.show_image(self._state.image)
        image = self._state.review.lookup.image_key(self._state.image)

        def add(xywh: Xywh, name: str) -> None:
            entry = Entry(image._replace(side="drawn", label=name, xywh=xywh), "missing_label")
            try:
                if self.session.commit(effective(self._state.review, [entry])):
                    self._say(f"Added {name}")
            except InputError as error:
                self._refuse(error)

        self.editor.start(None, lambda xywh: self._ask_class(lambda name: add(xywh, name), self._last_class))

    def write_note(self) -> None:
        review, boxes = self._state.review, self._accused()
        entries = self._about_boxes(
            lambda progress: [
                review.on_box(*each.box) or review.entry_at(each.subject.key)
                for each in reported(boxes, queue.FINDING, progress)
            ]
        )

        def keep(note: str) -> None:
            now = self._state.review
            self.session.commit(
                self._about_boxes(
                    lambda progress: [
                        replace(now.entry_at(entry.key), note=note)
                        for entry in reported(entries, queue.FINDING, progress)
                    ]
                )
            )

        if entries:
            about = counted(len(entries), "box", "boxes") if len(entries) > 1 else entries[0].key
            ask_text(self._window, "note", "Note", f"A note on {about}", entries[0].note, keep)

    def clear(self) -> None:
        entries = [entry for each in self._accused() if (entry := self._state.review.on_box(*each.box))]
        if entries and self.session.commit([entry.withdrawn() for entry in entries]):
            self._say(f"Took back {counted(len(entries), 'verdict')}")

    def toggle_checked(self) -> None:
        state = self._state
        entry = state.review.entry_at(state.review.lookup.image_key(state.image))
        onward = self._store.onward(1)
        if not self.session.commit([replace(entry, verdict="" if entry.verdict else "checked")]):
            return
        self._say(f"{entry.key} is {'no longer ' * bool(entry.verdict)}checked")
        waiting = onward[~self._state.review.checked[onward]]
        if entry.verdict:
            return
        if state.focus is SUSPECTS:
            self.next_suspect()
        elif len(waiting):
            self._store.show_image(int(waiting[0]))

    def select_all(self) -> None:
        """Only what is in sight, since a verdict says that a box was looked at."""
        state = self._state
        if state.page == "gallery":
            self._store.select_several(self._grid.in_sight())
        else:
            self._store.select_several(
                [box_at(state.rows, int(i)) for i in np.flatnonzero(state.rows_selected)]
            )

    def toggle_unreviewed(self) -> None:
        listing = self._state.listing
        self._store.update(listing=replace(listing, unreviewed=not listing.unreviewed))

    def undo(self) -> None:
        self._step(self.session.undoable, self.session.redoable, "undo", "Undone")

    def redo(self) -> None:
        self._step(self.session.redoable, self.session.undoable, "redo", "Redone")

    def _step(self, source: list[Step], target: list[Step], verb: str, done: str) -> None:
        if not source:
            self._say(f"There is nothing to {verb}")
        elif step := self.session.step_back(source, target):
            given, other = (step.after, step.before) if verb == "undo" else (step.before, step.after)
            entry = given[-1] or other[-1]
            self._show(entry.key)
            self._say(f"{done}: {entry.summary or 'note'}")

    def list_verdicts(self) -> None:
        dialogs.show_verdicts(self._window, self._store, self.session, self._show)

    def _show(self, key: BoxKey) -> None:
        """Goes there, if it is in the data."""
        state, lookup = self._state, self._state.review.lookup
        row, image = lookup.row(key), lookup.image(key.image)
        box = BoxRef(key.side == "object", row)
        if row >= 0 and state.focus is SUSPECTS:
            self._store.show_suspect(box, SUSPECTS)
        elif row >= 0:
            self._store.select(box)
        elif image >= 0:
            self._store.show_image(image)


def _fixing(verdict: Verdict) -> Callable[[Accused], Verdict]:
    return lambda each: "missing_label" if each.is_unlabelled else verdict

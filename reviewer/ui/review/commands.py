"""What the reviewer's keys do: which boxes they are about, what to ask and say, and where to go next."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from reviewer.api.review.history import Change
from reviewer.api.review.queue import RANKING
from reviewer.api.review.starting import fix_for, label_to_adjust
from reviewer.core.notes import InputError
from reviewer.core.tasks import Cancelled
from reviewer.core.wording import Sentence
from reviewer.metrics.box_refs import BoxRef, Listed, box_at, position_of
from reviewer.reports.without_outcomes import verdict_text
from reviewer.review.judging.review import AnyBox
from reviewer.review.judging.rules import NeedsFix
from reviewer.review.verdicts import BoxKey, Entry, ShapedBox, Verdict
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.gallery.grid import GalleryGrid
from reviewer.ui.review import dialogs
from reviewer.ui.review.editing.choice import tools_for
from reviewer.ui.review.editing.editor import LabelEditor
from reviewer.ui.review.marks import draw_marks
from reviewer.ui.review.picking import AddedLabelPicker
from reviewer.ui.review.session import SessionRunner
from reviewer.ui.review.sharing import Sharing
from reviewer.ui.review.switch import LabelSwitcher
from reviewer.ui.state.queue import SUSPECTS, next_waiting, upcoming
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.saver import Saver
from reviewer.ui.widgets.dialogs import ask_text
from reviewer.ui.widgets.wording import capitalized, worded


class ReviewCommands:
    def __init__(
        self,
        window: QWidget,
        store: Store,
        canvas: Canvas,
        grid: GalleryGrid,
        saver: Saver,
        show_dock: Callable[[], object],
    ) -> None:
        self._window, self._store, self._grid, self._show_dock = window, store, grid, show_dock
        self.runner = SessionRunner(window, store)
        self.sharing = Sharing(window, store, self.runner, saver, show_dock)
        self.picker = AddedLabelPicker(canvas, store)
        self.editor = LabelEditor(canvas, store)
        self.switcher = LabelSwitcher(window, store, lambda: self.editor.active)
        store.decorations += [partial(draw_marks, store, lambda: self.editor.active), self.editor.draw]
        self.runner.opened.connect(self._resume)
        self._last_class = ""
        # The menu names Backspace, which is a MacBook's only delete key.
        QShortcut(Qt.Key.Key_Delete, window).activated.connect(
            lambda: store.command_wanted.emit("delete_added")
        )

    @property
    def _state(self) -> State:
        return self._store.state

    def _say(self, template: str, **values: object) -> None:
        self._store.said.emit(capitalized(worded(Sentence(template, **values))))

    def _resume(self, another: bool) -> None:
        session = self.runner.session
        if not another or (bookmark := session.file.bookmark) is None:
            return
        if session.resumes_settings:
            class_confs = {**session.class_confs, **self._state.class_confs}
            self._store.change(class_confs=class_confs, image=self._state.image)
            model = bookmark.setup.model
            self._store.select_in(model if 0 <= model < len(session.models) else 0, None)
        self._show_dock()
        if bookmark.in_queue:
            self._store.change(focus=SUSPECTS, image=self._state.image)
        if bookmark.selected:
            self._show(bookmark.selected)
        here = position_of(self._state.suspects, self._state.box) if bookmark.in_queue else None
        if bookmark.in_queue and (here is None or self._state.suspects_done[here]):
            self.next_suspect()

    def _ranked(self) -> bool:
        """Waits for the queue, which is ranked in the background after opening. False after Cancel."""
        queues, model = self.runner.session.queues, self._state.model
        try:
            if not queues.is_ranked(model):
                self.runner.modal.run(RANKING, partial(queues.ranked, model))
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
        if waiting := upcoming(state):
            self._store.show_suspect(waiting[0], SUSPECTS)
        elif state.suspects_done.all():
            self._say("Every suspect has a verdict" if len(state.suspects) else "No label is suspect")

    def previous_suspect(self) -> None:
        """Whether or not it has a verdict, so that one can be looked at again."""
        if here := position_of(self._state.suspects, self._state.box):
            self._store.show_suspect(box_at(self._state.suspects, here - 1), SUSPECTS)

    def in_sight(self) -> Sequence[AnyBox]:
        """The selected boxes. One that a slider has since hidden gets no verdict."""
        state = self._state
        shown = self._grid.entries if state.page == "gallery" else state.rows
        rows = () if shown is None or position_of(shown, state.box) is None else state.boxes
        return (*(effect.entry.key for effect in state.added_selected), *rows)

    def _selected(self) -> Sequence[AnyBox]:
        if not (boxes := self.in_sight()):
            self._say("Select a box first, or press N for the next suspect")
        return boxes

    def give(self, verdict: Verdict) -> None:
        if boxes := self._selected():
            self._judge(boxes, verdict)

    def _judge(self, boxes: Sequence[AnyBox], verdict: Verdict, **fix: object) -> None:
        crops = self._grid.entries  # as they are now, before a filter drops the judged ones
        judge = partial(self.runner.session.judge, as_suspects=self._state.focus is SUSPECTS)
        try:
            with self._store.as_one_change():
                if change := self.runner.run(judge, boxes, verdict, **fix):
                    text = "{verdict}, on {count:,} boxes" if len(boxes) > 1 else "{verdict}"
                    self._say(text, verdict=self._outcome_of(change, verdict), count=len(boxes))
                    if rows := [box for box in boxes if isinstance(box, BoxRef)]:
                        self._go_on(crops, rows)
        except NeedsFix as error:
            if verdict == "wrong_class" and not fix:
                self.choose_class()
            elif verdict == "bad_box" and len(boxes) == 1:
                self.edit_box()
            else:
                self._refuse(error.cause)  # its remedy is for Python
        except InputError as error:
            self._refuse(error)

    def _summary(self, entry: Entry) -> str:
        return verdict_text(entry, self._state.mode, self._state.evaluation.geometry.name)

    def _outcome_of(self, change: Change, verdict: Verdict) -> str:
        entry = change.last
        if verdict == "model_error" and entry.corrects:
            return "The label stays as it is now. 0 takes its correction back"
        if entry.key.side == "drawn" and verdict != "ignore":
            return f"{'Removed' if verdict == 'not_an_object' else 'Changed'} the drawn {entry.label}"
        return self._summary(entry)

    def _refuse(self, error: Sentence) -> None:
        self._say("{reason}. Nothing was changed", reason=error)

    def _go_on(self, crops: Listed | None, done: Sequence[BoxRef]) -> None:
        state = self._state
        if state.page == "gallery" and crops is not None:
            self._store.select(next_waiting(state, crops, done))
        elif state.focus is SUSPECTS:
            self.next_suspect()
        else:
            self._store.step_error(1, unreviewed=True)

    def _ask_class(self, chosen: Callable[[str], None]) -> None:
        def remember(name: str) -> None:
            self._last_class = name
            chosen(name)

        dialogs.ask_name(self._window, "class", self._state.review.classes, self._last_class, remember)

    def choose_class(self) -> None:
        if boxes := self._selected():
            self._ask_class(lambda name: self._judge(boxes, "wrong_class", fixed_class=name))

    def edit_box(self) -> None:
        if boxes := self._selected()[-1:]:
            self._store.inspect(boxes[0])
            state, box = self._state, boxes[0]
            queue = state.suspects if state.focus is SUSPECTS else None
            start, name = label_to_adjust(state.review, state.point, box, queue)
            tools = tools_for(state.review, start, name, state.point.scope.geometry.name)
            self.editor.start(
                start, name, tools, lambda label: self._judge(boxes, "bad_box", **fix_for(box, start, label))
            )

    def draw_object(self) -> None:
        self._store.show_image(image := self._state.image)

        def add(name: str, label: ShapedBox) -> None:
            try:
                if self.runner.run(self.runner.session.add, image, name, label.xywh, shape=label.shape):
                    self._say("Added {name}", name=name)
            except InputError as error:
                self._refuse(error)

        def named(label: ShapedBox, name: str) -> None:
            """Only the class tells which keypoints there are."""
            name = self._state.review.lookup.spelt(name)
            if "keypoints" in (tools := tools_for(self._state.review, label, name, "keypoints")):
                self.editor.start(label, name, tools, partial(add, name))
            else:
                add(name, label)

        is_pose = self._state.point.scope.geometry.name == "keypoints"
        tools = tools_for(self._state.review, None, first="box" if is_pose else "")
        self.editor.start(None, "", tools, lambda label: self._ask_class(partial(named, label)))

    def write_note(self) -> None:
        def keep(note: str) -> None:
            self.runner.run(self.runner.session.note, boxes, note)

        if boxes := self._selected():
            entry = self._state.review.entry_of(boxes[0])
            lead = f"A note on {len(boxes):,} boxes" if len(boxes) > 1 else f"A note on {entry.key}"
            ask_text(self._window, "note", "Note", lead, entry.note, keep)

    def clear(self) -> None:
        boxes = self._selected()
        if boxes and (change := self.runner.run(self.runner.session.take_back, boxes)) and change.after:
            self._say("Took back {count:# verdict|# verdicts}", count=len(change.after))

    def toggle_checked(self) -> None:
        state, onward = self._state, self._store.onward(1)
        key = state.review.lookup.image_key(state.image)
        checked = not state.review.checked[state.image]
        if not self.runner.run(self.runner.session.check, state.image, checked):
            return
        self._say("{image} is checked" if checked else "{image} is no longer checked", image=key.image)
        waiting = onward[~self._state.review.checked[onward]]
        if checked and state.focus is SUSPECTS:
            self.next_suspect()
        elif checked and len(waiting):
            self._store.show_image(int(waiting[0]))

    def select_all(self) -> None:
        """Only what is in sight, since a verdict says that a box was looked at."""
        state = self._state
        if state.page == "gallery":
            self._store.select_several(self._grid.in_sight())
        else:
            shown = np.flatnonzero(state.rows_selected).tolist()
            self._store.select_several([box_at(state.rows, i) for i in shown])

    def toggle_unreviewed(self) -> None:
        self._store.change_listing(unreviewed=not self._state.listing.unreviewed)

    def undo(self) -> None:
        self._step(self.runner.session.undo, "Undone: {what}")

    def redo(self) -> None:
        self._step(self.runner.session.redo, "Redone: {what}")

    def _step(self, step: Callable[..., Change], done: str) -> None:
        try:
            if change := self.runner.run(step):
                self._show(change.last.key)
                self._say(done, what=self._step_text(change))
        except InputError as error:
            self._say("{reason}", reason=error)

    def _step_text(self, change: Change) -> str:
        """What it changed: a tag or a note, or else a verdict."""
        before, after = change.before[-1], change.after[-1]
        if replace(before, tags=after.tags) == after and before != after:
            return f"the tag “{min({*before.tags} ^ {*after.tags})}”"
        if replace(before, note=after.note) == after and before != after:
            return "a note"
        return self._summary(change.last) or self._summary(before)

    def list_verdicts(self) -> None:
        dialogs.show_verdicts(self._window, self.runner, self._show)

    def _show(self, key: BoxKey) -> None:
        """Goes there, if it is in the data."""
        state, review = self._state, self._state.review
        box, image = review.box_of(key), review.lookup.image(key.image)
        if key.side == "prediction" and (row := review.lookup.row(key)) >= 0:
            box = BoxRef(False, row)  # as the queue lists it, even where it has become a label
        if box and state.focus is SUSPECTS:
            self._store.show_suspect(box, SUSPECTS)
        elif box:
            self._store.select(box)
        elif image >= 0:
            self._store.show_image(image)
            if key.side != "image":  # it is drawn, or about to come back among the corrected labels
                self._store.select(key)

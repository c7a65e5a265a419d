"""What the review's keys do on data that has no outcomes. The work there is to finish one image at a time."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialogButtonBox

from reviewer.api.review.deciding import waiting
from reviewer.core.wording import sentence
from reviewer.metrics.box_refs import BoxRef, Listed, box_at, position_of
from reviewer.review.judging.review import AnyBox
from reviewer.review.verdicts import Verdict
from reviewer.ui.review.commands import ReviewCommands
from reviewer.ui.state import modes
from reviewer.ui.state.commands import Command
from reviewer.ui.state.queue import SUSPECTS
from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets.basics import button, configured, label
from reviewer.ui.widgets.dialogs import new_dialog, open_dialog

_UNDECIDED = (
    "{count:# prediction here has|# predictions here have} no verdict. A checked image is exported with its "
    "accepted boxes alone."
)


def _has_proposals(state: State) -> bool:
    return state.mode == "unlabelled" and len(state.data.predictions) > 0


class LabellingCommands(ReviewCommands):
    """With outcomes, it does just what `ReviewCommands` does."""

    def commands(self) -> list[Command]:
        def rest(accept: bool, here: bool, keys: str = "") -> Command:
            verb, where = "Accept" if accept else "Reject", "this image" if here else "every image"
            return Command(
                f"{verb.lower()}_{'rest' if here else 'all'}",
                f"{verb} the rest in {where}",
                partial(self._decide_rest, accept, here),
                keys,
                lambda state: not here or state.page in ("picture", "side"),
                repeats=False,
                applies=_has_proposals,
            )

        return [
            rest(True, True, "Shift+A"),
            rest(False, True, "Shift+X"),
            rest(True, False),
            rest(False, False),
        ]

    def _selected(self) -> Sequence[AnyBox]:
        if self._state.mode == "scored" or self.in_sight():
            return super()._selected()
        self._say("Select a box first, or press Tab for the next one")
        return ()

    def give(self, verdict: Verdict) -> None:
        """A prediction here has no label that it could correct, so a fix makes one."""
        if self._state.mode != "unlabelled":
            super().give(verdict)
        elif verdict == "wrong_class":
            self.choose_class()
        elif verdict == "bad_box":
            self.edit_box()
        elif verdict in ("model_error", "not_an_object") and self._state.added_selected:
            super().give("not_an_object")
        else:
            rejects = verdict == "not_an_object" and not any(box.is_object for box in self._state.boxes)
            super().give("model_error" if rejects else verdict)

    def _go_on(self, crops: Listed | None, done: Sequence[BoxRef]) -> None:
        """Only Space leaves an image, so that none is left behind unchecked."""
        state = self._state
        if state.mode == "scored" or state.page == "gallery" or state.focus is SUSPECTS:
            super()._go_on(crops, done)
            return
        rows = state.rows
        left = np.flatnonzero(state.rows_selected & ~state.review.has_verdict(rows.is_object, rows.row))
        later = left[left > (position_of(rows, state.box) or 0)]
        self._store.select(box_at(rows, [*later, *left][0]) if len(left) else None)

    def _decide_rest(self, accept: bool, here: bool, check: bool = False) -> bool:
        state = self._state
        classes = [state.data.classes[each] for each in state.labels] or None
        decide = partial(self.runner.session.decide_rest, classes=classes, check=check)
        if (change := self.runner.run(decide, accept, state.image if here else None)) is None:
            return False
        verdicts = [entry.verdict for entry in change.after]
        accepted, rejected = verdicts.count("missing_label"), verdicts.count("model_error")
        text = "Accepted {accepted:# prediction|# predictions}" if accept else "Rejected {rejected:,}"
        text += ", and rejected {rejected:,} that could be no label" * bool(accept and rejected)
        text = text if accepted or rejected else "No prediction at this confidence is waiting"
        self._say(text, accepted=accepted, rejected=rejected)
        return True

    def toggle_checked(self) -> None:
        """Predictions that are on show are never left out of a checked image, or put in it, unasked."""
        state = self._state
        if state.mode != "unlabelled" or state.review.checked[state.image]:
            super().toggle_checked()
        elif not (count := len(waiting(state.review, state.point, state.image))):
            if self.runner.run(self.runner.session.check, state.image):
                self._after_check(state)
        elif count > len(waiting(state.review, state.point, state.image, state.chosen)):
            self._say("Other classes have predictions here. Clear the filter to judge them first")
        else:
            self._ask_about_rest(count)

    def _ask_about_rest(self, count: int) -> None:
        dialog, state = new_dialog(self._window, "undecided_dialog", "Check this image"), self._state

        def answer(accept: bool) -> None:
            dialog.accept()
            if self._decide_rest(accept, True, check=True):
                self._after_check(state)

        accept = configured(button("&Accept and check", partial(answer, True)), objectName="accept_and_check")
        reject = configured(
            button("&Reject and check", partial(answer, False)), objectName="reject_and_check"
        )
        message = configured(label(sentence(_UNDECIDED, count=count), wrap=True), minimumWidth=440)
        open_dialog(dialog, message, buttons=QDialogButtonBox.StandardButton.Cancel, beside=[accept, reject])
        for each in (accept, reject):
            each.setAutoDefault(True)
        accept.setFocus()

    def _after_check(self, before: State) -> None:
        """Goes on to the next image that is left to label, and selects its best prediction."""
        state, name = self._state, before.data.images.names[before.image]
        onward = self._store.onward(1)
        onward = onward[~state.review.checked[onward] & (modes.worth(state).duplicate_of[onward] < 0)]
        last = "" if len(onward) else ". No listed image is left, near-duplicates aside"
        self._say("Checked {image}" + last, image=name)
        if len(onward):
            self._store.show_image(image := int(onward[0]))
            rows = waiting(state.review, state.point, image, state.chosen)
            self._store.select(BoxRef(False, int(rows[0])) if len(rows) else None)

"""The line at the foot of the window: what is open, what was just done, and what is under way."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer

from reviewer.core.wording import counted
from reviewer.metrics.choices import EQUAL_TITLES
from reviewer.reports.figures import confidence_text
from reviewer.reports.summary import sizes_text
from reviewer.reports.without_outcomes import contents_text
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import Line, row, tip, tool_button
from reviewer.ui.widgets.wording import worded

_MESSAGE_MILLISECONDS = 6000


@derived
def _sizes(state: State) -> str:
    text = sizes_text(state.evaluation) if state.mode == "scored" else contents_text(state.data)
    return f"{split}: {text}" if (split := state.data.load_info.split) else text


class StatusLine(Panel):
    def __init__(self, store: Store, runners: Sequence[TaskRunner], show_notes: Callable[[], object]) -> None:
        super().__init__(store)
        self._sizes, self._message = Line(quiet=True), Line()
        self._message.setObjectName("message")
        self._notes = tool_button("Notes", show_notes, chip=True)
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(self._message.clear)
        store.said.connect(self._say)
        lines = (self._sizes, self._message)
        layout = row(*lines, *map(TaskProgress, runners), self._notes, grow=dict.fromkeys(lines, 1))
        layout.setContentsMargins(6, 0, 4, 0)
        self.setLayout(layout)
        self.setMinimumHeight(self._notes.sizeHint().height())  # so that nothing moves when a button appears

    def _say(self, text: str) -> None:
        self._message.setText(text)
        self._expiry.start()

    @shows()
    def _show_notes(self, state: State) -> None:
        self._notes.setText(counted(len(state.notes), "note"))
        self._notes.setVisible(bool(state.notes))
        self._notes.setToolTip(tip("\n\n".join(worded(note) for note in state.notes)))

    @shows()
    def _show_summary(self, state: State) -> None:
        text = _sizes(state)
        if state.equal_in != "confidence":
            reached = "for" if state.baseline.is_met(state.point) else "its nearest to"
            conf = confidence_text(state.point.conf)
            text = f"This model is at confidence {conf}, {reached} {EQUAL_TITLES[state.equal_in]}"
        self._sizes.setText(text)

"""How the files were read, and anything about them that is worth knowing."""

from PySide6.QtWidgets import QPlainTextEdit

from reviewer.reports.load_info import load_lines
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import column, configured
from reviewer.ui.widgets.wording import worded


class NotesPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._text = configured(
            QPlainTextEdit(), readOnly=True, objectName="notes", accessibleName="Notes", tabChangesFocus=True
        )
        self.setLayout(column(self._text))

    @shows()
    def _show_notes(self, state: State) -> None:
        self._text.setPlainText(
            "\n".join([*(f"• {worded(note)}" for note in state.notes), *load_lines(state.data)])
        )

"""One dialog for truth, predictions and pictures. It reads the files at once, and shows the result."""

from dataclasses import replace

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from reviewer.api.project import Project
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.setup import Setup
from reviewer.formats.discovery.weights import model_kind
from reviewer.ui.opening.columns import ColumnNamer
from reviewer.ui.opening.drops import arranged, dropped_paths
from reviewer.ui.opening.form import SourceForm
from reviewer.ui.opening.loading import Failure, Sample, load, runs_models
from reviewer.ui.opening.preview import Card, Preview, cards_of
from reviewer.ui.opening.reader import Allowed
from reviewer.ui.opening.tables import Table, tables_of
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.widgets.basics import STRETCH, column, configured, dialog_buttons, row, tool_button
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.wording import capitalized, worded

_TYPING_MILLISECONDS = 350
_HINT = "Name the ground truth and the predictions, or drop them here. Their formats are recognised."


@guarded
class OpenDialog(QDialog):
    opened = Signal(Project)
    run_wanted = Signal(Setup, object)  # with what is `Allowed`. Models are run behind the window, not here

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="open_dialog", windowTitle="Open", acceptDrops=True)
        self._setup = Setup()
        self.result_so_far: Project | Failure | Sample | None = None
        self._allowed: Allowed = frozenset()  # until the dialog closes
        self._open_when_read = False
        self.runner = TaskRunner(self)
        self._columns = ColumnNamer()
        self._name_columns = tool_button("&Name the columns", self._toggle_columns, chip=True)
        configured(self._name_columns, objectName="name_columns", visible=False)
        self.form, self.preview = SourceForm(self._name_columns), Preview()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        buttons = dialog_buttons(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        self.open_button = buttons.button(QDialogButtonBox.StandardButton.Open)
        self.open_button.setDefault(True)
        progress = TaskProgress(self.runner)
        self.setLayout(
            column(
                self.form,
                self._columns,
                self.preview,
                row(progress, STRETCH, buttons),
                grow=self.preview,
                margin=12,
                spacing=10,
            )
        )
        self.resize(QSize(940, 520).boundedTo(self.screen().availableSize()))

        self.form.changed.connect(self._edited)
        self.form.changed.connect(self._columns.await_tables)
        self.form.more_shown.connect(self._columns.hide)  # a small screen has room for only one of them
        self._columns.named.connect(self._columns_named)
        self._typing.timeout.connect(self._read)
        self.preview.chosen.connect(self.offer)
        self.preview.consented.connect(self._consent)
        progress.cancel.clicked.connect(lambda: self.preview.say("Stopped. Open reads the files again."))
        buttons.accepted.connect(self._open)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._closed)

    def offer(self, setup: Setup, failure: Failure | None = None) -> None:
        """Opens the dialog on these files. With a `failure`, they have just been read."""
        self._setup = setup
        self._allowed |= failure.allowed if failure else frozenset()
        self.form.show_sources(setup.sources)
        self._columns.hide()
        self._columns.await_tables()
        self.form.show_more(self.form.has_options)
        self._edited()
        self._read(failure)
        self.open()

    @property
    def setup(self) -> Setup:
        sources, before = self.form.sources, self._setup
        if sources and before.sources and sources[0].gt == before.sources[0].gt:
            return replace(before, sources=sources)
        return Setup(sources, before.iou, before.conf)

    def _toggle_columns(self) -> None:
        self._show_columns(self._columns.isHidden())
        if not self._columns.isHidden():
            self._columns.setFocus()

    def _show_columns(self, shown: bool) -> None:
        if shown:
            self.form.show_more(False)
        self._columns.setVisible(shown)

    def _columns_named(self, setup: Setup) -> None:
        self.form.show_sources(setup.sources)
        self._edited()

    def _ask_for(self, failure: Failure, tables: list[Table]) -> None:
        """Brings up what would mend the failure: a table that was not understood, or a field."""
        error = failure.error
        unclear = next((table for table in tables if table.is_cause_of(error)), None)
        if unclear and isinstance(error, InputError) and not self.form.is_editing_options:
            if not self._columns.is_in_use:  # a table may load before all its columns are named
                self._columns.turn_to(unclear)
            self._show_columns(True)
            cause = capitalized(worded(error.cause))
            self.preview.say(f"Say what the columns hold in “{unclear.title}”, above.\n\n{cause}.")
        elif self._columns.isHidden() and self.form.has_option_named_in(worded(error)):
            self.form.show_more(True)

    def _forget(self) -> None:
        self.result_so_far, self._open_when_read = None, False
        self._typing.stop()
        self.runner.cancel()

    def _closed(self) -> None:
        self._forget()
        self._allowed = frozenset()

    def _consent(self) -> None:
        if isinstance(failure := self.result_so_far, Failure):
            self._run(failure.setup, self._allowed.union(failure.to_allow))

    def _run(self, setup: Setup, allowed: Allowed) -> None:
        self.accept()
        self.run_wanted.emit(setup, allowed)

    def _edited(self) -> None:
        self._forget()
        self.open_button.setEnabled(bool(self.form.sources))
        self.preview.say("" if self.form.sources else _HINT)
        self._typing.start()

    def _read(self, failure: Failure | None = None) -> None:
        self._typing.stop()
        setup, allowed = self.setup, self._allowed

        def work(progress: Progress) -> tuple[Project | Failure | Sample, list[Card], list[Table]]:
            result = failure or load(setup, progress, None, allowed, sample=runs_models(setup))
            return result, cards_of(result), tables_of(result.setup)

        if setup.sources:
            self.runner.run(work, lambda answer: self._show(*answer))

    def _show(self, result: Project | Failure | Sample, cards: list[Card], tables: list[Table]) -> None:
        self.result_so_far = result
        self.preview.show_result(result, cards)
        self._columns.set_tables(result.setup, tables)
        self._name_columns.setVisible(bool(tables))
        if isinstance(result, Failure) and not cards:
            self._ask_for(result, tables)
        if isinstance(result, Failure):
            self.form.model_fields.turn_to(getattr(result.error, "path", None))
        # A reading must be chosen, or a question answered.
        self.open_button.setEnabled(not isinstance(result, Failure) or not (cards or result.to_allow))
        # A diagnosis is worth a look before it is opened.
        sound = isinstance(result, Project) and not any(
            n.is_diagnosis for model in result.models for n in model.notes
        )
        wanted, self._open_when_read = self._open_when_read, False
        if wanted and (sound or isinstance(result, Sample)):
            self._open()

    def _open(self) -> None:
        if isinstance(result := self.result_so_far, Project):
            self.accept()
            self.opened.emit(result)
            return
        if isinstance(result, Sample):
            self._run(result.setup, self._allowed)
            return
        self._open_when_read = True
        if not self.runner.busy:
            self._read()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        waiting = [] if self.form.sources else [path for path in self.form.predictions if model_kind(path)]
        is_unlabelled = getattr(self.result_so_far, "mode", "") == "unlabelled"
        self.offer(arranged([*dropped_paths(event.mimeData()), *waiting], self.setup, not is_unlabelled))

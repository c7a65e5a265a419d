"""The export dialog: what, as what, and what that will hold, before anything is written."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from reviewer.api.exporting import default_format, plan_export
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.wording import counted
from reviewer.exporting.destination import size_text
from reviewer.exporting.handoff import HANDOFF_FORMATS
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.metrics.subset import Subset
from reviewer.ui.exporting import shown
from reviewer.ui.exporting.reveal import open_folder
from reviewer.ui.state.queue import SUSPECTS
from reviewer.ui.state.snapshot import State
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.tasks.runner import TaskRunner
from reviewer.ui.tasks.saver import Saver
from reviewer.ui.widgets.basics import (
    STRETCH,
    Choice,
    button,
    column,
    configured,
    label,
    row,
    scroll_area,
    tip,
)
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.wording import capitalized, worded

# By the keyword of `plan_export` that each sets: its title, and its hint.
_OPTIONS = {
    "without_leaked": (
        "Leave out the training twins of l&eaked pictures",
        "Of twins in two splits, the one in test is kept, or else the one in validation.",
    ),
    "without_repeated": ("Leave out &repeated pictures", "Of the twins within a split, one is kept."),
    "apply_class_map": ("Apply the class &map", "Otherwise the classes stay as the files have them."),
    "renumber": ("Re&number the classes", "Without gaps: from 0, or for COCO from 1."),
}
_PICTURES: dict[object, str] = {
    "copy": "Copy them",
    "link": "Link them, so that they take no room",
    "none": "None: only the labels",
}
_WITHOUT_PICTURES = ("crops", "crops-by-reason", "list")
_NOUNS = {"crops": ("crop", ""), "crops-by-reason": ("crop", "")}


def _with_counts(lead: str, subset: Subset) -> str:
    return f"{lead} ({counted(len(subset.images), 'image')}, {counted(len(subset.boxes), 'box', 'boxes')})"


def _choices(state: State) -> dict[str, tuple[str, Subset | None]]:
    """What can be exported, with its title."""
    whole = "Every picture" if state.project.mode == "unlabelled" else "The whole dataset"
    choices: dict[str, tuple[str, Subset | None]] = {"all": (whole, None)}
    if subset := shown.on_show(state):
        choices["shown"] = _with_counts(f"On show: {subset.title}", subset), subset
    if subset := shown.selected(state):
        choices["boxes"] = _with_counts(capitalized(subset.title), subset), subset
    subset = shown.this_image(state)
    return choices | {"image": (f"This image: {subset.title}", subset)}


def _usual_choice(state: State) -> str:
    """The filters of a review only order the work, after which the whole dataset is wanted."""
    if state.focus is SUSPECTS or state.listing.unreviewed:
        return "all"
    return "boxes" if state.also else "shown" if shown.is_filtered(state) else "all"


def _formats(state: State) -> dict[object, str]:
    datasets = {kind: f"A dataset, as {title}" for kind, title in LABEL_FORMATS.items()}
    scored = state.project.mode == "scored"
    others = {kind: title for kind, title in HANDOFF_FORMATS.items() if scored or kind != "crops-by-reason"}
    return dict([*datasets.items(), *others.items()])


def _applied(plan: ExportPlan, is_whole: bool) -> list[str]:
    """Says that the labels are the corrected ones, where they differ from the files'."""
    counts = Counter[str]()
    for review in plan.reviews:
        counts[review.split] += review.corrections
    if not counts.total():
        return []
    if not is_whole:  # the counts are of whole reviews
        return ["Your review is applied."]
    by_split = ", ".join(f"{split} {count:,}" for split, count in counts.items() if count)
    where = f" ({by_split})" * (len(plan.splits) > 1)
    return [f"Your review is applied: {counted(counts.total(), 'correction')}{where}."]


@guarded
class ExportDialog(QDialog):
    """It exports the state as it was when it opened. `what` is "all", "shown", "boxes" or "image"."""

    def __init__(self, window: QWidget, state: State, saver: Saver, what: str = "") -> None:
        super().__init__(window)
        configured(self, objectName="export_dialog", windowTitle="Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._saver, self._choices = state, saver, _choices(state)
        self._planner = TaskRunner(self)
        self._plan: ExportPlan | None = None
        self._is_writing = self._has_splits = self._has_gaps = False
        self._saved: Path | None = None
        self._has_pictures = any(state.data.images.paths)
        self._what = what if what in self._choices else _usual_choice(state)
        self._format = default_format(state.project)
        if self._what == "boxes" and self._has_pictures:
            self._format = "crops"
        elif state.project.mode == "unlabelled" and not state.review.checked.any():
            self._format = "cvat"  # there are no labels yet

        titles: dict[object, str] = {key: title for key, (title, _) in self._choices.items()}
        subsets = Choice("Export what", partial(self._choose, "_what"), titles, letters=44)
        formats = Choice("Export format", partial(self._choose, "_format"), _formats(state))
        subsets.show_value(self._what)
        formats.show_value(self._format)
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("&What", subsets)
        form.addRow("&As", formats)
        self._pictures, self._rows = "copy", form
        self._picture_choice = Choice("Export pictures", partial(self._choose, "_pictures"), _PICTURES)
        self._picture_choice.setToolTip(tip("Editing a linked picture changes the original too."))
        form.addRow("&Picture files", self._picture_choice)
        self._options: dict[str, QCheckBox] = {}
        for key, (title, hint) in _OPTIONS.items():
            box = configured(QCheckBox(title), objectName=f"export_{key}", toolTip=tip(hint))
            box.setChecked(key == "apply_class_map")
            box.toggled.connect(lambda _: self._make_plan())
            self._options[key] = box
        form.addRow("", column(*self._options.values()))
        self._form = configured(QWidget(), layout=column(form))

        self._summary = configured(label(wrap=True, size=1), objectName="export_summary")
        self._notes = configured(
            label(wrap=True), objectName="export_notes", alignment=Qt.AlignmentFlag.AlignTop
        )
        notes = configured(scroll_area(self._notes), accessibleName="Notes on the export", minimumHeight=130)
        notes.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._start = configured(button("E&xport…", self.write), objectName="export_start", default=True)
        self._show = configured(button("Show the &folder", self._show_folder), objectName="export_show")
        self._close = configured(button("Cancel", self.reject), objectName="export_close")
        bars = [TaskProgress(self._planner), TaskProgress(saver)]
        for bar in bars:
            bar.cancel.hide()  # the dialog's own does that
        buttons = row(STRETCH, self._show, self._close, self._start)
        self.setLayout(
            column(self._form, self._summary, notes, *bars, buttons, grow=notes, margin=14, spacing=10)
        )
        saver.busy_changed.connect(self._follow_saver)
        self._make_plan()
        subsets.setFocus()

    def _choose(self, field: str, value: str) -> None:
        setattr(self, field, value)
        self._make_plan()

    def _applying(self) -> dict[str, bool]:
        """The options that have any effect on this export."""
        source, is_dataset = self._state.data.source, self._format in LABEL_FORMATS
        can_audit = self._has_pictures and self._state.project.mode != "unlabelled"
        return {
            "without_leaked": can_audit and self._has_splits,
            "without_repeated": can_audit,
            "renumber": is_dataset and self._has_gaps,
            "apply_class_map": is_dataset and bool(source and source.class_map),
        }

    def _show_options(self) -> None:
        self._rows.setRowVisible(
            self._picture_choice, self._has_pictures and self._format not in _WITHOUT_PICTURES
        )
        for key, applies in self._applying().items():
            self._options[key].setVisible(applies)

    def _make_plan(self) -> None:
        state, self._plan, self._saved = self._state, None, None
        self._show_options()
        options: dict[str, Any] = {
            key: self._options[key].isChecked() for key, applies in self._applying().items() if applies
        }
        options |= {"pictures": self._pictures, "process": True}
        options |= {"model": state.model, "point": state.point, "review": state.reviews[state.model]}
        plan = partial(plan_export, state.project, format=self._format, subset=self._choices[self._what][1])
        self._tell("Working out what it will hold…")

        def work(progress: Progress) -> tuple[ExportPlan, int]:
            made = plan(progress=progress, **options)
            return made, made.size

        self._planner.run(work, self._show_plan, self._refuse)

    def _show_plan(self, made: tuple[ExportPlan, int]) -> None:
        plan, size = made
        self._plan = plan
        self._has_gaps |= any(note.code in ("class-gaps", "class-0") for note in plan.notes)
        self._has_splits |= len(plan.splits) > 1
        self._show_options()
        noun = ("label", "") if plan.format in LABEL_FORMATS else _NOUNS.get(plan.format, ("box", "boxes"))
        about = "about " * bool(plan.more_bytes)
        summary = f"{counted(plan.images, 'image')}, {counted(plan.objects, *noun)}, {about}{size_text(size)}"
        splits = ", ".join(f"{split.name} {split.images:,}" for split in plan.splits)
        lines = [f"Images by split: {splits}."] * (len(plan.splits) > 1)
        if self._what in ("shown", "boxes") and plan.format in LABEL_FORMATS:
            lines.append(
                "These images keep all of their labels, or training would take the rest for background."
            )
        lines += _applied(plan, self._what == "all") if self._state.mode != "unlabelled" else []
        self._tell(
            summary + " if the pictures were copied" * (plan.link and bool(plan.pictures)), lines, plan.notes
        )

    def _refuse(self, error: InputError) -> None:
        self._tell("This cannot be exported", [capitalized(worded(error))])

    def _tell(self, summary: str, lines: Sequence[str] = (), notes: Sequence[Note] = ()) -> None:
        self._summary.setText(summary)
        self._notes.setText("\n\n".join([*lines, *map(worded, notes)]))
        self._form.setEnabled(not self._is_writing)
        self._start.setEnabled(self._plan is not None and not self._is_writing)
        self._show.setVisible(self._saved is not None)
        self._close.setText("Close" if self._saved else "Cancel")

    def write(self, folder: Path | None = None) -> None:
        name = f"{self._format}-export"
        if (plan := self._plan) and (folder := self._saver.ask_folder("Export", name, folder, self)):
            self._saver.run(partial(plan.write, folder), partial(self._written, plan, folder), self._failed)
            self._is_writing = True
            self._tell(f"Writing {folder}", notes=plan.notes)
            self._close.setFocus()

    def _follow_saver(self, is_busy: bool) -> None:
        if self._is_writing and not is_busy:
            self._is_writing = False
            self._tell("Nothing was written")

    def _failed(self, error: InputError) -> None:
        self._tell("Nothing was written", [capitalized(worded(error))])

    def _written(self, plan: ExportPlan, folder: Path, notes: list[Note]) -> None:
        self._saved = folder
        how = ["README.txt in the folder says how to import it."] * ("README.txt" in plan.files)
        self._tell(f"Saved {folder}", how, [*notes, *plan.notes])
        self._saver.say_saved(folder)
        self._show.setFocus()

    def _show_folder(self) -> None:
        if self._saved and not open_folder(self._saved):
            self._notes.setText("No file manager could be opened.")

    def reject(self) -> None:
        """While it writes, that is all that Cancel stops."""
        if self._is_writing:
            self._saver.cancel()
        else:
            self._planner.shut_down()
            super().reject()

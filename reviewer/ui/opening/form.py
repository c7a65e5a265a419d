"""The open dialog's fields."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from reviewer.core.source import Source
from reviewer.formats import GT_FORMATS, PRED_FORMATS
from reviewer.ui.opening.drops import dropped_paths
from reviewer.ui.widgets.basics import STRETCH, button, column, configured, row, tip, tool_button
from reviewer.ui.widgets.saving import ask_existing, ask_folder


class PathField(QWidget):
    def __init__(self, name: str, title: str, hint: str, files: bool = True, folders: bool = True) -> None:
        super().__init__(acceptDrops=True)
        self.edit = configured(
            QLineEdit(), objectName=name, accessibleName=title, placeholderText=hint, clearButtonEnabled=True
        )
        self.edit.setAcceptDrops(False)
        pickers = [button("File…", lambda: self._take(ask_existing(self, title)))] if files else []
        if folders:
            pickers.append(button("Folder…", lambda: self._take(ask_folder(self, title, "open_folder"))))
        for picker in pickers:
            picker.setAccessibleName(f"{title}: choose a {picker.text().rstrip('…').lower()}")
        self.tab_stops: list[QWidget] = [self.edit, *pickers]
        self.setLayout(row(*self.tab_stops))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or the key of its label would do nothing
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Windows copies a path with quotes
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 - it never raises

    def show_path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))

    def _take(self, path: Path | None) -> None:
        if path:
            self.show_path(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(dropped_paths(event.mimeData())) == 1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.show_path(dropped_paths(event.mimeData())[0])


def _format_box(name: str, title: str, formats: Mapping[str, str]) -> QComboBox:
    box = configured(QComboBox(), objectName=name, accessibleName=title, editable=True)
    box.addItems(["", *formats])
    box.setToolTip(tip("\n".join(f"{key}: {text}" for key, text in formats.items())))
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    if edit := box.lineEdit():
        edit.setPlaceholderText("recognised from the files")
    return box


class SourceForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._paths = {
            "gt": PathField("truth_path", "Ground truth", "COCO JSON, data.yaml, CSV, or a folder of labels"),
            "images": PathField(
                "pictures_path", "Pictures", "optional: usually found beside the truth", files=False
            ),
            "names": PathField("names_path", "Class names", "for numbered classes", folders=False),
            "pred_names": PathField(
                "pred_names_path", "Predicted class names", "if they differ", folders=False
            ),
            "class_map": PathField(
                "class_map_path", "Class map", "to rename, merge or drop classes", folders=False
            ),
        }
        self._models: list[PathField] = []
        # The readings chosen for the second model onward, which have no field.
        self._later_formats: dict[Path | None, str | None] = {}
        self._split = configured(
            QLineEdit(), objectName="split", accessibleName="Split", placeholderText="val"
        )
        self._gt_format = _format_box("gt_format", "Truth format", GT_FORMATS)
        self._pred_format = _format_box("pred_format", "Prediction format", PRED_FORMATS)
        self._difficult = configured(QCheckBox("Count difficult objects"), objectName="count_difficult")

        self._main = QFormLayout()
        self._main.addRow("Ground &truth", self._paths["gt"])
        self._main.addRow("P&ictures", self._paths["images"])
        self._more = QWidget(visible=False)
        more = QFormLayout(self._more)
        more.setContentsMargins(0, 0, 0, 0)
        for key in ("names", "pred_names", "class_map"):
            more.addRow(self._paths[key].edit.accessibleName(), self._paths[key])
        more.addRow("Truth format, prediction format", row(self._gt_format, self._pred_format))
        more.addRow("Split", row(self._split, self._difficult))
        links = row(
            tool_button("&More options", lambda: self._more.setVisible(self._more.isHidden()), chip=True),
            tool_button("&Add a model to compare", lambda: self._add_model().setFocus(), chip=True),
            tool_button("&Swap truth and predictions", self._swap, chip=True),
            STRETCH,
        )
        self.setLayout(column(self._main, links, self._more, spacing=8))
        self._add_model()
        edits = [self._split, *(field.edit for field in self._paths.values())]
        for signal in (
            *(edit.textChanged for edit in edits),
            self._gt_format.currentTextChanged,
            self._pred_format.currentTextChanged,
            self._difficult.toggled,
        ):
            signal.connect(lambda: self.changed.emit())
        # A reading that was chosen for some files says nothing about others.
        self._paths["gt"].edit.textChanged.connect(lambda: self._gt_format.setCurrentText(""))
        self._models[0].edit.textChanged.connect(lambda: self._pred_format.setCurrentText(""))

    def _add_model(self) -> PathField:
        number = len(self._models) + 1
        title, name = (
            ("Predictions", "predictions_path")
            if number == 1
            else (f"Model {number}", f"model_{number}_path")
        )
        field = PathField(name, title, "a results file, or a folder of text files")
        field.edit.textChanged.connect(lambda: self.changed.emit())
        self._models.append(field)
        self._main.insertRow(number, f"&{title}" if number == 1 else title, field)
        fields = (self._paths["gt"], *self._models, self._paths["images"])
        for earlier, later in pairwise(stop for each in fields for stop in each.tab_stops):
            self.setTabOrder(earlier, later)
        return field

    def _swap(self) -> None:
        truth, predictions = self._paths["gt"].path, self._models[0].path
        self._paths["gt"].show_path(predictions)
        self._models[0].show_path(truth)

    @property
    def sources(self) -> tuple[Source, ...]:
        paths = {key: field.path for key, field in self._paths.items()}
        if (gt := paths["gt"]) is None:
            return ()
        split, gt_format, pred_format = (
            text.strip() or None
            for text in (self._split.text(), self._gt_format.currentText(), self._pred_format.currentText())
        )
        first = Source(
            gt,
            None,
            paths["images"],
            paths["names"],
            paths["pred_names"],
            paths["class_map"],
            split,
            gt_format,
            pred_format,
            self._difficult.isChecked(),
        )
        chosen = [field.path for field in self._models if field.path]
        later = (replace(first, pred=path, pred_format=self._later_formats.get(path)) for path in chosen[1:])
        return (replace(first, pred=chosen[0] if chosen else None), *later)

    def show_sources(self, sources: tuple[Source, ...]) -> None:
        first = sources[0] if sources else None
        with QSignalBlocker(self):
            for key, field in self._paths.items():
                field.show_path(getattr(first, key, None))
            while len(self._models) < len(sources):
                self._add_model()
            for i, field in enumerate(self._models):
                field.show_path(sources[i].pred if i < len(sources) else None)
            self._later_formats = {source.pred: source.pred_format for source in sources[1:]}
            self._split.setText(getattr(first, "split", None) or "")
            self._gt_format.setCurrentText(getattr(first, "gt_format", None) or "")
            self._pred_format.setCurrentText(getattr(first, "pred_format", None) or "")
            self._difficult.setChecked(bool(first and first.count_difficult))
        if first and first != Source(first.gt, first.pred, first.images):
            self._more.show()

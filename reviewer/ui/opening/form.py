"""The open dialog's fields."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QLineEdit,
    QSizePolicy,
    QWidget,
)

from reviewer.core.source import MODEL_OPTIONS, Source
from reviewer.formats import GT_FORMATS, PRED_FORMATS
from reviewer.formats.discovery.weights import model_kind
from reviewer.ui.opening.model_fields import ModelFields
from reviewer.ui.opening.path_field import PathField
from reviewer.ui.widgets.basics import (
    STRETCH,
    column,
    configured,
    label,
    row,
    scroll_area,
    tip,
    tool_button,
)
from reviewer.ui.widgets.wording import FIELDS

_MOST_PATH_ROWS = 5  # more are scrolled, as a folder of runs may need
_ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "gbk": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}


def _line(keyword: str, hint: str) -> QLineEdit:
    return configured(QLineEdit(), objectName=keyword, accessibleName=FIELDS[keyword], placeholderText=hint)


def _editable_list(keyword: str, hint: str, meanings: Mapping[str, str]) -> QComboBox:
    box = configured(QComboBox(), objectName=keyword, accessibleName=FIELDS[keyword], editable=True)
    box.addItems(["", *meanings])
    box.setToolTip(tip("\n".join(f"{key}: {text}" for key, text in meanings.items())))
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    if edit := box.lineEdit():
        edit.setPlaceholderText(hint)
    return box


def _edit_of(field: QLineEdit | QComboBox) -> QLineEdit:
    return field if isinstance(field, QLineEdit) else cast(QLineEdit, field.lineEdit())


class SourceForm(QWidget):
    """Each of its fields is kept under the name of the `Source` field that it stands for."""

    changed = Signal()
    more_shown = Signal()

    def __init__(self, *further_links: QWidget) -> None:
        super().__init__()
        self._paths = {
            "gt": PathField(
                "truth_path",
                "Ground truth",
                "COCO JSON, data.yaml, CSV, or a folder of labels or of unlabelled pictures",
            ),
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
        self._texts: dict[str, QLineEdit | QComboBox] = {
            "gt_format": _editable_list("gt_format", "recognised from the files", GT_FORMATS),
            "pred_format": _editable_list("pred_format", "recognised from the files", PRED_FORMATS),
            "gt_columns": _line("gt_columns", "recognised from the header"),
            "pred_columns": _line("pred_columns", "recognised from the header"),
            "split": _line("split", "the one that the predictions fit"),
            "encoding": _editable_list("encoding", "Unicode", _ENCODINGS),
        }
        self._ticks = {
            key: configured(QCheckBox(title), objectName=key)
            for key, title in (
                ("only_predicted", FIELDS["only_predicted"]),
                ("count_difficult", "Count difficult objects"),
            )
        }
        self.model_fields = ModelFields()
        self._models: list[PathField] = []
        # The second model onward has no fields for its format and columns, so they are kept here.
        self._later_models: dict[Path | None, Source] = {}

        self._main = QFormLayout(paths := QWidget())
        self._main.setContentsMargins(0, 0, 0, 0)
        self._main.addRow("Ground &truth", self._paths["gt"])
        self._main.addRow("P&ictures", self._paths["images"])
        self._scrolled = scroll_area(paths)
        links = row(
            tool_button("&More options", lambda: self.show_more(self._more.isHidden()), chip=True),
            tool_button("&Add a model to compare", lambda: self._add_model().setFocus(), chip=True),
            tool_button("&Swap truth and predictions", self._swap, chip=True),
            *further_links,
            STRETCH,
        )
        self._more = self._more_options()
        self.setLayout(column(self._scrolled, self.model_fields, links, self._more, spacing=8))
        self._add_model()
        self.model_fields.changed.connect(self.changed)
        edits = [*map(_edit_of, self._texts.values()), *(field.edit for field in self._paths.values())]
        for signal in (*(edit.textChanged for edit in edits), *(box.toggled for box in self._ticks.values())):
            signal.connect(lambda: self.changed.emit())
        # A reading that was chosen for some files says nothing about others.
        for side, field in (("gt", self._paths["gt"]), ("pred", self._models[0])):
            for key in (f"{side}_format", f"{side}_columns"):
                field.edit.textChanged.connect(_edit_of(self._texts[key]).clear)

    def _more_options(self) -> QWidget:
        grid = QGridLayout(more := QWidget(visible=False))
        grid.setContentsMargins(0, 0, 0, 0)
        for line, key in enumerate(("names", "pred_names", "class_map")):
            grid.addWidget(label(FIELDS[key]), line, 0)
            grid.addWidget(self._paths[key], line, 1, 1, 3)
        for place, (key, field) in enumerate(self._texts.items()):
            line, at = 3 + place // 2, 2 * (place % 2)
            grid.addWidget(label(FIELDS[key]), line, at)
            grid.addWidget(field, line, at + 1)
            grid.setColumnStretch(at + 1, 1)
        grid.addLayout(row(*self._ticks.values(), STRETCH, spacing=16), grid.rowCount(), 1, 1, 3)
        return more

    def show_more(self, shown: bool) -> None:
        if shown:
            self.more_shown.emit()
        self._more.setVisible(shown)
        cast(QLayout, self.layout()).activate()  # now, or the dialog would grow for what it has just hidden

    def _add_model(self) -> PathField:
        number = len(self._models) + 1
        title, name = (
            ("Predictions", "predictions_path")
            if number == 1
            else (f"Model {number}", f"model_{number}_path")
        )
        field = PathField(
            name, title, "results, a folder of text files or of runs, or a model such as best.onnx"
        )
        field.edit.textChanged.connect(self._predictions_edited)
        self._models.append(field)
        self._main.insertRow(number, f"&{title}" if number == 1 else title, field)
        fields = (self._paths["gt"], *self._models, self._paths["images"])
        for earlier, later in pairwise(stop for each in fields for stop in each.tab_stops):
            self.setTabOrder(earlier, later)
        self._fit_paths()
        return field

    def ask_for_predictions(self) -> None:
        self._models[0].setFocus()

    def _predictions_edited(self) -> None:
        self.model_fields.follow(self.predictions)
        self.changed.emit()

    @property
    def predictions(self) -> list[Path]:
        return [field.path for field in self._models if field.path]

    def _fit_paths(self) -> None:
        rows, gap = min(self._main.rowCount(), _MOST_PATH_ROWS), self._main.verticalSpacing()
        self._scrolled.setFixedHeight(rows * (self._paths["gt"].sizeHint().height() + gap) - gap)

    def _swap(self) -> None:
        truth, predictions = self._paths["gt"].path, self._models[0].path
        self._paths["gt"].show_path(predictions)
        self._models[0].show_path(truth)

    @property
    def sources(self) -> tuple[Source, ...]:
        given: dict[str, Any] = {key: field.path for key, field in self._paths.items()}
        if given["gt"] is None:
            return ()
        given |= {key: _edit_of(field).text().strip() or None for key, field in self._texts.items()}
        given |= {key: box.isChecked() for key, box in self._ticks.items()}
        chosen = self.predictions
        sources = [first := Source(pred=chosen[0] if chosen else None, **given)]
        for path in chosen[1:]:
            own = self._later_models.get(path, first.with_predictions(path))
            sources.append(
                replace(first, pred=path, pred_format=own.pred_format, pred_columns=own.pred_columns)
            )
        return self.model_fields.applied(sources)

    def show_sources(self, sources: tuple[Source, ...]) -> None:
        first = sources[0] if sources else None
        with QSignalBlocker(self):
            for key, field in self._paths.items():
                field.show_path(getattr(first, key, None))
            while len(self._models) < len(sources):
                self._add_model()
            while len(self._models) > max(len(sources), 1):
                self._main.removeRow(self._models.pop())
            self._fit_paths()
            for i, field in enumerate(self._models):
                field.show_path(sources[i].pred if sources else None)
            self._later_models = {source.pred: source for source in sources[1:]}
            for key, text in self._texts.items():
                _edit_of(text).setText(getattr(first, key, None) or "")
            for key, box in self._ticks.items():
                box.setChecked(getattr(first, key, False))
            self.model_fields.show_sources(sources)
            if first and first.pred is None and model_kind(first.gt):  # a model was dropped before its truth
                self._swap()

    def has_option_named_in(self, message: str) -> bool:
        """Whether it names one of those under More options."""
        elsewhere = ("images", "tile", *MODEL_OPTIONS)
        return any(f"“{title}”" in message for key, title in FIELDS.items() if key not in elsewhere)

    @property
    def is_editing_options(self) -> bool:
        return any(each.hasFocus() for each in self._more.findChildren(QWidget))

    @property
    def has_options(self) -> bool:
        """Whether anything under More options is filled in."""
        return any(
            each.pred_format
            or each.pred_columns
            or each.with_predictions(None) != Source(each.gt, None, each.images)
            for each in self.sources[:1]
        )

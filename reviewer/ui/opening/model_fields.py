"""The open dialog's options for running a model. They are shown only when one is named."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from reviewer.core.source import MODEL_OPTIONS, Source
from reviewer.formats.discovery.weights import model_kind, models_in
from reviewer.inference.options import CHOICES, MOST_SIDE, with_tiles
from reviewer.ui.widgets.basics import STRETCH, configured, label, row, shortened, tip
from reviewer.ui.widgets.wording import FIELDS, capitalized

_OWN = "as in the file"
_TILES = (
    "Also runs each model on overlapping tiles of so many pixels, for small objects in large pictures.\n"
    "To compare that with the plain run, add the same model a second time."
)


def _number(keyword: str, hint: str, meaning: str) -> QLineEdit:
    field = configured(QLineEdit(), objectName=keyword, accessibleName=FIELDS[keyword], placeholderText=hint)
    field.setFixedWidth(field.fontMetrics().horizontalAdvance(f"{hint}0000"))
    field.setToolTip(tip(meaning))
    return field


def _choice(keyword: str) -> QComboBox:
    box = configured(QComboBox(), objectName=keyword, accessibleName=FIELDS[keyword])
    box.addItem(_OWN)
    for word, meaning in CHOICES[keyword].items():
        box.addItem(word, word)
        box.setItemData(box.count() - 1, tip(capitalized(meaning)), Qt.ItemDataRole.ToolTipRole)
    return box


class ModelFields(QWidget):
    """The tiles hold for every model. Each has its own other options, and a list says whose are on show."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="model_fields", visible=False)
        self._options: dict[Path, dict[str, Any]] = {}
        self._models: list[Path] = []
        self._which = configured(QComboBox(), objectName="which_model", accessibleName="Options of")
        self._whose = label("For")
        self._tile = _number("tile", "none", _TILES)
        self._tile.setValidator(QIntValidator(0, MOST_SIDE, self))
        self._size = _number("model_size", _OWN, "Such as 640 or 640x480")
        self._choices = {keyword: _choice(keyword) for keyword in CHOICES}
        parts: list[QWidget] = [label(FIELDS["tile"]), self._tile, self._whose, self._which]
        for keyword, field in {"model_size": self._size, **self._choices}.items():
            parts += [label(FIELDS[keyword]), field]
        self.setLayout(row(*parts, STRETCH))
        self._tile.textChanged.connect(lambda: self.changed.emit())
        self._which.currentIndexChanged.connect(self._show_options)
        for signal in (self._size.textChanged, *(box.currentIndexChanged for box in self._choices.values())):
            signal.connect(self._edited)

    def follow(self, paths: Sequence[Path]) -> None:
        """`paths` are all the predictions that are named."""
        models = [path for path in dict.fromkeys(paths) if model_kind(path) or models_in(path)]
        if models != self._models:
            self._models = models
            with QSignalBlocker(self._which):
                self._which.clear()
                self._which.addItems([shortened(path.name, 16) for path in models])
            for part in (self._whose, self._which):
                part.setVisible(len(models) > 1)
            self.setVisible(bool(models))
        self._show_options()

    def show_sources(self, sources: Sequence[Source]) -> None:
        self._options = {
            source.pred: {keyword: getattr(source, keyword) for keyword in MODEL_OPTIONS}
            for source in sources
            if source.pred
        }
        self._tile.setText(str(next((source.tile for source in sources if source.tile), "")))
        self.follow([source.pred for source in sources if source.pred])

    def turn_to(self, model: Path | None) -> None:
        if model is not None and model in self._models:
            self._which.setCurrentIndex(self._models.index(model))

    def applied(self, sources: Sequence[Source]) -> tuple[Source, ...]:
        own = [replace(each, **self._options.get(each.pred, {})) if each.pred else each for each in sources]
        digits = "".join(filter(str.isdecimal, self._tile.text()))
        return with_tiles(own, int(digits or 0) or None)

    def _show_options(self) -> None:
        options = self._options.get(self._models[self._which.currentIndex()], {}) if self._models else {}
        with QSignalBlocker(self._size):
            self._size.setText(options.get("model_size") or "")
        for keyword, box in self._choices.items():
            with QSignalBlocker(box):
                box.setCurrentIndex(max(box.findData(options.get(keyword)), 0))

    def _edited(self) -> None:
        if self._models:
            chosen = {keyword: box.currentData() for keyword, box in self._choices.items()}
            size = self._size.text().strip() or None
            self._options[self._models[self._which.currentIndex()]] = {"model_size": size, **chosen}
            self.changed.emit()

"""What the open dialog shows of the files: how they were read, or the ways in which they could be."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QWidget

from reviewer.api.model_names import model_names
from reviewer.api.project import Project
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.formats.discovery.weights import model_kind
from reviewer.formats.io.files import absolute
from reviewer.imaging.decode import Picture, read_picture
from reviewer.imaging.request import picture_request
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Selection
from reviewer.reports.figures import percent
from reviewer.reports.load_info import load_lines
from reviewer.reports.tables import BoxRows
from reviewer.ui.canvas.backdrop import render
from reviewer.ui.canvas.scene import Scene
from reviewer.ui.opening.loading import Failure, Sample
from reviewer.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    configured,
    label,
    literal,
    row,
    scaled,
    scroll_area,
    shortened,
)
from reviewer.ui.widgets.wording import worded

_SIZE = QSize(300, 200)
_MOST_BOXES = 30
_ABOUT_MODELS = (
    "model-options-unused",
    "gpu-unused",
    "no-cache",
    "runs-left-out",
)  # one picture shows no more


@dataclass(frozen=True, eq=False)
class Card:
    """One reading, drawn on a picture."""

    text: str
    drawing: tuple[Picture, Scene] | None
    setup: Setup | None = None  # what choosing it opens


def _example_image(data: Dataset) -> str:
    """An image with a picture and a few boxes on both sides, if there is one."""
    objects, predictions = data.objects_by_image.counts, data.predictions_by_image.counts
    pictured = np.array([path is not None for path in data.images.paths])
    merit = (
        1000 * pictured + 100 * (objects > 0) + 100 * (predictions > 0) - np.minimum(np.abs(objects - 5), 99)
    )
    return data.images.names[int(np.argmax(merit))]


def _drawing(evaluation: Evaluation, name: str) -> tuple[Picture, Scene]:
    data, point = evaluation.data, evaluation.at()
    image = data.images.names.index(name) if name in data.images.names else 0
    rows = np.intersect1d(data.predictions_by_image.rows(image), point.used)[:_MOST_BOXES]
    boxes = BoxRows(point, Selection(rows, data.objects_by_image.rows(image)))
    return read_picture(picture_request(data, image), 2 * _SIZE.width()), Scene(boxes)


def _scores(data: Dataset) -> str:
    score = data.predictions.score
    if not data.predictions.scored or not len(score):
        return "There are no scores."
    return f"Scores run from {score.min():.3g} to {score.max():.3g}."


def _models_of(sample: Sample) -> list[tuple[str, Dataset]]:
    """Those that were run, by their names."""
    named = zip(model_names(sample.datasets), sample.datasets, strict=True)
    return [(name, data) for name, data in named if data.source and model_kind(data.source.pred)]


def _sample_text(sample: Sample) -> str:
    lines = [
        f"{name}: {data.load_info.pred_format}. {_scores(data)}"
        + "".join(f"\n• {worded(note)}" for note in data.notes if note.code in _ABOUT_MODELS)
        for name, data in _models_of(sample)
    ]
    truth = sample.datasets[0].whole or sample.datasets[0]
    return "\n\n".join(
        [load_lines(truth)[0], *lines, "This is a trial on one picture. Open runs on them all."]
    )


def _consent_text(failure: Failure) -> tuple[str, str]:
    """The question, and what its button says."""
    paths = "\n".join(str(absolute(path)) for path in failure.to_allow)
    count, first = len(failure.to_allow), shortened(failure.to_allow[0].name, 40)
    what = first if count == 1 else f"these {count} models"
    if model_kind(failure.to_allow[0]) == "hub":
        return (
            f"{paths}\n\nThis is not on your computer. It can be downloaded from Hugging Face.",
            f"Download and run {what}",
        )
    warning = (
        "A .pt file can run any code on your computer as it loads. Run it only if you made it, or trust "
        "whoever did. Your own ultralytics package will load it."
    )
    return f"{paths}\n\n{warning}", f"Run {what}"


def cards_of(result: Project | Failure | Sample) -> list[Card]:
    """Slow, and safe on any thread."""
    if isinstance(result, Project):
        name = _example_image(result.models[0].data)
        return [Card(shortened(name, 34), _drawing(result.models[0], name))]
    if isinstance(result, Sample):
        return [
            Card(
                shortened(f"{model} on {(name := _example_image(data))}", 40),
                _drawing(Evaluation(data), name),
            )
            for model, data in _models_of(result)
        ]
    if model_kind(getattr(result.error, "path", None)):
        return _model_cards(result)
    cards, name = [], ""
    scales = {_scores(data) for _, _, data in result.alternatives if isinstance(data, Dataset)}
    for title, setup, data in result.alternatives:
        if isinstance(data, Dataset):
            evaluation, name = Evaluation(data), name or _example_image(data)
            found = ""
            if len(data.predictions) and data.mode == "scored":
                found = f"\nFinds {percent(evaluation.at(conf=-np.inf).recall)} of the objects."
            found += f"\n{_scores(data)}" if len(data.predictions) and len(scales) > 1 else ""
            cards.append(Card(title + found, _drawing(evaluation, name), setup))
        else:
            cards.append(Card(f"{title}\n{worded(data.cause)}", None, setup))
    return cards


def _model_cards(failure: Failure) -> list[Card]:
    """The best first. A model that is wrongly fed draws boxes everywhere, so its recall says little."""
    rated = []
    for title, setup, data in failure.alternatives:
        if isinstance(data, Dataset):
            evaluation = Evaluation(data)
            figure = evaluation.map50_95
            text = title if figure is None else f"{title}\nmAP50–95 on this picture: {figure:.2f}"
            rated.append((figure or 0, Card(text, _drawing(evaluation, _example_image(data)), setup)))
        else:
            rated.append((-1, Card(f"{title}\n{worded(data.cause)}", None, setup)))
    return [card for _, card in sorted(rated, key=lambda each: -each[0])]


class Preview(QWidget):
    chosen = Signal(Setup)
    consented = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._text = configured(
            QPlainTextEdit(),
            readOnly=True,
            objectName="preview",
            accessibleName="What was understood",
            tabChangesFocus=True,
        )
        self._text.setMinimumWidth(240)
        self._repair = button("", lambda: self.chosen.emit(self._repaired))
        self._repair.setObjectName("repair")
        self._repaired = Setup()
        self._consent = configured(button("", self.consented.emit), objectName="allow_model")
        self._cards = scroll_area(QWidget())
        self.setLayout(row(left := column(self._text, self._repair, self._consent), self._cards, grow=left))
        self.setMinimumHeight(_SIZE.height() + 30)

    def say(self, text: str, cards: Sequence[Card] = ()) -> None:
        self._text.setPlainText(text)
        self._repair.hide()
        self._consent.hide()
        holder = QWidget()
        holder.setLayout(row(*(self._card(card) for card in cards), spacing=8))
        self._cards.setWidget(holder)
        self._cards.setVisible(bool(cards))
        beside = 40 if len(cards) > 2 else self._cards.verticalScrollBar().sizeHint().width()
        self._cards.setFixedWidth(min(len(cards), 2) * (_SIZE.width() + 8) + beside)

    def show_result(self, result: Project | Failure | Sample, cards: Sequence[Card]) -> None:
        if isinstance(result, Sample):
            self.say(_sample_text(result), cards)
            return
        if isinstance(result, Failure) and result.to_allow:
            question, answer = _consent_text(result)
            self.say(question)
            self._consent.setText(literal(answer))
            self._consent.show()
            return
        if isinstance(result, Failure):
            error = result.error
            if cards and isinstance(error, InputError):
                question = f"{error.where}: {worded(error.cause)}" if error.where else worded(error.cause)
                self.say(
                    f"These files can be read in more than one way.\n\n{question}. Choose a reading.", cards
                )
            else:
                self.say(f"These files cannot be opened.\n\n{worded(error)}")
            return
        parts = []
        for name, model in zip(result.names, result.models, strict=True):
            diagnoses = [worded(note) for note in model.notes if note.is_diagnosis]
            notes = [f"• {worded(note)}" for note in model.notes if not note.is_diagnosis]
            heading = [f"Model {name}"] if len(result.models) > 1 else []
            parts.append(
                "\n".join(
                    [
                        *heading,
                        *(f"⚠ {text}\n" for text in diagnoses),
                        *load_lines(model.data, True),
                        *notes,
                    ]
                )
            )
        self.say("\n\n".join(parts), cards)
        repairs = [
            (i, note.repair) for i, model in enumerate(result.models) for note in model.notes if note.repair
        ]
        if repairs:
            self._repaired = result.setup.reread(*repairs[0])
            self._repair.setText(literal(f"Repair: {shortened(repairs[0][1].label, 60)}"))
            self._repair.show()

    def _card(self, card: Card) -> QWidget:
        picture, ratio = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), self.devicePixelRatioF()
        picture.setFixedSize(_SIZE)
        if card.drawing:
            image = render(*card.drawing, scaled(self.font(), 0.85), _SIZE * ratio, ratio)
            image.setDevicePixelRatio(ratio)
            picture.setPixmap(QPixmap.fromImage(image))
        choose = [button("Use this reading", partial(self.chosen.emit, card.setup))] if card.setup else []
        result = QWidget()
        result.setFixedWidth(_SIZE.width())
        result.setLayout(column(*choose, picture, label(card.text, quiet=not choose, wrap=True), STRETCH))
        return result

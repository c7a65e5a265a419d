"""Draws the cells of a table, a column at a time."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter

from reviewer.metrics.outcomes import Outcome
from reviewer.reports.columns import cell
from reviewer.reports.figures import figure
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.table_model import LEFT, RIGHT, Col, ColumnModel
from reviewer.ui.widgets.theme import Role

# These are cut at the end. Other text is a name, which may differ from the next only at its end.
_PHRASES = ("reason", "meaning", "remark", "slice")
SWATCH_ROOM = 16  # pixels


def paint_swatch(painter: QPainter, area: QRect, colour: str) -> None:
    """At the left of `area`. Its dark edge shows a pale colour on white."""
    square = QRect(area.x(), area.center().y() - 5, 12, 12)
    painter.fillRect(square, theme.faded("black", 0.45))
    painter.fillRect(square.adjusted(1, 1, -1, -1), QColor(colour))


def paint_column(painter: QPainter, model: ColumnModel, col: Col, rows: list[int], area: QRect) -> None:
    """`area` is the first row's cell."""
    metrics, left = painter.fontMetrics(), figure(col.like or col.key).is_text
    ink, quiet = theme.colour(Role.Text), theme.colour(Role.PlaceholderText)
    by_text = {"0": quiet, "–": quiet}
    if col.key == "outcome":
        by_text = {which.name: theme.outcome_ink(which) for which in (Outcome.TP, Outcome.FP, Outcome.FN)}
    elif col.key in ("tp", "fp", "fn"):
        ink = theme.outcome_ink(Outcome[col.key.upper()])
    elif col.link:
        ink = theme.colour(Role.Link)
    flags = int(LEFT if left else RIGHT | Qt.TextFlag.TextDontClip) | Qt.TextFlag.TextSingleLine
    bar, pen = theme.faded(theme.series(0), 0.38), None
    x, y, width, height = area.x(), area.y(), area.width(), area.height()
    if col.swatch:
        for nth, row in enumerate(rows):
            paint_swatch(painter, area.translated(0, nth * height), col.swatch(row))
        x, width = x + SWATCH_ROOM, width - SWATCH_ROOM
    cut = Qt.TextElideMode.ElideRight if col.key in _PHRASES else Qt.TextElideMode.ElideMiddle
    for row, text in zip(rows, model.texts(rows, col), strict=True):
        if col.bar:
            painter.fillRect(x, y + 3, round(width * (cell(model.table[col.key], row) or 0)), height - 6, bar)
        if (wanted := by_text.get(text, ink)) is not pen:
            painter.setPen(pen := wanted)
        painter.drawText(x, y, width, height, flags, metrics.elidedText(text, cut, width) if left else text)
        y += height

"""Draws the cells of a table, a column at a time."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from reviewer.metrics.outcomes import Outcome
from reviewer.reports.columns import cell
from reviewer.reports.figures import figure
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.table_model import LEFT, RIGHT, Col, ColumnModel
from reviewer.ui.widgets.theme import Role

# These are cut at the end. Other text is a name, which may differ from the next only at its end.
_PHRASES = ("reason", "meaning", "remark", "slice")


def paint_column(painter: QPainter, model: ColumnModel, col: Col, rows: list[int], area: QRect) -> None:
    """`area` is the first row's cell."""
    metrics, left = painter.fontMetrics(), figure(col.key).is_text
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
    cut = Qt.TextElideMode.ElideRight if col.key in _PHRASES else Qt.TextElideMode.ElideMiddle
    for row, text in zip(rows, model.texts(rows, col), strict=True):
        if col.bar:
            painter.fillRect(x, y + 3, round(width * (cell(model.table[col.key], row) or 0)), height - 6, bar)
        if (wanted := by_text.get(text, ink)) is not pen:
            painter.setPen(pen := wanted)
        painter.drawText(x, y, width, height, flags, metrics.elidedText(text, cut, width) if left else text)
        y += height

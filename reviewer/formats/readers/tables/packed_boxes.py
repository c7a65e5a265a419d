"""Kaggle's `PredictionString`: all of an image's boxes in one cell, in the competition's own order."""

import re
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.notes import Note
from reviewer.formats.labels import Category, Columns, Labels
from reviewer.formats.readers.shared.coding import Text, text_column
from reviewer.formats.readers.shared.left_out import without_boxless
from reviewer.formats.readers.shared.text_rows import split_cells
from reviewer.formats.spec import describe

_NO_BOXES = re.compile(r"(?i)no_?box|nan|none|null")
_PLACEHOLDER = (0, 0, 1, 1)  # the one-pixel box that some competitions ask for where nothing was found


class _Order(NamedTuple):
    """Where each part is among the values of one box."""

    words: tuple[str, str]  # its qualifiers
    label: int | None
    score: int | None
    box: int  # the first of four

    @property
    def size(self) -> int:
        return 4 + (self.label is not None) + (self.score is not None)


_ORDERS = (
    _Order(("no-class", "score-second"), None, 0, 1),
    _Order(("no-class", "score-last"), None, 4, 0),
    _Order(("class-first", "score-second"), 0, 1, 2),
    _Order(("class-first", "score-last"), 0, 5, 1),
    _Order(("class-fifth", "score-last"), 4, 5, 0),
    _Order(("class-last", "score-last"), 5, 4, 0),
    _Order(("class-first", "no-score"), 0, None, 1),
    _Order(("no-class", "no-score"), None, None, 0),
)


class _Values(NamedTuple):
    """The values of all the cells, end to end."""

    texts: list[str]
    numbers: Floats  # NaN for a word
    counts: Ints  # per row of the table

    def table(self, order: _Order) -> Floats:
        return self.numbers.reshape(-1, order.size)

    def misfits(self, order: _Order) -> Bools:
        """The rows that cannot be in this order."""
        faulty: Bools = self.counts % order.size != 0
        if faulty.any():
            return faulty
        table = self.table(order)
        fits = np.isfinite(table)
        if order.label is not None:
            fits[:, order.label] = ~(table[:, order.label] % 1 > 0)
        faulty[np.repeat(np.arange(len(faulty)), self.counts // order.size)[~fits.all(axis=1)]] = True
        return faulty

    def has_usual_scores(self, order: _Order) -> bool:
        return order.score is not None and bool(
            (np.abs(self.table(order)[:, order.score] - 0.5) <= 0.5).all()
        )

    def has_possible_scores(self, order: _Order) -> bool:
        return order.score is None or bool((np.abs(self.table(order)[:, order.score]) <= 100).all())


def unpacked(rows: Labels, cells: Text) -> Labels:
    """`rows` has an entry for each row of the table, and the result one for each box in its cell."""
    values = _split(cells)
    if not values.texts:
        return replace(rows.take(np.zeros(0, np.intp)), classes=[])
    order, *others = _orders(rows, values)
    labels = rows.take(np.repeat(np.arange(len(rows)), values.counts // order.size))
    if order.label is not None:
        label = text_column(values.texts[order.label :: order.size])
        labels = replace(labels, classes=[Category.of(text) for text in label.values], label=label.rows)
    table = values.table(order)
    choices = [
        Columns(
            table[:, each.box : each.box + 4],
            None if each.score is None else table[:, each.score],
            words=each.words[1:],
            likely=each is order,
        )
        for each in (order, *others)
    ]
    labels = replace(labels, choices=choices).stating(order.words[0])
    if order.label is not None and not rows.spec.get("class column"):
        reading = describe(order.words[0])
        labels = labels.noting(Note("layout", "In {side}, {reading}.", side=rows.spec.side, reading=reading))
    boxes = choices[0].numbers
    placeholders = (boxes == _PLACEHOLDER).all(axis=1)
    return without_boxless(labels, placeholders & (boxes.max() > 1.5 or placeholders.all()))


def _split(cells: Text) -> _Values:
    distinct = [[] if _NO_BOXES.fullmatch(cell) else split_cells(cell) for cell in cells.values]
    texts = list(chain.from_iterable(map(distinct.__getitem__, cells.rows.tolist())))
    counts = np.fromiter(map(len, distinct), np.intp, len(distinct))[cells.rows]
    try:
        return _Values(texts, np.array(texts, float), counts)
    except ValueError:
        column = text_column(texts)
        return _Values(texts, np.array([_number(text) for text in column.values])[column.rows], counts)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _orders(rows: Labels, values: _Values) -> list[_Order]:
    """The orders that fit, the usual one first. They differ at most in where the score is."""
    spec = rows.spec
    allowed = [each for each in _ORDERS if spec.allows(*each.words)] or _ORDERS
    misfits = {each: values.misfits(each) for each in allowed}
    # An order that fails on a few rows shows a faulty row, unless another fits them all.
    rows.refuse(
        min(misfits.values(), key=np.count_nonzero),
        "row-length",
        "the cell does not divide into boxes: each needs 4 numbers, and may have a class and a score",
    )
    found = [each for each in allowed if not misfits[each].any()]
    found = [each for each in found if values.has_possible_scores(each)] or found
    unscored = [each for each in found if each.score is None and spec.truth]
    found = unscored or [each for each in found if values.has_usual_scores(each)] or found
    # A class number of 0 or 1 passes for a score, but real scores have decimals.
    with_decimals = [
        each for each in found if each.score is not None and (values.table(each)[:, each.score] % 1).any()
    ]
    found = with_decimals or found
    if len({(each.size, each.label) for each in found}) > 1:
        template = "the cells can be divided into boxes in more than one way"
        raise rows.doubt("which-layout", template, [each.words for each in found])
    return found

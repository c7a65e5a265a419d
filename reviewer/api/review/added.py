"""The labels that a review has added: objects that were drawn, and predictions that were accepted."""

from collections.abc import Iterable, Sequence

import numpy as np

from reviewer.reports.columns import Column, ResultTable, Table, Text, public, xywh_columns
from reviewer.review.judging.effects import Effect


def added_among(effects: Iterable[Effect]) -> list[Effect]:
    """In an order that adjusting one does not change."""
    return sorted((each for each in effects if each.corrects and each.entry.adds), key=_place)


def _place(effect: Effect) -> tuple[object, ...]:
    return effect.image, effect.entry.key


def added_table(effects: Iterable[Effect]) -> ResultTable:
    added = added_among(effects)
    entries = [effect.entry for effect in added]
    table: Table = {
        "image": Text.of([entry.key.image for entry in entries]),
        "class": Text.of([entry.label for entry in entries]),
        **xywh_columns(np.reshape([effect.box or effect.entry.xywh for effect in added], (-1, 4))),
        "drawn": np.array([entry.key.side == "drawn" for entry in entries], bool),
        "ignored": np.array([entry.verdict == "ignore" for entry in entries], bool),
        "note": Text.of([entry.note for entry in entries]),
        "tags": Text.of([", ".join(entry.tags) for entry in entries]),
    }
    return ResultTable({"box": [entry.key for entry in entries]} | public(table))


def with_added_rows(boxes: Table, added: Sequence[Effect]) -> Table:
    """A table of an image's boxes, and then these labels, which have only a class and how they came."""
    entries = [effect.entry for effect in added]
    known = {
        "class": [entry.label for entry in entries],
        "outcome": ["drawn" if entry.key.side == "drawn" else "added" for entry in entries],
    }

    def longer(name: str, column: Column) -> Column:
        if not isinstance(column, Text):
            return np.append(column, np.full(len(added), np.nan))
        codes = np.append(column.codes, len(column.names) + np.arange(len(added)))
        return Text([*column.names, *known.get(name, [""] * len(added))], codes)

    return {name: longer(name, column) for name, column in boxes.items()} if added else boxes

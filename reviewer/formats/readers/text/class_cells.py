"""Finding the class in text rows where it is more than the first word, or is not first."""

import re
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Floats, offsets
from reviewer.core.notes import InputError
from reviewer.formats.readers.shared.text_rows import Rows
from reviewer.formats.spec import Spec


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]\d\d)?", text, re.ASCII))


def are_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def numbers_into_names(rows: Rows, spec: Spec) -> Rows:
    """Gives back to names such as `boeing 747` the number that they end in."""
    named = np.array([not is_number(word) for word in rows.words], bool)[rows.word]
    if not named.any() or rows.width.max() > 6:
        return rows
    lead = rows.first(1)[:, 0]
    scored = not spec.truth or spec.get("score") in ("score-second", "score-last")
    longer = named & (rows.width == min(rows.width.min(), 5 if scored else 4) + 1)
    # A stray number after `cat` must not make a class `cat 10`, so all rows with the word must have one.
    suspect = np.bincount(rows.word[~longer | (lead != np.floor(lead))], minlength=len(rows.words)) > 0
    longer &= ~suspect[rows.word]
    if not longer.any():
        return rows
    keys, word = np.unique(
        np.column_stack([rows.word, np.where(longer, lead, -1)]), axis=0, return_inverse=True
    )
    # If every row has one more, it could as well be a coordinate, with a score or a flag at the end.
    ends_in_score = rows.last().max() <= 1
    if longer.all() and (
        len(keys) > max(len(rows) // 2, 3)
        or (ends_in_score and not scored and rows.first(5)[:, 1:4].max() > 1.5)
    ):
        return rows
    words = [rows.words[int(index)] + (f" {number:.0f}" if number >= 0 else "") for index, number in keys]
    values = np.delete(rows.values, offsets(rows.width)[:-1][longer])
    return replace(rows, words=words, word=word.ravel(), width=rows.width - longer, values=values)


def class_first(rows: Rows, spec: Spec) -> Rows:
    """Rewrites rows that start with the box's corners and have the class fifth or last."""
    stated = spec.get("class column")
    if stated == "class-first" or not len(rows):
        return rows
    if not all(map(is_number, rows.words)) or (rows.width != 5).any():
        if stated:
            raise InputError(
                "format-misfit",
                "{qualifier} needs rows of six numbers",
                *rows.provenance.where(0),
                qualifier=stated,
            )
        return rows
    starts = np.array([float(word) for word in rows.words])
    if not stated and are_whole(starts) and len(starts) < max(len(rows) // 4, 8):
        return rows
    table = np.column_stack([starts[rows.word], rows.first(5)])
    for word, column, score in (("class-fifth", 4, 5), ("class-last", 5, 4)):
        numbers, label = np.unique(table[:, column], return_inverse=True)
        likely = (
            are_whole(numbers)
            and (len(numbers) * 2 < len(starts) or not are_whole(starts))
            and (table[:, 2:4] >= table[:, :2]).all()
            and 0 <= table[:, score].min() <= table[:, score].max() <= 1
        )
        if word == stated or (likely and not stated):
            words = [f"{number:g}" for number in numbers]
            return replace(rows, words=words, word=label, values=table[:, [0, 1, 2, 3, score]].ravel())
    return rows

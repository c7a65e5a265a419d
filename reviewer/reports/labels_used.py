"""Which labels a report's figures are against: the original ones, or those that a review has corrected."""

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.reports.columns import Table, Text

CAVEAT = "Labels were corrected mostly where a model disagreed, so the reviewed figures favour that model."


def corrected_note(data: Dataset, corrections: int) -> Note:
    template = "The corrected labels are the truth, with {count:# correction|# corrections}."
    template += f" {CAVEAT}" * (data.mode == "scored")
    return Note("corrected-labels", template, count=corrections)


def label_figures(data: Dataset) -> dict[str, str]:
    """The keys of a command's JSON."""
    used = data.load_info.labels_used
    return {"labels": used} | ({"caveat": CAVEAT} if used == "corrected" else {})


def labels_sentence(data: Dataset) -> str:
    used = data.load_info.labels_used
    return f"The figures are against the {used} labels." + f" {CAVEAT}" * (used == "corrected")


def with_label_columns(table: Table, data: Dataset) -> Table:
    every_row = np.zeros(len(next(iter(table.values()), ())), int)
    return table | {name: Text([text], every_row) for name, text in label_figures(data).items()}

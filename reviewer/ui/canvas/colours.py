"""A box has the colour of its outcome or, where there are no outcomes, of its class."""

from collections.abc import Iterator

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS
from reviewer.reports.tables import BoxRows

# Each is as far as can be from those before it, with full colour vision and with each kind of colour
# blindness. All are light enough for dark text, and none is the review's green. More classes share them.
CLASS_COLOURS = (
    "#56b4e9",
    "#e69f00",
    "#ff3c69",
    "#f0ffc3",
    "#b45aff",
    "#5aff69",
    "#ffb4d2",
    "#f04bb4",
    "#b4ff00",
    "#96872d",
    "#4b9669",
    "#96c35a",
)


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def is_by_class(rows: BoxRows) -> bool:
    return rows.point.data.mode != "scored"


def colour_of(rows: BoxRows, i: int) -> str:
    outcome = Outcome(rows.outcome[i])
    if is_by_class(rows) and outcome in (Outcome.FP, Outcome.FN):
        return class_colour(rows.label[i])
    return COLOURS.get(outcome, "white")


def by_colour(rows: BoxRows, which: Ints) -> Iterator[tuple[str, Ints]]:
    """Splits some rows of one outcome into those that one pen draws."""
    shades = rows.label[which] % len(CLASS_COLOURS) * is_by_class(rows)
    for shade in np.unique(shades).tolist():
        same = which[shades == shade]
        yield colour_of(rows, int(same[0])), same

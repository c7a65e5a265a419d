"""What a goal costs, and which classes miss it, in words."""

import numpy as np

from reviewer.core.wording import sentence
from reviewer.metrics.counts import Counts
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import per_image
from reviewer.reports.summary import Summary

# A goal has a steep price where it leaves the other rate under this: three errors to each find.
_STEEP = 0.25


def _share(rate: float) -> str:
    """`95%` or `99.5%`."""
    return f"{round(rate * 100, 1):g}%"


def price(goal: Goal, row: Summary) -> str | None:
    """A sentence if the price is steep. Unless `reachable`, it names the rate that the row has."""
    precision, recall, alarms = row["precision"], row["recall"], per_image(row["fp_per_image"])
    if goal.kind == "f1" or precision is None or recall is None:
        return None
    if goal.kind == "min_recall":
        if not recall or precision >= _STEEP:
            return None
        reached = _share(goal.value if row["reachable"] else recall)
        if alarms == "1":
            return f"{reached} recall costs 1 false alarm an image."
        return f"{reached} recall costs {alarms} false alarms an image."
    if recall >= _STEEP:
        return None
    if goal.kind == "min_precision":
        reached = _share(goal.value if row["reachable"] else precision)
        return f"{reached} precision leaves {_share(1 - recall)} of the objects missed."
    limit = per_image(goal.value) if row["reachable"] else alarms
    return f"Keeping false alarms to {limit} an image leaves {_share(1 - recall)} of the objects missed."


def _rates(point: OperatingPoint) -> Summary:
    alarms = point.fp / max(len(point.data.images), 1)
    return {"precision": point.precision, "recall": point.recall, "fp_per_image": alarms}


def goal_check(goal: Goal, point: OperatingPoint) -> Summary:
    """How an operating point fares. Each class is judged too, since large ones can hide the rest."""
    counts, images = point.classes, max(len(point.data.images), 1)
    missing = np.flatnonzero((counts.objects > 0) & ~goal.is_met(counts, images))
    is_met = bool(goal.is_met(Counts(*np.array([[point.tp], [point.fp], [point.fn]])), images)[0])
    return {
        "met": is_met,
        "price": price(goal, _rates(point) | {"reachable": is_met}),
        "missed_by": [point.data.classes[label] for label in missing.tolist()],
    }


def missed_sentence(missed_by: list[str], classes: int) -> str:
    """`classes` is how many have objects. One class alone is the whole, of which enough has been said."""
    if not missed_by or classes == 1:
        return ""
    template = "The goal is missed in {count:,} of {classes:,} classes: {names:5}."
    return sentence(template, count=len(missed_by), classes=classes, names=missed_by)


def goal_sentence(goal: Goal, point: OperatingPoint) -> str:
    """Whether an operating point meets the goal, at what price, and in which classes it does not."""
    check = goal_check(goal, point)
    verdict = "All classes together meet it." if check["met"] else "It is not met at this confidence."
    cost = price(goal, _rates(point) | {"reachable": False})  # the point may go well beyond the goal
    missed = missed_sentence(check["missed_by"], int(np.count_nonzero(point.classes.objects)))
    return " ".join(filter(None, [f"The goal is {goal}.", verdict, cost, missed]))

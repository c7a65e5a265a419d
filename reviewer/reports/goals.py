"""How a model fares at a goal: what it costs, and which classes miss it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.progress import Progress
from reviewer.core.wording import sentence
from reviewer.metrics.counts import Counts, defined
from reviewer.metrics.decisions.thresholds import Goal, solve
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import per_image
from reviewer.reports.summary import Summary
from reviewer.reports.tables import RATES

# A goal has a steep price where it leaves the other rate under this: three errors to each find.
_STEEP = 0.25
# The rate that decides between models that meet a goal.
LEFT_FREE = {"f1": "f1", "min_recall": "precision", "min_precision": "recall", "max_fp_per_image": "recall"}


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
        return f"{reached} recall costs {alarms} false alarm{'' if alarms == '1' else 's'} an image."
    if recall >= _STEEP:
        return None
    if goal.kind == "min_precision":
        reached = _share(goal.value if row["reachable"] else precision)
        return f"{reached} precision leaves {_share(1 - recall)} of the objects missed."
    limit = per_image(goal.value) if row["reachable"] else alarms
    return f"Keeping false alarms to {limit} an image leaves {_share(1 - recall)} of the objects missed."


def goal_figures(goal: Goal, point: OperatingPoint) -> Summary:
    """How an operating point fares. Each class is judged too, since large ones can hide the rest."""
    counts, images = point.classes, max(len(point.data.images), 1)
    missing = np.flatnonzero((counts.objects > 0) & ~goal.is_met(counts, images))
    row: Summary = {name: getattr(point, name) for name in ("tp", "fp", "fn", *RATES)}
    row["fp_per_image"] = point.fp / images
    row["reachable"] = bool(goal.is_met(Counts(*np.array([[point.tp], [point.fp], [point.fn]])), images)[0])
    return row | {"price": price(goal, row), "missed_by": [point.data.classes[i] for i in missing.tolist()]}


def missed_sentence(missed_by: list[str], classes: int) -> str:
    """`classes` is how many have objects. One class alone is the whole, of which enough has been said."""
    if not missed_by or classes == 1:
        return ""
    template = "The goal is missed in {count:,} of {classes:,} classes: {names:5}."
    return sentence(template, count=len(missed_by), classes=classes, names=missed_by)


def goal_sentence(goal: Goal, point: OperatingPoint) -> str:
    """Whether an operating point meets the goal, at what price, and in which classes it does not."""
    row = goal_figures(goal, point)
    verdict = "All classes together meet it." if row["reachable"] else "It is not met at this confidence."
    cost = price(goal, row | {"reachable": False})  # the point may go well beyond the goal
    missed = missed_sentence(row["missed_by"], int(np.count_nonzero(point.classes.objects)))
    return " ".join(filter(None, [f"The goal is {goal}.", verdict, cost, missed]))


@dataclass(frozen=True, eq=False)
class AtGoal:
    """One model at its own confidence for a goal."""

    point: OperatingPoint
    figures: Summary

    def merit(self, goal: Goal) -> tuple[float, ...]:
        """Among those that meet the goal, what it leaves free decides. The rest go by how near they come."""
        rates = {name: self.figures[name] or 0 for name in RATES}
        bounds = {
            "min_recall": rates["recall"],
            "min_precision": rates["precision"],
            "max_fp_per_image": -self.point.fp,
        }
        bound, free = bounds.get(goal.kind, 0), rates[LEFT_FREE[goal.kind]]
        return (1, free, bound) if self.figures["reachable"] else (0, bound, free)


def each_at_goal(models: Sequence[Evaluation], iou: float, goal: Goal, progress: Progress) -> list[AtGoal]:
    """Where there is no confidence to choose, as without scores, every prediction counts."""
    found: list[AtGoal] = []
    for model in models:
        progress("Choosing each model's confidence", len(found), len(models))
        conf = None
        if model.data.predictions.scored:
            conf = defined(solve(model.curve(iou), 1, goal, len(model.data.images)).conf[0])
        point = model.at(iou, -np.inf if conf is None else conf)
        found.append(AtGoal(point, {"conf": conf} | goal_figures(goal, point)))
    return found

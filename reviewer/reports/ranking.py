"""Any number of models in one table, each at its own confidence for a goal, and its summary."""

from collections.abc import Sequence

import numpy as np

from reviewer.core.progress import Progress
from reviewer.core.wording import sentence
from reviewer.metrics.counts import defined
from reviewer.metrics.decisions.standings import MAPS, Standings, leads_by_chance, standings
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.metrics.evaluation import Evaluation
from reviewer.reports.figures import DASH, decimal, exact, five_places, per_image, percent
from reviewer.reports.goals import LEFT_FREE, AtGoal, each_at_goal, missed_sentence
from reviewer.reports.summary import Summary

_COLUMNS = (
    "model",
    "map50_95",
    "standing",
    "map50",
    "conf",
    "precision",
    "recall",
    "fp_per_image",
    "for_goal",
)


class ModelRanking:
    """`rows` are best first by mAP, and `order` has the position of each one's model."""

    def __init__(
        self, names: Sequence[str], standings: Standings, goal: Goal, at_goal: Sequence[AtGoal]
    ) -> None:
        self.standings, self.goal, self.at_goal, self.order = standings, goal, at_goal, standings.order
        self.best_for_goal = max(self.order, key=lambda model: at_goal[model].merit(goal))
        self.rows: list[Summary] = []
        for model in self.order:
            row: Summary = {"name": names[model]}
            for i, key in enumerate(MAPS):
                values = map(defined, (standings.maps[model, i], *standings.bounds[:, model, i]))
                row |= dict(zip((key, f"{key}_low", f"{key}_high"), values, strict=True))
            row |= {"standing": standings.standing(model), "best_for_goal": model == self.best_for_goal}
            self.rows.append(row | at_goal[model].figures)

    @staticmethod
    def of(
        names: Sequence[str],
        models: Sequence[Evaluation],
        iou: float,
        goal: Goal,
        resamples: int,
        seed: int,
        progress: Progress,
    ) -> "ModelRanking":
        by_map = standings(models, resamples, seed, progress)
        return ModelRanking(names, by_map, goal, each_at_goal(models, iou, goal, progress))

    @property
    def columns(self) -> list[str]:
        """One model has no rival to be marked against, and always has a best F1."""
        idle = ("standing", "for_goal") if self.goal.kind == "f1" else ("standing",)
        return [key for key in _COLUMNS if len(self.rows) > 1 or key not in idle]

    @property
    def goal_row(self) -> Summary:
        return self.rows[self.order.index(self.best_for_goal)]

    def row_of(self, name: str) -> Summary:
        return next(row for row in self.rows if row["name"] == name)

    def cells(self, i: int, star: str = "★ ") -> dict[str, str]:
        """The text of a row, for every column."""
        row, several = self.rows[i], len(self.rows) > 1
        remark = "costly" if row["price"] else "" if self.goal.kind == "f1" else "met"
        if row["best_for_goal"] and several and row["tp"]:
            remark = f"{star}best"
        return {
            "model": row["name"],
            "map50_95": map_text(row, "map50_95"),
            "standing": f"{star}best" if row["standing"] == "best" else row["standing"] or DASH,
            "map50": decimal(row["map50"]),
            "conf": five_places(row["conf"]),
            "precision": percent(row["precision"]),
            "recall": percent(row["recall"]),
            "fp_per_image": per_image(row["fp_per_image"]),
            "for_goal": remark if row["reachable"] else "not reached",
        }

    @property
    def legend(self) -> str:
        point = self.at_goal[0].point
        overlap = f"{point.scope.geometry.similarity} {exact(point.iou)}"
        whose = "Each confidence is the model's" if len(self.rows) > 1 else "The confidence is the model's"
        parts = [f"{whose} own for {self.goal}, at {overlap}."]
        if self.standings.resamples:
            parts.append("Brackets hold 95% intervals.")
        if any(row["standing"] == "cannot tell" for row in self.rows):
            parts.append('A model marked "cannot tell" may be as good as the best.')
        return " ".join(parts)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.on_map, self.on_goal, self.warning]))

    @property
    def on_map(self) -> str:
        best = self.rows[0]
        if best["map50_95"] is None:
            return "There is no mAP, which needs scores and objects."
        if len(self.rows) == 1:
            return f"{best['name']} has an mAP50–95 of {map_text(best, 'map50_95')}."
        tied = [row["name"] for row in self.rows if row["standing"] == "cannot tell"]
        if tied:
            template = "{name} has the best mAP50–95, but this data cannot tell it from {tied:4}."
            return sentence(template, name=best["name"], tied=tied)
        if any(row["standing"] == "worse" for row in self.rows):
            return f"{best['name']} has the best mAP50–95, by more than chance."
        return f"{best['name']} has the best mAP50–95."

    @property
    def _has_answer(self) -> bool:
        """The goal needs objects and predictions."""
        row = self.goal_row
        return None not in (row["precision"], row["recall"])

    @property
    def on_goal(self) -> str:
        row, several = self.goal_row, len(self.rows) > 1
        if not self._has_answer:
            return ""
        if not row["reachable"] and several:
            template = "No model gives {goal}. The nearest is {name}, {at}."
        elif not row["reachable"]:
            template = "No confidence gives {goal}. It comes nearest {at}."
        elif not several:
            template = "It gives {goal} {at}."
        elif row is self.rows[0] and row["map50_95"] is not None:
            template = "It is also the best for {goal}, {at}."
        else:
            template = "For {goal}, {name} is the best, {at}."
        at = (
            "with all its predictions" if row["conf"] is None else f"at confidence {five_places(row['conf'])}"
        )
        at += f": precision {percent(row['precision'])}, recall {percent(row['recall'])}"
        goal = "F1" if self.goal.kind == "f1" and several else str(self.goal).replace("best", "its best")
        return " ".join(filter(None, [sentence(template, goal=goal, name=row["name"], at=at), self._doubt]))

    @property
    def warning(self) -> str:
        """What the best for the goal pays for it, and the classes in which it misses it."""
        row, classes = self.goal_row, int(np.count_nonzero(self.at_goal[0].point.classes.objects))
        parts = [row["price"], missed_sentence(row["missed_by"], classes)]
        return " ".join(filter(None, parts)) if self._has_answer else ""

    @property
    def _doubt(self) -> str:
        """So that nobody gives up the best mAP for a lead that means nothing."""
        leader, rival = self.at_goal[self.best_for_goal], self.at_goal[self.order[0]]
        if leader is rival or not rival.figures["reachable"]:
            return ""
        is_luck = leads_by_chance(LEFT_FREE[self.goal.kind], leader.point, rival.point)
        return f"Its lead over {self.rows[0]['name']} may be chance." if is_luck else ""


def map_text(row: Summary, key: str) -> str:
    """`0.467 (0.381–0.602)`."""
    low, high = row[f"{key}_low"], row[f"{key}_high"]
    return decimal(row[key]) + ("" if low is None else f" ({decimal(low)}–{decimal(high)})")

"""How two models differ, as figures, tables and a verdict."""

from dataclasses import dataclass

import numpy as np

from reviewer.metrics.choices import EQUAL_TITLES
from reviewer.metrics.decisions.comparison import Baseline, Changes, Delta
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.selections import by_reason
from reviewer.reports.columns import Table, from_records, take
from reviewer.reports.figures import distinct_figures, figure, signed
from reviewer.reports.summary import headline
from reviewer.reports.tables import RATES, class_table

Side = tuple[str, Evaluation, OperatingPoint]  # a model, with its name

FOUND_BY = "Objects found by both {both:,}, only A {only_a:,}, only B {only_b:,}, neither {neither:,}"
CHANGE_TITLES = {
    "lost": "objects lost",
    "gained": "objects gained",
    "new": "false alarms new",
    "gone": "false alarms gone",
}


@dataclass(frozen=True)
class Comparison:
    """Model A, model B, and how they differ."""

    models: tuple[Evaluation, Evaluation]
    names: tuple[str, str]
    baseline: Baseline
    changes: Changes
    deltas: dict[str, Delta]

    @property
    def sides(self) -> list[Side]:
        return list(zip(self.names, self.models, (self.changes.a, self.changes.b), strict=True))

    @property
    def short_of_baseline(self) -> list[str]:
        """The models that reach the baseline at no confidence."""
        return [name for name, _, point in self.sides if not self.baseline.is_met(point)]

    @property
    def verdict(self) -> str:
        if short := " or ".join(self.short_of_baseline):
            baseline = EQUAL_TITLES[self.baseline.equal_in]
            return f"{self._on_map} No confidence of {short} gives {baseline}; the nearest is used."
        per_class = [name for name, _, point in self.sides if isinstance(point.conf, np.ndarray)]
        if len(per_class) == 1:
            return f"{self._on_map} Only {per_class[0]} has a confidence for each class."
        return self._on_map

    @property
    def _on_map(self) -> str:
        (a, b), delta = self.names, self.deltas["map50_95"]
        if delta.value is None:
            return "These models cannot be compared by mAP, which needs scores and objects."
        evidence = f"{figure('map50_95').title} {signed(delta.value)}"
        if delta.low is not None:
            evidence += f", 95% interval {signed(delta.low)} to {signed(delta.high)}"
        if delta.verdict == "cannot tell":
            return f"Cannot tell from this data whether {b} is better than {a} ({evidence})."
        return f"{b} is {delta.verdict} than {a} ({evidence})."

    def change_counts(self) -> dict[str, dict[str, int]]:
        """Each kind of change, by the reason for the error."""
        return {
            kind: {reason.key: len(part) for reason, part in by_reason(*errors).items()}
            for kind, errors in self.changes.kinds.items()
        }

    def delta_table(self) -> Table:
        a, b = headline(self.models[0], self.changes.a), headline(self.models[1], self.changes.b)
        return from_records(
            [
                {"metric": name, "a": a[name], "b": b[name], "delta": delta.value}
                | {"low": delta.low, "high": delta.high, "verdict": delta.verdict}
                for name, delta in self.deltas.items()
            ]
        )

    def distinct_deltas(self) -> Table:
        """For reading: without the mAP at the chosen IoU, where that is mAP50 or mAP75 again."""
        kept = distinct_figures(self.deltas, self.changes.a.iou)
        return take(self.delta_table(), np.flatnonzero([key in kept for key in self.deltas]))

    def class_table(self) -> Table:
        a, b = class_table(self.models[0], self.changes.a), class_table(self.models[1], self.changes.b)
        table: Table = {"name": a["name"], "objects": a["objects"]}
        for key in ("ap", "ap50_95", "tp", "fp", *RATES):
            before, after = np.asarray(a[key]), np.asarray(b[key])
            table |= {f"{key}_a": before, f"{key}_b": after, f"{key}_delta": after - before}
        return table

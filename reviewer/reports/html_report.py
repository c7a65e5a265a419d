"""One self-contained HTML file, for people who will not open the window."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import Note
from reviewer.core.progress import Progress
from reviewer.health.findings.finding import GAIN_SCALE, Finding
from reviewer.metrics.choices import EQUAL_TITLES, GEOMETRIES
from reviewer.metrics.decisions.bootstrap import rate_intervals
from reviewer.metrics.decisions.standings import Standings
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.reports import figures, sentences, tables
from reviewer.reports.columns import records, take
from reviewer.reports.comparison import CHANGE_TITLES, Comparison, Side
from reviewer.reports.findings import illustrated
from reviewer.reports.goals import goal_figures, goal_sentence
from reviewer.reports.ranking import ModelRanking
from reviewer.reports.summary import Summary, settings, similarity_text, sizes_text, summary
from reviewer.reports.templates import template
from reviewer.reports.thresholds import interval_columns
from reviewer.reports.worst_errors import worst_errors

if TYPE_CHECKING:
    from reviewer.reports.shapes import ShapeReport

_CURVE_CORNERS = 250
_MOST_ROWS = 10


def html_report(
    subject: Side,
    ranking: ModelRanking,
    slicings: Mapping[str, Callable[[], Slicing]],
    notes: Sequence[Note],
    geometries: Summary,
    shapes: "ShapeReport | None",
    compared: Comparison | None,
    findings: Sequence[Finding],
    progress: Progress,
) -> bytes:
    """The ranking of all models, then the report on the `subject`, and any comparison."""
    name, evaluation, point = subject
    data, result = point.data, summary(evaluation, point)
    shown = compared.sides if compared else [subject]
    reasons = tables.reason_table(point) | {"map_cost": tables.cost_column(point.map_cost)}
    confused = [
        row
        for row in records(tables.confusion_table(point))
        if "" != row["true_class"] != row["predicted_class"] != ""
    ]
    spread = _rate_intervals(point, ranking.standings, progress)
    spread[-1] |= {key: value for key, value in ranking.row_of(name).items() if key.startswith("map")}
    is_answer = point is ranking.at_goal[ranking.best_for_goal].point  # of which the ranking has spoken
    page = template("report.html", evaluation.geometry.similarity).render(
        name=name,
        ranking=ranking,
        goal=None if ranking.goal.kind == "f1" or is_answer else goal_sentence(ranking.goal, point),
        is_answer=is_answer,
        spread=spread[-1],
        today=date.today().isoformat(),
        sizes=sizes_text(evaluation),
        protocol=evaluation.protocol,
        similarity=similarity_text(evaluation),
        geometries={GEOMETRIES[key].lower(): maps for key, maps in geometries.items()},
        matched=GEOMETRIES[evaluation.geometry.name].lower(),
        shapes=shapes,
        shape_rows=records(shapes.table) if shapes else [],
        confidence=figures.confidence_text(point.conf),
        result=result,
        notes=notes,
        findings=illustrated(findings, point, progress),
        gain_scale=GAIN_SCALE,
        classes=sorted(
            (result["classes"][i] | spread[i] for i in tables.classes_in_use(evaluation)), key=_weakest_first
        ),
        missed_by=set(goal_figures(ranking.goal, point)["missed_by"]),
        reasons=[
            row | {"meaning": sentences.reason_meaning(*kind, evaluation.geometry.name)}
            for row, kind in zip(records(reasons), sentences.ERROR_KINDS, strict=True)
        ],
        confused=sorted(confused, key=lambda row: -row["count"])[:_MOST_ROWS],
        slices=sorted(
            (r for r in records(tables.slice_table(point, slicings)) if r["objects"]), key=lambda r: r["f1"]
        )[:_MOST_ROWS],
        charts=_charts(evaluation, point, shown) if data.predictions.scored else None,
        comparison=compared and _comparison(compared),
        worst=worst_errors(point, progress),
        inputs=[(title, settings(model.data)) for title, model, _ in shown],
    )
    return page.encode(errors="replace")


def _rate_intervals(point: OperatingPoint, standings: Standings, progress: Progress) -> list[dict[str, Any]]:
    """For each class and last for all, keys such as `recall_low`. The draws are the standings' own."""
    if not standings.resamples:
        return [{} for _ in range(len(point.data.classes) + 1)]
    return records(interval_columns(rate_intervals(point, standings.resamples, standings.seed, progress)))


def _weakest_first(row: Mapping[str, Any]) -> tuple[bool, float]:
    return not row["objects"], row["f1"] or 0 if row["ap"] is None else row["ap"]


def _line(title: str, x: Floats, y: Floats) -> dict[str, str]:
    """In a chart's own units: 0 to 100 each way, with y down."""
    drawn = np.column_stack([x * 100, 100 - y * 100])[~np.isnan(x + y)].clip(0, 100)
    return {"title": title, "points": " ".join(f"{a:.2f},{b:.2f}" for a, b in drawn.tolist())}


def _charts(evaluation: Evaluation, point: OperatingPoint, shown: Sequence[Side]) -> dict[str, Any]:
    """A precision-recall curve for each model that is `shown`, and one model's rates by confidence."""
    lines = []
    for title, model, at in shown:
        counts = model.pooled_curve(at.matching, _CURVE_CORNERS).counts
        marker = (
            None if at.recall is None or at.precision is None else (at.recall * 100, 100 - at.precision * 100)
        )
        lines.append(_line(title, counts.recall, counts.precision) | {"marker": marker})
    curve = evaluation.pooled_curve.evenly(point.matching)
    return {
        "pr": lines,
        "rates": [
            _line(figures.figure(rate).title, curve.confidence, getattr(curve.counts, rate))
            | {"marker": None}
            for rate in tables.RATES
        ],
        "conf": None if isinstance(point.conf, np.ndarray) else point.conf * 100,
    }


def _comparison(compared: Comparison) -> dict[str, Any]:
    changes, classes = compared.changes, compared.class_table()
    shifts = np.nan_to_num(np.asarray(classes["ap50_95_delta"]))
    largest = np.argsort(-np.abs(shifts), kind="stable")[:_MOST_ROWS]
    return {
        "names": compared.names,
        "confidences": [figures.confidence_text(point.conf) for point in (changes.a, changes.b)],
        "equal": None if (equal := compared.baseline.equal_in) == "confidence" else EQUAL_TITLES[equal],
        "verdict": compared.verdict,
        "deltas": records(compared.distinct_deltas()),
        "changes": {CHANGE_TITLES[kind]: len(boxes) for kind, (_, boxes) in changes.kinds.items()},
        "classes": [row for row in records(take(classes, largest)) if row["objects"]],
    }

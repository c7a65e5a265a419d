"""One self-contained HTML file, for people who will not open the window."""

import base64
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reviewer.core.arrays import Floats, Ints
from reviewer.core.bundled import resource
from reviewer.core.geometry import surroundings
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.wording import as_flag
from reviewer.imaging.request import picture_request
from reviewer.metrics.box_refs import BoxRef, box_at
from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.decisions.bootstrap import rate_intervals
from reviewer.metrics.decisions.standings import Standings
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.reports import figures, sentences, tables
from reviewer.reports.columns import records, take
from reviewer.reports.comparison import CHANGE_TITLES, Comparison, Side
from reviewer.reports.goals import goal_check, goal_sentence
from reviewer.reports.ranking import ModelRanking
from reviewer.reports.summary import Summary, settings, similarity_text, sizes_text, summary
from reviewer.reports.thresholds import interval_columns, rate_text

if TYPE_CHECKING:
    from reviewer.reports.shapes import ShapeReport

_WORST = 8  # crops of each kind of error
_CROP_SIDE = 280
_CURVE_CORNERS = 250
_MOST_ROWS = 10


def html_report(
    name: str,
    evaluation: Evaluation,
    point: OperatingPoint,
    slicings: Mapping[str, Callable[[], Slicing]],
    notes: Sequence[Note],
    ranking: ModelRanking,
    compared: Comparison | None = None,
    progress: Progress = no_progress,
    geometries: Summary | None = None,
    shapes: "ShapeReport | None" = None,
) -> bytes:
    """The ranking of all models, then the report on the one called `name`, and any comparison."""
    data, result = point.data, summary(evaluation, point)
    shown = compared.sides if compared else [(name, evaluation, point)]
    reasons = tables.reason_table(point) | {"map_cost": tables.cost_column(point.map_cost)}
    confused = [
        row
        for row in records(tables.confusion_table(point))
        if "" != row["true_class"] != row["predicted_class"] != ""
    ]
    spread = _rate_intervals(point, ranking.standings, progress)
    spread[-1] |= {key: value for key, value in ranking.row_of(name).items() if key.startswith("map")}
    environment = Environment(
        loader=FileSystemLoader(resource("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    figure = partial(figures.figure, similarity=evaluation.geometry.similarity)
    environment.globals.update(
        figures=figures, figure=figure, Outcome=Outcome, as_flag=as_flag, rate_text=rate_text
    )
    page = environment.get_template("report.html").render(
        name=name,
        ranking=ranking,
        goal=None if ranking.goal.kind == "f1" else goal_sentence(ranking.goal, point),
        spread=spread[-1],
        today=date.today().isoformat(),
        sizes=sizes_text(evaluation),
        protocol=evaluation.protocol,
        similarity=similarity_text(evaluation),
        geometries=[
            {"key": key, "geometry": GEOMETRIES[key]} | maps for key, maps in (geometries or {}).items()
        ],
        shapes=shapes,
        shape_rows=records(shapes.table) if shapes else [],
        confidence=figures.confidence_text(point.conf),
        result=result,
        notes=notes,
        classes=sorted(
            (result["classes"][i] | spread[i] for i in tables.classes_in_use(evaluation)), key=_weakest_first
        ),
        missed_by=set(goal_check(ranking.goal, point)["missed_by"]),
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
        worst=_worst(point, progress),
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
        "verdict": compared.verdict,
        "deltas": records(compared.delta_table()),
        "changes": {CHANGE_TITLES[kind]: len(boxes) for kind, (_, boxes) in changes.kinds.items()},
        "classes": [row for row in records(take(classes, largest)) if row["objects"]],
    }


def _worst(point: OperatingPoint, progress: Progress) -> dict[Outcome, list[dict[str, Any]]]:
    """The most confident false alarms, and the largest missed objects."""

    def top(rows: Ints, values: Floats) -> Ints:
        return rows[np.argsort(-values[rows], kind="stable")[:_WORST]]

    data = point.data
    boxes = Selection(
        top(point.false_positives, data.predictions.score),
        top(point.false_negatives, point.scope.geometry.object_areas),
    )
    rows = tables.BoxRows(point, boxes)
    worst: dict[Outcome, list[dict[str, Any]]] = {Outcome.FP: [], Outcome.FN: []}
    for i in range(len(rows)):
        progress("Cutting out the worst errors", i, len(rows))
        worst[Outcome(rows.outcome[i])].append(_crop(rows, i))
    return worst


def _crop(rows: tables.BoxRows, i: int) -> dict[str, Any]:
    data = rows.point.data
    request = picture_request(data, rows.image[i])
    square = surroundings(rows.xywh[i], request.blank)
    jpeg, problem = "", "no picture"
    try:
        from reviewer.imaging.crops import read_crops
        from reviewer.imaging.decode import as_jpeg
    except ImportError as error:
        problem = f"OpenCV did not load: {error}"
    else:
        (pixels,) = read_crops(request, [square], _CROP_SIDE)
        jpeg = "" if pixels is None else base64.b64encode(as_jpeg(pixels)).decode()

    def placed(box: BoxRef) -> dict[str, Any]:
        boxes, shape = data.objects if box.is_object else data.predictions, None
        if boxes.shapes:
            from reviewer.reports.svg_shapes import svg_shape

            shape = svg_shape(rows.point, box, square, _CROP_SIDE)
        xywh = ((boxes.xywh[box.row] - [*square[:2], 0, 0]) * 100 / square[2]).round(2).tolist()
        return {"shape": shape, "box": xywh if shape is None or shape["is_boxed"] else None}

    return {
        "jpeg": jpeg,
        "problem": problem,
        "own": placed(box_at(rows, i)),
        "partner": (partner := rows.partner_of(i)) and placed(partner),
        "heading": sentences.heading(rows, i),
        "sentence": sentences.sentence(rows, i),
        "image": data.images.names[rows.image[i]],
    }

"""The confidences chosen for a goal, and what they give."""

from dataclasses import asdict

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.setup import THRESHOLDS_VERSION, THRESHOLDS_VERSION_WITHOUT_NMS
from reviewer.metrics.curves import class_curves
from reviewer.metrics.decisions.bootstrap import rate_intervals
from reviewer.metrics.decisions.thresholds import FEW_OBJECTS, Goal, calibration, solve
from reviewer.metrics.evaluation import Evaluation
from reviewer.reports.columns import Table, Text, records
from reviewer.reports.figures import exact, per_image, percent
from reviewer.reports.goals import goal_figures, missed_sentence, price
from reviewer.reports.labels_used import label_figures
from reviewer.reports.summary import Summary, nms_figures
from reviewer.reports.tables import RATES


def threshold_summary(
    evaluation: Evaluation, iou: float, goal: Goal, resamples: int, seed: int, progress: Progress
) -> Summary:
    """The figures are measured at the confidences found, not read off the curve."""
    data = evaluation.data
    if not data.predictions.scored:
        raise InputError("no-scores", "the predictions have no scores, so there is no confidence to choose")
    overall = solve(evaluation.curve(iou), 1, goal, len(data.images))
    each = solve(class_curves(evaluation.matching(iou)), len(data.classes), goal, len(data.images))
    conf = np.append(each.conf, overall.conf)
    by_class = evaluation.at(iou, np.nan_to_num(each.conf, nan=np.inf))
    pooled = evaluation.at(iou, float(np.nan_to_num(overall.conf[0], nan=np.inf)))
    objects = np.append(by_class.classes.objects, pooled.tp + pooled.fn)

    table: Table = {"name": Text.of([*data.classes, ""]), "conf": conf}
    for name in RATES:
        table[name] = np.append(getattr(by_class.classes, name), np.array(getattr(pooled, name), float))
    table |= {
        "reachable": np.append(each.reachable, overall.reachable),
        "objects": objects,
        "few_objects": objects < FEW_OBJECTS,
        "fp_per_image": np.append(by_class.classes.fp, pooled.fp) / max(len(data.images), 1),
    }
    if resamples:
        bounds = rate_intervals(by_class, resamples, seed, progress)
        bounds[..., -1] = rate_intervals(pooled, resamples, seed, progress)[..., -1]
        table |= interval_columns(bounds)
    *classes, whole = (row | {"price": price(goal, row)} for row in records(table))
    del whole["name"]
    return {
        "version": THRESHOLDS_VERSION_WITHOUT_NMS if evaluation.nms is None else THRESHOLDS_VERSION,
        "protocol": evaluation.protocol.name,
        "geometry": evaluation.geometry.name,
        **label_figures(data),
        "iou": iou,
        **nms_figures(evaluation),
        "goal": asdict(goal),
        "overall": whole,
        "classes": classes,
        "missed_by": goal_figures(goal, pooled)["missed_by"],  # the classes, at the overall confidence
        "calibration_error": calibration(pooled, pooled.hits.pred, pooled.false_positives).error,
    }


def interval_columns(bounds: Floats) -> Table:
    """Those of `rate_intervals`, as columns such as `recall_low`."""
    return {
        f"{name}_{end}": bounds[j, i] for i, name in enumerate(RATES) for j, end in enumerate(("low", "high"))
    }


def threshold_remark(row: Summary) -> str:
    if row["conf"] is None:
        return "no predictions" if row["objects"] else "no objects"
    remarks = {
        "goal not reached": not row["reachable"],
        _cost(row): row["price"],
        "few objects": row["few_objects"],
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _cost(row: Summary) -> str:
    """The `price` in short."""
    if (row["precision"] or 0) < (row["recall"] or 0):
        return f"costs {per_image(row['fp_per_image'])} FP an image"
    return "misses most objects"


def rate_text(row: Summary, name: str) -> str:
    """`91.2% (88–94)`. Resampling cannot move a rate of 0 or 1, so it gets no interval."""
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return percent(row[name]) + (
        "" if low is None or high is None or low == high else f" ({low * 100:.0f}–{high * 100:.0f})"
    )


def threshold_sentence(result: Summary) -> str:
    row, goal = result["overall"], Goal(**result["goal"])
    if row["conf"] is None:
        return f"No confidence can be chosen: there are {threshold_remark(row)}."
    figures = (
        f"{exact(row['conf'])}: precision {rate_text(row, 'precision')}, recall {rate_text(row, 'recall')}"
    )
    answer = f"For {goal}, use confidence {figures}."
    if not row["reachable"]:
        answer = f"No confidence gives {goal}. The nearest is {figures}."
    classes = sum(bool(each["objects"]) for each in result["classes"])
    return " ".join(filter(None, [answer, row["price"], missed_sentence(result["missed_by"], classes)]))

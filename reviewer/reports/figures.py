"""How figures are named, explained and written for people."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.metrics.outcomes import Outcome

DASH = "–"

# Blue, magenta and gold stay apart under every common kind of colour blindness.
COLOURS = {
    Outcome.TP: "#3d9bff",
    Outcome.FP: "#ff4d8d",
    Outcome.FN: "#ffb000",
    Outcome.IGNORED: "#a8adb7",
    Outcome.SUPPRESSED: "#b394ff",
}
COLOURS_ON_WHITE = {
    Outcome.TP: "#1468d0",
    Outcome.FP: "#cf1660",
    Outcome.FN: "#a36500",
    Outcome.IGNORED: "#6b7280",
    Outcome.SUPPRESSED: "#6a58b0",
}
# For lines that stand for classes or models, and so must not look like an outcome.
SERIES_COLOURS = ("#8b6cf6", "#10a88a", "#e0722f", "#7d8ba1", "#8fae1b", "#b5651d", "#22b2d6", "#c264c9")


def percent(value: float | None) -> str:
    """One decimal. A rate that is nearly perfect, or nearly nothing, is not rounded to look so."""
    if value is None:
        return DASH
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.1%}"


def decimal(value: float | None) -> str:
    return DASH if value is None else f"{value:.3f}"


def signed(value: float | None) -> str:
    return DASH if value is None else f"{value:+.3f}" if value else "0"


def whole(value: float | None) -> str:
    return DASH if value is None else f"{value:,.0f}"


def degrees(value: float | None) -> str:
    return DASH if value is None else f"{value:.1f}°"


def pixels(value: float | None) -> str:
    return DASH if value is None else f"{value:,.1f} px"


def apart(value: float, limit: float) -> tuple[str, str]:
    """Both numbers, with enough digits that the first looks like neither the second nor 0."""
    digits = next((n for n in range(2, 17) if round(value, n) not in (round(limit, n), 0)), 2)
    return f"{value:.{digits}f}", np.format_float_positional(round(limit, digits + 2), min_digits=2)


def per_image(count: float | None) -> str:
    """`58`, `7.7` or `0.042`."""
    if count is None or count >= 10:
        return whole(count)
    return np.format_float_positional(count, 2, fractional=False, trim="-")


def exact(value: float | None) -> str:
    """Every digit, so that a confidence can be typed back in and keep the same predictions."""
    return DASH if value is None else np.format_float_positional(value, min_digits=2)


def five_places(value: float | None) -> str:
    """Rounded down, so that a confidence typed back in loses no prediction."""
    return exact(None if value is None else float(np.floor(value * 1e5 + 1e-6) / 1e5))


def confidence_text(conf: float | Floats, write: Callable[[float], str] = exact) -> str:
    return "per class" if isinstance(conf, np.ndarray) else write(conf)


def map_title(iou: float) -> str:
    """`mAP50` at an IoU of 0.5, and so on."""
    return f"mAP{iou * 100:.4g}"


def distinct_figures(keys: Iterable[str], iou: float) -> list[str]:
    """Without the AP at this IoU, where that is AP50 or AP75 again."""
    return [key for key in keys if key not in ("ap", "map") or iou not in (0.5, 0.75)]


def words(key: str) -> str:
    return key.replace("_", " ")


def _title(key: str) -> str:
    return figure(key).title


@dataclass(frozen=True)
class Figure:
    title: str
    meaning: str = ""
    write: Callable[[Any], str] = str

    @property
    def is_text(self) -> bool:
        return self.write in (str, words, _title)


FIGURES = {
    "name": Figure("Class"),
    "objects": Figure("Objects", "The objects that count: crowds and difficult ones do not.", whole),
    "tp": Figure("TP", "True positives: predictions that match an object of their class.", whole),
    "fp": Figure("FP", "False positives: predictions that match no object.", whole),
    "fn": Figure("FN", "False negatives: objects that no prediction matches.", whole),
    "precision": Figure("Precision", "The share of predictions that are right: TP / (TP + FP).", percent),
    "recall": Figure("Recall", "The share of objects that are found: TP / (TP + FN).", percent),
    "f1": Figure(
        "F1", "The harmonic mean of precision and recall, which is high only when both are.", percent
    ),
    "miss_rate": Figure("Miss rate", "The share of objects that are missed: 1 − recall.", percent),
    "false_alarm_rate": Figure(
        "False-alarm rate", "The share of predictions that are wrong: 1 − precision.", percent
    ),
    "map": Figure(
        "mAP", "The classes' mean average precision at the chosen IoU, over all confidences.", decimal
    ),
    "map50": Figure("mAP50", "The mean average precision at IoU 0.50.", decimal),
    "map75": Figure("mAP75", "The mean average precision at IoU 0.75, which asks for a tight fit.", decimal),
    "map50_95": Figure(
        "mAP50–95", "The mean average precision over ten steps of IoU from 0.50 to 0.95.", decimal
    ),
    "ap": Figure("AP", "The area under the class's precision-recall curve at the chosen IoU.", decimal),
    "ap50": Figure("AP50", "Average precision at IoU 0.50.", decimal),
    "ap75": Figure("AP75", "Average precision at IoU 0.75.", decimal),
    "ap50_95": Figure("AP50–95", "Average precision over ten steps of IoU from 0.50 to 0.95.", decimal),
    "conf": Figure("Confidence", "Predictions that score at least this are kept.", five_places),
    "map_cost": Figure(
        "mAP cost", "How much mAP would rise without this type of error, at any confidence.", decimal
    ),
    "boxes": Figure("Boxes", "", whole),
    "worth": Figure(
        "Worth",
        "How much labelling the image may teach the model, from 0 to 1. Near-duplicates have none.",
        lambda value: DASH if value is None else f"{value:.2f}",
    ),
    "images": Figure("Images", "", whole),
    "count": Figure("Count", "", whole),
    "mean_best_iou": Figure("Best IoU", "The mean of each object's highest IoU with any anchor.", decimal),
    "matched": Figure("Matched", "Objects with an anchor at or above the threshold.", whole),
    "forced_only": Figure("Forced only", "Objects whose only anchor is under the threshold.", whole),
    "forced_share": Figure("Share", "The share of objects that have only a forced anchor.", percent),
    "no_anchor": Figure("No anchor", "Objects that no free anchor overlaps, such as empty boxes.", whole),
    "errors": Figure("Errors", "False positives and false negatives together.", whole),
    "score": Figure("Score", "The model's confidence in the prediction.", decimal),
    "iou": Figure("IoU", "The IoU with its match or, for an error, with its near miss.", decimal),
    "ap_delta": Figure("ΔAP", "This model's AP less that of the model that it is compared with.", signed),
    "standing": Figure("By mAP", "Whether the model is worse than the best by more than chance."),
    "for_goal": Figure("Goal", "Whether the model meets the goal, and which model does so best."),
    "fp_per_image": Figure("FP/image", "The mean number of false positives in an image.", per_image),
    "reason": Figure("Reason", "", words),
    "metric": Figure("Figure", "", _title),
    "a": Figure("A", "The first model.", decimal),
    "b": Figure("B", "The model compared with it.", decimal),
    "delta": Figure("B − A", "The difference between the models.", signed),
    "low": Figure("Low", "The lower end of the difference's 95% interval.", signed),
    "high": Figure("High", "The upper end of the difference's 95% interval.", signed),
    "ap50_95_a": Figure("AP50–95 A", "", decimal),
    "ap50_95_b": Figure("AP50–95 B", "", decimal),
    "ap50_95_delta": Figure("B − A", "", signed),
    "box_iou": Figure("Box IoU", "The mean IoU of the matches' boxes.", decimal),
    "mask_iou": Figure("Mask IoU", "The mean IoU of the matches' masks.", decimal),
    "box_only": Figure(
        "Box only", "Predictions whose box fits an object, though their shape does not.", whole
    ),
    "angle_band": Figure("Angle error", "Between the long sides: up to 90°, or 45° for a near square."),
    "share": Figure("Share", "The share of the matches.", percent),
    "labelled": Figure("Labelled", "How many of the matched objects have this point labelled.", whole),
    "accuracy": Figure("Accuracy", "The share of them in which its own OKS reaches the threshold.", percent),
    "wrong": Figure("Wrong", "Those in which its own OKS is under the threshold.", whole),
    "swapped": Figure(
        "Swapped", "The wrong ones where its twin, of the other side, is predicted there.", whole
    ),
    "distance": Figure("Distance", "The mean distance from the labelled point.", pixels),
}
# Those that speak of the IoU by which predictions are matched.
_BY_SIMILARITY = {"iou", "map", "map50", "map75", "map50_95", "ap", "ap50", "ap75", "ap50_95"}


def figure(key: str, similarity: str = "IoU") -> Figure:
    """`similarity` is what the geometry calls its IoU, such as OKS."""
    found = FIGURES.get(key) or Figure(words(key).capitalize())
    if similarity == "IoU" or key not in _BY_SIMILARITY:
        return found
    title, meaning = (text.replace("IoU", similarity) for text in (found.title, found.meaning))
    return replace(found, title=title, meaning=meaning)

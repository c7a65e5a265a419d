"""The scale of the scores: fractions of 1, percentages, or a model's raw output."""

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import Note
from reviewer.formats.labels import Labels

_LEAST_TOP_PERCENTAGE = 10  # no model's best box scores less


def scores(pred: Labels) -> tuple[Floats | None, list[Note]]:
    """The scores, with percentages as fractions. Raises `InputError` if they may or may not be those."""
    score, spec = pred.columns.score, pred.spec
    if score is None or not len(score) or spec.get("score") == "no-score":
        return None, []
    low, high, scale = float(score.min()), float(score.max()), spec.get("scale")
    if "percent" in spec.given:
        return _as_fractions(pred, score), []
    if scale == "raw-scores" or 0 <= low <= high <= 1:
        return score, []
    possible = low >= 0 and _LEAST_TOP_PERCENTAGE < high <= 100
    if scale == "percent" or (possible and _crowd_below_100(score)):
        template = "Scores reach {high:g}, so they are read as percentages; {option} keeps them as they are."
        return _as_fractions(pred, score), [
            Note("percent-scores", template, high=high, option=spec.asking("raw-scores"))
        ]
    if possible:
        template = "scores run from {low:g} to {high:g}, so they could be percentages or a model's raw scores"
        raise pred.doubt("which-scale", template, [("percent",), ("raw-scores",)], low=low, high=high)
    template = (
        "Scores run from {low:g} to {high:g}. AP needs only their order, but the confidence is compared with "
        "them as they are; {option} reads them as percentages."
    )
    return score, [Note("score-range", template, low=low, high=high, option=spec.asking("percent"))]


def _as_fractions(pred: Labels, score: Floats) -> Floats:
    """A score that was written with a % sign has been divided already."""
    return score / 100 if pred.percent_signs is None else np.where(pred.percent_signs, score, score / 100)


def _crowd_below_100(score: Floats) -> bool:
    """Percentages run up against 100. Raw scores thin out, and only a stray one lands just under it."""
    upper_half, top_quarter = (score >= 50).sum(), (score >= 75).sum()
    return bool(score.max() >= 90 and top_quarter >= max(upper_half / 5, min(len(score), 2)))

"""A review as tables and figures."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.core.spreadsheet import BOX_COLUMNS, CELL_CHARACTERS, continued
from reviewer.reports.columns import Table, Text, cell, xywh_columns
from reviewer.review.judging.review import Review
from reviewer.review.storage.verdict_files import entry_for_row
from reviewer.review.verdicts import VERDICTS, BoxKey, Entry, Side


def verdict_counts(review: Review) -> dict[str, int]:
    """How many there are of each verdict on a box, and how many entries no longer fit."""
    given = Counter(effect.entry.verdict for effect in review.effects if not effect.problem)
    return {str(verdict): given[verdict] for verdict in VERDICTS} | {"unfit": len(review.unfit)}


def _shape_columns(texts: Sequence[str], which: Ints, cell_size: int) -> Table:
    """As many as the longest needs, which may be none."""
    starts = range(0, max(map(len, texts), default=0), cell_size)
    return {
        continued("fixed_shape", nth): Text([text[start : start + cell_size] for text in texts], which)
        for nth, start in enumerate(starts)
    }


def _said(entries: Sequence[Entry], which: Ints, cell_size: int = CELL_CHARACTERS) -> Table:
    """The columns that hold what was said. `which` gives each row's position in `entries`."""
    fixed = np.array([entry.fixed_box or [np.nan] * 4 for entry in entries]).reshape(-1, 4)[which]
    return {
        "verdict": Text([entry.verdict for entry in entries], which),
        "fixed_class": Text([entry.fixed_class for entry in entries], which),
        **xywh_columns(fixed, "fixed_"),
        **_shape_columns([entry.fixed_shape for entry in entries], which, cell_size),
        "note": Text([entry.note for entry in entries], which),
    }


def verdict_table(review: Review, cell_size: int = CELL_CHARACTERS) -> Table:
    """Every entry, those that no longer fit too. It reads back the same with any model and thresholds."""
    effects = review.effects
    entries, keys = [effect.entry for effect in effects], [effect.entry.key for effect in effects]
    boxes = np.array([[np.nan] * 4 if key.side == "image" else key.xywh for key in keys]).reshape(-1, 4)
    return {
        "image": Text.of([key.image for key in keys]),
        "class": Text.of([key.label for key in keys]),
        "side": Text.of([key.side for key in keys]),
        **xywh_columns(boxes),
        "copy": Text.of([key.copy for key in keys]),
        **_said(entries, np.arange(len(effects)), cell_size),
        **({"tags": Text.of(tags)} if any(tags := [", ".join(entry.tags) for entry in entries]) else {}),
        "problem": Text.of([str(effect.problem or "") for effect in effects]),
        "evidence": Text.of([entry.evidence.to_json() if entry.evidence else "" for entry in entries]),
    }


def _maybe_judged(image: Ints, x: Floats, review: Review) -> list[int]:
    """The rows that share their image and left edge with a box that has an entry. Most rows do not."""
    data, effects = review.data, review.effects
    sides = (data.objects, [e.obj for e in effects]), (data.predictions, [e.pred for e in effects])
    judged = {(side.image[row], side.xywh[row, 0]) for side, rows in sides for row in rows if row >= 0}
    near = np.flatnonzero(np.isin(image, [effect.image for effect in effects]))
    keys = zip(image[near].tolist(), x[near].tolist(), strict=True)
    return [row for row, key in zip(near.tolist(), keys, strict=True) if key in judged]


def with_verdicts(boxes: Table, review: Review | None, progress: Progress = no_progress) -> Table:
    """Without a review, or where its verdicts are applied to the boxes, the `verdict` column is empty."""
    images = boxes["image"]
    assert isinstance(images, Text)
    entries, which = [Entry(BoxKey("", "image"))], np.zeros(len(images), int)
    if review is None or not review.entries or review.original is not review:
        return boxes | {"verdict": _said(entries, which)["verdict"]}
    rows = _maybe_judged(images.codes, np.asarray(boxes["x"]), review)
    for row in reported(rows, "Adding the verdicts", progress):
        label, outcome, iou, score, *xywh = (
            cell(boxes[name], row) for name in ("class", "outcome", "iou", "score", *BOX_COLUMNS)
        )
        side: Side = "object" if outcome == "FN" else "prediction"
        key = review.lookup.image_key(images.codes[row])._replace(side=side, label=label, xywh=tuple(xywh))
        if entry := entry_for_row(review, key, outcome, iou or 0, score):
            which[row] = len(entries)
            entries.append(entry)
    return boxes | _said(entries, which)

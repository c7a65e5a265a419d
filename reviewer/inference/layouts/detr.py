"""DETR's outputs: for each query, a logit for each class, and a box in fractions by its centre and size."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.inference.detections import LEAST_SCORE, MOST_DETECTIONS, Detections, from_centres
from reviewer.inference.identity import config_files
from reviewer.inference.layouts.layout import Layout, Outputs, Trial, numbered_names, which_output
from reviewer.inference.preparation import Scaling, Size

_WITH_SOFTMAX = ("detr", "table-transformer", "yolos")  # Hugging Face's model types
_READINGS = ["detr-softmax", "detr-sigmoid"]


def recognise(trial: Trial) -> Layout | None:
    tables = {name: each for name, each in trial.outputs.items() if each.ndim == 3 and each.dtype.kind == "f"}
    fours = [name for name, each in tables.items() if each.shape[2] == 4]
    if not fours:
        return None
    boxes = max(reversed(fours), key=lambda name: "box" in name.lower() or name == "dets")
    rest = [
        name for name, each in tables.items() if name != boxes and each.shape[1] == tables[boxes].shape[1]
    ]
    logits = next((name for name in rest if "logit" in name.lower()), rest[0] if len(rest) == 1 else None)
    if logits is None or np.abs(tables[boxes]).max(initial=0) > 1.5:
        return None
    if "logit" not in logits.lower() and tables[logits].min(initial=0) >= 0:  # they are scores already
        return None
    config, processor = map(_read, config_files(trial.path))
    softmax = _has_no_object_class(trial, tables[logits][0], config)
    layout = Layout(
        f"DETR with {'softmax' if softmax else 'sigmoid'} scores",
        partial(_decode, logits, boxes, softmax),
        numbered_names(config.get("id2label") or trial.metadata.get("names")),
        resize=None if trial.any_size else "stretch",
        likely_resizes=("shortest", "stretch"),
        resampling="antialiased",
    )
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):  # then the user is asked
        return _as_configured(layout, processor)
    return layout


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _has_no_object_class(trial: Trial, logits: NDArray[Any], config: dict[str, Any]) -> bool:
    """In a grey picture, such a class wins most queries. Without one, hardly a logit is above 0."""
    if trial.stated in _READINGS:
        return trial.stated == "detr-softmax"
    if "model_type" in config or logits.shape[1] == 1:
        return config.get("model_type") in _WITH_SOFTMAX
    last_wins, positive = logits.argmax(axis=1) == logits.shape[1] - 1, logits.max(axis=1) > 0
    if (last_wins & positive).mean() > 0.5:
        return True
    if (~last_wins & ~positive).mean() > 0.5:
        return False
    raise which_output(trial.path, _READINGS)


def _as_configured(layout: Layout, processor: dict[str, Any]) -> Layout:
    size = processor["size"]
    if isinstance(size, int):
        size = {"shortest_edge": size, "longest_edge": processor.get("max_size")}
    factor = float(processor.get("rescale_factor", 1 / 255)) if processor.get("do_rescale", True) else 1
    normal = processor.get("do_normalize", True)
    mean, deviation = (processor["image_mean"], processor["image_std"]) if normal else (0, 1)
    mean, deviation = (tuple(np.broadcast_to(each, 3) / factor) for each in (mean, deviation))
    layout = replace(layout, scaling=Scaling(mean, deviation), binding=True)
    if "width" in size:
        return replace(layout, size=(int(size["width"]), int(size["height"])), resize="stretch")
    side = int(size["shortest_edge"])
    return replace(layout, size=(side, side), resize="shortest", longest=int(size.get("longest_edge") or 0))


def _decode(logits: str, boxes: str, softmax: bool, outputs: Outputs, size: Size) -> Detections:
    values = outputs[logits][0].astype(float)
    if softmax:
        shares = np.exp(values - values.max(axis=1, keepdims=True))
        scores = (shares / shares.sum(axis=1, keepdims=True))[:, :-1]
        query, label = np.arange(len(scores)), scores.argmax(axis=1)
    else:  # a query may count for several classes
        scores = np.exp(-np.logaddexp(0, -values))
        best = np.argsort(-scores, axis=None, kind="stable")[:MOST_DETECTIONS]
        query, label = np.divmod(best, scores.shape[1])
    found = Detections(from_centres(outputs[boxes][0][query]), scores[query, label], label)
    return found.take(found.score > LEAST_SCORE).moved(size)

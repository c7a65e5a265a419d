"""The figures of `evaluate --json`, which every other report repeats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.wording import as_flag, counted
from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table, Text, records
from reviewer.reports.labels_used import label_figures
from reviewer.reports.tables import class_table

Summary = dict[str, Any]

POOLED = ("tp", "fp", "fn", "precision", "recall", "f1", "miss_rate", "false_alarm_rate")
STANDARD_MAPS = ("map50", "map75", "map50_95")

SIDE_BY_SIDE = ("tp", "fp", "fn", "precision", "recall", "f1", "map", "map50_95")  # original and reviewed


def headline(evaluation: Evaluation, point: OperatingPoint, labels: Ints | None = None) -> Summary:
    """The counts, rates and mAPs of some classes together, or of all."""
    totals, chosen = point.classes.pooled(labels), slice(None) if labels is None else labels
    aps = {"ap": point.ap, **evaluation.class_ap}
    maps = {f"m{key}": defined_mean(values[chosen]) for key, values in aps.items()}
    return {name: getattr(totals, name) for name in POOLED} | maps


def note_records(notes: Iterable[Note]) -> list[Summary]:
    return [{"code": note.code, "message": note.worded(as_flag)} for note in notes]


def nms_figures(evaluation: Evaluation) -> Summary:
    """The NMS that was applied, and how many predictions it suppressed at any score."""
    suppressed = evaluation.suppression.count if evaluation.suppression else 0
    return {"nms": evaluation.nms, "nms_any_class": evaluation.nms_any_class, "suppressed": suppressed}


def nms_notes(evaluation: Evaluation) -> list[Note]:
    return [evaluation.suppression.note] if evaluation.suppression else []


def input_notes(evaluation: Evaluation) -> list[Note]:
    """For a result that leaves out the evaluation's other notes."""
    return [*evaluation.data.notes, *evaluation.geometry.notes, *nms_notes(evaluation)]


def named_notes(names: Sequence[str], each: Sequence[Sequence[Note]]) -> list[Note]:
    """Each model's notes as one list. One that is not true of them all says whose it is."""
    notes = [
        note
        if all(note in others for others in each)
        else Note(note.code, "{name}: {note}", repair=note.repair, name=name, note=note)
        for name, own in zip(names, each, strict=True)
        for note in own
    ]
    return list(dict.fromkeys(notes))


def _official(evaluation: Evaluation) -> Summary:
    """The protocol's own summary, if it has one."""
    name = evaluation.protocol.name
    own = {"coco": evaluation.coco_summary, "lvis": evaluation.lvis_summary}
    return {name: own[name]()} if name in own else {}


def summary(evaluation: Evaluation, point: OperatingPoint) -> Summary:
    return {
        "protocol": evaluation.protocol.name,
        "geometry": evaluation.geometry.name,
        **label_figures(evaluation.data),
        "iou": point.iou,
        "conf": None if isinstance(point.conf, np.ndarray) else point.conf,
        "max_dets": evaluation.max_dets,
        **nms_figures(evaluation),
        **evaluation.sizes._asdict(),
        **headline(evaluation, point),
        **_official(evaluation),
        "classes": records(class_table(evaluation, point)),
        "errors": point.errors,
        "notes": note_records(evaluation.notes),
    }


def flattened(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value, under a dotted name such as `errors.fp.duplicate`. Lists are left out."""
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value


def settings(data: Dataset) -> Summary:
    """The files and options that the dataset was read with."""
    return {name: str(value) for name, value in vars(data.source).items() if value} if data.source else {}


def sizes_text(evaluation: Evaluation) -> str:
    sizes = evaluation.sizes
    objects, predictions = counted(sizes.objects, "object"), counted(sizes.predictions, "prediction")
    if sizes.ignored_objects:
        objects += f" ({sizes.ignored_objects:,} ignored)"
    if evaluation.suppression:
        predictions += f" ({sizes.suppressed:,} suppressed)"
    return f"{counted(sizes.images, 'image')}, {objects}, {predictions}"


def matched_text(evaluation: Evaluation) -> str:
    """`masks`, say. It is empty for data that has only boxes, where that goes without saying."""
    has_shapes = evaluation.data.objects.shapes or evaluation.data.predictions.shapes
    return GEOMETRIES[evaluation.geometry.name].lower() if has_shapes else ""


def similarity_text(evaluation: Evaluation) -> str:
    """What the threshold is a threshold of, such as `IoU`, `mask IoU` or `OKS`."""
    geometry = evaluation.geometry
    is_clear = geometry.similarity != "IoU" or not matched_text(evaluation)
    return geometry.similarity if is_clear else f"{geometry.name} IoU"


def key_value_table(figures: Summary) -> Table:
    rows = [*flattened(figures), *((f"note.{note['code']}", note["message"]) for note in figures["notes"])]
    values = ["" if value is None else str(value) for _, value in rows]
    return {"metric": Text.of([name for name, _ in rows]), "value": Text.of(values)}

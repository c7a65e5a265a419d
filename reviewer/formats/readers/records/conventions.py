"""Applying a producer's conventions for boxes, classes and crowds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.formats.labels import Category, Labels
from reviewer.formats.readers.records.producers import Producer
from reviewer.formats.readers.shared.coding import cell_text, coded, text_column
from reviewer.formats.readers.shared.packing import new_codes

ObjectField = Callable[[str], Any]  # from a field that the producer names to an array with a row for each box

# Detectron2's `BoxMode`, as a number or by name.
_LAYOUT_OF_MODE = {"0": "xyxy", "1": "xywh", "BoxMode.XYXY_ABS": "xyxy", "BoxMode.XYWH_ABS": "xywh"}
_ROTATED_MODES = ("4", "BoxMode.XYWHA_ABS")


def as_producer_means(
    labels: Labels,
    producer: Producer,
    field: ObjectField,
    names: Mapping[str, str],
    long_boxes: Floats | None,
) -> Labels:
    """`names` holds the names that the file gives to class ids. See `with_long_boxes` for the last."""
    columns = labels.choices[0]
    columns = replace(columns, layout=columns.layout or producer.layout, units=producer.units)
    if producer.box_mode and len(labels):
        modes = text_column(field(producer.box_mode).tolist())
        rotated = np.isin(modes.values, _ROTATED_MODES)
        layouts = np.where(rotated, "xywh", [_LAYOUT_OF_MODE.get(mode, "") for mode in modes.values])
        template = "bbox_mode must be 0 (corners), 1 (left, top, width, height) or 4 (rotated)"
        labels.refuse((layouts == "")[modes.rows], "bad-box-mode", template)
        has_angle = long_boxes is not None and ~np.isnan(long_boxes[:, 4])
        template = "a box has 5 numbers if its bbox_mode is 4, and otherwise 4"
        labels.refuse(rotated[modes.rows] != has_angle, "box-length", template)
        if len(set(layouts)) > 1:
            corners = (layouts == "xyxy")[modes.rows]
            columns.numbers[corners, 2:] -= columns.numbers[corners, :2]
        columns = replace(columns, layout=str(layouts[0]) if len(set(layouts)) == 1 else "xywh")
    labels = replace(labels, choices=[columns])
    if long_boxes is not None and len(labels):
        from reviewer.formats.readers.records.long_boxes import with_long_boxes

        labels = with_long_boxes(labels, long_boxes, producer)

    if names:
        used = [each.text for each in labels.classes]
        texts = dict.fromkeys([*used, *(names if labels.spec.truth else ())])
        labels = replace(labels, classes=[Category.of(text, names.get(text)) for text in texts])
    if producer.class_id:
        _, firsts = np.unique(labels.label, return_index=True)
        ids = map(cell_text, field(producer.class_id)[firsts])
        listed = zip(ids, labels.label[firsts].tolist(), strict=True)
        labels = replace(labels, names={key: labels.classes[label].text for key, label in listed if key})
    if not labels.spec.truth:
        return replace(labels, numbering=producer.numbering)
    return _with_crowds(labels, producer, field)


def _with_crowds(labels: Labels, producer: Producer, field: ObjectField) -> Labels:
    flags = [] if labels.crowd is None else [labels.crowd]
    for written in producer.crowd.split():
        column = field(written)
        if column.dtype == object:
            column = np.array([cell_text(each).lower() in ("1", "true", "yes") for each in column], bool)
        flags.append(column > 0)
    if any(stands_for := [producer.crowd_classes.get(each.text) for each in labels.classes]):
        flags.append(np.array([name is not None for name in stands_for])[labels.label])
        classes = new_codes()
        pairs = zip(stands_for, labels.classes, strict=True)
        merged = coded([Category.of(name) if name else each for name, each in pairs], classes)
        labels = replace(labels, classes=list(classes), label=merged[labels.label])
    return replace(labels, crowd=np.logical_or.reduce(flags)) if flags else labels

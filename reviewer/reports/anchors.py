"""Anchor coverage as tables, for the panel, the terminal, JSON and CSV alike."""

from itertools import pairwise

import numpy as np

from reviewer.anchors.coverage import Assignment, Coverage
from reviewer.anchors.rule import Matches
from reviewer.anchors.sets import AnchorSet
from reviewer.anchors.targets import encode
from reviewer.core.arrays import Ints, ratio
from reviewer.core.geometry import to_corners
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.outcomes import Outcome
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table, Text, from_records, records, xywh_columns

BANDS = np.arange(11) / 10  # of best-anchor IoU
_SIDES = (16, 32, 64, 128, 256, 512)
_MOST_TARGETS = 20_000_000
_FEW_PER_SHAPE = 10

Groups = Text  # the groups' names, and the group of each object of a `Coverage`


def as_one(coverage: Coverage, name: str = "all") -> Groups:
    return Groups([name], np.zeros(len(coverage), np.intp))


def by_class(coverage: Coverage) -> Groups:
    return Groups(coverage.data.classes, coverage.label)


def by_size(coverage: Coverage) -> Groups:
    """By the square root of the area after resizing, which is what anchor sizes are measured in."""
    names = [f"{low} to {high} px" for low, high in pairwise((0, *_SIDES))] + [f"from {_SIDES[-1]} px"]
    return Groups(names, np.digitize(coverage.xywh[:, 2:].prod(axis=1), np.square(_SIDES)))


def by_best_iou(coverage: Coverage) -> Groups:
    names = [f"{low:.1f} to {high:.1f}" for low, high in pairwise(BANDS)]
    return Groups(names, np.digitize(coverage.best_iou, BANDS[1:-1]))


GROUPINGS = {"overall": as_one, "classes": by_class, "sizes": by_size, "best_iou": by_best_iou}


def group_table(
    coverage: Coverage,
    groups: Groups,
    iou: float,
    point: OperatingPoint | None = None,
    among: Ints | None = None,
) -> Table:
    """A row for each group. `point` adds the model's recall, and `among` keeps only these objects."""
    which = slice(None) if among is None else among
    codes, count = groups.codes[which], len(groups.names)
    fits = np.bincount(codes * len(Assignment) + coverage.fit(iou)[which], minlength=count * len(Assignment))
    by_fit = fits.reshape(count, len(Assignment))
    objects = by_fit.sum(axis=1)
    table: Table = {
        "name": Text.of(groups.names),
        "objects": objects,
        "mean_best_iou": ratio(np.bincount(codes, coverage.best_iou[which], count), objects),
        **{fit.name.lower(): by_fit[:, fit] for fit in Assignment},
        "forced_share": ratio(by_fit[:, Assignment.FORCED_ONLY], objects),
    }
    if point is not None:
        found = point.object_outcome[coverage.rows[which]] == Outcome.TP
        table["recall"] = ratio(np.bincount(codes[found], minlength=count), objects)
    return table


def comparison_table(before: Coverage, after: Coverage, iou: float, among: Ints | None = None) -> Table:
    sides = {"current": before, "suggested": after}
    tables = (group_table(side, as_one(side, name), iou, among=among) for name, side in sides.items())
    return from_records([records(table)[0] for table in tables])


def suggestion_notes(after: Coverage) -> list[Note]:
    shapes = sum(level.count for level in after.anchors.levels)
    if len(after) >= _FEW_PER_SHAPE * shapes:
        return []
    return [
        Note(
            "anchors-few-objects",
            "{objects:# object is|# objects are} few for {shapes:# shape|# shapes}: "
            "expect a smaller gain on new images.",
            objects=len(after),
            shapes=shapes,
        )
    ]


def shape_lines(anchors: AnchorSet) -> list[str]:
    """`Stride 8: 32×32  46×22`"""
    return [
        f"Stride {level.stride}: " + "  ".join(f"{width:.0f}×{height:.0f}" for width, height in shapes)
        for level, shapes in zip(anchors.levels, anchors.shapes, strict=True)
    ]


def _naming(coverage: Coverage, which: Ints) -> Table:
    return {
        "image": Text(coverage.data.images.names, coverage.image[which]),
        "class": Text(coverage.data.classes, coverage.label[which]),
        "object": coverage.rows[which],
    }


def object_table(coverage: Coverage, iou: float) -> Table:
    return {
        **_naming(coverage, np.arange(len(coverage))),
        **xywh_columns(coverage.data.objects.xywh[coverage.rows]),
        "input_width": coverage.xywh[:, 2],
        "input_height": coverage.xywh[:, 3],
        "best_iou": coverage.best_iou,
        "own_iou": coverage.own_iou,
        "fit": Text([fit.name.lower() for fit in Assignment], coverage.fit(iou)),
    }


def target_table(coverage: Coverage, iou: float, progress: Progress = no_progress) -> Table:
    """A row for each positive anchor. Its box is in pixels of the detector's input."""
    parts: list[Matches] = []
    for chunk in coverage.chunks(256, "Finding positive anchors", progress):
        parts.append(coverage.assigned(chunk, iou))
        if sum(map(len, parts)) > _MOST_TARGETS:
            raise InputError(
                "too-many-targets",
                "over {most:,} anchors are positive at IoU {iou:g}; raise the threshold",
                most=_MOST_TARGETS,
                iou=iou,
            )
    pairs = Matches.concat(parts)
    boxes = coverage.grid.boxes(coverage.image[pairs.obj], pairs.anchor)
    offsets = encode(to_corners(coverage.xywh[pairs.obj]), to_corners(boxes))
    return {
        **_naming(coverage, pairs.obj),
        "anchor": pairs.anchor,
        "iou": pairs.iou,
        "forced": pairs.iou < iou,
        **xywh_columns(boxes, "anchor_"),
        **{name: offsets[:, i] for i, name in enumerate(("dx", "dy", "dw", "dh"))},
    }

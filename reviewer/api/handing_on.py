"""Planning the exports that are no dataset: a labelling tool's import, crops, and a list of files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reviewer.api.corrected_splits import Picked, ReviewedSplit
from reviewer.api.project import Project
from reviewer.api.review.applied import at_same_point
from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.exporting.destination import source_folders
from reviewer.exporting.handoff.crops import plan_crops
from reviewer.exporting.handoff.lists import plan_list
from reviewer.exporting.handoff.share import Share
from reviewer.exporting.handoff.tools import TOOLS, plan_tool
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.writers.revision import Revision
from reviewer.metrics.errors.reasons import explain
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.review.judging.labelled import undecided
from reviewer.review.judging.review import Review


def plan_handoff(
    project: Project,
    model: int,
    point: OperatingPoint,
    format: str,
    wanted: Mapping[ReviewedSplit, Collection[str]],
    picked: Mapping[ReviewedSplit, Picked],
    pictures: str,
    notes: Sequence[Note],
    progress: Progress,
) -> ExportPlan:
    """`wanted` has the names of each split's images. Where no boxes are `picked`, all labels are."""
    if format == "crops-by-reason":
        if project.mode != "scored":
            raise InputError(
                "no-reasons", "crops have reasons only where predictions are scored against labels"
            )
        picked = picked or dict.fromkeys(wanted, Picked(point, point.boxes(Outcome.FP, Outcome.FN)))
    shares = []
    for split, names in wanted.items():
        share = _share(split, names, point, picked.get(split))
        if format in TOOLS and split.is_open and project.mode != "labels":
            share = _with_pre_labels(share, split.review, project, model, point)
        shares.append(replace(share, split=split.corrected.name if len(wanted) > 1 else ""))
    if not any(len(share.images) for share in shares):
        raise InputError("nothing-to-export", "no image is left to export")
    if format in TOOLS:
        plan = plan_tool(format, shares, project.names[model], progress)
        plan = replace(plan, pictures={}, write_more=None, more_bytes=0) if pictures == "none" else plan
    elif format == "list":
        plan = plan_list(shares, progress)
    else:
        plan = plan_crops(shares, format == "crops-by-reason", progress)
    if len(wanted) == 1 and not picked and len(project.splits(progress).distinct) > 1:
        template = "Only the split that is open is exported: {name}."
        notes = [Note("one-split", template, name=next(iter(wanted)).corrected.name), *notes]
    sources = source_folders(point.data, *(share.data for share in shares), adds_pictures=bool(plan.pictures))
    reviews = [file for split in wanted for file in split.corrected.reviews]
    return replace(
        plan, notes=[*notes, *plan.notes], link=pictures == "link", sources=sources, reviews=reviews
    )


def _places(names: Sequence[str], among: Sequence[str]) -> Ints:
    places = {name: place for place, name in enumerate(among)}
    return np.array([places[name] for name in names], np.intp)


def _share(
    split: ReviewedSplit, names: Collection[str], point: OperatingPoint, picked: Picked | None
) -> Share:
    revision = split.corrected.revision
    data = revision.data
    if split.is_open:  # its predictions keep their rows
        found, classes = point.data.predictions, list(dict.fromkeys([*data.classes, *point.data.classes]))
        image, label = (
            _places(point.data.images.names, data.images.names),
            _places(point.data.classes, classes),
        )
        found = replace(found, image=image[found.image], label=label[found.label])
        data = replace(data, classes=classes, predictions=found)
    images = np.array([row for row, name in enumerate(data.images.names) if name in names], np.intp)
    outcomes = reasons = None
    if picked:
        at, boxes = picked
        rows = _corrected_rows(at.data, boxes.objects, revision)
        boxes = Selection(boxes.predictions, boxes.objects[rows >= 0])
        if at.data.mode == "scored":
            outcomes, reasons = (
                boxes.column(at.object_outcome, at.prediction_outcome),
                explain(at, boxes).reason,
            )
        boxes = Selection(boxes.predictions, rows[rows >= 0])
    else:
        offered = undecided(
            split.review, np.sort(point.used if data.load_info.unlabelled else point.used[:0])
        )
        boxes = Selection(offered, np.arange(len(data.objects)))
    kept = np.isin(boxes.column(data.objects.image, data.predictions.image), images)
    outcomes, reasons = (None if each is None else each[kept] for each in (outcomes, reasons))
    return Share(data, images, boxes.where(kept), outcomes=outcomes, reasons=reasons)


def _corrected_rows(shown: Dataset, rows: Ints, revision: Revision) -> Ints:
    """Of some objects on show, which may be corrected already, among the corrected labels. -1 if removed."""

    def keys(data: Dataset, rows: Ints) -> list[tuple[object, ...]]:
        objects = data.objects
        columns = (each[rows].tolist() for each in (objects.image, objects.label, objects.xywh))
        return [(data.images.names[i], data.classes[c], *xywh) for i, c, xywh in zip(*columns, strict=True)]

    if not len(rows):
        return rows
    kept, every = np.flatnonzero(revision.origin >= 0), np.arange(len(revision.origin))
    places = dict(zip(keys(revision.original, revision.origin[kept]), kept.tolist(), strict=True))
    places.update(zip(keys(revision.data, every), every.tolist(), strict=True))
    return np.array([places.get(key, -1) for key in keys(shown, rows)], np.intp)


def _undecided(review: Review, project: Project, model: int, point: OperatingPoint) -> Ints:
    """The predictions that reach the confidence, and that a review has not settled."""
    if point.data.whole is not None:  # the review is of the whole truth, which has no predictions
        review = Review(project.with_original_labels().models[model].data).updated(review.entries.values())
    return undecided(review, np.sort(point.used))


def _with_pre_labels(
    share: Share, review: Review, project: Project, model: int, point: OperatingPoint
) -> Share:
    data = share.data
    predicted = _undecided(review, project, model, point)
    predicted = predicted[np.isin(data.predictions.image[predicted], share.images)]
    if review.corrections or point.data.objects is not review.data.objects:
        point = at_same_point(project.models[model].but(data=data), point, project.setup.conf)
    # On a checked image, the labels are complete.
    is_new = (point.matched_object[predicted] < 0) & ~review.checked[data.predictions.image[predicted]]
    labelled = review.checked if project.mode == "unlabelled" else None
    return replace(share, predicted=predicted, unmatched=predicted[is_new], labelled=labelled)

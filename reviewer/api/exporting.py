"""Planning an export: what it will hold, and what its format cannot. The window and the command share it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

from reviewer.api.corrected_splits import Picked, ReviewChoice, ReviewedSplit, labelled_split, reviewed_splits
from reviewer.api.project import Project
from reviewer.api.where import Conditions, Where
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath, as_path
from reviewer.exporting.dataset.planning import CorrectedSplit, Pictures, plan_dataset
from reviewer.exporting.handoff import HANDOFF_FORMATS, WITH_PREDICTIONS
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.metrics.choices import check_choice
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.subset import Subset
from reviewer.review.judging.review import Review


def default_format(project: Project) -> str:
    """The truth's own, or else COCO."""
    return project.models[0].data.load_info.gt_family or "coco"


def plan_export(
    project: Project,
    *,
    format: str | None = None,
    subset: Subset | None = None,
    where: Conditions = (),
    model: int = 0,
    point: OperatingPoint | None = None,
    review: Review | None = None,
    pictures: Pictures = "copy",
    every_split: bool = True,
    reviews: bool = True,
    verdicts: Iterable[StrPath] = (),
    apply_class_map: bool = True,
    without_leaked: bool = False,
    without_repeated: bool = False,
    renumber: bool = False,
    process: bool = False,
    progress: Progress = no_progress,
) -> ExportPlan:
    """Nothing is written until `plan.write(folder)`. Most keywords are those of `reviewer.export`.

    `subset` is of the model's data. `point` and `review` are by default the project's own.
    With `process`, another process makes the label files, so that a window stays responsive.
    """
    format = format or default_format(project)
    check_choice("format", format, [*LABEL_FORMATS, *HANDOFF_FORMATS])
    check_choice("pictures", pictures, get_args(Pictures))
    if reviews and project.review.error:
        raise project.review.error
    query = Where(where)
    choice = ReviewChoice(
        review or project.review.reviews[model], reviews, [as_path("verdicts", each) for each in verdicts]
    )
    # Outcomes, and so what is on show, are of the one split that the predictions are for.
    only_open = not every_split or subset is not None or (bool(query.values) and project.mode != "labels")
    only_open |= format in WITH_PREDICTIONS and project.mode == "scored"
    is_dataset = format in LABEL_FORMATS
    if not (is_dataset or apply_class_map):
        template = "predictions and labels are paired by the class map, so {format} always applies it"
        raise InputError("options-clash", template, format=format)
    if project.mode == "unlabelled":
        splits = [labelled_split(project, choice, point or project.point(model), progress, is_dataset)]
    else:
        splits = reviewed_splits(project, choice, only_open, apply_class_map, progress)
    exported = [each for each in splits if each.is_open or not only_open]

    wanted = {each: frozenset(each.corrected.revision.data.images.names) for each in exported}
    picked: dict[ReviewedSplit, Picked] = {}
    if subset is not None:
        picked = dict.fromkeys(exported, Picked(point or project.point(model), subset.boxes))
        names = project.models[model].data.images.names
        wanted = {each: own & {names[row] for row in subset.images.tolist()} for each, own in wanted.items()}
    if query.values:
        for each in exported:
            at, found = _found_where(query, project, model, point, each, progress)
            wanted[each] &= {at.data.images.names[row] for row in found.images.tolist()}
            picked[each] = Picked(at, found.boxes)
        query.check()
    title = ", ".join(filter(None, [subset.title if subset else "", query.title]))
    if not any(wanted.values()):
        raise InputError("nothing-to-export", "no labelled image is in the selection {title}", title=title)

    notes = [note for each in exported for note in each.notes]
    if (without_leaked or not only_open) and project.mode != "unlabelled":
        notes = [*_on_other_splits(project, progress), *notes]
    left_out: dict[ReviewedSplit, dict[str, str]] = {}
    if without_leaked or without_repeated:
        from reviewer.api.export_twins import left_out_twins

        left_out, more = left_out_twins(project.audit(progress), wanted, without_leaked, without_repeated)
        notes += more
    if not is_dataset:
        from reviewer.api.handing_on import plan_handoff

        kept = {each: own - left_out.get(each, {}).keys() for each, own in wanted.items()}
        point = point or project.point(model)
        return plan_handoff(project, model, point, format, kept, picked, pictures, notes, progress)
    chosen: Sequence[CorrectedSplit] = [
        replace(each.corrected, wanted=wanted.get(each, frozenset()), left_out=left_out.get(each, {}))
        for each in splits
    ]
    return plan_dataset(
        chosen,
        format,
        pictures=pictures,
        renumber=renumber,
        selection=title,
        notes=notes,
        process=process,
        progress=progress,
    )


def _on_other_splits(project: Project, progress: Progress) -> Sequence[Note]:
    """One that is absent is worth a note. Without one that is merely faulty, the dataset would be wrong."""
    notes = project.splits(progress).notes
    for note in notes:
        if note.code == "unreadable-split":
            template, remedy = "the split {split} cannot be read: {error}", "Mend it, or export one {@split}"
            raise InputError(note.code, template, remedy=remedy, **note.values)
    return notes


def _found_where(
    query: Where,
    project: Project,
    model: int,
    point: OperatingPoint | None,
    split: ReviewedSplit,
    progress: Progress,
) -> tuple[OperatingPoint, Subset]:
    """Labels alone are taken as corrected. With predictions, boxes are as `evaluate` finds them."""
    review = split.review
    if project.mode == "labels":
        plain = replace(project.setup, sources=(), thresholds=None, model_thresholds=(), review=None)
        project, model, point = Project([review.data], plain).with_corrected_labels(review), 0, None
    elif review.data.whole is not project.models[model].data.whole:  # only the predicted images are evaluated
        review = Review(project.review.reviews[model].data).updated(review.entries.values())
    point = point or project.point(model)
    return point, query.subset(project, model, point, project.review_of(model, review), progress)

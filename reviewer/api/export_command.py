"""The `export` command as a function. Like those of `commands`, it is quick to import."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Unpack

from reviewer.api.opening import Pred, ProjectOptions, check_keywords, project_of
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath, as_path

if TYPE_CHECKING:
    from reviewer.api.project import Project
    from reviewer.api.results.export import ExportResult
    from reviewer.api.where import Conditions
    from reviewer.core.dataset import Dataset


def export(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    to: StrPath,
    format: str | None = None,
    where: "Conditions" = (),
    pictures: Literal["copy", "link", "none"] = "copy",
    review: StrPath | None = None,
    reviews: bool = True,
    verdicts: StrPath | Iterable[StrPath] = (),
    apply_class_map: bool = True,
    without_leaked: bool = False,
    without_repeated: bool = False,
    renumber: bool = False,
    dry_run: bool = False,
    progress: Progress = no_progress,
    **options: Unpack[ProjectOptions],
) -> "ExportResult":
    """Writes a dataset that trains as it is into the new folder `to`: every split, with its review applied.

    >>> reviewer.export("data.yaml", to="coco", format="coco")
    >>> reviewer.export("data.yaml", "predictions.json", to="missed", where=["class=cat", "outcome=FN"])

    `split` exports one split alone. With `dry_run`, the result says what would be written.
    """
    from reviewer.exporting.destination import check_folder
    from reviewer.formats.io.files import check_file

    check_keywords(options, ProjectOptions)
    check_folder(folder := as_path("to", to))
    if review is not None:
        check_file(as_path("review", review))
        if not reviews:
            raise InputError("options-clash", "{@review} names a review, though reviews are turned off")
    project = _opened(gt, pred, {**options, "review": review}, progress)

    from reviewer.api.exporting import plan_export
    from reviewer.api.results.export import ExportResult

    if project.setup.review:  # it may remember a confidence for each class
        project.class_confs |= project.review.class_confs
    plan = plan_export(
        project,
        format=format,
        where=where,
        pictures=pictures,
        every_split=not options.get("split"),
        reviews=reviews,
        verdicts=[verdicts] if isinstance(verdicts, str | PathLike) else verdicts,
        apply_class_map=apply_class_map,
        without_leaked=without_leaked,
        without_repeated=without_repeated,
        renumber=renumber,
        progress=progress,
    )
    # Outcomes are only as good as the pairing that they come from.
    doubts = [note for note in project.models[0].data.notes if note.is_diagnosis]
    if dry_run:
        plan.check(folder)
    return ExportResult(
        folder, plan, [*doubts, *plan.notes, *(() if dry_run else plan.write(folder, progress))], dry_run
    )


def _opened(
    gt: "StrPath | Dataset", pred: Pred | None, options: Mapping[str, Any], progress: Progress
) -> "Project":
    """Labels alone are read only once, and need no split that could be evaluated by default."""
    if pred is None and not options.get("pred_names"):
        from reviewer.api.whole_dataset import project_of_splits

        if (project := project_of_splits(gt, options, progress)) and project.mode != "unlabelled":
            return project
    return project_of([gt] if pred is None else [gt, pred], options, progress, unlabelled=True)

"""One function for each command. A command's arguments are its paths, and its options are keywords.

In place of the paths, each takes a loaded `Dataset` for each model. Each raises `InputError` for bad input.
The results are imported after the files are read, which can then start at once.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from reviewer.api.opening import (
    MatchingOptions,
    NmsOptions,
    PointOptions,
    Pred,
    PredictOptions,
    ProjectOptions,
    check_keywords,
    plain,
    project_of,
    with_options,
    with_runner,
)
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU, DEFAULT_TRAIN_SIZE, REVIEW_SUFFIX, Setup
from reviewer.core.source import Source, StrPath, as_path
from reviewer.core.wording import Option
from reviewer.formats.io.encoding import text_encoding
from reviewer.metrics.choices import MAX_IOU, MIN_IOU, RESAMPLES, EqualIn, check_count, check_number

if TYPE_CHECKING:
    from reviewer.anchors.sets import AnchorSet, Placement
    from reviewer.api.project import Project
    from reviewer.api.results.anchors import AnchorsResult
    from reviewer.api.results.audit import AuditResult
    from reviewer.api.results.base import Result
    from reviewer.api.results.comparison import ComparisonResult
    from reviewer.api.results.evaluation import EvaluationResult
    from reviewer.api.results.predictions import PredictionsResult
    from reviewer.api.results.protocols import ProtocolsResult
    from reviewer.api.results.ranking import RankResult
    from reviewer.api.results.thresholds import ThresholdsResult
    from reviewer.api.where import Conditions
    from reviewer.core.dataset import Dataset

R = TypeVar("R", bound="Result")
Tests = str | Iterable[str]  # such as "map50>=0.6"


def evaluate(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    verdicts: StrPath | Iterable[StrPath] = (),
    corrected: bool = False,
    fixed_labels: StrPath | None = None,
    fixed_format: str | None = None,
    findings: bool = False,
    where: "Conditions" = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    require: Tests = (),
    csv: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[ProjectOptions],
) -> "EvaluationResult":
    """Precision, recall, AP and the reasons for the errors. `resamples` is for the report's intervals.

    >>> reviewer.evaluate("truth.json", "predictions.json", iou=0.5, conf=0.25).recall

    With `corrected`, every figure is against the labels that the `verdicts` correct.
    `findings` adds to the JSON a ranked list of why the model is weak. `where` narrows every figure.
    """
    check_keywords(options, ProjectOptions)
    if fixed_labels and not verdicts:
        raise InputError("needs-option", "{@fixed_labels} needs the {@verdicts} that say what to fix")
    if corrected and not verdicts:
        raise InputError("needs-option", "{@corrected} needs the {@verdicts} that correct the labels")
    if fixed_format and not fixed_labels:
        raise InputError("needs-option", "{@fixed_format} needs a folder, given with {@fixed_labels}")
    _one_of(findings=findings or None, where=where or None)
    project = _open([gt, pred], {**options, "verdicts": verdicts}, progress, models=1)

    from reviewer.api.results.evaluation import EvaluationResult

    result = EvaluationResult.of(project, progress, findings, corrected)
    if where:
        from reviewer.api.results.selection import selection_where

        result = selection_where(result, where, progress)
    result.unmet = result.check(require)  # before anything is written, in case one is mistyped
    if fixed_labels:
        result.write_fixed_labels(fixed_labels, fixed_format, progress)
    if csv:
        result.write_csv(csv, progress)
    if html:
        result.write_html(html, progress, resamples=resamples, seed=seed)
    return result


def thresholds(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    min_recall: float | None = None,
    min_precision: float | None = None,
    max_fp_per_image: float | None = None,
    tune_nms: bool = False,
    verdicts: StrPath | Iterable[StrPath] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    save: StrPath | None = None,
    require: Tests = (),
    csv: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[MatchingOptions],
) -> "ThresholdsResult":
    """The confidence that meets a goal, overall and for each class. With no goal, it maximises F1.

    >>> reviewer.thresholds("truth.json", "predictions.json", min_recall=0.9).conf

    `tune_nms` first tries every NMS setting, and goes on with the one that does best.
    """
    check_keywords(options, MatchingOptions)
    goals: Any = _one_of(
        min_recall=min_recall, min_precision=min_precision, max_fp_per_image=max_fp_per_image
    )
    _one_of(tune_nms=tune_nms or None, nms=options.get("nms"))
    project = _corrected(_open([gt, pred], {**options, "verdicts": verdicts}, progress, models=1), progress)

    from reviewer.api.results.thresholds import ThresholdsResult
    from reviewer.metrics.decisions.thresholds import Goal

    kind: type[ThresholdsResult] = ThresholdsResult
    if tune_nms:
        from reviewer.api.results.nms_tuning import TunedThresholdsResult

        kind = TunedThresholdsResult
    result = kind(project, 0, project.setup.iou, Goal(*goals), resamples, seed, progress)
    _finished(result, require, csv, progress)
    if save:
        result.save(save)
    if html:
        result.write_html(html, progress)
    return result


def rank(
    gt: "StrPath | Dataset",
    *pred: "Pred | Dataset",
    min_recall: float | None = None,
    min_precision: float | None = None,
    max_fp_per_image: float | None = None,
    verdicts: StrPath | Iterable[StrPath] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    require: Tests = (),
    csv: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[MatchingOptions],
) -> "RankResult":
    """Any number of models by mAP, each at its own confidence for a goal. With no goal, it maximises F1.

    A folder of runs stands for all of them.

    >>> reviewer.rank("data.yaml", "runs/detect", min_recall=0.9).best_for_goal
    """
    check_keywords(options, MatchingOptions)
    goals: Any = _one_of(
        min_recall=min_recall, min_precision=min_precision, max_fp_per_image=max_fp_per_image
    )
    models = max(len(pred) + (not isinstance(gt, str | PathLike)), 1)
    project = _open([gt, *pred], {**options, "verdicts": verdicts}, progress, models, every_run=True)
    project = _corrected(project, progress)

    from reviewer.api.results.ranking import RankResult
    from reviewer.metrics.decisions.thresholds import Goal

    result = RankResult(project, project.setup.iou, Goal(*goals), resamples, seed, progress)
    _finished(result, require, csv, progress)
    if html:
        result.write_html(html, progress)
    return result


def compare(
    gt: "StrPath | Dataset",
    pred_a: "Pred | Dataset",
    pred_b: Pred | None = None,
    *,
    equal: EqualIn = "confidence",
    verdicts: StrPath | Iterable[StrPath] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    require: Tests = (),
    csv: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[ProjectOptions],
) -> "ComparisonResult":
    """Whether model B is better than model A, with 95% intervals from a paired bootstrap.

    >>> reviewer.compare("truth.json", "old.json", "new.json").verdict
    >>> reviewer.compare(old_dataset, new_dataset).delta["map50"].value
    """
    check_keywords(options, ProjectOptions)
    project = _open([gt, pred_a, pred_b], {**options, "verdicts": verdicts}, progress, models=2)
    project = _corrected(project, progress)

    from reviewer.api.results.comparison import ComparisonResult

    result = _finished(ComparisonResult.of(project, equal, resamples, seed, progress), require, csv, progress)
    if html:
        result.write_html(html, progress)
    return result


def audit(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    train_size: int = DEFAULT_TRAIN_SIZE,
    require: Tests = (),
    csv: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[PointOptions],
) -> "AuditResult":
    """Every split of a dataset: its classes, duplicates and leaks, poor pictures and faulty boxes.

    With predictions, it also gives their figures with and without the leaked images.

    >>> reviewer.audit("data.yaml").findings
    """
    check_keywords(options, PointOptions)
    check_count("train_size", train_size := plain(train_size), 1)
    project = None
    if pred is None:
        from reviewer.api.whole_dataset import project_of_splits

        project = project_of_splits(gt, options, progress)
    project = project or _open([gt, pred], options, progress)

    from reviewer.api.results.audit import AuditResult

    result = _finished(AuditResult(project, train_size, progress), require, csv, progress)
    if html:
        result.write_html(html, progress)
    return result


def predict(
    model: Pred,
    source: StrPath,
    out: StrPath,
    *,
    progress: Progress = no_progress,
    **options: Unpack[PredictOptions],
) -> "PredictionsResult":
    """Runs a model on a truth's pictures, or on a folder of pictures, and writes COCO results to `out`.

    >>> reviewer.predict("best.onnx", "data.yaml", out="predictions.json").predictions
    """
    from reviewer.api.predicting import predict_to

    check_keywords(options, PredictOptions)
    (model,), runner = with_runner([model])
    setup = with_options(Setup((Source(as_path("source", source), as_path("model", model)),)), options)
    with text_encoding(setup.encoding):
        return predict_to(as_path("out", out), setup.sources[0], runner, progress)


def protocols(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    csv: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[PointOptions],
) -> "ProtocolsResult":
    """The same boxes under each protocol that applies, to see why two tools report different mAPs."""
    check_keywords(options, PointOptions)
    project = _open([gt, pred], options, progress, models=1)

    from reviewer.api.results.protocols import ProtocolsResult

    return _finished(ProtocolsResult(project, 0, project.point(), progress), (), csv, progress)


def anchor_coverage(
    gt: "StrPath | Dataset",
    pred: Pred | None = None,
    *,
    preset: str | None = None,
    anchors: "StrPath | AnchorSet | None" = None,
    input_size: str | Sequence[int] | None = None,
    strides: str | Sequence[int] | None = None,
    sizes: str | Sequence[float] | Sequence[Sequence[float]] | None = None,
    ratios: str | Sequence[float] | Sequence[Sequence[float]] | None = None,
    placement: "Placement | None" = None,
    iou: float | None = None,
    image_size: str | tuple[int, int] | None = None,
    shapes: int | None = None,
    match_iou: float = DEFAULT_IOU,
    conf: float = DEFAULT_CONF,
    save: StrPath | None = None,
    targets: StrPath | None = None,
    csv: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[NmsOptions],
) -> "AnchorsResult":
    """The `anchors` command: which objects a set of anchors can learn, and shapes that would learn more."""
    from reviewer.anchors.custom import chosen_set, edited, parse_image_size

    check_keywords(options, NmsOptions)
    _one_of(preset=preset, anchors=anchors)
    check_number("match_iou", match_iou, MIN_IOU, MAX_IOU)
    if save and shapes == 0:
        raise InputError("nothing-to-save", "{@save} writes the suggestion, which {@shapes:0} turns off")
    changes = {"input_size": input_size, "strides": strides, "sizes": sizes, "ratios": ratios}
    with text_encoding(options.get("encoding")):
        anchor_set = edited(chosen_set(preset, anchors), changes | {"placement": placement})
    size = None if image_size is None else parse_image_size(image_size)
    project = _open([gt, pred], {**options, "iou": match_iou, "conf": conf}, progress)

    from reviewer.api.results.anchors import AnchorsResult

    result = AnchorsResult.of(project, anchor_set, plain(iou), size, shapes, progress)
    if isinstance(anchors, str | PathLike):
        project.also_read.append(Path(anchors))
    if targets:
        result.write_targets(targets, progress)
    _finished(result, (), csv, progress)
    if save:
        result.save(save)
    return result


def _one_of(**choices: object) -> tuple[Any, ...]:
    """The name and value of the one keyword that was given, or nothing."""
    given = [(name, plain(value)) for name, value in choices.items() if value is not None]
    if len(given) > 1:
        raise InputError(
            "options-clash", "give only one of {names}", names=[Option(name) for name, _ in given]
        )
    return given[0] if given else ()


def _open(
    arguments: Sequence[Any],
    options: Mapping[str, Any],
    progress: Progress,
    models: int = 0,
    every_run: bool = False,
) -> "Project":
    """`models` is how many the command needs, or 0 if it can do with the truth alone."""
    given = [arguments[0], *(each for each in arguments[1:] if each is not None)]
    from_files = isinstance(given[0], str | PathLike)
    if from_files and Path(given[0]).suffix.lower() == REVIEW_SUFFIX:
        remedy = (
            "Give the ground truth and the predictions. To evaluate them with this review, add {@verdicts}"
        )
        raise InputError("review-as-truth", "this is a review file", Path(given[0]), remedy=remedy)
    if models and len(given) - from_files != models:
        raise InputError(
            "model-count",
            "expected a truth and {models:# path|# paths} to predictions, or {models:# dataset|# datasets}",
            models=models,
        )
    project = project_of(given, options, progress, every_run)
    for source in (model.data.source for model in project.models if models):
        if source and source.pred is None:
            raise InputError("no-predictions", "this was loaded without predictions", source.gt)
    return project


def _corrected(project: "Project", progress: Progress) -> "Project":
    """With `verdicts`, the labels that they correct are the truth."""
    if not project.setup.verdicts:
        return project
    from reviewer.api.with_verdicts import corrected_by_files

    return corrected_by_files(project, progress)


def _finished(result: R, require: Tests, csv: StrPath | None, progress: Progress) -> R:
    result.unmet = result.check(require)
    if csv:
        result.write_csv(csv, progress)
    return result

"""From paths, or from data that is already loaded, to a `Project`.

This module is quick to import, so that reading can start before NumPy has loaded.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import REVIEW_SUFFIX, Setup
from reviewer.core.source import FUNCTION, Source, StrPath, as_path
from reviewer.core.wording import Option
from reviewer.formats import load_models, load_sources
from reviewer.inference import ModelFunction, Runner
from reviewer.inference.options import with_tiles
from reviewer.metrics.choices import (
    GEOMETRIES,
    MAX_IOU,
    MIN_IOU,
    check_choice,
    check_nms,
    check_number,
    parse_sides,
    parse_sigmas,
)

if TYPE_CHECKING:
    from reviewer.api.project import Project
    from reviewer.core.dataset import Dataset

Pred = StrPath | ModelFunction  # saved predictions, or a model to run


class PredictOptions(TypedDict, total=False):
    """Which pictures a model sees, and how it is run. Each is the command-line option of its name."""

    tile: int | None
    model_size: str | int | Sequence[int] | None  # width and height
    model_resize: str | None
    model_pixels: str | None
    model_output: str | None
    images: StrPath | None
    names: StrPath | None
    pred_names: StrPath | None
    split: str | None
    gt_format: str | None
    pred_format: str | None
    encoding: str | None
    gt_columns: str | Sequence[str] | None


class InputOptions(PredictOptions, total=False):
    """How files are read, besides."""

    class_map: StrPath | None
    count_difficult: bool
    pred_columns: str | Sequence[str] | None
    only_predicted: bool


class NmsOptions(InputOptions, total=False):
    nms: float | None
    nms_any_class: bool | None


class MatchingOptions(NmsOptions, total=False):
    iou: float | None
    protocol: str | None
    max_dets: int | None
    geometry: str | None
    oks_sigmas: str | Sequence[float] | None


class PointOptions(MatchingOptions, total=False):
    conf: float | None
    thresholds: StrPath | Mapping[str, float] | None  # a file, or a confidence for each class by its name


class ProjectOptions(PointOptions, total=False):
    slice_by: StrPath | None
    sizes: str | Sequence[float] | None


def check_keywords(given: Iterable[str], allowed: type) -> None:
    """Python does not check `**options` against their `TypedDict`."""
    if unknown := set(given) - set(allowed.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own, which JSON and a review file can hold. Anything else stays as it is."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _stored(name: str, value: Any) -> dict[str, Any]:
    """An option as the fields of a `Setup` or a `Source`. Misuse raises before any file is read."""
    match name:
        case "thresholds" if hasattr(by_class := getattr(value, "by_class", value), "items"):
            for _, conf in by_class.items():
                check_number(name, conf)
            by_name = {str(key): float(conf) for key, conf in by_class.items()}
            return {"thresholds": None, "class_conf": by_name}
        case "thresholds":
            return {name: as_path(name, value), "model_thresholds": ()}
        case "images" | "names" | "pred_names" | "class_map" | "slice_by" | "review":
            value = as_path(name, value)
        case "verdicts":
            value = tuple(as_path(name, each) for each in _several(value))
        case "gt_columns" | "pred_columns":
            value = ",".join(map(str, _several(value)))
        case "model_size":
            value = "x".join(map(str, _several(value)))
        case "sizes":
            value = parse_sides(",".join(map(str, _several(value))))
        case "oks_sigmas":
            value = parse_sigmas(",".join(map(str, _several(value))))
        case "geometry":
            check_choice(name, value, GEOMETRIES)
        case "iou":
            check_number(name, value, MIN_IOU, MAX_IOU)
        case "nms":
            check_nms(value)
        case "conf":
            check_number(name, value)
            return {name: value, "model_thresholds": ()}
    return {name: value}


def _implied_nms(options: Mapping[str, Any]) -> dict[str, Any]:
    """A new IoU is by class unless told otherwise, and new thresholds come with their own NMS or none."""
    if options.get("nms") is not None:
        return {"nms_any_class": False}
    if (chosen := options.get("thresholds")) is None:
        return {}
    return {"nms": getattr(chosen, "nms", None), "nms_any_class": getattr(chosen, "nms_any_class", False)}


def with_options(setup: Setup, options: Mapping[str, Any]) -> Setup:
    """The options replace the setup's own, except for those that are None."""
    given = _implied_nms(options)
    for name, value in options.items():
        given |= {} if value is None else _stored(name, plain(value))
    if (tile := given.pop("tile", None)) is not None:
        setup = replace(setup, sources=with_tiles(setup.sources, tile))
        if setup.sources and all(source.tile is None for source in setup.sources):
            raise InputError("needs-model", "{@tile} needs a model to run, in place of saved predictions")
    about_files = {each.name: given.pop(each.name) for each in fields(Source) if each.name in given}
    return replace(setup, sources=tuple(replace(source, **about_files) for source in setup.sources), **given)


def setup_of(gt: StrPath, pred: Sequence[StrPath], options: Mapping[str, Any]) -> Setup:
    """With a review file as `gt`, the files and settings that it remembers stand in for those not given."""
    truth = Path(gt)
    if truth.suffix.lower() != REVIEW_SUFFIX:
        sources = [Source(truth, Path(path)) for path in pred] or [Source(truth)]
        return with_options(Setup(tuple(sources)), options)

    from reviewer.review.storage.file import saved_setup

    if options.get("review"):
        raise InputError("two-reviews", "give the review file once: in place of the truth, or with {@review}")
    saved = saved_setup(truth)
    sources = [saved.sources[0].with_predictions(Path(path)) for path in pred]
    return with_options(replace(saved, sources=tuple(sources) or saved.sources), options)


def with_runner(given: Sequence[Any]) -> tuple[list[Any], Runner]:
    """The arguments with a name in place of each function, and a runner that may run all that they name."""
    names: dict[int, Path] = {}
    functions: dict[Path, ModelFunction] = {}
    for each in filter(callable, given):
        if id(each) not in names:
            name = re.sub(r"\W", "", getattr(each, "__name__", type(each).__name__))
            path = Path(f"{FUNCTION}{name}")
            names[id(each)] = path = Path(f"{path} {len(names) + 1}") if path in functions else path
            functions[path] = each
    named = [names.get(id(each), each) for each in given]
    paths = frozenset(Path(each) for each in named if isinstance(each, str | PathLike))
    return named, Runner(paths, functions)


def load(gt: StrPath, pred: Pred | None = None, images: StrPath | None = None, **options: Any) -> "Dataset":
    """Reads and pairs ground truth and predictions. `options` are the `InputOptions`. Raises `InputError`."""
    check_keywords(options, InputOptions)
    (pred,), runner = with_runner([pred])
    source = Source(as_path("gt", gt), None if pred is None else as_path("pred", pred))
    setup = with_options(Setup((source,)), options | {"images": images})
    return _datasets(load_sources(setup.sources, run=runner))[0]


def open_project(
    gt: "StrPath | Dataset",
    *pred: "Pred | Dataset",
    review: StrPath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[ProjectOptions],
) -> "Project":
    """Opens what the window would: a truth and any number of predictions, or else a review file.

    A folder of runs, such as `runs/detect`, stands for all of them. `gt` may be unlabelled pictures.
    In place of the paths, give a loaded `Dataset` for each model. `review` names the file for the verdicts,
    which is by default the truth's own, in the user's data folder.
    """
    check_keywords(options, ProjectOptions)
    project = project_of([gt, *pred], {**options, "review": review}, progress, True, unlabelled=True)
    if project.setup.review:  # it may remember a confidence for each class
        project.class_confs |= project.review.class_confs
    return project


def project_of(
    given: Sequence[Any],
    options: Mapping[str, Any],
    progress: Progress,
    every_run: bool = False,
    unlabelled: bool = False,
) -> "Project":
    """`given` is the paths of a truth and its predictions, or else datasets.

    A folder of runs gives a model for each with `every_run`, and is otherwise asked about.
    Pictures without labels are refused unless `unlabelled`.
    """
    if not callable(progress):
        raise TypeError(f"progress must be a function, not {progress!r}")
    pred, runner = with_runner(given[1:])
    given = [given[0], *pred]
    if all(isinstance(each, str | PathLike) for each in given):
        setup = setup_of(given[0], given[1:], options)
        if every_run:
            sources, results = zip(
                *load_models(setup.sources, progress, True, runner, unlabelled), strict=True
            )
            setup, datasets = replace(setup, sources=sources), _datasets(results)
        else:
            datasets = _datasets(
                load_sources(setup.sources, progress, True, together=True, run=runner, unlabelled=unlabelled)
            )
    else:
        setup, datasets = with_options(_setup_of_loaded(given, options), options), list(given)
        if datasets[0].load_info.unlabelled and not unlabelled:
            from reviewer.formats.unlabelled import needs_labels

            raise needs_labels(datasets[0].load_info.gt_labels, datasets[0].notes)

    from reviewer.api.project import Project, with_remembered_geometry

    opened = partial(Project, datasets)
    project = opened(setup) if options.get("geometry") else with_remembered_geometry(opened, setup)
    if options.get("thresholds") is not None and setup.thresholds is None:  # they were given by class
        from reviewer.formats.side_files.thresholds import threshold_notes

        project.notes += threshold_notes(setup.class_conf or {}, project.models[0].data)
    return project


def _setup_of_loaded(datasets: Sequence[Any], options: Mapping[str, Any]) -> Setup:
    from reviewer.core.dataset import Dataset

    if not all(isinstance(each, Dataset) for each in datasets):
        kinds = [type(each).__name__ for each in datasets]
        raise TypeError(f"expected only paths, or only datasets from load or from_arrays, not {kinds}")
    if late := [Option(name) for name in InputOptions.__annotations__ if options.get(name)]:
        raise InputError("already-loaded", "the data is already loaded, so give {late} to load", late=late)
    return Setup(tuple(data.source for data in datasets if data.source))


def _datasets(results: "Sequence[Dataset | InputError]") -> "list[Dataset]":
    """Raises the first error."""
    datasets, several = [], len(results) > 1
    for result in results:
        if not isinstance(result, InputError):
            datasets.append(result)
        elif several and any("pred_format" in reading.options for reading in result.readings):
            raise InputError(
                result.code,
                "{question}. {choices}",
                result.path,
                result.place,
                remedy="That option holds for every model; the window can read each in its own way",
                question=result.cause,
                choices=result.remedy,
            )
        else:
            raise result
    return datasets

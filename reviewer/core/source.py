"""Which files a dataset comes from, and how they were understood."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from reviewer.core.notes import InputError
from reviewer.core.wording import Option

StrPath = str | PathLike[str]
# Predictions that start so are no file: a model on the Hugging Face Hub, and a function given in Python.
HUB, FUNCTION = "hf:", "function:"


def is_model_name(path: Path) -> bool:
    return str(path).startswith((HUB, FUNCTION))


def as_path(keyword: str, given: object) -> Path:
    if not isinstance(given, str | PathLike):
        template = "{option} takes a path, not a {kind}"
        raise InputError("not-a-path", template, option=Option(keyword), kind=type(given).__name__)
    return Path(given)


@dataclass(frozen=True)
class Source:
    """Everything needed to load a dataset again. Each field is also a command-line option."""

    gt: Path
    pred: Path | None = None
    images: Path | None = None
    names: Path | None = None
    pred_names: Path | None = None
    class_map: Path | None = None
    split: str | None = None
    gt_format: str | None = None
    pred_format: str | None = None
    count_difficult: bool = False
    encoding: str | None = None
    gt_columns: str | None = None
    pred_columns: str | None = None
    only_predicted: bool = False
    # Where `pred` is a model.
    tile: int | None = None
    model_size: str | None = None
    model_resize: str | None = None
    model_pixels: str | None = None
    model_output: str | None = None

    def with_predictions(self, path: Path | None) -> "Source":
        """The same truth with other predictions, to which the old ones' own options do not apply."""
        unset: dict[str, Any] = dict.fromkeys(OF_ONE_MODEL)
        return replace(replace(self, **unset), pred=path)


MODEL_OPTIONS = ("model_size", "model_resize", "model_pixels", "model_output")
# The fields in which the sources of one project may differ.
OF_ONE_MODEL = ("pred", "pred_format", "pred_columns", "tile", *MODEL_OPTIONS)


@dataclass(frozen=True)
class LoadInfo:
    """How the files were read and paired, for the user to check."""

    gt_format: str = ""
    pred_format: str = ""
    # (the class as the predictions write it, its name in the dataset), for each class that they use
    class_pairs: tuple[tuple[str, str], ...] = ()
    # images that only the predictions name
    unpaired_images: tuple[str, ...] = ()
    # "coco", "voc", "yolo" or "dota" if the truth is in a format that labels can be written back to
    gt_family: str | None = None
    # the file or folder that holds the truth's labels, to which a data.yaml only leads
    gt_labels: Path | None = None
    # the truth's own classes and images, which the predictions may add to
    truth_classes: tuple[str, ...] | None = None
    truth_images: tuple[str, ...] | None = None
    # YOLO label files that are not evaluated, since they have no picture; without their suffix
    without_pictures: tuple[str, ...] = ()
    # the numbers that the truth gives its classes, each with its name before any class map
    class_numbers: tuple[tuple[int, str], ...] = field(default=(), kw_only=True)
    # the user has asked for corrected labels without outlines or rotations
    boxes_only: bool = False
    # the truth is a folder of pictures that nobody has labelled, so no prediction is right or wrong
    unlabelled: bool = False
    # "corrected" where a review's verdicts have been applied to the objects
    labels_used: Literal["original", "corrected"] = "original"
    # the split of the truth that was read; None if it has no splits, or all of it was read
    split: str | None = None

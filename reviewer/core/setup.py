"""What a window opens, and with which settings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reviewer.core.notes import Reading
from reviewer.core.source import OF_ONE_MODEL, Source

DEFAULT_IOU, DEFAULT_CONF = 0.5, 0.25
DEFAULT_TRAIN_SIZE = 640  # the longer side of a picture in training, for an audit
MIN_NMS, NMS_OFF = 0.05, 1.0  # no overlap is above 1
REVIEW_SUFFIX = ".review"
# Of the file that `thresholds` names. It is version 2 only if it carries NMS, which version 1 would overlook.
THRESHOLDS_VERSION, THRESHOLDS_VERSION_WITHOUT_NMS = 2, 1
CONF_AFTER_NMS = "conf_after_nms"  # for that reason too, the title of the confidence in such a table


@dataclass(frozen=True)
class ModelThresholds:
    """One model's confidence for each class, by name."""

    model: int  # its position
    pred: Path | None  # its predictions, which still tell it from others once the models have changed
    by_class: dict[str, float]
    file: Path | None = None  # the thresholds file that they came from


@dataclass(frozen=True)
class Setup:
    """Apart from `sources`, each field is the command-line option of its name."""

    sources: tuple[Source, ...] = ()  # one for each model, all on one truth
    iou: float = DEFAULT_IOU
    conf: float = DEFAULT_CONF
    protocol: str | None = None  # None is the truth's own
    max_dets: int | None = None
    geometry: str | None = None  # None is the data's own
    oks_sigmas: tuple[float, ...] = ()
    nms: float | None = None  # None is that of `thresholds`, if it has one. 1 is off whatever they say
    nms_any_class: bool = False
    thresholds: Path | None = None
    slice_by: Path | None = None
    sizes: tuple[float, ...] = ()
    review: Path | None = None  # None finds the truth's own, in the user's data folder
    verdicts: tuple[Path, ...] = ()  # to merge into the review on opening
    # Where the user left off. These have no option.
    model: int = 0
    model_thresholds: tuple[ModelThresholds, ...] = ()
    class_conf: dict[str, float] | None = None  # the same, where it is not said which model they are for
    goal: tuple[str, float] | None = None  # the kind and value of what confidences are chosen for
    version: int = 2  # of the stored form; see `upgraded`

    @property
    def encoding(self) -> str | None:
        """Of the side files too, such as `slice_by`."""
        return self.sources[0].encoding if self.sources else None

    def reread(self, model: int, reading: Reading) -> "Setup":
        """With another reading of one model's files. What it says about the truth holds for all models."""
        options: dict[str, Any] = dict(reading.options)
        shared = {name: value for name, value in options.items() if name not in OF_ONE_MODEL}
        sources = (
            replace(source, **(options if i == model else shared)) for i, source in enumerate(self.sources)
        )
        return replace(self, sources=tuple(sources))


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """An `object_hook` for JSON that holds setups.

    The first form had no version, and said "coco" where no protocol was chosen.
    """
    if "version" not in stored and stored.get("protocol") == "coco":
        return stored | {"protocol": None}
    return stored

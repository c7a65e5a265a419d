"""One thing worth knowing about a model or a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.wording import OptionNamer, Sentence, as_keyword
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.subset import Subset

GAIN_SCALE = (
    "A gain is the rise in F1, over all classes, if that one thing were mended. Gains overlap, so they do "
    "not add up."
)


@dataclass(frozen=True, eq=False)
class Finding:
    """Its rows are those of the evaluated dataset, or of `split` where that is named."""

    kind: str  # a stable code, such as "slice" or "confusion"
    sentence: Sentence  # one, with its numbers
    count: int  # of the boxes or images that it is about
    remedy: Sentence | None = None  # what to try
    gain: float | None = None  # in F1, as a fraction of 1. None where mending it would not raise F1
    boxes: Selection = field(default_factory=Selection)
    images: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    examples: Sequence[BoxRef] = ()  # a few of `boxes`, for crops
    title: str = ""  # a few words, for a filter's label
    heading: str = ""  # of the part of a ranked list that starts with it
    slicing: str | None = None
    slice: str | None = None
    classes: Sequence[str] = ()  # the class that it is about; of a confusion, the true and the predicted
    split: str | None = None
    conf: float | None = None  # the confidence that it suggests
    nms: tuple[float, bool] | None = None  # the NMS that it suggests: its IoU, and whether across classes

    @property
    def message(self) -> str:
        return self.sentence.worded()

    @property
    def advice(self) -> str:
        return self.worded_advice()

    def worded_advice(self, name_option: OptionNamer = as_keyword) -> str:
        return self.remedy.worded(name_option) if self.remedy else ""

    @property
    def gain_text(self) -> str:
        """Such as "+4.2 points of F1", or "" where there is no gain."""
        if self.gain is None:
            return ""
        return f"{100 * self.gain:+.1f} points of F1" if self.gain >= 0.0005 else "under 0.1 points of F1"

    @property
    def subset(self) -> Subset:
        return Subset(self.title or self.message, self.images, self.boxes)

    def to_dict(self, name_option: OptionNamer = as_keyword) -> dict[str, Any]:
        always = {
            "kind": self.kind,
            "message": self.sentence.worded(name_option),
            "count": self.count,
            "gain": self.gain,
            "advice": self.worded_advice(name_option),
        }
        where_they_apply = {
            "slicing": self.slicing,
            "slice": self.slice,
            "classes": list(self.classes) or None,
            "split": self.split,
            "conf": self.conf,
        }
        if self.nms:
            where_they_apply |= dict(zip(("nms", "nms_any_class"), self.nms, strict=True))
        return always | {key: value for key, value in where_they_apply.items() if value is not None}

    def __repr__(self) -> str:
        return f"Finding({self.kind!r}, {self.message!r})"

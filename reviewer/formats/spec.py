"""The value of `--gt-format` and `--pred-format`: `[FORMAT][:QUALIFIER,...]`.

Every question that files can leave open is a topic, and each answer is a qualifier. Whether the user
gives an answer or the files settle it, it is recorded here, so any reading can be asked for again.
"""

import re
from dataclasses import dataclass, field, replace

from reviewer.core.notes import InputError, Reading
from reviewer.core.wording import Option
from reviewer.formats.registry import BY_NAME, GT_FORMATS, PRED_FORMATS

AS_STATED = "as-stated"
ONLY_CLASS = "object"  # the name of the class where rows hold none
TOPICS = {
    "class column": {
        "class-first": "the class comes first",
        "class-fifth": "rows are box, class, score",
        "class-last": "rows are box, score, class",
        "no-class": "rows hold no class",
    },
    "classes": {"one-class": "all boxes count as one class"},
    "track": {"track-id": "rows end in a track id", "no-track-id": "rows hold no track id"},
    "shape": {"polygons": "long rows are polygons", "pose": "long rows are a box and its keypoints"},
    "keypoint": {"points-xy": "a keypoint is x and y", "points-xyv": "a keypoint is x, y and visibility"},
    "score": {
        "score-second": "the score comes before the box",
        "score-last": "the score comes after the box",
        "no-score": "rows hold no score",
    },
    "layout": {
        "xyxy": "boxes are left, top, right, bottom",
        "xywh": "boxes are left, top, width, height",
        "cxcywh": "boxes are centre x, centre y, width, height",
        "yxyx": "boxes are top, left, bottom, right",
    },
    "units": {"pixels": "coordinates are pixels", "fractions": "coordinates are fractions of the picture"},
    "scale": {"percent": "scores are percentages", "raw-scores": "scores are used as they are"},
    "numbering": {
        "class-ids": "class numbers are the declared ids",
        "truth-ids": "class numbers are the ground truth's ids, whatever the names file says",
        "classes-from-0": "class numbers count from 0",
        "classes-from-1": "class numbers count from 1",
        "classes-plus-1": "class numbers are one below the declared ids",
        "coco-80": "class numbers count COCO's 80 classes from 0",
        "coco-91": "class numbers are COCO's ids, 1 to 90",
        "class-names": "class numbers are the classes' names",
    },
    "join": {
        "by-id": "images are given by the ground truth's ids",
        "by-name": "images are given by file name",
    },
    "unknown": {
        "keep-unknown": "images that the ground truth lacks have no objects",
        "skip-unknown": "images that the ground truth lacks are left out",
    },
    "resize": {
        "resized-WxH": "boxes were measured on pictures stretched to WxH",
        "letterbox-WxH": "boxes were measured on pictures scaled and padded to WxH",
        "own-sizes": "boxes were measured at the picture sizes that their file states",
    },
    "frame": {
        "stored-frame": "boxes were measured before the picture's EXIF rotation",
        "picture-sizes": "sizes come from the pictures, not from the file",
    },
    "outlines": {"boxes-only": "shapes are not scored, and the truth's are left out of corrected labels"},
    "angle": {
        "radians": "angles are radians, clockwise",
        "degrees": "angles are degrees, clockwise",
        "radians-ccw": "angles are radians, counter-clockwise",
        "degrees-ccw": "angles are degrees, counter-clockwise",
    },
    "annotation": {
        "first-annotation": "the first of a task's annotations counts",
        "last-annotation": "the last of a task's annotations counts",
    },
    "repair": {AS_STATED: "the files are read as they stand"},
}
QUALIFIERS = {word: meaning for answers in TOPICS.values() for word, meaning in answers.items()}

_TOPIC_OF = {word: topic for topic, answers in TOPICS.items() for word in answers}
_PREDICTIONS_ONLY = {"join", "unknown"}
_SIZE = re.compile(r"(?<=-)[1-9]\d{0,5}x[1-9]\d{0,5}$")


def topic_of(word: str) -> str | None:
    return _TOPIC_OF.get(_SIZE.sub("WxH", word))


def describe(*words: str) -> str:
    """What some qualifiers mean, as one clause."""
    return "; ".join(
        QUALIFIERS[_SIZE.sub("WxH", word)].replace("WxH", word.rpartition("-")[2]) for word in words
    )


@dataclass(frozen=True)
class Spec:
    """What is known about how to read one side."""

    truth: bool
    name: str = ""
    words: tuple[str, ...] = ()
    given: tuple[str, ...] = field(default=(), compare=False)  # those words that the user gave for this side

    @classmethod
    def parse(cls, text: str | None, truth: bool) -> "Spec":
        spec = cls(truth)
        formats = [name for name in (GT_FORMATS if truth else PRED_FORMATS) if ":" not in name]
        for word in re.findall(r"[^:,\s]+", (text or "").lower()):
            topic = topic_of(word)
            if word in formats and not spec.name:
                spec = replace(spec, name=word)
            elif topic is None:
                raise InputError(
                    "unknown-qualifier",
                    "{option} does not know '{word}'",
                    remedy="It takes one format ({formats}) and any qualifiers ({qualifiers}), "
                    "as in text:score-second,xywh",
                    option=spec.option,
                    word=word,
                    formats=formats,
                    qualifiers=list(QUALIFIERS),
                )
            elif truth and topic in _PREDICTIONS_ONLY:
                template = "'{word}' describes predictions: give it to {@pred_format}"
                raise InputError("misplaced-qualifier", template, word=word)
            elif (first := spec.get(topic)) not in (None, word):
                template = "{option} cannot be both '{first}' and '{word}'"
                raise InputError(
                    "conflicting-qualifiers", template, option=spec.option, first=first, word=word
                )
            else:
                spec = spec.stating(word)
        implied = BY_NAME[spec.name].implies if spec.name in BY_NAME else ()
        return replace(spec.stating(*implied, *spec.words), given=spec.words)

    @property
    def option(self) -> Option:
        """This side's format option, without a value."""
        return Option("gt_format" if self.truth else "pred_format")

    @property
    def columns_option(self) -> Option:
        """The option that names the columns of this side's table."""
        return Option("gt_columns" if self.truth else "pred_columns")

    @property
    def side(self) -> str:
        return "the ground truth" if self.truth else "the predictions"

    def get(self, topic: str) -> str | None:
        return next((word for word in self.words if topic_of(word) == topic), None)

    def allows(self, *words: str) -> bool:
        """Whether none of the qualifiers contradicts what is known."""
        return all(self.get(topic_of(word) or "") in (None, word) for word in words)

    def was_given_otherwise(self, *words: str) -> bool:
        """Whether the user has given another answer than one of these."""
        return not replace(self, words=self.given).allows(*words)

    def without(self, word: str) -> "Spec":
        words, given = (tuple(each for each in some if each != word) for some in (self.words, self.given))
        return replace(self, words=words, given=given)

    def stating(self, *words: str) -> "Spec":
        """A copy with more qualifiers, which replace any others on their topics."""
        return replace(self, words=tuple({topic_of(word): word for word in self.words + words}.values()))

    def reading(self, *words: str) -> Reading:
        label = describe(*words)
        return Reading(label[0].upper() + label[1:], self.stating(*words).as_options())

    def as_options(self) -> dict[str, str]:
        """The `Source` field that asks for this."""
        return {self.option.keyword: str(self)}

    def asking(self, *words: str) -> Option:
        """The option, with its value, that asks for these qualifiers as well."""
        return Option(self.option.keyword, str(self.stating(*words)))

    def __str__(self) -> str:
        return ":".join(part for part in (self.name, ",".join(self.words)) if part)

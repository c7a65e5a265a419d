"""What a caller may choose, and the checks that refuse anything else.

This module does not load NumPy, so a command can parse its arguments and start to read its files first.
"""

import math
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real
from typing import Literal

from reviewer.core.notes import InputError
from reviewer.core.setup import MIN_NMS, NMS_OFF
from reviewer.core.wording import Option

MIN_IOU, MAX_IOU = 0.05, 0.95
RESAMPLES = 1000
COCO_SIDES = (32.0, 96.0)  # pixels, between small, medium and large objects
# What can be matched, and its title.
GEOMETRIES = {"box": "Boxes", "rotated": "Rotated boxes", "mask": "Masks", "keypoints": "Keypoints"}

GoalKind = Literal["f1", "min_recall", "min_precision", "max_fp_per_image"]
EqualIn = Literal["confidence", "precision", "recall", "false-alarms"]
EQUAL_TITLES: dict[EqualIn, str] = {
    "confidence": "equal confidence",
    "precision": "equal precision",
    "recall": "equal recall",
    "false-alarms": "equal false alarms",
}


def check_choice(keyword: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        template = "{option} must be one of {choices}, not {value!r}"
        raise InputError("unknown-choice", template, option=Option(keyword), choices=[*choices], value=value)


def check_number(keyword: str, value: object, least: float = -math.inf, most: float = math.inf) -> None:
    """NaN, bools and text are not numbers. The limits allow for rounding, as in `0.05 * 19`."""
    option = Option(keyword)
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(
            "not-a-number", "{option} must be a number, not {value!r}", option=option, value=value
        )
    if not least - 1e-9 <= float(value) <= most + 1e-9:
        template = "{option} must be from {least} to {most}, not {value}"
        if most == math.inf:
            template = "{option} must be at least {least}, not {value}"
        raise InputError("out-of-range", template, option=option, least=least, most=most, value=value)


def check_count(keyword: str, value: object, least: int = 0) -> None:
    check_number(keyword, value, least)
    if not isinstance(value, Integral):
        template = "{option} must be a whole number, not {value}"
        raise InputError("not-a-whole-number", template, option=Option(keyword), value=value)


def check_nms(nms: object, any_class: object = False) -> None:
    if nms is not None:
        check_number("nms", nms, MIN_NMS, NMS_OFF)
    if any_class not in (True, False):
        template = "{@nms_any_class} must be True or False, not {value!r}"
        raise InputError("not-a-flag", template, value=any_class)
    if any_class and nms is None:
        raise InputError("needs-option", "{@nms_any_class} needs an IoU, given with {@nms}")


def parse_sides(text: str) -> tuple[float, ...]:
    """The sides, in pixels, at which object sizes are cut: `"32, 96"` gives `(32.0, 96.0)`."""
    if sides := _positive_numbers(text):
        return sides
    raise InputError("bad-sizes", "sizes are numbers above 0, such as 32,96, not {given!r}", given=text)


def parse_sigmas(text: str) -> tuple[float, ...]:
    """OKS's sigma for each keypoint: `"0.026, 0.025"` gives `(0.026, 0.025)`."""
    if sigmas := _positive_numbers(text):
        return sigmas
    template = "{@oks_sigmas} takes a number above 0 for each keypoint, such as 0.05,0.05,0.1, not {given!r}"
    raise InputError("bad-sigmas", template, given=text)


def _positive_numbers(text: str) -> tuple[float, ...]:
    """Nothing, unless the text is a list of them."""
    with suppress(ValueError):
        numbers = tuple(float(part) for part in text.replace(",", " ").split())
        if all(0 < number < 1e9 for number in numbers):
            return numbers
    return ()

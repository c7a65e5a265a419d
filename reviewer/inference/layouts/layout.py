"""What the families of network have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from reviewer.core.notes import InputError, Reading
from reviewer.core.wording import Option
from reviewer.imaging.resample import Resampling
from reviewer.inference.detections import Detections
from reviewer.inference.options import OUTPUTS
from reviewer.inference.preparation import Scaling, Size

Outputs = Mapping[str, NDArray[Any]]  # for one picture, by name


class Trial(NamedTuple):
    """A network's answer to a grey picture, and all else that is known of it."""

    path: Path
    metadata: Mapping[str, Any]
    size: Size
    outputs: Outputs
    stated: str | None  # the user's `model_output`
    any_size: bool  # the network takes other sizes too
    channels_last: bool  # as TensorFlow's do


@dataclass(frozen=True)
class Layout:
    """How to read the outputs, and what the family prescribes for the input. None leaves that open."""

    description: str
    decode: Callable[[Outputs, Size], Detections]  # in the pixels of an input of that size
    names: Mapping[int, str] = field(default_factory=dict)
    counts_from_0: bool = False
    size: Size | None = None
    resize: str | None = None
    likely_resizes: Sequence[str] = ("stretch", "letterbox")  # to offer, if it is left open
    scaling: Scaling | None = None
    resampling: Resampling = "linear"
    longest: int | None = None
    binding: bool = False  # the file states the resizing and the scaling, so options do not change them


def which_output(path: Path, choices: Sequence[str]) -> InputError:
    return InputError(
        "model-output",
        "the model's output can be read in more than one way",
        path,
        remedy="Choose with one of {options}",
        readings=[Reading(f"Output: {OUTPUTS[each]}", {"model_output": each}) for each in choices],
        options=[Option("model_output", each) for each in choices],
    )


def numbered_names(written: object) -> dict[int, str]:
    """From a list of names, or a mapping from numbers to them. Anything else gives none."""
    if isinstance(written, list):
        written = dict(enumerate(written))
    pairs = written.items() if isinstance(written, dict) else ()
    return {int(number): str(name) for number, name in pairs if str(number).isdecimal()}

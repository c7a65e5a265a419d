"""The unit and the direction of the angles of rotated boxes, where a file does not state them."""

from pathlib import Path

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.formats.spec import Spec

_FULL_TURN = 2 * np.pi + 0.01
_HALF_TURN = np.pi + 0.01
_CLEARLY_TURNED = 0.4  # radians. No one would use rotated boxes for objects that lean by less in degrees


def could_be_radians(angles: Floats) -> bool:
    """Whether they are too small for degrees, and within a half turn."""
    return bool(_CLEARLY_TURNED <= np.abs(angles).max(initial=0) <= _HALF_TURN)


def clockwise_radians(angles: Floats, spec: Spec, path: Path | None, usual: str | None) -> tuple[Floats, str]:
    """The angles as `quads.from_rotated` takes them, and the qualifier that they were read with.

    `usual` is the format's own. With none they are Detectron2's, in degrees counter-clockwise, or
    MMRotate's, in radians clockwise. Raises `InputError` where they could be either.
    """
    largest = float(np.abs(angles).max(initial=0))
    word = spec.get("angle") or usual
    if not spec.get("angle") and usual == "radians" and largest > _FULL_TURN:
        word = "degrees"
    if word is None and (largest > _FULL_TURN or largest == 0):
        word = "degrees-ccw"
    if word is None and could_be_radians(angles):
        word = "radians"
    if word is None:
        raise InputError(
            "which-angle",
            "the angles are all small, so they could be degrees or radians",
            path,
            remedy="Choose with {one} (as Detectron2 writes them) or {other} (as MMRotate does)",
            readings=[spec.reading("degrees-ccw"), spec.reading("radians")],
            one=spec.asking("degrees-ccw"),
            other=spec.asking("radians"),
        )
    radians = np.radians(angles) if word.startswith("degrees") else angles
    return -radians if word.endswith("ccw") else radians, word

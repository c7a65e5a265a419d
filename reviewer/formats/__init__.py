"""Turns the user's files or arrays into a `Dataset`.

`locate` picks a format from `registry`, whose module under `readers` gives each side's `Labels`.
`load` then pairs their images and classes, and settles whatever the format left open.
"""

from reviewer.formats.load import load_source
from reviewer.formats.memory import from_arrays
from reviewer.formats.registry import GT_FORMATS, PRED_FORMATS
from reviewer.formats.spec import QUALIFIERS

__all__ = ["GT_FORMATS", "PRED_FORMATS", "QUALIFIERS", "from_arrays", "load_source"]

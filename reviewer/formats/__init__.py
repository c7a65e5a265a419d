"""Turns the user's files or arrays into a `Dataset`.

`locate` picks a format from `registry`, whose module under `readers` gives each side's `Labels`.
`load` then pairs their images and classes, and settles whatever the format left open.
"""

from typing import TYPE_CHECKING

from reviewer.formats.registry import GT_FORMATS, PRED_FORMATS
from reviewer.formats.spec import QUALIFIERS

__all__ = ["GT_FORMATS", "PRED_FORMATS", "QUALIFIERS", "from_arrays", "load_source"]

if TYPE_CHECKING:
    from reviewer.formats.load import load_source
    from reviewer.formats.memory import from_arrays
else:

    def __getattr__(name):
        """The loaders are imported on first use, so that `--help` can list the formats without them."""
        from importlib import import_module

        module = {"load_source": "load", "from_arrays": "memory"}.get(name)
        if module is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{module}"), name)

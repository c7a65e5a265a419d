"""Runs a model on pictures. `run` has the steps, and `detectors` the kinds of model.

This module is quick to import, since every command makes a `Runner` in case it is given a model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewer.core.progress import Progress
from reviewer.core.source import Source

if TYPE_CHECKING:
    from reviewer.formats.labels import Labels
    from reviewer.formats.truths import Truth

# From (height, width, 3) RGB bytes to boxes: see `detectors/function.py`.
ModelFunction = Callable[[Any], Any]


@dataclass(frozen=True)
class Runner:
    """Gives a model's predictions on a truth's pictures, as a reader would give those of a file."""

    # The models that the user has asked for just now. Only these may run code, or be downloaded.
    allowed: frozenset[Path] = frozenset()
    functions: Mapping[Path, ModelFunction] = field(default_factory=dict)  # by their names in a `Source`
    one_picture: bool = False  # for a preview

    def __call__(self, source: Source, truth: "Truth", progress: Progress) -> "Labels":
        from reviewer.inference.pictures import pictures_of_truth
        from reviewer.inference.results import as_labels
        from reviewer.inference.run import run_model

        pictures = pictures_of_truth(truth, self.one_picture)
        return as_labels(run_model(source, pictures, self, progress), source, progress)

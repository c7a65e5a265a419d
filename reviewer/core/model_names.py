"""What to call each of several models."""

from collections.abc import Sequence

from reviewer.core.dataset import Dataset


def model_names(datasets: Sequence[Dataset]) -> list[str]:
    """A short name for each: the last part of the predictions' path that tells it from the others."""
    paths = [data.source.pred.absolute() if data.source and data.source.pred else None for data in datasets]
    parts = [
        [path.stem if path.suffix else path.name, *path.parent.parts[::-1]] if path else [] for path in paths
    ]
    for candidates in zip(*parts, strict=False):
        if len(set(candidates)) == len(datasets):
            return list(candidates)
    return [f"{own[0] if own else 'model'} {number}" for number, own in enumerate(parts, 1)]

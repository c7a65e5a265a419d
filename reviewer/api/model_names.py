"""A short name for each of a project's models."""

from collections.abc import Sequence
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.source import FUNCTION, HUB, is_model_name


def model_names(datasets: Sequence[Dataset]) -> list[str]:
    """The last part of the predictions' path that tells it from the others, and any tiles."""
    runs = [(data.source.pred, data.source.tile) if data.source else (None, None) for data in datasets]
    paths = [path for path, _ in runs]
    if len(set(runs)) == len(runs):  # a model's tiled run is named after its plain one
        distinct = list(dict.fromkeys(paths))
        own = dict(zip(distinct, _names(distinct), strict=True))
        names = [own[path] for path in paths]
    else:
        names = _names(paths)
    return [f"{name} tiled {tile}" if tile else name for name, (_, tile) in zip(names, runs, strict=True)]


def _parts(path: Path | None, suffix: bool = False) -> list[str]:
    """From the last to the first."""
    if path is None:
        return []
    if is_model_name(path):
        return path.as_posix().removeprefix(HUB).removeprefix(FUNCTION).split("/")[::-1]
    path = path.absolute()
    return [path.name if suffix or path.is_dir() else path.stem, *path.parent.parts[::-1]]


def _names(paths: Sequence[Path | None]) -> list[str]:
    parts = [_parts(path) for path in paths]
    for candidates in zip(*parts, strict=False):
        if len(set(candidates)) == len(paths):
            return list(candidates)
    for longer in (
        ["/".join(own[1::-1]) for own in parts],  # such as val/exp and detect/exp
        ["/".join(each for each in own[2::-1] if each != "weights") for own in parts],  # train2/best
        ["/".join(_parts(path, suffix=True)[:1]) for path in paths],  # best.pt and best.onnx
    ):
        if len(set(longer)) == len(paths) and all(parts):
            return longer
    return [f"{own[0] if own else 'model'} {number}" for number, own in enumerate(parts, 1)]

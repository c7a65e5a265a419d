"""Telling a model from predictions, and finding the models in a folder. This module is quick to import."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from reviewer.core.notes import InputError
from reviewer.core.source import HUB, is_model_name
from reviewer.formats.io.files import exists, is_folder, suffix_of

ModelKind = Literal["onnx", "pytorch", "huggingface", "hub", "function"]

_KINDS: dict[str, ModelKind] = {".onnx": "onnx", ".pt": "pytorch"}
_HUGGING_FACE_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
# The search is bounded, since any folder of predictions is searched, and so is a path that is being typed.
_MOST_FOLDERS, _MOST_ENTRIES = 300, 1_000


def model_kind(path: Path | None) -> ModelKind | None:
    """None for predictions."""
    if path is None:
        return None
    if is_model_name(path):
        return "hub" if str(path).startswith(HUB) else "function"
    if not is_folder(path):
        return _KINDS.get(suffix_of(path.name))
    has_weights = exists(path / "config.json") and any(exists(path / name) for name in _HUGGING_FACE_WEIGHTS)
    return "huggingface" if has_weights else None


def models_in(folder: Path) -> list[Path]:
    """The models that a folder stands for. Empty if it holds predictions, or is itself a model.

    They lie in the folder, or else in the `weights` folders of training runs, where one must be ONNX.
    """
    if not is_folder(folder) or model_kind(folder):
        return []
    below = dict(islice(_folders(folder), _MOST_FOLDERS + 1))
    trained = [inner for inner in below if inner.name == "weights"]
    found = [folder / name for name in below[folder] if suffix_of(name) in _KINDS]
    found += [inner for inner in below if inner.parent == folder and model_kind(inner)]
    if not found:
        found = [inner / name for inner in trained for name in below[inner] if suffix_of(name) in _KINDS]
        found = found if "onnx" in map(model_kind, found) else []
    if not found or len(below) > _MOST_FOLDERS:
        return []
    if any(_holds_predictions(inner, files) for inner, files in below.items() if inner not in found):
        return []
    from reviewer.formats.discovery.runs import by_number

    exported = {path.with_suffix("") for path in found if model_kind(path) == "onnx"}
    distinct = [
        path for path in found if model_kind(path) != "pytorch" or path.with_suffix("") not in exported
    ]
    return sorted(distinct, key=lambda path: [by_number(part) for part in path.with_suffix("").parts])


def _folders(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """The folder and those below it, nearest first, each with some of its files."""
    waiting = deque([top])
    while waiting:
        folder, files = waiting.popleft(), []
        with suppress(OSError, ValueError), os.scandir(folder) as entries:
            for entry in islice(entries, _MOST_ENTRIES):
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    waiting.append(folder / entry.name)
                else:
                    files.append(entry.name)
        yield folder, files


def _holds_predictions(folder: Path, files: list[str]) -> bool:
    from reviewer.formats.discovery.companions import prediction_files
    from reviewer.formats.discovery.runs import PREDICTION_SUFFIXES

    others = [name for name in files if not name.endswith("config.json")]
    try:
        return bool(prediction_files(folder, others, PREDICTION_SUFFIXES))
    except InputError:
        return True

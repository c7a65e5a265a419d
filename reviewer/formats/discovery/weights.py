"""Telling a model from predictions, and finding the models in a folder. This module is quick to import."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from reviewer.core.source import HUB, is_model_name
from reviewer.formats.io.files import exists, is_folder, suffix_of, walk

ModelKind = Literal["onnx", "pytorch", "huggingface", "hub", "function"]

_KINDS: dict[str, ModelKind] = {".onnx": "onnx", ".pt": "pytorch"}
_HUGGING_FACE_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_MOST_ENTRIES = 200  # that are looked at in a folder, which may hold a million label files
_LEVELS = 3  # `runs` holds `detect`, which holds `train`, which holds `weights`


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
    found = [path for path in _entries(folder) if model_kind(path)]
    if not found:
        found = [path for weights in _weights_folders(folder, _LEVELS) for path in _entries(weights)]
        found = [path for path in found if model_kind(path)] if "onnx" in map(model_kind, found) else []
    if not found or _holds_predictions(folder, found):
        return []
    exported = {path.with_suffix("") for path in found if model_kind(path) == "onnx"}
    distinct = [path for path in found if model_kind(path) == "onnx" or path.with_suffix("") not in exported]
    return sorted(distinct, key=lambda path: (len(str(path.parent)), path.parent, len(path.name), path.name))


def _entries(folder: Path) -> list[Path]:
    """Its folders, and the files that are named as models are."""
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        shown = [entry for entry in islice(entries, _MOST_ENTRIES) if not entry.name.startswith(".")]
        return [folder / entry.name for entry in shown if suffix_of(entry.name) in _KINDS or entry.is_dir()]
    return []


def _weights_folders(folder: Path, levels: int) -> list[Path]:
    if is_folder(folder / "weights"):
        return [folder / "weights"]
    inner = _entries(folder) if levels > 1 else []
    return [found for each in inner for found in _weights_folders(each, levels - 1)]


def _holds_predictions(folder: Path, models: list[Path]) -> bool:
    from reviewer.formats.discovery.companions import prediction_files
    from reviewer.formats.registry import FORMATS, YOLO_CONFIG

    suffixes = {suffix for each in FORMATS if each.reader != YOLO_CONFIG for suffix in each.suffixes}
    others = [name for name in walk(folder) if not any(map((folder / name).is_relative_to, models))]
    return bool(prediction_files(folder, others, suffixes))

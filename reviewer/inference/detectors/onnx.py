"""An ONNX file, run by onnxruntime."""

import ast
import json
import os
import sys
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.notes import InputError
from reviewer.inference.detectors.network import Network, NetworkDetector
from reviewer.inference.layouts.layout import Outputs
from reviewer.inference.options import MOST_SIDE, Settings

_CPU, _DIRECT_ML = "CPUExecutionProvider", "DmlExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", _DIRECT_ML)
_TYPES = {"float": "float32", "double": "float64"}  # ONNX's names where NumPy's differ
_MOST_THREADS = 8  # each holds a picture and the network's layers


def open_onnx(path: Path, settings: Settings, pictures: int) -> NetworkDetector:
    """Each core takes a picture of its own, which is far quicker than sharing one among them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = min(cores, pictures, _MOST_THREADS)
    session, gpu_problem = _session(path, cores // threads)
    feed = _Feed(path, session)
    metadata = {key: _value(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    network = Network(
        path,
        "ONNX",
        feed,
        metadata,
        size=feed.size,
        channels=feed.channels,
        channels_last=feed.channels_last,
        takes_bytes=feed.takes_bytes,
        threads=threads,
        gpu_problem=gpu_problem,
    )
    return NetworkDetector(network, settings)


def _runtime(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(
            "no-onnxruntime",
            "running this needs onnxruntime, which does not load in Python {version}: {cause}",
            path,
            remedy="Install it with `pip install onnxruntime`. If there is none for this Python yet, install "
            "Detection Reviewer in an older one",
            version="{}.{}".format(*sys.version_info),
            cause=str(error),
        ) from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _session(path: Path, threads_for_each: int) -> tuple[Any, str]:
    """It is on a GPU if one works. Also gives `About.gpu_problem`."""
    runtime = _runtime(path)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads_for_each
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    gpus = [name for name in _GPUS if name in runtime.get_available_providers()]
    if gpus:
        options.enable_mem_pattern = _DIRECT_ML not in gpus
        with suppress(Exception):
            runtime.preload_dlls()  # CUDA's, where pip installed them
        with suppress(Exception):
            session = runtime.InferenceSession(path, options, providers=[*gpus, _CPU])
            return session, "gpu-failed" if session.get_providers() == [_CPU] else ""
    try:
        session = runtime.InferenceSession(path, options, providers=[_CPU])
    except Exception as error:
        raise _cannot_load(path, str(error)) from error
    return session, "gpu-failed" if gpus else "gpu-replaced" if _has_gpu_package() else ""


def _cannot_load(path: Path, cause: str) -> InputError:
    if "INVALID_PROTOBUF" in cause or "No graph was found" in cause:
        remedy = "Copy, download or export it again. If it is kept in Git LFS, run `git lfs pull`"
        return InputError(
            "bad-model", "the file is cut short or damaged, or is not ONNX", path, remedy=remedy
        )
    template = "onnxruntime cannot load this model: {cause}"
    return InputError("bad-model", template, path, cause=cause.strip()[:400])


def _has_gpu_package() -> bool:
    """onnxruntime's packages share one folder, so the last to be installed replaces the others."""
    from importlib.metadata import distributions

    return any(any(distributions(name=f"onnxruntime-{kind}")) for kind in ("gpu", "directml"))


def _value(text: str) -> Any:
    """Metadata is text, in which exporters write Python's literals or JSON."""
    for parse in (ast.literal_eval, json.loads):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text


def _type(node: Any) -> np.dtype[Any]:
    name = node.type.removeprefix("tensor(").rstrip(")")
    return np.dtype(_TYPES.get(name, name))


class _Feed:
    """Gives a picture to a session in the form that it takes."""

    def __init__(self, path: Path, session: Any) -> None:
        self._session, inputs = session, session.get_inputs()
        self._outputs = [node.name for node in session.get_outputs()]
        self._others = [node for node in inputs if node.name in ("pixel_mask", "orig_target_sizes")]
        pictures = [node for node in inputs if node not in self._others]
        shape = pictures[0].shape if len(pictures) == 1 else []
        sides = [side if isinstance(side, int) and side > 0 else None for side in shape]
        self._batch = (sides[0] or 1) if len(sides) == 4 else None
        sides = sides[-3:] if len(sides) in (3, 4) else [0, 0, 0]
        self.channels_last = sides[0] not in (1, 3) and sides[2] in (1, 3)
        channels, height, width = (sides[2], *sides[:2]) if self.channels_last else sides
        if channels not in (None, 1, 3) or max(width or 0, height or 0) > MOST_SIDE:
            raise InputError(
                "unknown-model-input",
                "the model must take one grey or colour picture, of at most {most} pixels a side, but its "
                "inputs are: {inputs:6}",
                path,
                most=MOST_SIDE,
                inputs=[f"{node.name} {node.shape}" for node in inputs],
            )
        self._picture, self.channels = pictures[0], channels or 3
        self.size = (width, height) if width and height else None
        self.takes_bytes = _type(self._picture).kind in "iu"
        alone = _DIRECT_ML in session.get_providers()  # it cannot run two pictures at once
        self._turn: AbstractContextManager[Any] = threading.Lock() if alone else nullcontext()

    def __call__(self, planes: NDArray[np.float32]) -> Outputs:
        height, width = planes.shape[1:]
        given = {self._picture.name: planes.transpose(1, 2, 0) if self.channels_last else planes}
        for node in self._others:
            if node.name == "pixel_mask":
                sides = zip(node.shape[-2:], (height, width), strict=True)
                given[node.name] = np.ones(
                    [own if isinstance(own, int) else side for own, side in sides], "f"
                )
            else:
                given[node.name] = np.array([width, height], "f")
        feed = {}
        for node in (self._picture, *self._others):
            one = given[node.name]
            whole = np.broadcast_to(one, (self._batch, *one.shape)) if self._batch else one
            feed[node.name] = np.ascontiguousarray(whole, _type(node))
        with self._turn:
            outputs = self._session.run(None, feed)
        is_batch = (self._batch or 1) > 1
        return {
            name: each[:1] if is_batch and each.shape[:1] == (self._batch,) else each
            for name, each in zip(self._outputs, map(np.asarray, outputs), strict=True)
        }

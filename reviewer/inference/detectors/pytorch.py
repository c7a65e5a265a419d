"""A `.pt` checkpoint, loaded by the user's own `ultralytics`. Its network is then treated as an export is."""

import os
import shutil
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.notes import InputError
from reviewer.inference.detectors.network import Network, NetworkDetector
from reviewer.inference.layouts.layout import Outputs
from reviewer.inference.options import Settings


def best_device() -> Any:
    torch = import_module("torch")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def open_checkpoint(path: Path, settings: Settings) -> NetworkDetector:
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
    ultralytics, torch, device = import_module("ultralytics"), import_module("torch"), best_device()
    try:
        # Under some names, such as yolov5s.pt, ultralytics would download another model in its place.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            loaded = ultralytics.YOLO(shutil.copyfile(path, str(Path(folder, "model.pt"))))
        module = loaded.model.float().to(device).eval()
    except Exception as error:
        raise InputError(
            "bad-model",
            "ultralytics cannot load this model: {cause}",
            path,
            remedy="If another program trained it, export it to ONNX with that program",
            cause=" ".join(str(error).split())[:400],
        ) from error
    stride, head = max(int(module.stride.max()), 32), module.model[-1]
    trained = loaded.overrides.get("imgsz") or 640
    side = max(settings.size or (trained if isinstance(trained, list | tuple) else [trained]))
    metadata = {
        "task": loaded.task,
        "names": dict(loaded.names),
        "imgsz": -(-int(side) // stride) * stride,
        "end2end": bool(getattr(module, "end2end", False)),
        "kpt_shape": getattr(head, "kpt_shape", None),
    }

    def run(planes: NDArray[np.float32]) -> Outputs:
        with torch.inference_mode():
            answer = module(torch.from_numpy(planes)[None].to(device))
        if not isinstance(answer, tuple | list):
            tensors = [answer]
        elif isinstance(answer[0], tuple):
            tensors = list(answer[0])
        else:  # older versions put a segmenter's prototypes last
            tensors = [answer[0], answer[1][-1]] if loaded.task == "segment" else [answer[0]]
        return {f"output{place}": each.cpu().numpy() for place, each in enumerate(tensors)}

    channels = module.yaml.get("channels", 3)
    network = Network(path, "PyTorch", run, metadata, channels=channels, stride=stride)
    return NetworkDetector(network, settings._replace(size=None))

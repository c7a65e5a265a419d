"""A bare network as a detector: its layout is recognised, and what that leaves open is asked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.notes import InputError, Reading
from reviewer.core.wording import Option
from reviewer.imaging.decode import Pixels
from reviewer.inference.detections import About, Detections, NotFinite
from reviewer.inference.layouts import detr, plain, yolo
from reviewer.inference.layouts.layout import Layout, Outputs, Trial
from reviewer.inference.options import CHOICES, PIXELS, RESIZES, Settings
from reviewer.inference.preparation import SCALINGS, Preparation, Size

_TRIAL_SIZE = (640, 640)  # where nothing states one


@dataclass(frozen=True)
class Network:
    path: Path
    kind: str  # such as ONNX
    run: Callable[[NDArray[np.float32]], Outputs]  # takes (channels, height, width)
    metadata: Mapping[str, Any]
    size: Size | None = None  # if it takes no other
    channels: int = 3
    channels_last: bool = False
    takes_bytes: bool = False
    stride: int | None = None  # as in `Preparation`
    threads: int = 1
    gpu_problem: str = ""


class NetworkDetector:
    def __init__(self, network: Network, settings: Settings) -> None:
        stride = network.metadata.get("stride")
        if settings.size and not network.size and stride in (16, 32, 64):  # a YOLO takes only its multiples
            width, height = (-(-side // stride) * stride for side in settings.size)
            settings = settings._replace(size=(width, height))
        self._network, self._layout = network, _recognised(network, settings)
        layout = self._layout
        unused = ["model_size"] if network.size and settings.size not in (None, network.size) else []
        if layout.binding:
            unused += ["model_resize"] * bool(settings.resize) + ["model_pixels"] * bool(settings.pixels)
            settings = settings._replace(resize=None, pixels=None)
        self._preparation = preparation = _preparation(network, layout, settings)
        self.useful_side, self.threads = preparation.useful_side, network.threads
        size = "" if preparation.resize == "none" else " {}×{}".format(*preparation.size)
        pixels = next((f", pixels {word}" for word in PIXELS if SCALINGS[word] == preparation.scaling), "")
        description = f"{network.kind}, {layout.description} ({preparation.resize}{size}{pixels})"
        self.about = About(description, layout.names, layout.counts_from_0, unused, network.gpu_problem)

    def detect(self, pixels: Pixels) -> Detections:
        picture = pixels.shape[1], pixels.shape[0]
        place = self._preparation.placement(picture)
        outputs = self._network.run(self._preparation.input(pixels, place, self._network.channels))
        if any(np.isnan(each.max(initial=0)) for each in outputs.values() if each.dtype.kind == "f"):
            raise NotFinite
        return place.undone(self._layout.decode(outputs, place.input), picture)


def _recognised(network: Network, settings: Settings) -> Layout:
    size = network.size or settings.size or yolo.trained_size(network.metadata) or _TRIAL_SIZE
    outputs = network.run(np.full((network.channels, *size[::-1]), 114 if network.takes_bytes else 0.45, "f"))
    trial = Trial(
        network.path,
        network.metadata,
        size,
        outputs,
        settings.output,
        not network.size,
        network.channels_last,
    )
    for recognise in (yolo.recognise, detr.recognise, plain.recognise):
        if layout := recognise(trial):
            return layout
    raise InputError(
        "unknown-model-layout",
        "the model's outputs are in no layout that is known: {outputs:6}",
        network.path,
        remedy="Those of Ultralytics, YOLOv5 and DETR are known, as are plain boxes, labels and scores. For "
        "another, save its predictions, or give reviewer.predict a Python function that runs it",
        outputs=[f"{name} {list(each.shape)}" for name, each in outputs.items()],
    )


def _preparation(network: Network, layout: Layout, settings: Settings) -> Preparation:
    size = network.size or settings.size or layout.size
    resize = settings.resize or layout.resize
    if network.size and resize in ("shortest", "none"):
        if settings.resize:
            template = "the model takes only {size[0]}×{size[1]} pixels, so {option} cannot be used"
            option = Option("model_resize", resize)
            raise InputError("fixed-size", template, network.path, size=network.size, option=option)
        resize = "stretch"
    scaling = SCALINGS[settings.pixels] if settings.pixels else layout.scaling
    if network.takes_bytes and not (scaling and scaling.bgr):
        scaling = SCALINGS["0-255"]
    if size is None and resize != "none":
        raise InputError(
            "model-size",
            "the model takes pictures of any size, and does not say which it was trained at",
            network.path,
            remedy="Give it, as in {@model_size:640}. If the model resizes pictures itself, as torchvision's "
            "do, give {@model_resize:none}",
        )
    if resize is None or scaling is None:
        raise _how_to_prepare(network.path, () if resize else layout.likely_resizes, scaling is None)
    return Preparation(size or (0, 0), resize, scaling, layout.resampling, layout.longest, network.stride)


def _how_to_prepare(path: Path, resizes: Sequence[str], pixels: bool) -> InputError:
    """The error for a file that leaves open how pictures are resized, how pixels are scaled, or both."""
    usual = {"model_resize": resizes, "model_pixels": [*PIXELS] if pixels else []}
    asked = {keyword: answers for keyword, answers in usual.items() if answers}
    meanings = RESIZES | PIXELS
    readings = [
        Reading(
            f"Pictures are {'; '.join(map(meanings.__getitem__, answers))}",
            dict(zip(asked, answers, strict=True)),
        )
        for answers in product(*asked.values())
    ]
    return InputError(
        "model-preparation",
        "the model's file does not say how its pictures are prepared",
        path,
        remedy="Give what it was trained with: {options}",
        readings=readings,
        options=[Option(keyword, "|".join(CHOICES[keyword])) for keyword in asked],
    )

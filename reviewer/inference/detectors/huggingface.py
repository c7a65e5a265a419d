"""A Hugging Face detector in a folder, run by `transformers` with its own pre- and post-processing."""

import os
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

from reviewer.core.notes import InputError
from reviewer.imaging.decode import Pixels
from reviewer.inference.detections import LEAST_SCORE, About, Detections
from reviewer.inference.detectors.pytorch import best_device
from reviewer.inference.layouts.layout import numbered_names
from reviewer.inference.options import Settings


class HuggingFaceDetector:
    useful_side, threads = 3000.0, 1

    def __init__(self, folder: Path, settings: Settings) -> None:
        os.environ["HF_HUB_OFFLINE"] = "1"  # a model's configuration may name others
        self._torch, self._device = import_module("torch"), best_device()
        transformers = import_module("transformers")
        safely = {"trust_remote_code": False, "local_files_only": True}
        try:
            model = transformers.AutoModelForObjectDetection
            self._model, loading = model.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **safely
            )
            self._processor = transformers.AutoImageProcessor.from_pretrained(folder, **safely)
        except Exception as error:
            raise InputError(
                "bad-model",
                "transformers cannot load this as an object detector: {cause}",
                folder,
                remedy="It needs safetensors weights and its image processor's file, and no code of its own",
                cause=" ".join(str(error).split())[:400],
            ) from error
        if missing := sorted(loading["missing_keys"]):  # transformers fills them at random
            template = "the weights lack {count:# part|# parts} of an object detector: {names:3}"
            raise InputError("bad-model", template, folder, count=len(missing), names=missing)
        config = self._model.float().to(self._device).eval().config
        names = numbered_names(config.id2label)
        placeholders = all(name == f"LABEL_{number}" for number, name in names.items())
        given = {
            "model_size": settings.size,
            "model_resize": settings.resize,
            "model_pixels": settings.pixels,
        }
        unused = [keyword for keyword, value in given.items() if value]
        self.about = About(f"Hugging Face {config.model_type}", {} if placeholders else names, False, unused)

    def detect(self, pixels: Pixels) -> Detections:
        inputs = self._processor(images=Image.fromarray(pixels[:, :, ::-1]), return_tensors="pt")
        with self._torch.inference_mode():
            outputs = self._model(**inputs.to(self._device))
        (found,) = self._processor.post_process_object_detection(
            outputs, threshold=LEAST_SCORE, target_sizes=[pixels.shape[:2]]
        )
        boxes, scores, labels = (np.asarray(found[key].cpu()) for key in ("boxes", "scores", "labels"))
        return Detections(boxes.astype(float), scores.astype(float), labels)

"""Running a detector on pictures. But for a Python function, this is the work of a child process."""

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.imaging.decode import read_picture
from reviewer.imaging.request import PictureRequest
from reviewer.imaging.resample import use_one_thread
from reviewer.inference.detections import About, Detections, Detector, NotFinite
from reviewer.inference.masks import as_rle
from reviewer.inference.options import Settings
from reviewer.inference.pictures import Found, Job
from reviewer.inference.tiles import detect_in_tiles


def serve(
    kind: str, path: Path, settings: Settings, jobs: Sequence[Job], progress: Progress
) -> Iterator[About | Found]:
    """What is known of the model, and then what it finds in each picture in turn."""
    try:
        detector = _opened(kind, path, settings, len(jobs))
        yield detector.about
        yield from found_by(detector, settings.tile, jobs)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # whatever the model's library raises
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
        raise InputError("model-failed", "the model cannot be run: {cause}", path, cause=cause) from error


def _opened(kind: str, path: Path, settings: Settings, pictures: int) -> Detector:
    if kind == "onnx":
        from reviewer.inference.detectors.onnx import open_onnx

        use_one_thread()
        return open_onnx(path, settings, pictures)
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":  # the command line's setting, which would slow PyTorch
        del os.environ["OPENBLAS_NUM_THREADS"]
    if kind == "pytorch":
        from reviewer.inference.detectors.pytorch import open_checkpoint

        return open_checkpoint(path, settings)
    from reviewer.inference.detectors.huggingface import HuggingFaceDetector

    return HuggingFaceDetector(path, settings)


def found_by(detector: Detector, tile: int | None, jobs: Sequence[Job]) -> Iterator[Found]:
    work = partial(_found_in, detector, tile)
    if detector.threads == 1:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(detector.threads) as pool:
        begun: deque[Future[Found]] = deque()
        for job in jobs:
            begun.append(pool.submit(work, job))
            if len(begun) > 2 * detector.threads:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)


def _found_in(detector: Detector, tile: int | None, job: Job) -> Found:
    request = PictureRequest(job.path, None, (0, 0), job.frame, "upright" if job.upright else "stored")
    # Only a JPEG is quicker to decode at a reduced size.
    pixels = read_picture(request, detector.useful_side if job.is_jpeg and not tile else np.inf).pixels
    if pixels is None:
        return Found(problem="the file is damaged, or uses an encoding that is not supported")
    try:
        found = detect_in_tiles(detector, pixels, tile) if tile else detector.detect(pixels)
        if not all(np.isfinite(each).all() for each in (found.xyxy, found.score)):
            raise NotFinite
    except NotFinite:
        return Found(problem="the model gives values that are not numbers")
    found = found.moved(np.divide(job.frame, pixels.shape[1::-1])).inside(job.frame)
    found = found.take(np.argsort(-found.score, kind="stable"))
    return Found(msgspec.json.encode(_records(found, detector.about.names, job.frame)))


def _records(found: Detections, names: Mapping[int, str], frame: tuple[int, int]) -> list[dict[str, Any]]:
    """COCO's results, without the image."""

    def listed(values: Floats, digits: int = 3) -> Any:
        return values.reshape(len(found), -1).round(digits).tolist()

    if not len(found):
        return []
    columns = {"category_id": found.label.tolist(), "score": found.score.round(6).tolist()}
    if names:
        columns["category_name"] = [names.get(label) for label in columns["category_id"]]
    if found.corners is None:
        columns["bbox"] = listed(np.hstack([found.xyxy[:, :2], found.xyxy[:, 2:] - found.xyxy[:, :2]]))
    else:
        columns["poly"] = listed(found.corners)
    if found.keypoints is not None:
        columns["keypoints"] = listed(found.keypoints)
    if found.masks is not None:
        masks = (as_rle(mask, box, frame) for mask, box in zip(found.masks, found.xyxy, strict=True))
        columns["segmentation"] = [{"size": [rle.height, rle.width], "counts": rle.counts} for rle in masks]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

"""The options that say what a model's file leaves open. This module is quick to import."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewer.core.notes import InputError
from reviewer.core.source import Source
from reviewer.core.wording import Option
from reviewer.formats.discovery.weights import model_kind, models_in

RESIZES = {
    "letterbox": "scaled to fit and padded",
    "stretch": "stretched to the model's size",
    "shortest": "scaled so that the shorter side has the model's size",
    "none": "left at their own size",
}
PIXELS = {
    "0-1": "RGB from 0 to 1",
    "imagenet": "RGB, less ImageNet's mean and over its deviation",
    "0-255": "RGB from 0 to 255",
    "bgr-0-255": "BGR from 0 to 255",
}
OUTPUTS = {
    "yolov8": "a box and a score for each class",
    "yolov5": "a box, an objectness and a score for each class",
    "detr-softmax": "logits whose last class is “no object”",
    "detr-sigmoid": "logits that are each one class's own",
    "xyxy": "boxes are left, top, right, bottom",
    "yxyx": "boxes are top, left, bottom, right",
    "xywh": "boxes are left, top, width, height",
    "cxcywh": "boxes are centre x, centre y, width, height",
}
CHOICES = {"model_resize": RESIZES, "model_pixels": PIXELS, "model_output": OUTPUTS}
LEAST_SIDE, MOST_SIDE = 32, 8192  # of a model's input, and of a tile


class Settings(NamedTuple):
    """A source's options for its model, checked."""

    size: tuple[int, int] | None = None  # width and height
    resize: str | None = None
    pixels: str | None = None
    output: str | None = None
    tile: int | None = None

    @classmethod
    def of(cls, source: Source) -> "Settings":
        for keyword, choices in CHOICES.items():
            if (given := getattr(source, keyword)) not in (None, *choices):
                template = "{option} must be one of {choices}, not {given!r}"
                raise InputError(
                    "bad-choice", template, option=Option(keyword), choices=list(choices), given=given
                )
        tile = source.tile
        if tile is not None and not (type(tile) is int and LEAST_SIDE <= tile <= MOST_SIDE):
            template = "{@tile} must be a whole number of pixels from {least} to {most}, not {given!r}"
            raise InputError("bad-tile", template, least=LEAST_SIDE, most=MOST_SIDE, given=tile)
        size = None if source.model_size is None else _size(source.model_size)
        return cls(size, source.model_resize, source.model_pixels, source.model_output, tile)


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,5})(?:\s*[x×]\s*(\d{1,5}))?\s*", text)
    sides = [int(side or found[1]) for side in found.groups()] if found else [0]
    if min(sides) < LEAST_SIDE or max(sides) > MOST_SIDE:
        template = (
            "{@model_size} must be like 640 or 640x480, with sides from {least} to {most}, not {given!r}"
        )
        raise InputError("bad-size", template, least=LEAST_SIDE, most=MOST_SIDE, given=text)
    return sides[0], sides[1]


def with_tiles(sources: Sequence[Source], tile: int | None) -> tuple[Source, ...]:
    """Each model runs on tiles. One that is given twice runs plainly the first time, to compare the two."""
    paths = [source.pred for source in sources]

    def is_tiled(place: int) -> bool:
        path = paths[place]
        is_model = path is not None and bool(model_kind(path) or models_in(path))
        return is_model and (path in paths[:place] or path not in paths[place + 1 :])

    return tuple(
        replace(source, tile=tile if tile is not None and is_tiled(place) else None)
        for place, source in enumerate(sources)
    )

"""The pictures that a model is to see, and the frame in which its boxes are wanted."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.formats.io.files import suffix_of, walk
from reviewer.formats.pairing.catalog import GIVE_PICTURES, Catalog
from reviewer.formats.pairing.frames import as_xywh
from reviewer.formats.pairing.pictured import with_pictures_only
from reviewer.formats.truths import Truth
from reviewer.imaging.header import PICTURE_SUFFIXES, Header
from reviewer.imaging.request import PictureRequest

_TRIED = 20  # pictures, for the one of a preview


class Image(NamedTuple):
    name: str
    id: str | None  # the truth's, where its format numbers the images
    request: PictureRequest


class Job(NamedTuple):
    """A picture as the window shows it, which is how its truth was drawn."""

    path: Path
    upright: bool  # its EXIF orientation is applied
    frame: tuple[int, int]
    is_jpeg: bool

    @classmethod
    def of(cls, path: Path, request: PictureRequest, header: Header) -> "Job":
        width, height = (max(round(side), 1) for side in request.frame(request.shown_size(header)))
        return cls(path, request.turns(header), (width, height), header.is_jpeg)


class Found(NamedTuple):
    """What became of one picture."""

    records: bytes = b"[]"  # a JSON list of COCO's results, each of which starts with its `category_id`
    problem: str = ""


def pictures_in(path: Path) -> list[Image]:
    """One picture, or those in a folder and below it."""
    folder, files = (path, walk(path, strict=True)) if path.is_dir() else (path.parent, [path.name])
    names = [name for name in files if suffix_of(name) in PICTURE_SUFFIXES]
    return [Image(name, None, PictureRequest(folder / name, None, (0, 0), (0, 0))) for name in names]


def pictures_of_truth(truth: Truth, only_one: bool = False) -> list[Image]:
    """Every image, even one without a picture. `only_one` chooses one that has a few objects."""
    labels, pictures = with_pictures_only(*truth, [])
    catalog = Catalog(labels, pictures, no_progress)
    if not any(catalog.pictures):
        template = "a model needs the pictures, and none was found for this ground truth"
        raise InputError("no-pictures", template, labels.path, remedy=GIVE_PICTURES)
    reach = np.zeros((len(catalog), 2))
    if not labels.in_fractions:
        xywh = as_xywh(labels.columns.numbers, labels.layout)
        np.maximum.at(reach, labels.image, xywh[:, :2] + xywh[:, 2:])
    is_stated = (catalog.stated.min(axis=1) > 0) & (labels.spec.get("frame") is None)
    ids = dict(enumerate(labels.ids or ()))
    images = [
        Image(
            name, ids.get(row), PictureRequest(catalog.path(row), (w, h) if known else None, (x, y), (0, 0))
        )
        for row, (name, known, (w, h), (x, y)) in enumerate(
            zip(catalog.shown_names(), is_stated, catalog.stated.tolist(), reach.tolist(), strict=True)
        )
    ]
    if not only_one:
        return images
    counts = np.bincount(labels.image, minlength=len(images))
    best_first = np.argsort(np.where(counts > 0, np.abs(counts - 5), np.inf), kind="stable").tolist()
    readable = list(islice(((row, header) for row in best_first if (header := catalog.header(row))), _TRIED))
    # On a square picture, stretching and letterboxing look alike.
    oblong = [row for row, header in readable if len(set(header.stored_size)) == 2]
    return [images[[*oblong, *(row for row, _ in readable), *best_first][0]]]

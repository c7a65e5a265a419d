"""Fitting labels to their pictures: a trainer takes them to be in the pixels of the upright picture."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.dataset import Dataset, Objects
from reviewer.core.progress import Progress
from reviewer.formats.pairing.frames import upright
from reviewer.formats.writers.revision import Revision
from reviewer.imaging.frames import frame_and_rotation, in_whole_pixels, rounded
from reviewer.imaging.header import PictureError
from reviewer.imaging.headers import read_headers


@dataclass
class Pictured:
    """What the pictures of a split's images have shown. The lists hold rows of images."""

    revision: Revision  # with the sizes of the pictures, and no paths, so that no writer opens them again
    paths: dict[int, Path] = field(default_factory=dict)  # of those that can be read
    rotated: list[int] = field(default_factory=list)  # by their EXIF orientation
    scaled: list[int] = field(default_factory=list)  # the labels state another size
    turned: list[int] = field(default_factory=list)  # the labels were measured before the EXIF rotation


def on_pictures(revision: Revision, images: Ints, whole_pixels: bool, progress: Progress) -> Pictured:
    """With `whole_pixels`, boxes that were in whole pixels stay so when they are scaled."""
    data, found = revision.data, Pictured(revision)
    sizes, relative = data.images.sizes.copy(), data.images.relative.copy()
    frames, orientations = sizes.copy(), np.ones(len(sizes), int)
    stated, is_unknown = list(map(tuple, sizes.tolist())), np.isnan(sizes[:, 0]) & ~relative
    moved = []
    paths = {image: path for image in images.tolist() if (path := data.images.paths[image])}
    headers = read_headers(list(paths.values()), "Checking the pictures", progress)
    for image, header in zip(paths, headers, strict=True):
        if isinstance(header, PictureError):
            continue
        found.paths[image], size = paths[image], header.upright_size
        found.rotated += [image] * (header.orientation != 1)
        if stated[image] == size:
            continue
        sizes[image], relative[image] = size, False
        frame, orientation = (size, 1) if is_unknown[image] else frame_and_rotation(data, image)
        if orientation != 1 or frame != size:
            frames[image], orientations[image] = frame, orientation
            (found.turned if orientation != 1 else found.scaled).append(image)
            moved.append(image)
    found.scaled = [image for image in found.scaled if not data.images.relative[image]]

    objects, rows = data.objects, np.flatnonzero(np.isin(data.objects.image, moved))
    if len(rows):
        objects = _moved(objects, rows, frames, orientations, sizes)
        for image in (each for each in moved if whole_pixels and in_whole_pixels(revision.original, each)):
            own = data.objects_by_image.rows(image)
            objects.xywh[own] = rounded(objects.xywh[own])
    pictureless = replace(data.images, paths=[None] * len(sizes), sizes=sizes, relative=relative)
    reshaped = revision.reshaped.union(rows.tolist() if objects.shapes else ())
    fitted: Dataset = replace(data, images=pictureless, objects=objects)
    found.revision = replace(revision, data=fitted, reshaped=reshaped)
    return found


def _moved(objects: Objects, rows: Ints, frames: Floats, orientations: Ints, sizes: Floats) -> Objects:
    """Some rows go from the frames of their images to the sizes. The arrays have an entry for each image."""
    own = objects.take(rows)
    frame, size, orientation = frames[own.image], sizes[own.image], orientations[own.image]
    scale = size / np.where((orientation >= 5)[:, None], frame[:, ::-1], frame)

    def move(xywh: Floats, at: Ints | slice) -> Floats:
        turned = upright(xywh, orientation[at], size[at] / scale[at]) * np.tile(scale[at], 2)
        return np.asarray(turned.round(9))

    shapes = own.shapes and own.shapes.moved(
        lambda points, at: move(np.pad(points, ((0, 0), (0, 2))), at)[:, :2]
    )
    own = replace(own, xywh=move(own.xywh, slice(None)), area=own.area * scale.prod(axis=1), shapes=shapes)
    order = np.arange(len(objects))
    order[rows] = len(objects) + np.arange(len(rows))
    return objects.concat(own).take(order)

"""One small dataset that every form in `writers` must load to, and helpers to load and compare."""

import json

import numpy as np
import pytest
from PIL import Image

from reviewer.core.notes import InputError
from reviewer.core.source import Source
from reviewer.formats import load_source
from reviewer.formats.image_names import without_suffix

CLASSES = ["dog", "cat", "bird"]
SIZES = {"a": (200, 100), "b": (400, 200), "c": (100, 200)}
# image, class, left, top, width, height
OBJECTS = [
    ("a", "dog", 120, 10, 40, 30),
    ("a", "cat", 10, 60, 50, 20),
    ("b", "bird", 300, 120, 80, 60),
    ("b", "dog", 20, 20, 100, 150),
    ("c", "cat", 60, 150, 30, 40),
]
# and then the score
PREDICTIONS = [
    ("a", "dog", 122, 10, 40, 30, 0.9),
    ("a", "cat", 10, 61, 50, 20, 0.75),
    ("a", "bird", 170, 70, 20, 20, 0.05),
    ("b", "bird", 300, 120, 80, 62, 0.8),
    ("b", "dog", 22, 20, 100, 150, 0.5),
    ("c", "cat", 60, 152, 30, 40, 0.625),
]


def write(path, content):
    """Writes text, bytes or JSON, making the folders on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def folder(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write(path / name, content)
    return path


def picture(path, size, orientation=None):
    """A blank picture whose stored pixels have this size."""
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if orientation:
        exif[0x0112] = orientation
    Image.new("RGB", size).save(path, exif=exif)
    return path


def pictures(path):
    for name, size in SIZES.items():
        picture(path / f"{name}.jpg", size)
    return path


def load(gt, pred=None, **options):
    return load_source(Source(gt, pred, **options))


def refusal(gt, pred=None, **options):
    with pytest.raises(InputError) as caught:
        load(gt, pred, **options)
    return caught.value


def rows(data, boxes):
    """Boxes in the form of `OBJECTS` or `PREDICTIONS`, sorted."""
    numbers = np.column_stack([boxes.xywh, *([boxes.score] if hasattr(boxes, "score") else [])]).round(6)
    names = [without_suffix(data.images.names[image]) for image in boxes.image]
    return sorted(
        (name, data.classes[label], *row)
        for name, label, row in zip(names, boxes.label, numbers.tolist(), strict=True)
    )


def objects(data):
    return rows(data, data.objects)


def predictions(data):
    return rows(data, data.predictions)


def shapes(boxes):
    """The `Shape` of each row."""
    return boxes.shapes.each(np.arange(len(boxes)))


def near(points):
    """Equal to any nested numbers that are within a millionth of these."""
    return pytest.approx(np.array(points, float), abs=1e-6)


def codes(data):
    return [note.code for note in data.notes]


def note(data, code):
    return next(each for each in data.notes if each.code == code)


def corners(box):
    x, y, w, h = box[2:6]
    return x, y, x + w, y + h


def centred(box, sizes=SIZES):
    """Centre and size as fractions."""
    (x, y, w, h), (across, down) = box[2:6], sizes[box[0]]
    return (x + w / 2) / across, (y + h / 2) / down, w / across, h / down

"""Small truths with shapes, verdicts on them, and their exports."""

import json
import math

import numpy as np

import reviewer
from reviewer.core.shapes.shape import Shape
from reviewer.exporting.corrected_labels import write_labels
from reviewer.review.reshaping.stored import to_json
from reviewer.review.verdicts import BoxKey, Entry
from tests.formats.scene import picture, write
from tests.review.pets import fixed, on

WIDTH, HEIGHT = 200, 100
TRIANGLE, WEDGE = [10, 10, 50, 10, 10, 40], [100, 20, 160, 20, 130, 80]


def turned(x, y, width, height, degrees):
    """The corners of a box that is turned clockwise on screen."""
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    halves = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    points = [complex(x, y) + complex(a * width, b * height) / 2 * turn for a, b in halves]
    return tuple((each.real, each.imag) for each in points)


def flat(points):
    return np.ravel(points).tolist()


def polygons(*parts):
    return Shape(polygons=tuple(tuple(zip(part[::2], part[1::2], strict=True)) for part in parts))


def around(points):
    points = np.reshape(points, (-1, 2))
    return [*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist()]


def reshaped(data, row, shape, **fields):
    box = shape.extent() if shape.outlines() else data.objects.xywh[row]
    return on(data, True, row, "bad_box", fixed_box=tuple(box.tolist()), fixed_shape=to_json(shape), **fields)


def drawn(shape=None, box=None, name="cat", image="a.png"):
    box = tuple(box or shape.extent().tolist())
    return Entry(BoxKey(image, "drawn", name, box), "missing_label", fixed_shape=to_json(shape))


def coco(folder, *records, category=None, **options):
    document = {
        "info": {},
        "images": [{"id": 1, "file_name": "a.png", "width": WIDTH, "height": HEIGHT}],
        "categories": [{"id": 1, "name": "cat"} | (category or {})],
        "annotations": [
            {"id": key, "image_id": 1, "category_id": 1, "iscrowd": 0} | each
            for key, each in enumerate(records, 1)
        ],
    }
    return reviewer.load(write(folder / "in/annotations.json", document), **options)


def masked(polygon):
    return {"bbox": around(polygon), "area": 600, "segmentation": [polygon]}


def yolo(folder, rows, config=""):
    picture(folder / "in/images/a.png", (WIDTH, HEIGHT))
    write(folder / "in/labels/a.txt", rows)
    return reviewer.load(write(folder / "in/data.yaml", f"val: images\nnames: [cat, dog]\n{config}"))


def exported(folder, data, entries=(), kind=None):
    """The notes, as one text."""
    return " ".join(note.message for note in write_labels(fixed(data, entries), folder / "out", kind))


def annotations(folder):
    return json.loads((folder / "out/annotations.json").read_bytes())["annotations"]


def yolo_rows(folder):
    lines = (folder / "out/labels/a.txt").read_text().splitlines()
    return [[float(cell) for cell in line.split()[1:]] for line in lines]


def assert_same_corners(written, expected, tolerance=1e-5):
    distances = np.abs(np.reshape(written, (4, 1, 2)) - np.array(expected)).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) <= tolerance


def pixels(masks, segmentation):
    if isinstance(segmentation, list):
        segmentation = masks.merge(masks.frPyObjects(segmentation, HEIGHT, WIDTH))
    return masks.decode(segmentation).astype(bool)


def ring_and_dot():
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    radius = np.hypot(x - 120, (y - 50) * 1.3)
    return ((radius < 40) & (radius > 15)) | (np.hypot(x - 180, y - 20) < 6)


def stating(way, x, y, width, height, degrees):
    """A rotated box, as each of COCO's dialects has it."""
    corners, box = turned(x, y, width, height, degrees), [x, y, width, height]
    upright = {"bbox": around(corners)}
    return {
        "obb": upright | {"obb": [*box, math.radians(degrees)]},
        "rbox in degrees": upright | {"rbox": [*box, degrees]},
        "rbox alone": {"rbox": [*box, math.radians(degrees)]},
        "poly": upright | {"poly": flat(corners)},
        "poly as points": upright | {"poly": [list(each) for each in corners]},
        "Detectron2": {"bbox": [*box, -degrees]},
        "five in radians": {"bbox": [*box, math.radians(degrees)]},
        "eight": {"bbox": flat(corners)},
        "CVAT": {
            "bbox": [x - width / 2, y - height / 2, width, height],
            "attributes": {"rotation": degrees % 360},
        },
        "polygon": upright | {"segmentation": [flat(corners)]},
        "obb and polygon": upright | {"obb": [*box, math.radians(degrees)], "segmentation": [flat(corners)]},
    }[way]

"""Small COCO files with shapes, on one picture of 400 by 300."""

import json

import numpy as np
from pycocotools import mask

import reviewer

NAMES = ["head", "left_paw", "right_paw"]


def bar(x, y, degrees, length=100, width=10):
    """The corners of a rotated box."""
    turn = np.exp(1j * np.radians(degrees))
    points = (np.array([-1, 1, 1, -1]) * length + 1j * np.array([-1, -1, 1, 1]) * width) / 2 * turn
    return np.column_stack([points.real + x, points.imag + y]).round(6)


def around(points):
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    return [*low.tolist(), *(high - low).tolist()]


def rotated(corners, **more):
    return {"bbox": around(corners), "obb": np.ravel(corners).tolist()} | more


def outlined(points, **more):
    return {"bbox": around(points), "segmentation": [np.ravel(points).tolist()]} | more


def masked(pixels, **more):
    rle = mask.encode(np.asfortranarray(pixels, np.uint8))
    return {"segmentation": {"size": rle["size"], "counts": rle["counts"].decode()}} | more


def write(folder, objects, predictions, scale=1):
    """Returns the truth's path and the predictions'."""
    ids = {"image_id": 1, "category_id": 1}
    cat = {"keypoints": NAMES} if any("keypoints" in each for each in objects) else {}
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 400 * scale, "height": 300 * scale}],
        "categories": [{"id": 1, "name": "cat"} | cat, {"id": 2, "name": "dog"}],
        "annotations": [ids | {"id": nth + 1, "area": 1000} | each for nth, each in enumerate(objects)],
    }
    (folder / "gt.json").write_text(json.dumps(truth))
    (folder / "dt.json").write_text(json.dumps([ids | {"score": 0.9} | each for each in predictions]))
    return folder / "gt.json", folder / "dt.json"


def session(folder, objects, predictions, name="a", scale=1, **options):
    paths = write(folder, objects, predictions, scale)
    return reviewer.open_project(*paths, review=folder / f"{name}.review", **options).review


def label(review, row=-1):
    """The box and the shape of a corrected label."""
    objects = review.corrected().objects
    row %= len(objects)
    return objects.xywh[row].tolist(), objects.shapes and objects.shapes.each(np.array([row]))[0]

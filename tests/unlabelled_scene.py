"""A folder of pictures without labels, and predictions on them."""

import json

import numpy as np
from PIL import Image

# Picture, class, score, and left, top, width, height. Nothing is predicted on d.
FOUND = [
    ("a", "cat", 0.95, [10, 10, 40, 20]),
    ("a", "dog", 0.6, [100, 50, 20, 30]),
    ("a", "cat", 0.05, [150, 10, 20, 20]),
    ("b", "cat", 0.5, [20, 20, 50, 50]),
    ("b", "cat", 0.4, [120, 20, 50, 50]),
    ("c", "dog", 1.0, [30, 30, 60, 40]),
]
IDS = {"dog": 1, "fox": 2, "cat": 3}  # as Ultralytics writes its classes 0, 1 and 2


def pictures(folder, names="abcd"):
    """Each is 200 × 100, and like no other."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        blotches = np.random.default_rng(ord(name)).integers(0, 256, (10, 20, 3), np.uint8)
        Image.fromarray(blotches).resize((200, 100), Image.Resampling.BICUBIC).save(folder / f"{name}.png")
    return folder


def results(path, found=FOUND, named=True):
    records = [
        {
            "image_id": image,
            "file_name": f"{image}.png",
            "category_id": IDS[name],
            "bbox": box,
            "score": score,
        }
        | ({"category_name": name} if named else {})
        for image, name, score, box in found
    ]
    path.write_text(json.dumps(records), "utf-8")
    return path

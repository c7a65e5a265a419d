"""A few pictures with COCO labels and predictions."""

import json

from PIL import Image

SIZE = (200, 100)


def write_coco(folder, images, annotations, predictions=(), classes=("cat", "dog")):
    """`images` are names, each given a picture unless it has one. Ids of images and classes start at 1."""
    for name in images:
        if not (path := folder / "images" / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", SIZE, "white").save(path)
    truth = {
        "images": [
            {"id": i, "file_name": name, "width": SIZE[0], "height": SIZE[1]}
            for i, name in enumerate(images, 1)
        ],
        "categories": [
            {"id": i} | (each if isinstance(each, dict) else {"name": each})
            for i, each in enumerate(classes, 1)
        ],
        "annotations": [{"id": i} | each for i, each in enumerate(annotations, 1)],
    }
    paths = folder / "truth.json", folder / "found.json"
    for path, content in zip(paths, (truth, list(predictions)), strict=True):
        path.write_text(json.dumps(content), encoding="utf-8")
    return paths


def box(bbox, image=1, label=1, **more):
    return {"image_id": image, "category_id": label, "bbox": list(bbox), **more}


def pets(folder):
    """On a.png one cat is found and one missed. On b.png a dog is found, and a cat falsely."""
    return write_coco(
        folder,
        ["a.png", "b.png"],
        [box((10, 10, 40, 20)), box((100, 50, 50, 40)), box((20, 20, 60, 60), 2, 2)],
        [
            box((11, 10, 40, 20), score=0.9),
            box((20, 21, 60, 60), 2, 2, score=0.8),
            box((120, 10, 30, 30), 2, score=0.6),
            box((150, 60, 30, 30), 2, score=0.1),
        ],
    )

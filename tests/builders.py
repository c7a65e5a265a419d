"""Small datasets written by hand, and random ones made to be awkward."""

import csv
import json
from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset, Images, Objects, Predictions


def obj(box, image=0, label=0, crowd=False, difficult=False, area=None):
    area = box[2] * box[3] if area is None else area
    return {"xywh": box, "image": image, "label": label, "crowd": crowd, "difficult": difficult, "area": area}


def det(box, score, image=0, label=0):
    return {"xywh": box, "image": image, "label": label, "score": score}


def _columns(records, **types):
    columns = {name: np.array([record[name] for record in records], kind) for name, kind in types.items()}
    return columns | {"xywh": np.array([record["xywh"] for record in records], float).reshape(-1, 4)}


def dataset(objects, predictions, images=None, classes=None, scored=True, relative=False):
    """`images` and `classes` are lists of names; by default there are just enough."""
    boxes = [*objects, *predictions]
    images = images or [f"{i}.jpg" for i in range(max((b["image"] for b in boxes), default=0) + 1)]
    classes = classes or [f"class {i}" for i in range(max((b["label"] for b in boxes), default=0) + 1)]
    count = len(images)
    return Dataset(
        Images(images, [None] * count, np.full((count, 2), np.nan), np.full(count, relative)),
        classes,
        Objects(**_columns(objects, image=np.int32, label=np.int32, area=float, crowd=bool, difficult=bool)),
        Predictions(**_columns(predictions, image=np.int32, label=np.int32, score=float), scored=scored),
    )


def spaced(i):
    """The i-th of a row of boxes that do not touch."""
    return (i * 20, 0, 10, 10)


def awkward(seed, images=12, classes=3, crowds=0.08, difficult=0.0, most=14):
    """Boxes on a coarse grid, so that IoUs, scores and areas tie and land exactly on thresholds."""
    rng = np.random.default_rng(seed)
    step = (8, 16, 0.1, 32)[seed % 4]

    def box():
        return (*(rng.integers(0, 6, 2) * step), *(rng.integers(0 if seed % 5 == 0 else 1, 9, 2) * step))

    objects, predictions = [], []
    for image in range(images):
        mine = [
            obj(box(), image, rng.integers(classes), rng.random() < crowds, rng.random() < difficult)
            for _ in range(rng.integers(most))
        ]
        for record in mine:
            record["area"] *= rng.choice([1, 1, 0.6])
        objects += mine
        for _ in range(rng.integers(most * 2)):
            # One class more than the truth has, so that a class is on one side only.
            place, label = box(), rng.integers(classes + 1)
            if mine and rng.random() < 0.7:
                near = mine[rng.integers(len(mine))]
                place = np.abs(near["xywh"] + rng.integers(-1, 2, 4) * rng.integers(0, 2, 4) * step)
                label = near["label"] if rng.random() < 0.85 else label
            predictions.append(
                det(place, rng.integers(1, 20) / 20 if seed % 2 else rng.random(), image, label)
            )
    rng.shuffle(objects)
    rng.shuffle(predictions)
    return dataset(objects, predictions, [f"{i}.jpg" for i in range(images)], list("abcdefgh"[: classes + 1]))


def one_of_each_error():
    """At IoU 0.5 and confidence 0.25: two TP, five FP and five FN, each error for another reason."""
    objects = [obj((x, 0, 100, 100)) for x in (0, 200, 400, 600, 800, 1000, 1010)]
    predictions = [
        det((0, 0, 100, 100), 0.9),
        det((0, 0, 100, 80), 0.8),  # duplicate
        det((200, 0, 100, 46), 0.7),  # localization
        det((400, 0, 100, 90), 0.6, label=1),  # class
        det((600, 0, 100, 35), 0.5, label=1),  # both
        det((0, 300, 100, 100), 0.4),  # background
        det((800, 0, 100, 100), 0.1),  # under the confidence
        det((1000, 0, 100, 100), 0.95),  # fits two objects, and takes the closer
    ]
    return dataset(objects, predictions, classes=["cat", "dog"])


def doubled():
    """Three cats, of which two overlap by 3/7. The other is also predicted again, and as a dog."""
    cats = [(0, 0, 100, 100), (400, 0, 100, 100), (440, 0, 100, 100)]
    predictions = [
        det(cats[0], 0.9),
        det((0, 0, 100, 80), 0.8),
        det((0, 0, 100, 90), 0.75, label=1),
        det(cats[1], 0.7),
        det(cats[2], 0.6),
    ]
    return dataset([obj(box) for box in cats], predictions, classes=["cat", "dog"])


def subset(data, images):
    """The dataset with only the boxes of these images."""

    def kept(boxes):
        inside = np.isin(boxes.image, images)
        return replace(boxes, **{k: v[inside] for k, v in vars(boxes).items() if isinstance(v, np.ndarray)})

    return replace(data, objects=kept(data.objects), predictions=kept(data.predictions))


def ranked(outcomes, objects):
    """`outcomes` such as "TFT": right and wrong predictions, best first."""
    found = iter(range(objects))
    boxes = [spaced(next(found)) if letter == "T" else (0, 500, 10, 10) for letter in outcomes]
    return dataset(
        [obj(spaced(i)) for i in range(objects)], [det(box, 0.9 - i / 1000) for i, box in enumerate(boxes)]
    )


def as_coco(data):
    """Ids are rows plus one. Difficult objects get an area that COCO ignores in every range."""

    def records(boxes):
        rows = zip(boxes.image.tolist(), boxes.label.tolist(), boxes.xywh.tolist(), strict=True)
        return [{"image_id": image, "category_id": label, "bbox": box} for image, label, box in rows]

    objects = data.objects
    areas = np.where(objects.difficult, -1, objects.area).tolist()
    truth = {
        "images": [{"id": i, "file_name": name} for i, name in enumerate(data.images.names)],
        "categories": [{"id": i, "name": name} for i, name in enumerate(data.classes)],
        "annotations": [
            record | {"id": i + 1, "area": areas[i], "iscrowd": int(objects.crowd[i])}
            for i, record in enumerate(records(objects))
        ],
    }
    scores = data.predictions.score.tolist()
    return truth, [record | {"score": scores[i]} for i, record in enumerate(records(data.predictions))]


def saved(data, folder, name="predictions.json"):
    """Writes COCO files, and returns the paths of the truth and the predictions."""
    folder.mkdir(exist_ok=True)
    paths = (folder / "truth.json", folder / name)
    for path, content in zip(paths, as_coco(data), strict=True):
        path.write_text(json.dumps(content))
    return paths


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))

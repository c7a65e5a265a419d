"""Writes one workload's `gt.json` and `dt.json`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.workloads import shapes
from tests.benchmarks.workloads.boxes import Recipe, make_objects, make_predictions

RECIPES = {
    "small": Recipe(200, 5, 1_000, 20, crowds=0.01),
    "coco": Recipe(5_000, 80, 36_000, 100, crowds=0.01, shape="outlines"),
    "dense": Recipe(1_500, 1, 220_000, 300, (2448, 3264), side=128, variety=0.3),
    "longtail": Recipe(5_000, 1_203, 60_000, 300, side=44),
    "classes": Recipe(5_000, 50_000, 100_000, 100),
    "images": Recipe(500_000, 80, 500_000, 2),
    "masks": Recipe(5_000, 80, 36_000, 100, crowds=0.01, shape="masks"),
    "rotated": Recipe(1_500, 5, 150_000, 300, (1024, 1024), side=40, shape="rotated"),
    "keypoints": Recipe(5_000, 1, 11_000, 20, side=112, crowds=0.01, shape="keypoints"),
}


def _records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def coco_files(recipe, seed):
    """Ids have gaps, and images are in no order, as in COCO itself."""
    rng = np.random.default_rng(seed)
    objects = make_objects(rng, recipe)
    predictions, crowd = make_predictions(rng, recipe, objects), rng.random(recipe.objects) < recipe.crowds
    image_ids = rng.permutation(np.cumsum(rng.integers(1, 200, recipe.images)))
    class_ids = np.cumsum(1 + (rng.random(recipe.classes) < 0.125))

    def columns(side, places):
        ids = {"image_id": image_ids[side.image].tolist(), "category_id": class_ids[side.label].tolist()}
        return ids | {"bbox": side.xywh.round(places).tolist()}

    more = (
        getattr(shapes, recipe.shape)(rng, recipe, objects, predictions, crowd) if recipe.shape else ({}, {})
    )
    area = objects.xywh[:, 2:].prod(axis=1) * rng.beta(6, 3, recipe.objects)
    true = {"id": range(1, recipe.objects + 1), **columns(objects, 2), "area": area.round(3).tolist()}
    poses = {"keypoints": [f"joint {joint}" for joint in range(shapes.JOINTS)], "skeleton": []}
    width, height = recipe.frame
    truth = {
        "info": {},
        "images": [
            {"id": each, "file_name": f"{each:012}.jpg", "width": width, "height": height}
            for each in image_ids.tolist()
        ],
        "annotations": _records(true | {"iscrowd": crowd.astype(int).tolist()} | more[0]),
        "categories": [
            {"id": each, "name": f"class_{each}"} | (poses if recipe.shape == "keypoints" else {})
            for each in class_ids.tolist()
        ],
    }
    return truth, _records(columns(predictions, 3) | {"score": predictions.score.round(5).tolist()} | more[1])


def main(name, folder, seed=0, scale=1):
    recipe = RECIPES[name]
    images, objects = (max(round(count * float(scale)), 1) for count in (recipe.images, recipe.objects))
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = coco_files(replace(recipe, images=images, objects=objects), int(seed))
    for file, content in zip(("gt.json", "dt.json"), files, strict=True):
        (Path(folder) / file).write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

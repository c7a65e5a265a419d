"""Times each reader on the same boxes: as the truth alone, and as predictions beside a COCO truth.

It is a script, given a workload's folder, because it replaces the scene that the tests' writers share.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import reviewer
from tests.benchmarks.common import in_turns
from tests.formats import scene, writers

ROUNDS = 3
# These would need thousands of pictures written. Their labels are read as `yolo`'s are.
WITH_PICTURES = (writers.yolo_yaml, writers.darknet)


def as_scene(source):
    """Makes the workload the scene that `writers` writes. Returns its objects and predictions."""
    truth = json.loads((source / "gt.json").read_text())
    images = {each["id"]: Path(each["file_name"]).stem for each in truth["images"]}
    names = {each["id"]: each["name"] for each in sorted(truth["categories"], key=lambda each: each["id"])}
    scene.SIZES.clear()
    scene.SIZES.update({images[each["id"]]: (each["width"], each["height"]) for each in truth["images"]})
    scene.CLASSES[:] = names.values()

    def box(row, *more):
        return images[row["image_id"]], names[row["category_id"]], *row["bbox"], *more

    results = json.loads((source / "dt.json").read_text())
    return [box(row) for row in truth["annotations"]], [box(row, row["score"]) for row in results]


def compare(title, loads, side, sides):
    """Each form must give as many boxes as the first, and with `sides` the same total width and height."""
    first, *others = (getattr(load(), side).xywh for load in loads.values())
    for boxes in others:
        assert len(boxes) == len(first)
        if sides:
            np.testing.assert_allclose(boxes[:, 2:].sum(axis=0), first[:, 2:].sum(axis=0), rtol=1e-4)
    print(f"  {len(first):,} {title}, median of {ROUNDS} loads")
    times = in_turns(list(loads.values()), ROUNDS)
    for name, time in zip(loads, times, strict=True):
        print(f"    {name:<24}{time:7.3f} s{time / times[0]:7.1f}x", flush=True)


def main(source):
    objects, predictions = as_scene(source)
    truth = source / "gt.json"
    with tempfile.TemporaryDirectory() as scratch:

        def written(forms, boxes, side):
            return {form.__name__: form(Path(scratch) / side / form.__name__, boxes) for form in forms}

        forms = [form for form in writers.TRUTH_FORMS if form not in WITH_PICTURES]
        paths = written(forms, objects, "truth")
        compare(
            "objects", {name: partial(reviewer.load, path) for name, path in paths.items()}, "objects", False
        )
        paths = {"coco results": source / "dt.json"}
        paths |= written(
            [writers.ultralytics, writers.mmdetection, *writers.PREDICTION_FORMS], predictions, "model"
        )
        loads = {name: partial(reviewer.load, truth, path) for name, path in paths.items()}
        compare("predictions", loads, "predictions", True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

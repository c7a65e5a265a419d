"""Ultralytics itself trains on our export of each of its four tasks, after random verdicts.

pytest does not collect this file by itself: `.ci/trainers` runs it. `ULTRALYTICS_PYTHON` names a Python that
has Ultralytics, if this one does not.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import reviewer
from reviewer.review.verdicts import VERDICTS

PYTHON = os.environ.get("ULTRALYTICS_PYTHON", sys.executable)
NETWORKS = {"detect": "yolo11n", "segment": "yolo11n-seg", "obb": "yolo11n-obb", "pose": "yolo11n-pose"}
_TRAIN = """
import json, sys
from ultralytics import YOLO
from ultralytics.data.utils import load_dataset_cache_file
from ultralytics.utils import USER_CONFIG_DIR

(USER_CONFIG_DIR / "Arial.ttf").touch()  # or it is downloaded, though nothing is plotted

model = YOLO(sys.argv[1])
model.train(
    data=sys.argv[2], epochs=1, imgsz=64, batch=8, workers=0, device="cpu", amp=False, plots=False,
    pretrained=False, project=sys.argv[3],
)
seen = {}
for split in ("train", "val"):
    cache = load_dataset_cache_file(model.trainer.data["path"] / "labels" / f"{split}.cache")
    found, missing, empty, corrupt, total = cache["results"]
    objects = sum(len(each["cls"]) for each in cache["labels"])
    seen[split] = {"images": found, "objects": objects, "faults": missing + corrupt, "said": cache["msgs"]}
print(json.dumps({"splits": seen, "loss": float(model.trainer.loss.sum()), "names": model.names}))
"""


def judge_at_random(project, rng):
    """Every kind of verdict, a new class, and boxes that overhang their picture."""
    review, data = project.review, project.models[0].data
    boxes = [("object", row) for row in range(len(data.objects))]
    boxes += [("prediction", row) for row in project.point().used.tolist()]
    for nth in rng.permutation(len(boxes))[:60]:
        verdict = str(rng.choice(VERDICTS))
        fixes = {
            "wrong_class": {"fixed_class": str(rng.choice([*data.classes, "new one"]))},
            "bad_box": {"fixed_box": rng.uniform([-20, -20, 30, 30], [100, 100, 120, 120]).tolist()},
        }
        with suppress(reviewer.InputError):  # not every verdict suits every box
            review.judge(boxes[nth], verdict, **(fixes.get(verdict, {}) if rng.random() < 0.7 else {}))
    for image in rng.permutation(len(data.images))[:4].tolist():
        review.add(image, "new one", rng.uniform([-10, -10, 30, 30], [100, 100, 120, 120]).tolist())


@pytest.mark.parametrize("through", ["yolo", "coco"])
@pytest.mark.parametrize("task", NETWORKS)
def test_ultralytics_trains_on_an_export_that_was_moved(public, tmp_path, task, through):
    tiny, source, rng = (
        public / "tiny-models",
        tmp_path / "source",
        np.random.default_rng(len(task + through)),
    )
    for split in ("train", "val"):  # the dataset has one split, and two are reviewed apart
        for kind in ("images", "labels"):
            shutil.copytree(tiny / task / kind / "val", source / kind / split)
    config = (tiny / task / "data.yaml").read_text().replace("train: images/val", "train: images/train")
    (source / "data.yaml").write_text(config)
    for split in ("train", "val"):
        run = tiny / "runs" / task / "predictions.json"
        judge_at_random(reviewer.open_project(source, run, split=split), rng)

    result = reviewer.export(source, to=tmp_path / "first", format=through)
    assert [(each.split, each.corrections > 10) for each in result.reviews] == [
        ("train", True),
        ("val", True),
    ]
    if through != "yolo":
        result = reviewer.export(result, to=tmp_path / "second", format="yolo")
    moved = result.folder.rename(tmp_path / "moved")
    rows = [line for file in moved.glob("labels/*/*.txt") for line in file.read_text().splitlines()]
    assert task != "obb" or {len(row.split()) for row in rows} == {9}  # it would take any polygon

    offline = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(tmp_path)}
    command = [PYTHON, "-c", _TRAIN, f"{NETWORKS[task]}.yaml", moved / "data.yaml", tmp_path / "runs"]
    done = subprocess.run(
        command, env=os.environ | offline, cwd=source, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["splits"] == {
        split.name: {"images": 25, "objects": split.objects, "faults": 0, "said": []}
        for split in result.splits
    }
    assert list(seen["names"].values()) == ["rod", "leaf", "wedge", "new one"]
    assert np.isfinite(seen["loss"])

"""Times loading the same 500,000 predictions as COCO JSON, CSV, Parquet and 5,000 YOLO files.

Run it with `python -m tests.benchmarks.loading`. Each time includes reading the same COCO ground truth.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np

import reviewer
from tests.benchmarks.common import seconds, workload

ROUNDS = 5
MOST_TIMES_JSON = 3


def write_forms(source, folder):
    """The workload's predictions in each form, by name."""
    truth = json.loads((source / "gt.json").read_text())
    images = {image["id"]: image for image in truth["images"]}
    names = {category["id"]: category["name"] for category in truth["categories"]}
    places = {key: place for place, key in enumerate(sorted(names))}
    table, files = ["filename,class,score,xmin,ymin,xmax,ymax"], defaultdict(list)
    for row in json.loads((source / "dt.json").read_text()):
        image, (x, y, w, h), key = images[row["image_id"]], row["bbox"], row["category_id"]
        table.append(f"{image['file_name']},{names[key]},{row['score']},{x},{y},{x + w:.3f},{y + h:.3f}")
        across, down = image["width"], image["height"]
        box = f"{(x + w / 2) / across:g} {(y + h / 2) / down:g} {w / across:g} {h / down:g}"
        files[Path(image["file_name"]).stem].append(f"{places[key]} {box} {row['score']}\n")

    (folder / "dt.csv").write_text("\n".join(table))
    duckdb.read_csv(str(folder / "dt.csv")).write_parquet(str(folder / "dt.parquet"))
    (folder / "yolo").mkdir()
    for stem, rows in files.items():
        (folder / "yolo" / f"{stem}.txt").write_text("".join(rows))
    return {
        "COCO JSON": source / "dt.json",
        "CSV": folder / "dt.csv",
        "Parquet": folder / "dt.parquet",
        f"{len(files):,} YOLO files": folder / "yolo",
    }


def check_same_boxes(truth, forms):
    first, *others = (reviewer.load(truth, path).predictions for path in forms.values())
    for other in others:
        a, b = (np.argsort(each.image, kind="stable") for each in (first, other))
        for column in ("image", "label", "score", "xywh"):
            np.testing.assert_allclose(getattr(other, column)[b], getattr(first, column)[a], atol=0.01)
    return len(first)


def main():
    source = workload("coco")
    truth = source / "gt.json"
    with tempfile.TemporaryDirectory() as folder:
        forms = write_forms(source, Path(folder))
        count = check_same_boxes(truth, forms)
        # The forms take turns, so that a busy moment on the machine slows all of them.
        rounds = [
            [seconds(lambda path=path: reviewer.load(truth, path)) for path in forms.values()]
            for _ in range(ROUNDS)
        ]
    times = np.median(rounds, axis=0)
    print(f"{count:,} predictions, median of {ROUNDS} loads")
    for name, time in zip(forms, times, strict=True):
        print(f"{name:<18}{time:7.3f} s{time / times[0]:6.2f}x")
    return int(times.max() > MOST_TIMES_JSON * times[0])


if __name__ == "__main__":
    sys.exit(main())

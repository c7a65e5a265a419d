"""What some features need beside a workload: a second model, and verdicts. Each is made once."""

import csv
import json

import numpy as np

MOST_VERDICTS = 7000


def second_model(folder, seed=0):
    """The same boxes, with each score lowered by up to 30%."""
    if not (path := folder / f"other{seed or ''}.json").exists():
        results = json.loads((folder / "dt.json").read_text())
        for row, factor in zip(
            results, np.random.default_rng(seed).uniform(0.7, 1, len(results)), strict=True
        ):
            row["score"] = round(row["score"] * factor, 5)
        path.write_text(json.dumps(results))
    return path


def checkpoints(folder):
    return [folder / "dt.json", *(second_model(folder, seed) for seed in range(7))]


def verdicts(folder):
    """`not_an_object` on every fifth label, up to `MOST_VERDICTS`."""
    if not (path := folder / "verdicts.csv").exists():
        truth = json.loads((folder / "gt.json").read_text())
        images = {each["id"]: each["file_name"] for each in truth["images"]}
        classes = {each["id"]: each["name"] for each in truth["categories"]}
        with path.open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["image", "class", "outcome", "x", "y", "width", "height", "verdict"])
            table.writerows(
                [images[each["image_id"]], classes[each["category_id"]], "FN", *each["bbox"], "not_an_object"]
                for each in truth["annotations"][::5][:MOST_VERDICTS]
            )
    return path

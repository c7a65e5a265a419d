"""The demo as it is shipped: its size, its files and the errors that it shows."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from resources.demo_generator.arrays import iou
from resources.demo_generator.detectors import DETECTORS

DEMO = Path(__file__).parents[2] / "resources" / "demo"
TRUTH = json.loads((DEMO / "truth.json").read_text())

each_detector = pytest.mark.parametrize("detector", DETECTORS, ids=lambda detector: detector.name)


def predictions_of(detector):
    return json.loads((DEMO / f"{detector.name}-detector.json").read_text())


def overlap(a, b):
    return iou(a["bbox"], b["bbox"]) if a["image_id"] == b["image_id"] else 0


def best_overlap(record, others):
    return max((overlap(record, other) for other in others), default=0)


def count_outcomes(predictions):
    """Sort the predictions and the unfound objects into kinds, at IoU 0.5, in pictures with no crowd."""
    crowded = {a["image_id"] for a in TRUTH["annotations"] if a["iscrowd"]}
    objects = [a for a in TRUTH["annotations"] if a["image_id"] not in crowded]
    predictions = [p for p in predictions if p["image_id"] not in crowded]
    unfound, counts = list(objects), Counter()
    for prediction in sorted(predictions, key=lambda p: -p["score"]):
        same_class = [a for a in objects if a["category_id"] == prediction["category_id"]]
        same, anything = best_overlap(prediction, same_class), best_overlap(prediction, objects)
        matches = [a for a in same_class if overlap(prediction, a) >= 0.5 and a in unfound]
        if matches:
            unfound.remove(max(matches, key=lambda a: overlap(prediction, a)))
            counts["found" if prediction["score"] >= 0.25 else "found with low confidence"] += 1
        elif same >= 0.5:
            counts["duplicate"] += 1
        elif anything >= 0.5:
            counts["wrong class"] += 1
        elif same >= 0.1:
            counts["poor localization"] += 1
        else:
            counts["both" if anything >= 0.1 else "background"] += 1
    counts["missed outright"] = sum(best_overlap(a, predictions) < 0.1 for a in unfound)
    return counts


def test_the_demo_fits_its_size_budget():
    assert sum(path.stat().st_size for path in DEMO.rglob("*") if path.is_file()) < 3_100_000


def test_truth_pictures_and_conditions_agree():
    names = [image["file_name"] for image in TRUTH["images"]]
    assert sorted(path.name for path in (DEMO / "images").iterdir()) == names
    assert [
        row["image"] for row in csv.DictReader((DEMO / "conditions.csv").read_text().splitlines())
    ] == names
    for image in TRUTH["images"]:
        with Image.open(DEMO / "images" / image["file_name"]) as picture:
            assert picture.size == (image["width"], image["height"])


def test_the_truth_is_called_synthetic_and_has_crowds_and_empty_pictures():
    assert "synthetic" in TRUTH["info"]["description"].lower()
    assert any(a["iscrowd"] for a in TRUTH["annotations"])
    assert {a["image_id"] for a in TRUTH["annotations"]} < {image["id"] for image in TRUTH["images"]}


@each_detector
def test_every_kind_of_error_occurs(detector):
    counts = count_outcomes(predictions_of(detector))
    kinds = ["poor localization", "wrong class", "both", "duplicate", "background"]
    kinds += ["found with low confidence", "missed outright"]
    assert [kind for kind in kinds if not counts[kind]] == []
    assert counts["found"] > 0.6 * len(TRUTH["annotations"])


@each_detector
def test_some_boxes_fit_where_their_masks_do_not(detector, reference):
    masks = reference("pycocotools.mask")

    def mask(record):
        return masks.merge(masks.frPyObjects(record["segmentation"], 683, 1024))

    fits = [
        masks.iou([mask(p)], [mask(a)], [0])[0, 0] >= 0.5
        for p in predictions_of(detector)
        for a in TRUTH["annotations"]
        if p["score"] >= 0.25 and p["category_id"] == a["category_id"] and overlap(p, a) >= 0.5
    ]
    assert 2 <= fits.count(False) < len(fits) / 10, fits.count(False)


@each_detector
def test_the_detector_reproduces_its_predictions_from_the_pixels(detector):
    committed = predictions_of(detector)
    agreeing = total = 0
    for image in TRUTH["images"][:4]:
        fresh = detector.detect((DEMO / "images" / image["file_name"]).read_bytes())
        saved = [p for p in committed if p["image_id"] == image["id"]]
        total += max(len(fresh), len(saved))
        agreeing += sum(
            any(
                d.category_id == p["category_id"]
                and iou(d.box, p["bbox"]) > 0.9
                and abs(d.score - p["score"]) < 0.1
                for d in fresh
            )
            for p in saved
        )
    # Other builds of OpenCV round differently, which can move a few outlines.
    assert agreeing > 0.8 * total

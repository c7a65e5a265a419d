"""The protocols beyond COCO and VOC."""

import json
from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, InputError, Outcome
from reviewer.core.dataset import Federated
from tests.builders import as_coco, awkward, dataset, det, obj, ranked

BOX = (0, 0, 10, 10)


@pytest.mark.parametrize(
    ("outcomes", "objects", "ultralytics", "yolov5"),
    [
        ("T", 1, 0.995, 0.995),
        ("TF", 1, 0.995, 0.995),
        ("FT", 1, 0.4975, 0.4975),
        ("T", 2, 0.495, 0.75),
        ("TFT", 2, 0.828333, 0.828333),
        ("T" * 7, 10, 0.695, 0.85),
        ("T", 10, 0.095, 0.55),
        ("F", 3, 0, 0),
    ],
)
def test_ultralytics_average_precision(outcomes, objects, ultralytics, yolov5):
    found = [Evaluation(ranked(outcomes, objects), name).map50 for name in ("ultralytics", "yolov5")]
    assert found == pytest.approx([ultralytics, yolov5], abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("protocol", ["ultralytics", "yolov5"])
def test_the_trapezoid_agrees_with_interpolating_the_curve(seed, protocol):
    rng = np.random.default_rng(seed)
    right = rng.random(rng.integers(1, 300)) < rng.random()
    objects = int(right.sum() + rng.integers(1, 30))
    recall, precision = right.cumsum() / objects, right.cumsum() / np.arange(1, len(right) + 1)
    drop = protocol == "ultralytics"
    recall, precision = (
        np.r_[0, recall, recall[-1:] if drop else [], 1],
        np.r_[1, precision, [0] * (1 + drop)],
    )
    levels = np.linspace(0, 1, 101)
    expected = np.trapezoid(np.interp(levels, recall, np.maximum.accumulate(precision[::-1])[::-1]), levels)
    data = ranked("".join("FT"[hit] for hit in right.tolist()), objects)
    assert Evaluation(data, protocol).map50 == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("protocol", "tp"), [("ultralytics", 2), ("yolov5", 1), ("openimages", 1)])
def test_second_choice(protocol, tp):
    objects = [obj((0, 0, 100, 100)), obj((20, 0, 100, 100))]
    data = dataset(objects, [det((0, 0, 100, 100), 0.9), det((5, 0, 100, 100), 0.8)])
    assert Evaluation(data, protocol).at().tp == tp


def test_ultralytics_knows_no_crowds_and_merges_repeats():
    data = dataset(
        [obj(BOX), obj(BOX), obj((50, 0, 90, 90), crowd=True)], [det(BOX, 0.9), det((60, 0, 9, 9), 0.8)]
    )
    point = Evaluation(data, "ultralytics").at()
    assert (point.tp, point.fp, point.fn) == (1, 1, 0)


def test_an_open_images_group_takes_duplicates_and_empty_boxes_do_not_count():
    objects = [obj(BOX), obj((0, 0, 90, 90), crowd=True)]
    predictions = [det(BOX, 0.9), det(BOX, 0.8), det((200, 0, 0, 5), 0.7), det((200, 0, 5, 5), 0.6)]
    outcomes = Evaluation(dataset(objects, predictions), "openimages").at().prediction_outcome
    assert outcomes.tolist() == [Outcome.TP, Outcome.IGNORED, Outcome.IGNORED, Outcome.FP]


def test_open_images_adds_no_pixel():
    data = dataset([obj(BOX)], [det((0, 0, 10, 4.6), 0.9)])  # IoU 0.46, or 5.6 / 11 with the extra pixel
    assert [Evaluation(data, name).at().tp for name in ("openimages", "voc")] == [0, 1]


def test_lvis_needs_its_own_truth():
    with pytest.raises(InputError, match="neg_category_ids"):
        Evaluation(ranked("T", 1), "lvis")


@pytest.mark.parametrize("seed", range(12))
def test_lvis_agrees_with_its_package(seed, tmp_path, monkeypatch, reference):
    lvis = reference("lvis")
    monkeypatch.setattr(np, "float", float, raising=False)  # an alias that the package still uses
    big = seed % 4 == 3  # some images go over the cap of 300
    data = awkward(seed, images=4 if big else 12, classes=5, crowds=0, difficult=0.1, most=250 if big else 8)
    rng = np.random.default_rng(seed)
    shape = (len(data.images), len(data.classes))
    negative, partial = rng.random(shape) < 0.4, rng.random(shape) < 0.2
    frequency = dict(zip(data.classes, "rcfrcf", strict=True))
    data = replace(data, federated=Federated(np.argwhere(negative), np.argwhere(partial), frequency))

    truth, results = as_coco(replace(data, objects=replace(data.objects, difficult=data.objects.crowd)))
    for record, difficult in zip(truth["annotations"], data.objects.difficult.tolist(), strict=True):
        record["ignore"] = difficult
    for i, image in enumerate(truth["images"]):
        image["neg_category_ids"] = np.flatnonzero(negative[i]).tolist()
        image["not_exhaustive_category_ids"] = np.flatnonzero(partial[i]).tolist()
    for category in truth["categories"]:
        category["frequency"] = frequency[category["name"]]
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    coco = lvis.LVIS(str(tmp_path / "truth.json"))
    run = lvis.LVISEval(coco, lvis.LVISResults(coco, results), "bbox")
    run.run()

    summary = Evaluation(data, "lvis").lvis_summary()
    assert summary == pytest.approx(
        {name: None if run.results[name] < 0 else run.results[name] for name in summary}
    )

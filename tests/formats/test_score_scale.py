"""Scores are divided by 100 only where they are plainly percentages."""

import duckdb
import numpy as np
import pytest

from tests.builders import dataset, det, obj, saved, spaced
from tests.formats import scene, writers
from tests.formats.scene import PREDICTIONS, codes, corners, load, predictions, refusal, write

HALVED = [(*box[:6], box[6] / 2) for box in PREDICTIONS]  # the best is 0.45
UP_TO_45 = [(*box[:6], 100 * box[6]) for box in HALVED]


@pytest.mark.parametrize("form", writers.PREDICTION_FORMS)
def test_every_form_asks_about_scores_that_reach_45_and_converts_those_that_reach_90(tmp_path, form):
    scene.pictures(tmp_path / "images")
    truth, pred = writers.coco(tmp_path / "truth"), form(tmp_path / "low", UP_TO_45)
    percent, raw = (load(truth, pred, **each.options) for each in refusal(truth, pred).readings)
    assert (predictions(percent), predictions(raw)) == (sorted(HALVED), sorted(UP_TO_45))
    data = load(truth, form(tmp_path / "high", [(*box[:6], 100 * box[6]) for box in PREDICTIONS]))
    assert (predictions(data), "percent-scores" in codes(data)) == (sorted(PREDICTIONS), True)


def scored(root, scores):
    return saved(dataset([obj(spaced(0))], [det(spaced(i), each) for i, each in enumerate(scores)]), root)


@pytest.mark.parametrize("scores", [[3, 20], [11], [85, 80, 70], [1, 4, 9, 93], [*range(50, 59), 76, 95]])
def test_what_is_not_plain_is_asked(tmp_path, scores):
    offered = [each.options["pred_format"] for each in refusal(*scored(tmp_path, scores)).readings]
    assert offered == ["percent", "raw-scores"]


@pytest.mark.parametrize("scores", [[0.5, 9], [-3, 95, 96], [95, 96, 140]])
def test_what_cannot_be_percentages_is_kept(tmp_path, scores):
    data = load(*scored(tmp_path, scores))
    assert (data.predictions.score.tolist(), "score-range" in codes(data)) == (scores, True)


def table(path, header, boxes, unit=""):
    lines = [(f"{box[0]}.jpg", box[1], f"{box[6]}{unit}", *corners(box)) for box in boxes]
    source = writers.table(path.with_suffix(".csv"), f"image,class,{header},x1,y1,x2,y2", lines)
    if path.suffix == ".parquet":
        duckdb.read_csv(str(source)).write_parquet(str(path))
    elif path.suffix == ".json":
        keys = ("image", "class", header, "x1", "y1", "x2", "y2")
        write(path, [dict(zip(keys, line, strict=True)) for line in lines])
    return path


@pytest.mark.parametrize("name", ["p.csv", "p.json", "p.parquet"])
@pytest.mark.parametrize("header", ["confidence_pct", "Score (%)", "conf %", "score_percent"])
def test_a_header_that_says_percent_is_plain(tmp_path, name, header):
    truth, path = writers.coco(tmp_path / "truth"), tmp_path / name
    for boxes, unit in ((HALVED, ""), (UP_TO_45, "%"), (UP_TO_45, "")):
        assert predictions(load(truth, table(path, header, boxes, unit))) == sorted(HALVED)
    assert predictions(load(truth, path, pred_format="raw-scores")) == sorted(UP_TO_45)


@pytest.mark.parametrize("stated", [None, "percent"])
def test_a_percent_sign_divides_once(tmp_path, stated):
    rows = writers.text(tmp_path / "rows", UP_TO_45, lambda box: (box[1], f"{box[6]}%", *corners(box)))
    for pred in (rows, table(tmp_path / "p.csv", "score", UP_TO_45, "%")):
        data = load(writers.coco(tmp_path), pred, pred_format=stated)
        np.testing.assert_allclose(data.predictions.score, [box[6] for box in HALVED])


def test_a_real_models_percentages_are_plain(public, tmp_path):
    real = load(public / "cartucho-map/ground-truth", public / "cartucho-map/detection-results")
    score = real.predictions.score
    np.testing.assert_allclose(load(*scored(tmp_path, (100 * score).tolist())).predictions.score, score)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "dog 45% 1 2 30 40\ncat 30 1 2 30 40\n"),
        ("p.csv", "image,class,score,xmin,ymin,xmax,ymax\na,dog,45%,1,2,30,40\na,cat,30,1,2,30,40\n"),
    ],
)
def test_under_percent_a_score_with_a_sign_is_divided_only_once(tmp_path, name, text):
    pred = scene.write(tmp_path / "model" / name, text)
    data = scene.load(writers.coco(tmp_path), pred, pred_format="percent,score-second,xyxy")
    assert data.predictions.score.tolist() == [0.45, 0.3]

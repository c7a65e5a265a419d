"""A mistake in a call raises, and the message names keywords."""

import json

import pytest

import reviewer
from tests.builders import dataset, det, obj, one_of_each_error, spaced


@pytest.mark.parametrize(
    ("command", "keywords", "named"),
    [
        ("evaluate", {"iou": 50}, "iou="),
        ("evaluate", {"conf": "high"}, "conf="),
        ("evaluate", {"conf": False}, "conf="),
        ("evaluate", {"protocol": "pascal"}, "unknown protocol"),
        ("evaluate", {"max_dets": 0}, "max_dets="),
        ("evaluate", {"sizes": [32, -1]}, "sizes"),
        ("evaluate", {"thresholds": {"bird": 0.5}}, "none of the dataset's classes"),
        ("evaluate", {"thresholds": {"cat": "high"}}, "thresholds="),
        ("evaluate", {"thresholds": 0.5}, "thresholds= takes a path"),
        ("evaluate", {"class_map": {"cat": "dog"}}, "class_map= takes a path"),
        ("evaluate", {"conf": [0.5, 0.5]}, "conf="),
        ("anchor_coverage", {"anchors": [(10, 13)]}, "anchors= takes a path"),
        ("anchor_coverage", {"image_size": 640}, "a width and a height"),
        ("anchor_coverage", {"match_iou": 5}, "match_iou="),
        ("evaluate", {"gt_format": "cocoa"}, "gt_format="),
        ("evaluate", {"fixed_labels": "out"}, "verdicts="),
        ("evaluate", {"require": "recall"}, "require="),
        ("thresholds", {"min_recall": 90}, "min_recall="),
        ("thresholds", {"min_recall": 0.9, "min_precision": 0.9}, "min_recall=, min_precision="),
        ("thresholds", {"resamples": -1}, "resamples="),
        ("anchor_coverage", {"preset": "yolo99"}, "preset="),
        ("anchor_coverage", {"iou": 2, "image_size": (640, 480)}, "iou="),
        ("anchor_coverage", {}, "image_size="),
    ],
)
def test_a_bad_value(files, command, keywords, named):
    with pytest.raises(reviewer.InputError) as refusal:
        getattr(reviewer, command)(*files, **keywords)
    assert named in str(refusal.value)
    assert "--" not in str(refusal.value).removeprefix(refusal.value.where)


@pytest.mark.parametrize(
    ("command", "keyword"), [("evaluate", "confidence"), ("thresholds", "conf"), ("load", "iou")]
)
def test_an_unknown_keyword(files, command, keyword):
    with pytest.raises(TypeError, match=keyword):
        getattr(reviewer, command)(*files, **{keyword: 0.5})


def test_too_few_or_too_many_models(files):
    data = reviewer.load(*files)
    for call, arguments in [("evaluate", files[:1]), ("evaluate", [data, data]), ("compare", files)]:
        with pytest.raises(reviewer.InputError) as refusal:
            getattr(reviewer, call)(*arguments)
        assert refusal.value.code == "model-count"


def test_a_truth_alone_is_not_scored_as_a_model_that_found_nothing(files):
    with pytest.raises(reviewer.InputError, match="without predictions"):
        reviewer.compare(reviewer.load(files[0]), reviewer.load(*files))


def test_paths_and_data_do_not_mix(files):
    data = reviewer.load(*files)
    with pytest.raises(TypeError, match="only paths, or only datasets"):
        reviewer.compare(files[0], data, data)
    with pytest.raises(reviewer.InputError, match="give class_map= to load"):
        reviewer.evaluate(data, class_map="map.csv")


def test_models_on_different_truths_are_not_compared():
    other = dataset([obj(spaced(0))], [det(spaced(0), 0.9)], classes=["cat"])
    with pytest.raises(reviewer.InputError, match="cannot be compared"):
        reviewer.compare(one_of_each_error(), other)


def test_a_question_names_a_keyword_in_python_and_an_option_in_the_command(run, tmp_path):
    boxes = [[100 + 40 * i, 200, 20, 20] for i in range(30)]
    truth = {
        "images": [{"id": i, "file_name": f"{i}.jpg"} for i in range(30)],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [
            {"id": i, "image_id": i, "category_id": 1, "bbox": box} for i, box in enumerate(boxes)
        ],
    }
    corners = [
        {"image_id": i, "category_id": 1, "bbox": [x, y, x + w, y + h], "score": 0.9}
        for i, (x, y, w, h) in enumerate(boxes)
    ]
    paths = tmp_path / "truth.json", tmp_path / "corners.json"
    for path, content in zip(paths, (truth, corners), strict=True):
        path.write_text(json.dumps(content))
    with pytest.raises(reviewer.InputError, match='pred_format="xyxy"') as question:
        reviewer.evaluate(*paths)
    assert "--pred-format xyxy" in run("evaluate", *paths).err
    assert reviewer.evaluate(*paths, **question.value.readings[0].options).tp == 30

"""COCO results that name their classes or lack some boxes, and JSON with a bare NaN."""

import json
import math

import pytest

from tests.formats import scene, writers
from tests.formats.scene import CLASSES, OBJECTS, PREDICTIONS, codes, load, note, predictions, refusal, write


def named(names=CLASSES, key="category_name", first_class=1, boxes=PREDICTIONS):
    records = writers.results(boxes, first_class=first_class)
    return [each | {key: names[each["category_id"] - first_class]} for each in records]


def load_results(tmp_path, records, **options):
    return load(writers.coco(tmp_path), write(tmp_path / "p.json", records), **options)


@pytest.mark.parametrize("key", ["category_name", "class_name", "label", "name", "category"])
def test_the_name_wins_over_the_id(tmp_path, key):
    records = [each | {"category_id": each["category_id"] % 3 + 1} for each in named(key=key)]
    data = load_results(tmp_path, records)
    assert (predictions(data), codes(data)) == (sorted(PREDICTIONS), [])


def test_names_tell_apart_the_classes_of_one_id(tmp_path):
    records = [each | {"category_id": 1} for each in named()]
    assert predictions(load_results(tmp_path, records)) == sorted(PREDICTIONS)


def test_a_name_that_the_truth_lacks_is_a_class_of_its_own(tmp_path):
    data = load_results(tmp_path, named(["dog", "cat", "kite"]))
    assert [box[1] for box in predictions(data)] == ["cat", "dog", "kite", "dog", "kite", "cat"]
    assert "kite" in note(data, "unknown-classes").message


def test_a_record_without_a_name_takes_that_of_its_id(tmp_path):
    records = named(first_class=15)
    for each in records[3:]:
        del each["category_name"]
    assert predictions(load_results(tmp_path, records)) == sorted(PREDICTIONS)


@pytest.mark.parametrize(("names", "third"), [(["dog", "cat"], "bird"), (["cat", "dog"], "3")])
def test_an_id_without_a_name_is_the_truths_only_if_the_named_ones_are(tmp_path, names, third):
    data = load_results(tmp_path, named([*names, None]))
    assert data.classes[data.predictions.label[2]] == third


@pytest.mark.parametrize("value", [lambda n: f"box {n}", lambda n: "run 7", lambda n: n, lambda n: {"a": n}])
def test_a_label_that_is_no_class_name_is_passed_over(tmp_path, value):
    records = [each | {"label": value(n)} for n, each in enumerate(writers.results())]
    assert predictions(load_results(tmp_path, records)) == sorted(PREDICTIONS)


def test_placeholder_names_give_way_to_ids_that_fit(tmp_path):
    data = load_results(tmp_path, named(["LABEL_1", "LABEL_2", "LABEL_3"]))
    assert (predictions(data), codes(data)) == (sorted(PREDICTIONS), ["class-names-unused"])


def test_other_names_stand_where_too_few_boxes_show_the_ids_to_fit(tmp_path):
    data = load_results(tmp_path, named(["fox"], boxes=PREDICTIONS[:1]))
    assert predictions(data)[0][1] == "fox"


def test_ids_can_be_asked_for(tmp_path):
    data = load_results(tmp_path, named(CLASSES[::-1]), pred_format="class-ids")
    assert predictions(data) == sorted(PREDICTIONS)


def test_ids_pair_with_a_truth_that_has_no_names(tmp_path):
    scene.pictures(tmp_path / "images")
    records = [each | {"image_id": "abc"[each["image_id"] - 1]} for each in named(first_class=0)]
    data = load(
        writers.text(tmp_path / "labels", OBJECTS, writers.yolo_row), write(tmp_path / "p.json", records)
    )
    assert data.predictions.label.tolist() == [0, 1, 2, 2, 0, 1]


@pytest.mark.parametrize("box", [{}, {"bbox": None}, {"bbox": []}])
def test_a_result_without_a_box_is_counted(tmp_path, box):
    mask = {"image_id": 1, "category_id": 1, "score": 0.5, "segmentation": []} | box
    data = load_results(tmp_path, [mask, *writers.results(), mask])
    assert predictions(data) == sorted(PREDICTIONS)
    assert "without a box (2)" in note(data, "shapes-left-out").message
    assert data.predictions.provenance.where(0)[1] == "record 2"
    assert refusal(writers.coco(tmp_path), write(tmp_path / "p.json", [mask])).code == "no-box"


def with_junk(value):
    """Gives every object in a JSON value a field that nothing uses."""
    if isinstance(value, list):
        return list(map(with_junk, value))
    if not isinstance(value, dict):
        return value
    return {"junk": math.nan} | {key: with_junk(each) for key, each in value.items()} | {"more": [-math.inf]}


@pytest.mark.parametrize(
    "form",
    [
        writers.ultralytics,
        writers.coco_with_own_ids,
        writers.json_lines,
        writers.json_per_image,
        writers.createml,
        writers.labelme,
        writers.label_studio,
    ],
)
def test_nan_in_an_unused_field_changes_nothing(tmp_path, form):
    truth, pred = writers.coco(tmp_path), form(tmp_path / "model", PREDICTIONS)
    for file in tmp_path.rglob("*.json*"):
        lines = file.read_text().splitlines()
        write(file, "\n".join(json.dumps(with_junk(json.loads(line))) for line in lines))
    data = load(truth, pred)
    assert (scene.objects(data), predictions(data)) == (sorted(OBJECTS), sorted(PREDICTIONS))


def test_nan_in_text_stays_and_a_truths_score_is_unused(tmp_path):
    names = ["NaN", 'a \\" NaN, "Infinity', "N\\"]
    document = writers.coco_document([("a", name, 1, 2, 3, 4, math.nan) for name in names], classes=names)
    document["annotations"][0]["segmentation"] = math.nan
    data = load(write(tmp_path / "t.json", document))
    assert (data.classes, data.objects.shapes) == (names, None)


def test_nan_in_a_used_field_names_its_record(tmp_path):
    document = writers.coco_document() | {"info": math.nan}
    document["annotations"][3]["area"] = math.nan
    error = refusal(write(tmp_path / "t.json", document))
    assert (error.code, error.place) == ("not-finite", "at annotations[3].area")

import pytest

from tests.formats import scene, writers
from tests.formats.scene import (
    CLASSES,
    OBJECTS,
    PREDICTIONS,
    codes,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)

COCO_IDS = sorted(set(range(1, 91)) - {12, 26, 29, 30, 45, 66, 68, 69, 71, 83})
CATS = [("a", "cat", 30 * place, 10, 20, 20, 0.5) for place in range(5)]


def numbered(root, first=0, boxes=PREDICTIONS):
    return writers.text(
        root, boxes, lambda box: (CLASSES.index(box[1]) + first, *scene.centred(box), *box[6:])
    )


def by_stem(root, first, boxes=PREDICTIONS):
    return write(root / "p.json", writers.results(boxes, str, first))


def test_the_order_of_categories_does_not_matter(tmp_path):
    document = writers.coco_document()
    document["categories"].reverse()
    data = load(write(tmp_path / "t.json", document), numbered(tmp_path / "model"))
    assert (data.classes, predictions(data)) == (CLASSES, sorted(PREDICTIONS))


@pytest.mark.parametrize("project", ["animals", "dog"])
def test_roboflows_placeholder_is_not_a_class(tmp_path, project):
    document = writers.coco_document()
    real = [each | {"supercategory": project} for each in document["categories"]]
    document["categories"] = [{"id": 0, "name": project, "supercategory": "none"}, *real]
    data = load(write(tmp_path / "t.json", document), numbered(tmp_path / "model"))
    assert (data.classes, predictions(data)) == (CLASSES, sorted(PREDICTIONS))


def test_ids_that_are_not_declared_keep_their_boxes(tmp_path):
    document, records = writers.coco_document(), writers.results()
    document["annotations"][0]["category_id"] = records[0]["category_id"] = 9
    records[2]["category_id"] = 55
    data = load(write(tmp_path / "t.json", document), write(tmp_path / "p.json", records))
    assert data.classes == [*CLASSES, "9", "55"]
    assert (data.objects.label[0], *data.predictions.label[:3]) == (3, 3, 1, 4)
    assert codes(data).count("undeclared-classes") == 2


@pytest.mark.parametrize("name", ["traffic light", "boeing 747", "7up", "a, b", "狗", "hot dog 2"])
@pytest.mark.parametrize("form", [writers.text, writers.tensorflow_csv, writers.voc])
def test_awkward_names(tmp_path, form, name):
    truth, pred = (
        [(box[0], name if box[1] == "dog" else box[1], *box[2:]) for box in side]
        for side in (OBJECTS, PREDICTIONS)
    )
    scene.pictures(tmp_path / "images")
    data = load(form(tmp_path / "truth", truth), form(tmp_path / "model", pred))
    assert (objects(data), predictions(data)) == (sorted(truth), sorted(pred))


@pytest.mark.parametrize(
    "names", ["[no, 007, 1.10]", "\n  2: 1.10\n  0: no\n  1: 007", "\n- 'no'\n- 007\n- 1.10"]
)
def test_yaml_names_stay_as_typed(tmp_path, names):
    write(writers.yolo_yaml(tmp_path), f"val: images/val\nnames: {names}\n")
    assert load(tmp_path).classes == ["no", "007", "1.10"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.txt", "\ufeffdog \r\ncat\r\nbird\r\n\r\n"),
        ("n.txt", "0 dog\n1 cat\n2 bird"),
        ("n.yaml", "names: [dog, cat, bird]"),
        ("n.json", '["dog", "cat", "bird"]'),
        ("n.json", '{"cat": 1, "dog": 0, "bird": 2}'),
        ("n.csv", "cat,1\ndog,0\nbird,2"),
        ("n.csv", "id;name\n0;dog\n1;cat\n2;bird"),
        (
            "n.pbtxt",
            "item { id: 1 name: 'dog' }\nitem {\n id: 2\n name: 'cat'\n}\nitem { name: \"bird\" id: 3 }",
        ),
    ],
)
def test_files_of_names(tmp_path, name, content):
    data = load(
        writers.voc(tmp_path / "truth", OBJECTS),
        numbered(tmp_path / "model"),
        names=write(tmp_path / name, content),
    )
    assert predictions(data) == sorted(PREDICTIONS)


def test_names_explain_open_images_codes(tmp_path):
    coded = [(box[0], f"/m/{CLASSES.index(box[1])}x", *box[2:]) for box in OBJECTS]
    names = write(tmp_path / "descriptions.csv", "/m/0x,dog\n/m/1x,cat\n/m/2x,bird\n")
    assert objects(load(writers.tensorflow_csv(tmp_path, coded), names=names)) == sorted(OBJECTS)


def test_the_model_may_have_its_own_order(tmp_path):
    order = ["bird", "horse", "dog", "cat"]
    pred = writers.text(
        tmp_path / "model", PREDICTIONS, lambda box: (order.index(box[1]), *scene.centred(box), box[6])
    )
    data = load(
        writers.yolo_yaml(tmp_path / "truth"), pred, pred_names=write(tmp_path / "n.txt", "\n".join(order))
    )
    assert predictions(data) == sorted(PREDICTIONS)


def test_numbers_on_one_side_and_names_on_the_other_need_a_list(tmp_path):
    scene.pictures(tmp_path / "images")
    assert "pred_names=" in str(refusal(writers.voc(tmp_path / "t1", OBJECTS), numbered(tmp_path / "p1")))
    assert "with names=" in str(
        refusal(numbered(tmp_path / "t2", 0, OBJECTS), writers.voc(tmp_path / "p2", PREDICTIONS))
    )


def test_numbers_on_both_sides_need_no_list(tmp_path):
    data = load(numbered(tmp_path / "truth", 0, OBJECTS), numbered(tmp_path / "model"))
    assert data.classes == ["0", "1", "2"]
    assert data.predictions.label.tolist() == [0, 1, 2, 2, 0, 1]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("boxes", [PREDICTIONS, CATS])
def test_from_0_or_1_is_settled_by_the_range_or_by_the_boxes(tmp_path, first, boxes):
    truth = writers.yolo_yaml(tmp_path / "truth", [box[:6] for box in boxes])
    data = load(truth, by_stem(tmp_path, first, boxes))
    assert predictions(data) == sorted(boxes)
    assert "class-numbering" in codes(data)


def test_from_0_or_1_is_asked_when_nothing_settles_it(tmp_path):
    truth, pred = writers.yolo_yaml(tmp_path / "truth"), by_stem(tmp_path, 0, [("a", "cat", 0, 0, 5, 5, 0.5)])
    error = refusal(truth, pred)
    assert 'pred_format="classes-from-1"' in str(error)
    assert [predictions(load(truth, pred, **each.options))[0][1] for each in error.readings] == ["cat", "dog"]


def test_ground_truth_that_counts_from_1(tmp_path):
    scene.pictures(tmp_path / "images")
    names = write(tmp_path / "n.txt", "\n".join(CLASSES))
    data = load(numbered(tmp_path / "truth", 1, OBJECTS), numbered(tmp_path / "model", 1), names=names)
    assert (objects(data), predictions(data)) == (sorted(OBJECTS), sorted(PREDICTIONS))


@pytest.mark.parametrize("truth_ids", [COCO_IDS, range(80), range(1, 81)])
@pytest.mark.parametrize("pred_ids", [COCO_IDS, range(80), range(1, 81)])
def test_cocos_80_and_91_numbers(tmp_path, truth_ids, pred_ids):
    names, used = ["person", *(f"thing {index}" for index in range(1, 80))], [0, 0, 0, 11, 30, 55, 79]
    boxes = [[30 * place, 0, 20, 20] for place in range(len(used))]
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": key, "name": name} for key, name in zip(truth_ids, names, strict=True)],
        "annotations": [
            {"image_id": 1, "category_id": truth_ids[index], "bbox": box}
            for index, box in zip(used, boxes, strict=True)
        ],
    }
    pred = [
        {"image_id": 1, "category_id": pred_ids[index], "bbox": box, "score": 0.5}
        for index, box in zip(used, boxes, strict=True)
    ]
    assert (
        load(write(tmp_path / "t.json", truth), write(tmp_path / "p.json", pred)).predictions.label.tolist()
        == used
    )


def test_shifted_classes_that_are_valid_as_stated_lead_with_the_repair(tmp_path):
    boxes = [box for box in PREDICTIONS if box[1] != "dog"]
    truth, pred = writers.coco(tmp_path), write(tmp_path / "p.json", writers.results(boxes, first_class=0))
    data = load(truth, pred)
    assert {box[1] for box in predictions(data)} == {"dog", "cat"}
    assert 'pred_format="classes-from-0"' in data.notes[0].message
    repaired = load(truth, pred, **data.notes[0].repair.options)
    assert predictions(repaired) == sorted(boxes)
    assert not any(each.repair for each in repaired.notes)


def test_classes_that_are_named_by_digits(tmp_path):
    digits = {"dog": "3", "cat": "1", "bird": "2"}
    truth, pred = ([(box[0], digits[box[1]], *box[2:]) for box in side] for side in (OBJECTS, PREDICTIONS))
    path = write(tmp_path / "t.json", writers.coco_document(truth, classes=list(digits.values())))
    assert predictions(load(path, writers.voc(tmp_path / "model", pred))) == sorted(pred)


def test_spelling_is_bridged_and_a_class_of_the_model_alone_is_kept(tmp_path):
    pred = [("a", "Dog", 120, 10, 40, 30, 0.5), ("a", "horse", 0, 0, 5, 5, 0.5)]
    data = load(writers.coco(tmp_path), writers.voc(tmp_path / "model", pred))
    assert data.classes == [*CLASSES, "horse"]
    assert data.load_info.class_pairs == (("Dog", "dog"), ("horse", "horse"))
    assert {"class-spelling", "unknown-classes"} <= set(codes(data))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.yaml", "dog: pet\ncat: pet\nbird:\nfish: food"),
        ("m.txt", "dog: pet\ncat: pet\nbird: null\nfish: food"),
        ("m.json", '{"dog": "pet", "cat": "pet", "bird": null, "fish": "food"}'),
        ("m.csv", "note;new name;old name;\nx;pet;dog;\n;pet;cat;\n;;bird;\n;food;fish;"),
        ("m.csv", "from,to\ndog,pet\ncat, pet\nbird,\nfish,food"),
    ],
)
def test_a_class_map_renames_merges_and_drops_on_both_sides(tmp_path, name, content):
    data = load(
        writers.coco(tmp_path), numbered(tmp_path / "model"), class_map=write(tmp_path / name, content)
    )
    for found, boxes in ((objects(data), OBJECTS), (predictions(data), PREDICTIONS)):
        assert found == sorted((box[0], "pet", *box[2:]) for box in boxes if box[1] != "bird")
    assert data.classes == ["pet"]
    assert "1 box from the ground truth" in note(data, "dropped-classes").message
    assert "fish" in note(data, "class-map-unused").message


def test_a_class_map_can_name_numbers(tmp_path):
    mapping = write(tmp_path / "m.yaml", "0: dog\n1: cat\n2: bird")
    data = load(writers.voc(tmp_path / "truth", OBJECTS), numbered(tmp_path / "model"), class_map=mapping)
    assert predictions(data) == sorted(PREDICTIONS)


def test_other_words_for_the_classes_are_diagnosed(tmp_path):
    pred = [(box[0], box[1][::-1], *box[2:]) for box in PREDICTIONS]
    first = load(writers.coco(tmp_path), writers.voc(tmp_path / "model", pred)).notes[0]
    assert first.code == "classes-disagree"
    assert "class_map=" in first.message


@pytest.mark.parametrize("spelling", ["Hot_Dog", "hotdog", "hot-dog.", "ｈｏｔ ｄｏｇ"])
def test_spellings_of_one_class(tmp_path, spelling):
    truth, pred = (
        writers.voc(tmp_path / side, [("a", name, 1, 1, 9, 9)])
        for side, name in (("t", "hot dog"), ("p", spelling))
    )
    assert load(truth, pred).classes == ["hot dog"]


def test_within_the_ground_truth_only_accents_are_bridged(tmp_path):
    data = load(writers.voc(tmp_path, [("a", name, 1, 1, 9, 9) for name in ("café", "cafe\u0301", "Café")]))
    assert data.classes == ["Café", "café"]
    assert "similar-classes" in codes(data)


def test_an_unnamed_id_of_a_coco_dataset_is_not_the_ground_truths(tmp_path):
    document = writers.coco_document(PREDICTIONS, classes=sorted(CLASSES))
    del document["categories"][0]["name"]
    data = load(writers.coco(tmp_path), write(tmp_path / "p.json", document))
    assert predictions(data) == sorted((box[0], box[1].replace("bird", "1"), *box[2:]) for box in PREDICTIONS)


@pytest.mark.parametrize(
    ("guesses", "diagnosed"),
    [(["dog"] * 12 + ["bird"] * 4 + ["cat"] * 4, True), (["dog", "cat", "dog", "bird"] * 5, False)],
)
def test_two_swapped_classes_are_told_from_a_weak_model(tmp_path, guesses, diagnosed):
    actual = ["dog"] * 12 + ["cat"] * 4 + ["bird"] * 4
    truth, pred = (
        writers.voc(tmp_path / side, [("a", name, 10 * place, 0, 9, 9) for place, name in enumerate(names)])
        for side, names in (("truth", actual), ("model", guesses))
    )
    assert ("classes-disagree" in codes(load(truth, pred))) == diagnosed


@pytest.mark.parametrize(
    "text",
    [
        "id,name,colour\n0,cat,red\n1,dog,",
        "colour;name;id\nred;cat;0\n;dog;1",
        "Pets,\nname,id\ncat,0\ndog,1",
    ],
)
def test_a_table_of_names_may_have_a_title_and_further_columns(tmp_path, text):
    labels = write(tmp_path / "labels/a.txt", "1 0.5 0.5 0.2 0.2").parent
    assert list(load(labels, names=write(tmp_path / "pets.csv", text)).classes) == ["cat", "dog"]


def test_a_class_map_may_have_a_title(tmp_path):
    labels = write(tmp_path / "labels/a.txt", "lorry 0.5 0.5 0.2 0.2").parent
    mapping = write(tmp_path / "map.csv", "Renamed in May,\nto,from\ntruck,lorry")
    assert list(load(labels, class_map=mapping).classes) == ["truck"]

"""A record for each image: how files arrange them, and what is particular to each producer."""

import json
import math

import duckdb
import pytest

from tests.formats import writers
from tests.formats.scene import (
    CLASSES,
    OBJECTS,
    PREDICTIONS,
    codes,
    corners,
    folder,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)

DOG = {"label": "dog", "xyxy": [10, 20, 40, 60]}
DOG_ROW = ("a", "dog", 10, 20, 30, 40)


def lines(records):
    return "\n".join(map(json.dumps, records))


def as_objects(own):
    return [{"label": box[1], "score": box[6], "xyxy": corners(box)} for box in own]


def as_lists(own):
    return {
        "boxes": list(map(corners, own)),
        "labels": [box[1] for box in own],
        "scores": [box[6] for box in own],
    }


def named(images):
    return [{"image": f"{name}.jpg"} | record for name, record in images.items()]


BODIES = {
    "objects": lambda own: {"found": as_objects(own)},
    "lists": as_lists,
    "nested lists": lambda own: {"output": as_lists(own)},
    "a list for each side": lambda own: {"ground_truth": [DOG], "predictions": as_objects(own)},
    "lists for each side": lambda own: (
        {"gt_boxes": [DOG["xyxy"]], "gt_labels": ["dog"]}
        | {f"pred_{key}": values for key, values in as_lists(own).items()}
    ),
    "boxes as objects": lambda own: (
        as_lists(own)
        | {"boxes": [dict(zip(("x1", "y1", "x2", "y2"), corners(box), strict=True)) for box in own]}
    ),
    "the image's label and score": lambda own: {
        "class_name": "night",
        "confidence": 0.1,
        "objects": as_objects(own),
    },
}
ARRANGEMENTS = {
    "list": lambda root, images: write(root / "p.json", named(images)),
    "lines": lambda root, images: write(root / "p.jsonl", lines(named(images))),
    "lines as saved": lambda root, images: write(
        root / "p.json", "\ufeff" + lines(named(images)).replace("\n", " \r\n\r\n")
    ),
    "lines with CR": lambda root, images: write(root / "p.jsonl", lines(named(images)).replace("\n", "\r")),
    "mapping": lambda root, images: write(root / "p.json", images),
    "under a key": lambda root, images: write(root / "p.json", {"classes": CLASSES, "run": named(images)}),
    "mapping under a key": lambda root, images: write(root / "p.json", {"info": {}, "results": images}),
    "files": lambda root, images: folder(
        root / "p", {f"{name}.json": json.dumps(record, indent=1) for name, record in images.items()}
    ),
}


def by_image(body):
    return {name: body([box for box in PREDICTIONS if box[0] == name]) for name in ("d", "c", "a", "b")}


@pytest.fixture
def truth(tmp_path):
    """With an image d that has no objects."""
    return write(tmp_path / "t.json", writers.coco_document(sizes=writers.SIZES | {"d": (9, 9)}))


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_any_record_in_any_arrangement(tmp_path, truth, arrangement, body):
    data = load(truth, ARRANGEMENTS[arrangement](tmp_path, by_image(BODIES[body])))
    assert predictions(data) == sorted(PREDICTIONS)
    assert set(codes(data)) <= {"layout"}


@pytest.mark.parametrize("arrangement", ["mapping", "mapping under a key", "files"])
def test_a_record_may_be_just_its_objects(tmp_path, truth, arrangement):
    assert predictions(load(truth, ARRANGEMENTS[arrangement](tmp_path, by_image(as_objects)))) == sorted(
        PREDICTIONS
    )


@pytest.mark.parametrize("content", [[DOG], {"faces": [DOG]}, {"xyxy": [DOG["xyxy"]], "labels": ["dog"]}])
def test_one_file_in_a_folder_is_named_after_its_image(tmp_path, content):
    assert objects(load(folder(tmp_path, {"a.json": content}))) == [DOG_ROW]


def test_objects_may_name_their_images(tmp_path, truth):
    path = write(
        tmp_path / "p.json",
        {"model": "m", "predictions": [each | {"image_id": 1} for each in as_objects(PREDICTIONS[:3])]},
    )
    assert predictions(load(truth, path)) == sorted(PREDICTIONS[:3])


def test_a_file_of_settings_among_the_records_is_no_image(tmp_path):
    files = {"a.json": {"objects": [DOG]}, "b.json": {"objects": []}, "run.json": {"seed": 1}}
    assert list(load(folder(tmp_path, files)).images.names) == ["a", "b"]


@pytest.mark.parametrize(
    "records",
    [
        named(by_image(as_lists)),
        *([DOG | {key: name} for name in ("a", "b")] for key in ("image", "filename")),
    ],
)
def test_two_models_in_one_folder_are_not_merged(tmp_path, truth, records):
    assert (
        refusal(truth, folder(tmp_path / "p", {"m1.json": records, "m2.json": records})).code
        == "several-datasets"
    )


def test_a_model_that_found_nothing(tmp_path, truth):
    for body in ({"detections": []}, {"labels": [], "scores": [], "bboxes": []}):
        assert len(load(truth, write(tmp_path / "p.json", named({"a": body, "b": body}))).predictions) == 0


def test_empty_images_count_and_the_list_is_complete(tmp_path):
    truth = write(tmp_path / "t.jsonl", lines(named({"a": {"objects": [DOG]}, "b": {"objects": []}})))
    data = load(truth, writers.tensorflow_csv(tmp_path / "p", PREDICTIONS))
    assert list(data.images.names) == ["a.jpg", "b.jpg"]
    assert (len(data.predictions), "unknown-images" in codes(data)) == (5, True)


def test_fields_that_appear_only_late_in_a_long_file(tmp_path):
    records = [{"image": f"{n:04}.jpg", "objects": [DOG] * (n >= 2000)} for n in range(6000)]
    records[-1]["objects"] = [DOG | {"iscrowd": 1}, DOG | {"difficult": True, "xyxy": "1, 2, 3, 4"}]
    data = load(write(tmp_path / "t.json", records))
    assert (len(data.images), len(data.objects)) == (6000, 4001)
    assert (data.objects.crowd.nonzero()[0].tolist(), data.objects.difficult.nonzero()[0].tolist()) == (
        [3999],
        [4000],
    )
    assert data.objects.xywh[-1].tolist() == [1, 2, 2, 2]
    assert data.objects.provenance.where(4000)[1] == "image 5999.jpg, object 2"


def test_a_first_line_longer_than_what_is_sniffed(tmp_path):
    records = named({"a": {"objects": [DOG], "mask": "x" * 10**5}, "b": {"objects": [DOG]}})
    assert len(load(write(tmp_path / "t.json", lines(records))).objects) == 2


@pytest.mark.parametrize(
    ("second", "code", "place"),
    [
        ({"boxes": [[1, 2, 3, 4]], "labels": ["dog"], "scores": []}, "unequal-lists", "at [1]"),
        ({"boxes": [[1, 2, 3]], "labels": ["dog"], "scores": [1]}, "box-length", "at [1]"),
        ({"boxes": [[math.nan] * 4], "labels": ["dog"], "scores": [1]}, "not-finite", "at [1].boxes[0][0]"),
        ({"boxes": [[1, 2, 3, 4]], "labels": ["dog"]}, "not-finite", "image b.jpg, object 1"),
        (
            {"boxes": [[1, 2, 3, 4]], "labels": ["dog"], "scores": ["high"]},
            "not-a-number",
            "image b.jpg, object 1",
        ),
    ],
)
def test_a_fault_names_its_record(tmp_path, truth, second, code, place):
    error = refusal(truth, write(tmp_path / "p.json", named({"a": as_lists(PREDICTIONS[:2]), "b": second})))
    assert (error.code, error.place) == (code, place)


def test_nan_in_a_table_of_boxes(tmp_path):
    rows = [DOG | {"image": "a.jpg", "depth": math.nan, "area": 5}]
    assert objects(load(write(tmp_path / "t.json", rows))) == [DOG_ROW]
    error = refusal(write(tmp_path / "t.json", [*rows, rows[0] | {"area": math.nan}]))
    assert (error.code, error.place) == ("not-finite", "record 2")


def test_unknown_json_shows_what_it_holds(tmp_path):
    error = refusal(write(tmp_path / "t.json", {"version": 2, "tiles": [{"uid": 1}]}))
    assert all(word in str(error) for word in ("version", "tiles", "'annotations'"))
    assert "[[1, 2" in refusal(write(tmp_path / "t.json", [[1, 2, 3]])).message


def test_detectron2_box_modes_crowds_and_ids(tmp_path):
    found = [
        {"bbox": [100, 20, 140, 60], "bbox_mode": 0, "category_id": 0},
        {"bbox": [100, 20, 140, 60], "bbox_mode": 1, "category_id": 1, "iscrowd": 1},
    ]
    records = [
        {"file_name": "b.jpg", "image_id": 7, "width": 64, "height": 48, "annotations": []},
        {"file_name": "a.jpg", "image_id": 9, "width": 640, "height": 480, "annotations": found},
    ]
    result = {"image_id": 9, "category_id": 0, "bbox": [100, 20, 40, 40], "score": 1}
    data = load(write(tmp_path / "t.json", records), write(tmp_path / "p.json", [result]))
    assert objects(data) == [("a", "0", 100, 20, 40, 40), ("a", "1", 100, 20, 140, 60)]
    assert (data.objects.crowd.tolist(), data.images.sizes.tolist()) == (
        [False, True],
        [[64, 48], [640, 480]],
    )
    assert predictions(data) == [("a", "0", 100, 20, 40, 40, 1)]
    found[1]["bbox_mode"] = 3
    assert refusal(write(tmp_path / "t.json", records)).place == "image a.jpg, object 2"


BOX2D = {"box2d": {"x1": 10, "y1": 20, "x2": 40, "y2": 60}}
BDD_LABELS = [
    {"category": "lane", "poly2d": [{"vertices": [[1, 2], [3, 4]], "closed": False}]},
    {"category": "drivable area", "box2d": None},
    {"category": "car", "attributes": {"crowd": False}} | BOX2D,
    {"category": "bus", "attributes": {"crowd": True}} | BOX2D,
    {"category": "trailer"} | BOX2D,
]


@pytest.mark.parametrize(
    "files",
    [
        {"det.json": [{"name": "a.jpg", "labels": BDD_LABELS}, {"name": "b.jpg"}]},
        {
            "det.json": {
                "config": {},
                "frames": [{"name": "b.jpg", "labels": None}, {"name": "a.jpg", "labels": BDD_LABELS}],
            }
        },
        {
            f"{name}.json": {"name": name, "frames": [{"timestamp": 10000, "objects": own}]}
            for name, own in (("a", BDD_LABELS), ("b", []))
        },
    ],
)
def test_bdd100k_lanes_and_crowds(tmp_path, files):
    data = load(folder(tmp_path, files))
    assert objects(data) == [("a", name, 10, 20, 30, 40) for name in ("bus", "car", "truck")]
    assert (len(data.images), data.objects.crowd.tolist()) == (2, [False, True, True])
    assert "without a box (2)" in note(data, "shapes-left-out").message


def test_lanes_alone_are_refused(tmp_path):
    assert refusal(write(tmp_path / "t.json", [{"name": "a.jpg", "labels": BDD_LABELS[:1]}])).code == "no-box"


def test_crowdhuman_ignores_masks_and_flagged_people(tmp_path):
    person = {"tag": "person", "vbox": [1, 1, 5, 5], "fbox": [10, 20, 30, 40], "head_attr": {"ignore": 1}}
    found = [
        person,
        person | {"extra": {"ignore": 1}},
        person | {"tag": "mask"},
        person | {"extra": {"ignore": 0}},
    ]
    data = load(write(tmp_path / "val.odgt", lines([{"ID": "273271,1a0d6", "gtboxes": found}])))
    assert set(objects(data)) == {("273271,1a0d6", "person", 10, 20, 30, 40)}
    assert (data.classes, data.objects.crowd.tolist()) == (["person"], [False, True, True, False])


def test_megadetector_names_fractions_and_failures(tmp_path, truth):
    images = [
        {"file": "c.jpg", "failure": "image access failure"},
        {"file": "b.jpg", "failure": "image access failure", "detections": None},
        {
            "file": "a.jpg",
            "max_detection_conf": 0.7,
            "detections": [{"category": "1", "conf": 0.7, "bbox": [0.1, 0.2, 0.5, 0.5]}],
        },
    ]
    data = load(
        truth,
        write(tmp_path / "p.json", {"images": images, "detection_categories": {"1": "bird", "2": "dog"}}),
    )
    assert predictions(data) == [("a", "bird", 20, 20, 100, 50, 0.7)]
    assert "2 images" in note(data, "failed-images").message


ROBOFLOW = {"x": 50, "y": 40, "width": 20, "height": 10, "confidence": 0.5, "class": "cat"}
SIZE = {"image": {"width": "200", "height": "100"}}


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": SIZE | {"predictions": [ROBOFLOW]}, "b.json": SIZE | {"predictions": []}},
        {"a.json": [ROBOFLOW | {"detection_id": "7e", "image_path": "/tmp/x1.jpg"}], "b.json": []},
        {
            "all.json": [
                SIZE | {"predictions": [ROBOFLOW | {"image_path": "test/a.jpg"}]},
                SIZE | {"predictions": []},
            ]
        },
        {"all.json": {"a.jpg": SIZE | {"predictions": [ROBOFLOW]}}},
        {"a.json": [{"output": SIZE | {"predictions": [ROBOFLOW | {"detection_id": "7e"}]}}]},
    ],
)
def test_roboflow_gives_centres(tmp_path, truth, files):
    assert predictions(load(truth, folder(tmp_path / "p", files))) == [("a", "cat", 40, 35, 20, 10, 0.5)]


def test_createml_in_both_spellings(tmp_path):
    dog = {"label": "dog", "coordinates": {"x": 25, "y": 40, "width": 30, "height": 40}}
    records = [
        {"image": "a.jpg", "annotation": [dog]},
        {"image": "b.jpg", "annotations": [dog, dog | {"label": ""}]},
    ]
    data = load(write(tmp_path / "t.json", records))
    assert objects(data) == [DOG_ROW, ("b", *DOG_ROW[1:])]
    assert "without a class (1)" in note(data, "shapes-left-out").message


def test_darknet_names_the_classes_of_a_truth_that_only_numbers_them(tmp_path):
    truth = writers.text(tmp_path / "labels", OBJECTS, writers.yolo_row)
    assert load(truth, writers.darknet_json(tmp_path / "p", PREDICTIONS)).classes == CLASSES


def via_images(*regions, numbered=False):
    found = [{"shape_attributes": shape, "region_attributes": attributes} for shape, attributes in regions]
    return {
        "b.jpg5": {"filename": "b.jpg", "size": 5, "regions": {} if numbered else []},
        "a.jpg7": {"filename": "a.jpg", "size": 7, "regions": dict(enumerate(found)) if numbered else found},
    }


RECT = {"name": "rect", "x": 10, "y": 20, "width": 30, "height": 40}


@pytest.mark.parametrize("form", ["export", "project", "version 1"])
def test_via_shapes(tmp_path, form):
    shapes = [
        RECT,
        {"name": "polygon", "all_points_x": [20, 50, 30], "all_points_y": [5, 9, 45]},
        {"name": "circle", "cx": 40, "cy": 50, "r": 10},
        {"name": "ellipse", "cx": 60, "cy": 50, "rx": 20, "ry": 5, "theta": math.pi / 2},
        {"name": "point", "cx": 1, "cy": 1},
        {"name": "polyline", "all_points_x": [1, 9], "all_points_y": [1, 9]},
    ]
    images = via_images(
        *[(each, {"kind": "dog"}) for each in shapes], (RECT, {}), numbered=form == "version 1"
    )
    project = {"_via_settings": {"ui": {}}, "_via_img_metadata": images, "_via_image_id_list": list(images)}
    data = load(write(tmp_path / "t.json", project if form == "project" else images))
    assert [row[2:] for row in objects(data)] == [
        (10, 20, 30, 40),
        (20, 5, 30, 40),
        (30, 40, 20, 20),
        (55, 30, 10, 40),
    ]
    assert (list(data.images.names), data.classes) == (["a.jpg", "b.jpg"], ["dog"])
    assert data.objects.shapes.masks.present.sum() == 3
    assert all(part in note(data, "shapes-left-out").message for part in ("a box (2)", "a class (1)"))


@pytest.mark.parametrize(
    "attributes",
    [
        {"name": "Rex", "Label": "dog"},
        {"type": "dog", "quality": {"sharp": True}, "name": ""},
        {"pets": {"dog": True}},
    ],
)
def test_via_class_attribute(tmp_path, attributes):
    assert objects(load(write(tmp_path / "t.json", via_images((RECT, attributes))))) == [DOG_ROW]


def test_via_asks_between_attributes(tmp_path):
    path = write(tmp_path / "t.json", via_images((RECT, {"type": "dog", "name": "Rex"})))
    assert [load(path, **each.options).classes for each in refusal(path).readings] == [["Rex"], ["dog"]]


@pytest.mark.parametrize(
    ("first", "second", "feature"),
    [
        (
            "{'bbox': [[10, 20, 30, 40], [50, 5, 9, 3]], 'category': [1, 0], 'iscrowd': [false, true]}",
            "{'bbox': [], 'category': [], 'iscrowd': []}",
            lambda fields: {"feature": fields, "_type": "Sequence"},
        ),
        (
            "{'bbox': [[10, 20, 30, 40], [50, 5, 9, 3]], 'category': [1, 0], 'iscrowd': [0, 1]}",
            "NULL",
            lambda fields: {key: {"feature": each, "_type": "List"} for key, each in fields.items()},
        ),
        (
            "[{'bbox': [10, 20, 30, 40], 'category': 1, 'iscrowd': NULL}, "
            "{'bbox': [50, 5, 9, 3], 'category': 0, 'iscrowd': 1}]",
            "[]",
            lambda fields: [fields],
        ),
    ],
)
def test_hugging_face_parquet(tmp_path, first, second, feature):
    names = feature({"category": {"names": ["cat", "dog", "bird"], "_type": "ClassLabel"}})
    metadata, path = json.dumps({"info": {"features": {"objects": names}}}), tmp_path / "t.parquet"
    duckdb.sql(f"""
        COPY (
            SELECT image_id, {{'bytes': 'x'::BLOB, 'path': NULL::VARCHAR}} AS image,
                64 AS width, 96 AS height, objects
            FROM (VALUES (15, {first}), (16, {second})) AS rows(image_id, objects)
        ) TO '{path}' (KV_METADATA {{huggingface: '{metadata}'}})
    """)
    data = load(path, gt_format="xywh")
    assert objects(data) == [("15", "cat", 50, 5, 9, 3), ("15", "dog", 10, 20, 30, 40)]
    assert (data.classes, data.objects.crowd.tolist()) == (["cat", "dog", "bird"], [False, True])
    assert data.images.sizes.tolist() == [[64, 96], [64, 96]]


def test_parquet_lists_of_unequal_length(tmp_path):
    path = tmp_path / "t.parquet"
    duckdb.sql("SELECT 'a.jpg' AS image, [[1, 2, 3, 4]] AS boxes, ['dog', 'cat'] AS labels").write_parquet(
        str(path)
    )
    assert (refusal(path).code, refusal(path).place) == ("unequal-lists", "row 1")


def test_records_without_a_class_pair_with_the_one_that_is_predicted(tmp_path):
    pred = write(tmp_path / "p.json", [DOG | {"image": "a.jpg", "score": 0.5}])
    for truth in (via_images((RECT, {})), [{"scan": "a.jpg", "xyxy": [DOG["xyxy"]]}]):
        data = load(write(tmp_path / "t.json", truth), pred)
        assert (objects(data)[0][2:], data.objects.label.tolist()) == (
            DOG_ROW[2:],
            data.predictions.label.tolist(),
        )


def test_a_class_under_an_unusual_key_is_not_lost(tmp_path):
    found = [{"animal": name, "xyxy": DOG["xyxy"]} for name in ("dog", "cat", "dog", "dog")]
    path = write(tmp_path / "t.json", [{"image": "a.jpg", "objects": found}])
    assert load(path, **refusal(path).readings[0].options).classes == ["cat", "dog"]


@pytest.mark.parametrize("form", [writers.coco, writers.yolo_yaml, writers.darknet])
def test_mmdetection_counts_classes_from_0(tmp_path, form):
    data = load(form(tmp_path / "truth", OBJECTS), writers.mmdetection(tmp_path / "preds", PREDICTIONS))
    assert predictions(data) == sorted(PREDICTIONS)
    assert "layout" not in codes(data)


def test_the_columns_of_a_json_table_can_be_named(tmp_path):
    path = write(tmp_path / "t.json", [{"bild": "a.jpg", "art": "dog", "rahmen": [10, 20, 40, 60]}])
    assert "bild, art, rahmen" in str(refusal(path))
    assert objects(load(path, gt_columns="image,class,xyxy")) == [DOG_ROW]
    assert refusal(writers.coco(tmp_path), gt_columns="image,class,xyxy").code == "not-a-table"


def test_a_table_with_empty_lists_is_no_record_for_each_image(tmp_path):
    rows = [{"image": "b.jpg", "xyxy": []}] * 30 + [DOG | {"image": "a.jpg", "labels": []}]
    data = load(write(tmp_path / "t.jsonl", lines(rows)))
    assert (objects(data), len(data.images)) == ([DOG_ROW], 2)


def test_boxes_under_another_key_are_not_passed_over(tmp_path):
    error = refusal(write(tmp_path / "t.json", named({"a": {"things": [DOG]}, "b": {"items": [DOG]}})))
    assert (error.code, error.place) == ("mixed-keys", "at [1]")


def test_a_record_with_only_the_truth_has_no_predictions(tmp_path, truth):
    records = named({"b": {"gt": [DOG]}, "a": {"gt": [DOG], "preds": as_objects(PREDICTIONS[:1])}})
    assert predictions(load(truth, write(tmp_path / "p.json", records))) == PREDICTIONS[:1]

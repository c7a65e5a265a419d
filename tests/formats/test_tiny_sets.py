"""Hand-made sets of a box or two: they are read by convention, whatever would match better."""

import duckdb
import pytest

from reviewer import Evaluation
from tests.formats.scene import codes, folder, load, note, picture, refusal, write
from tests.formats.writers import voc

HIT, MISS = (1, 0, 0), (0, 1, 1)  # TP, FP, FN
CAT = [100, 100, 100, 100]


def counts(data):
    point = Evaluation(data).at()
    return point.tp, point.fp, point.fn


def coco(root, boxes=(CAT,), names=("a.jpg", "b.jpg")):
    """Cats on the first of two pictures of 1000 x 500. 1 is cat and 2 is dog."""
    images = [
        {"id": key, "file_name": name, "width": 1000, "height": 500} for key, name in enumerate(names, 1)
    ]
    annotations = [{"image_id": 1, "category_id": 1, "bbox": box} for box in boxes]
    categories = [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}]
    return write(root / "g.json", {"images": images, "annotations": annotations, "categories": categories})


def data_yaml(root):
    """One dog, at 40, 40, 20, 20."""
    picture(root / "images/val/a.jpg", (100, 100))
    files = {"data.yaml": "val: images/val\nnames: [cat, dog, bird]", "labels/val/a.txt": "1 0.5 0.5 0.2 0.2"}
    return folder(root, files)


@pytest.mark.parametrize(
    ("number", "boxes", "expected"), [(0, 1, HIT), (1, 1, MISS), (1, 4, (0, 4, 4)), (1, 5, (5, 0, 0))]
)
def test_yolo_counts_from_0_until_many_boxes_disagree(tmp_path, number, boxes, expected):
    truth = coco(tmp_path, [[100 + 200 * place, 100, 100, 100] for place in range(boxes)])
    rows = [f"{number} {0.15 + 0.2 * place:.2f} 0.3 0.1 0.2 0.9" for place in range(boxes)]
    data = load(truth, folder(tmp_path / "pred", {"a.txt": "\n".join(rows)}))
    assert counts(data) == expected
    assert ("shifted-classes" in codes(data)) == (boxes == 4)


def test_one_box_does_not_tell_how_ultralytics_counts(tmp_path):
    truth, record = data_yaml(tmp_path / "ds"), {"image_id": "a", "category_id": 1, "bbox": [40, 40, 20, 20]}
    pred = write(tmp_path / "p.json", [record | {"score": 0.9}])
    assert [counts(load(truth, pred, **each.options)) for each in refusal(truth, pred).readings] == [
        HIT,
        MISS,
    ]
    assert counts(load(truth, write(pred, [record | {"score": 0.9, "file_name": "a.jpg"}]))) == MISS


@pytest.mark.parametrize(("number", "expected"), [(1, HIT), (2, MISS)])
def test_a_table_counts_classes_as_the_truth_does(tmp_path, number, expected):
    pred = write(tmp_path / "p.csv", f"image,class_id,score,x1,y1,x2,y2\na.jpg,{number},0.9,40,40,60,60")
    assert counts(load(data_yaml(tmp_path / "ds"), pred)) == expected


def test_x_and_y_are_a_corner_though_a_centre_would_match(tmp_path):
    truth = write(tmp_path / "g.csv", "image,label,x,y,w,h\na.jpg,cat,100,100,100,100")
    pred = write(tmp_path / "p.csv", "image,label,confidence,x,y,w,h\na.jpg,cat,0.9,150,150,100,100")
    assert counts(load(truth, pred)) == MISS  # IoU is 2,500 / 17,500


def test_an_image_id_is_an_id_though_a_stem_would_match(tmp_path):
    pred = write(tmp_path / "p.json", [{"image_id": 2, "category_id": 1, "bbox": CAT, "score": 0.9}])
    assert counts(load(coco(tmp_path, names=("2.jpg", "1.jpg")), pred)) == MISS


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ("0 0.3 0.3 0.3 0.3", "0 0.6 0.3 0.3 0.3 0.3"),  # exact if the score came second
        ("0 0.5 0.5 0.2 0.2", "0 0.58 0.5 0.2 0.2 0.5"),  # IoU is 0.12 / 0.28
        ("0 0.1 0.5 0.1 0.4", "0 0.6 0.7 0.3 0.2 0.65"),
    ],
)
def test_a_yolo_prediction_may_miss(tmp_path, truth, pred):
    data = load(folder(tmp_path / "gt", {"a.txt": truth}), folder(tmp_path / "pred", {"a.txt": pred}))
    assert counts(data) == MISS


def test_pixel_rows_are_corners_and_one_box_against_that_is_asked_about(tmp_path):
    truth, pred = coco(tmp_path), tmp_path / "pred"
    assert counts(load(truth, folder(pred, {"a.txt": "cat 0.9 100 100 200 200"}))) == HIT
    assert counts(load(truth, folder(pred, {"a.txt": "cat 0.9 100 100 100 100"}))) == HIT  # not a point
    assert counts(load(truth, folder(pred, {"a.txt": "cat 0.9 10 10 50 50"}))) == MISS
    readings = refusal(truth, folder(pred, {"a.txt": "cat 0.9 100 100 110 110"})).readings
    assert [counts(load(truth, pred, **each.options)) for each in readings] == [MISS, HIT]


@pytest.mark.parametrize("content", ["", "\ufeff \r\n\n"])
@pytest.mark.parametrize("name", ["p.csv", "p.json", "p.jsonl", "p.parquet", "p.xml", "p.txt"])
def test_a_blank_file_is_no_predictions(tmp_path, name, content):
    data = load(coco(tmp_path), write(tmp_path / name, content))
    assert counts(data) == (0, 0, 1)
    assert name in note(data, "empty-predictions").message


def test_a_blank_file_among_others_is_no_predictions(tmp_path):
    pred = voc(tmp_path / "pred", [("a", "cat", *CAT, 0.9)])
    write(pred / "b.xml", "")
    assert counts(load(coco(tmp_path), pred)) == HIT


@pytest.mark.parametrize("name", ["g.csv", "g.json"])
def test_blank_ground_truth_is_refused(tmp_path, name):
    assert "empty" in str(refusal(write(tmp_path / name, "")))


@pytest.mark.parametrize("stems", ["ab", ("000001", "000002"), ("2007_000027", "2007_000032")])
def test_devkit_files_named_by_the_class_alone(tmp_path, stems):
    files = {"cat.txt": f"{stems[0]} 0.9 100 100 200 200", "dog.txt": f"{stems[1]} 0.9 50 60 300 400"}
    truth = coco(tmp_path, names=[f"{stem}.jpg" for stem in stems])
    data = load(truth, folder(tmp_path / "pred", files))
    assert (counts(data), data.classes) == ((1, 1, 0), ["cat", "dog"])


def test_pictures_named_after_their_class_are_not_devkit_files(tmp_path):
    pred = folder(tmp_path / "pred", {"cat.txt": "dog 0.9 100 100 200 200"})
    data = load(coco(tmp_path, names=("cat.jpg", "dog.jpg")), pred)
    assert (data.predictions.image.tolist(), data.predictions.label.tolist()) == ([0], [1])


def test_a_bbox_beside_category_id_has_sizes(tmp_path):
    pred = write(tmp_path / "p.csv", 'image_id,category_id,score,bbox\n1,1,0.9,"[100, 100, 200, 200]"')
    assert load(coco(tmp_path, [[0, 0, 9, 9]]), pred).predictions.xywh.tolist() == [[100, 100, 200, 200]]


def table(path, header):
    """The cat, with 0.1 under `header`."""
    row = {"image_id": 1, "category_id": 1, "bbox": CAT, "camera": "left", header: 0.1}
    if path.suffix == ".csv":
        return write(path, f',{",".join(row)}\n0,1,1,"{CAT}",left,0.1')
    records = write(path.with_suffix(".json"), [row])
    if path.suffix == ".parquet":
        duckdb.read_json(str(records)).write_parquet(str(path))
    return path


@pytest.mark.parametrize("name", ["p.csv", "p.json", "p.parquet"])
@pytest.mark.parametrize("header", ["conf_score", "pred_score", "pred_conf", "det_score", "Confidence Level"])
def test_headers_for_the_score(tmp_path, name, header):
    data = load(coco(tmp_path), table(tmp_path / name, header))
    assert (data.predictions.score.tolist(), counts(data)) == ([0.1], (0, 0, 1))


@pytest.mark.parametrize("name", ["p.csv", "p.parquet"])
@pytest.mark.parametrize("header", ["certainty", "iou_score", "conf_threshold"])
def test_a_table_without_scores_names_its_unused_numbers(tmp_path, name, header):
    assert f"({header})" in note(load(coco(tmp_path), table(tmp_path / name, header)), "no-scores").message


def test_json_records_without_scores_name_their_unused_numbers(tmp_path):
    pred = write(tmp_path / "p.json", [{"image": "a.jpg", "label": "cat", "xywh": CAT, "certainty": 0.1}])
    assert "(certainty)" in note(load(coco(tmp_path), pred), "no-scores").message

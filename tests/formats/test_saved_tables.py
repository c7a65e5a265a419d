"""Tables and rows as other people's projects hold them: both sides in one, lists in cells, stray lines."""

import csv
import json

import numpy as np
import pytest

import reviewer
from tests.formats.scene import codes, folder, load, objects, predictions, refusal, write

TRUTH = "image,class,xmin,ymin,xmax,ymax\na,cat,10,20,40,80\n"


def table(tmp_path, *rows):
    with (path := tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("mark", [";", "\t", " "])
@pytest.mark.parametrize("odd", ["a.txt", "b.txt"])
def test_one_file_with_another_delimiter(tmp_path, mark, odd):
    files = {"a.txt": "10,10,20,20,1,4,0,0\n", "b.txt": "30,10,20,20,1,9,0,0\n"}
    truth = folder(tmp_path, files | {odd: files[odd].replace(",", mark)})
    assert objects(load(truth)) == [("a", "car", 10, 10, 20, 20), ("b", "bus", 30, 10, 20, 20)]


@pytest.mark.parametrize("last", ["```", "Total,,,,", "TOTAL,30,60,90,180"])
def test_a_fence_or_a_total_is_no_image(tmp_path, last):
    data = load(write(tmp_path / "t.csv", f"image,x1,y1,x2,y2\na,10,20,40,80\nb,20,40,50,100\n{last}\n"))
    assert (list(data.images.names), len(data.objects)) == (["a", "b"], 2)


@pytest.mark.parametrize("header", ["class", "name"])
def test_total_may_be_a_class(tmp_path, header):
    data = load(write(tmp_path / "t.csv", f"{header},image,x1,y1,x2,y2\ntotal,a,10,20,40,80\n"))
    assert objects(data) == [("a", "total", 10, 20, 30, 60)]


def test_each_side_reads_its_own_columns(tmp_path):
    header = "image,label,x1,y1,x2,y2,confidence,predicted_label,pred_score,pred_x1,pred_y1,pred_x2,pred_y2"
    path = write(tmp_path / "t.csv", f"{header}\na,cat,10,20,40,80,1,dog,0.5,12,20,40,80\n")
    data = load(path, path)
    assert objects(data) == [("a", "cat", 10, 20, 30, 60)]
    assert predictions(data) == [("a", "dog", 12, 20, 28, 60, 0.5)]


def test_a_name_still_wins_over_a_predicted_id(tmp_path):
    pred = write(tmp_path / "p.csv", "image,pred_class,class_name,x1,y1,x2,y2\na,7,dog,10,20,40,80\n")
    assert predictions(load(write(tmp_path / "t.csv", TRUTH), pred))[0][1] == "dog"


@pytest.mark.parametrize(("truth", "pred"), [("ground_truth", "objects"), ("objects", "predictions")])
@pytest.mark.parametrize("step", [1, -1])
def test_a_list_that_names_no_side_is_not_the_other_sides(tmp_path, truth, pred, step):
    box = {"label": "cat", "x1": 10, "y1": 20, "x2": 40, "y2": 80}
    lists = [(truth, [box]), (pred, [box | {"x1": 12, "score": 0.5}])][::step]
    missed = [{"image": name, truth: [box], pred: []} for name in "bcdefghijklm"]
    path = write(tmp_path / "both.json", json.dumps([*missed, {"image": "a", **dict(lists)}]))
    data = load(path, path)
    assert objects(data) == [(name, "cat", 10, 20, 30, 60) for name in "abcdefghijklm"]
    assert predictions(data) == [("a", "cat", 12, 20, 28, 60, 0.5)]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("left,top,box_w,box_h", "10,20,30,60"),
        ("x_center,y_center,bb_width,bb_height", "25,50,30,60"),
        ("x,y,x2,y2", "10,20,40,80"),
    ],
)
def test_the_pictures_size_is_not_the_boxs(tmp_path, header, row):
    data = load(write(tmp_path / "t.csv", f"image,width,height,class,{header}\na,640,480,cat,{row}\n"))
    assert (objects(data), data.images.sizes.tolist()) == ([("a", "cat", 10, 20, 30, 60)], [[640, 480]])


@pytest.mark.parametrize(("key", "flag"), [("ignore", "difficult"), ("ignore_flag", "crowd")])
def test_ignore_flags(tmp_path, key, flag):
    boxes = [{"label": "cat", "x1": 10, "y1": 20, "x2": 40 + on, "y2": 80, key: on} for on in (0, 1)]
    rows = table(tmp_path, ["image", *boxes[0]], *(["a", *box.values()] for box in boxes))
    for path in rows, write(tmp_path / "t.json", json.dumps([{"image": "a", "instances": boxes}])):
        assert getattr(load(path).objects, flag).tolist() == [False, True]


def test_an_ignored_head_leaves_the_person(tmp_path):
    person = {"tag": "person", "fbox": [1, 2, 30, 60], "head_attr": {"ignore": 1}, "extra": {"box_id": 0}}
    data = load(write(tmp_path / "a.odgt", json.dumps({"ID": "a", "gtboxes": [person]})))
    assert (data.objects.difficult | data.objects.crowd).tolist() == [False]


def test_a_class_that_is_the_same_throughout_each_image_is_asked_about(tmp_path):
    rows = "a,scratch,1,2,30,40\na,scratch,5,2,30,40\nb,dent,1,2,30,40\n"
    error = refusal(path := write(tmp_path / "t.csv", f"image,defect_type,x1,y1,x2,y2\n{rows}"))
    assert sorted(load(path, **error.readings[0].options).classes) == ["dent", "scratch"]
    assert list(load(write(path, f"image,site,x1,y1,x2,y2\n{rows}")).classes) == ["object"]
    pred = write(tmp_path / "p.csv", f"image,class,x1,y1,x2,y2\n{rows}")
    assert "gt_columns" in str(refusal(path, pred))


def test_a_list_of_objects_in_a_cell(tmp_path):
    boxes = [{"x": 10, "y": 20, "width": 30, "height": 60}, {"x": 0, "y": 0, "width": 8, "height": 9}]
    empty = [[0, f"0-{frame}", []] for frame in range(40)]
    data = load(table(tmp_path, ["video_id", "image_id", "annotations"], *empty, [0, "0-40", boxes]))
    assert len(data.images) == 41
    assert objects(data) == [("0-40", "object", 0, 0, 8, 9), ("0-40", "object", 10, 20, 30, 60)]


@pytest.mark.parametrize(
    "cells",
    [
        {"boxes": [(10, 20, 40, 80)] * 2, "labels": ["cat", "dog"], "scores": [0.5, 0.25]},
        {"detections": [{"xyxy": [10, 20, 40, 80], "label": "cat", "score": 0.5}]},
        {"name": "cat", "confidence": 0.5, "box": {"x1": 10, "y1": 20, "x2": 40, "y2": 80}},
    ],
)
def test_predictions_in_cells(tmp_path, cells):
    data = load(write(tmp_path / "g.csv", TRUTH), table(tmp_path, ["image", *cells], ["a", *cells.values()]))
    assert predictions(data)[0] == ("a", "cat", 10, 20, 30, 60, 0.5)


def test_a_cell_that_is_cut_short(tmp_path):
    error = refusal(table(tmp_path, ["image", "annotations"], ["a", []], ["b", "[{'x': 1, ..."]))
    assert (error.code, "line 3" in str(error)) == ("bad-cell", True)


def test_label_studios_percentages_are_not_taken_for_pixels(tmp_path):
    region = {"x": 10, "y": 20, "width": 30, "height": 60, "rotation": 0, "original_width": 640}
    assert refusal(table(tmp_path, ["image", "labels"], ["a", json.dumps([region])])).code == "missing-column"


RECTANGLE = {"name": "rect", "x": 10, "y": 20, "width": 30, "height": 60}


def test_vias_csv(tmp_path):
    header = ["Filename", "region_count", "Region_Shape_Attributes", "region_attributes"]
    triangle = {"name": "polygon", "all_points_x": [1, 9, 5], "all_points_y": [2, 2, 8]}
    regions = [(RECTANGLE, {"animal": "cat", "pose": "up"}), (triangle, {"animal": "dog", "pose": "up"})]
    rows = [["a.jpg", 2, *map(json.dumps, each)] for each in regions]
    path = table(tmp_path, header, *rows, ["b.jpg", 0, {}, {}], ["Total", 4])
    data = load(path, **refusal(path).readings[0].options)
    assert [box[1:] for box in objects(data)] == [("cat", 10, 20, 30, 60), ("dog", 1, 2, 8, 6)]
    assert len(data.images) == 2


@pytest.mark.parametrize(("attributes", "label"), [({"name": "cat"}, "cat"), ({"track": 320}, "object")])
def test_via_with_one_image(tmp_path, attributes, label):
    record = {
        "filename": "a.png",
        "regions": [{"shape_attributes": RECTANGLE, "region_attributes": attributes}],
    }
    data = load(write(tmp_path / "via.json", json.dumps({"a.png4047": record})))
    assert [box[1:] for box in objects(data)] == [(label, 10, 20, 30, 60)]


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("number", ["%g", "%.18e", "%.2E"])
@pytest.mark.parametrize("tail", [[], [-1, -1, -1]])
def test_a_trackers_rows_as_numpy_saves_them(tmp_path, end, number, tail):
    rows = [[frame, 3, 10, 20, 30, 60, 0.5, *tail] for frame in (1, 12)]
    np.savetxt(pred := tmp_path / "walk.txt", rows, number, ",", end)
    truth = write(tmp_path / "gt.txt", "1,1,10,20,30,60,1,1,1\n12,1,10,20,30,60,1,1,1\n")
    assert [box[2:] for box in predictions(load(truth, pred))] == [(10, 20, 30, 60, 0.5)] * 2


def test_a_distractor_excuses_one_prediction_that_matches_it(tmp_path):
    truth = write(tmp_path / "gt.txt", "1,1,10,20,30,60,1,1,1\n1,2,100,20,90,180,0,7,1\n")
    boxes = ["100,20,90,180", "102,20,90,180", "110,30,20,40"]  # on it, on it again, and inside it
    pred = write(tmp_path / "det.txt", "".join(f"1,-1,{box},0.9,-1,-1,-1\n" for box in boxes))
    result = reviewer.evaluate(truth, pred).to_dict()
    assert (result["tp"], result["fp"], result["fn"]) == (0, 2, 1)
    assert "distractors" in codes(load(truth, pred))


@pytest.mark.parametrize("size", ["width_norm,height_norm", "bw,bh"])
def test_the_pictures_width_is_not_taken_for_that_of_a_box_in_fractions(tmp_path, size):
    header = f"image,class,x_center,y_center,{size},width,height"
    path = write(tmp_path / "t.csv", f"{header}\na,cat,0.25,0.5,0.1,0.2,200,100\n")
    assert "x_center is in fractions but width is in pixels" in str(refusal(path))
    data = load(path, gt_columns="image,class,cx,cy,width,height,image_width,image_height")
    assert objects(data) == [("a", "cat", 40, 40, 20, 20)]

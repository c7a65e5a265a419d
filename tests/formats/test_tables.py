"""Tables as datasets publish them: their own headers, no class, packed cells, rows without a box."""

import pytest

from tests.formats import writers
from tests.formats.scene import (
    OBJECTS,
    PREDICTIONS,
    codes,
    corners,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)

BOX = [("a", "cat", 60, 50, 20, 30)]


def table(root, *lines, name="t.csv"):
    return write(root / name, "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Bounding Box X Min,Bounding Box Y Min,Bounding Box X Max,Bounding Box Y Max", "60,50,80,80"),
        ("bbox_x_center,bbox_y_center,bbox_width,bbox_height", "70,65,20,30"),
        ("Xmin (px),Ymin (px),Xmax (px),Ymax (px),Xmin (%),Ymin (%)", "60,50,80,80,6,5"),
        (
            "xmin_px,ymin_px,xmax_px,ymax_px,xmin_norm,ymin_norm,xmax_norm,ymax_norm",
            "60,50,80,80,.1,.1,.2,.2",
        ),
        ("width,height,bb_left,bb_top,bb_width,bb_height", "640,480,60,50,20,30"),
        ("top_left_x,top_left_y,bottom_right_x,bottom_right_y", "60,50,80,80"),
        ("pred_x1,pred_y1,pred_x2,pred_y2,gt_x1,gt_y1,gt_x2,gt_y2", "1,2,3,4,60,50,80,80"),
        ("x1,y1,x2,y2,x3,y3,x4,y4", "70,50,80,60,70,80,60,70"),
    ],
)
def test_wordy_headers(tmp_path, header, cells):
    data = load(table(tmp_path, f"Source Image URL,Object Class Name,{header}", f"a,cat,{cells}"))
    assert objects(data) == BOX
    assert "image-column" not in codes(data)


@pytest.mark.parametrize(("cells", "size"), [("20,30", None), ("0.1,0.2", None), ("640,480", [640, 480])])
def test_a_size_beside_corners_is_the_pictures_unless_it_is_the_boxs(tmp_path, cells, size):
    data = load(table(tmp_path, "image,class,x1,y1,x2,y2,width,height", f"a,cat,60,50,80,80,{cells}"))
    assert data.images.sizes[0].tolist() == pytest.approx(size or [float("nan")] * 2, nan_ok=True)


@pytest.mark.parametrize(
    ("header", "rows", "images"),
    [
        ("patientId,Target", ["p-1,1", "p-2,1"], ["p-1", "p-2"]),
        ("id,StudyInstanceUID", ["1,1.2.826.1", "2,1.2.826.2"], ["1.2.826.1", "1.2.826.2"]),
        ("video_frame,track_id", ["3,7", "4,8"], ["3", "4"]),
        ("annotator,Bild", ["Ann,a.jpg", "Bo,b.jpg"], ["a.jpg", "b.jpg"]),
    ],
)
def test_the_image_column_is_found_by_its_cells(tmp_path, header, rows, images):
    data = load(
        table(tmp_path, f"{header},class,xmin,ymin,xmax,ymax", *(f"{row},cat,1,2,3,4" for row in rows))
    )
    assert list(data.images.names) == images
    assert "image-column" in codes(data)


def test_two_columns_that_could_name_the_image(tmp_path):
    path = table(tmp_path, "patientId,studyId,class,x1,y1,x2,y2", "p,s,cat,1,2,3,4", "q,t,cat,1,2,3,4")
    found = [list(load(path, **each.options).images.names) for each in refusal(path).readings]
    assert found == [["p", "q"], ["s", "t"]]


def classless(root, name="t.csv"):
    return table(root, "image,xmin,ymin,xmax,ymax", "a,60,50,80,80", "b,1,2,3,4", name=name)


def with_classes(root, *labels):
    rows = (f"{image},{label},60,50,80,80" for image, label in zip("ab", labels, strict=True))
    return table(root, "image,class,xmin,ymin,xmax,ymax", *rows, name="named.csv")


@pytest.mark.parametrize("label", ["wheat", "0", "7"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_side_without_classes_takes_the_others_one_class(tmp_path, label, order):
    data = load(*[classless(tmp_path), with_classes(tmp_path, label, label)][::order])
    assert list(data.classes) == [label]
    assert label in note(data, "single-class").message


def test_neither_side_has_classes(tmp_path):
    assert list(load(classless(tmp_path), classless(tmp_path, "p.csv")).classes) == ["object"]


def test_classless_predictions_beside_a_truth_that_uses_one_of_its_classes(tmp_path):
    document = writers.coco_document()
    document["annotations"] = [{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4]}]
    data = load(write(tmp_path / "t.json", document), classless(tmp_path))
    assert set(data.predictions.label) == set(data.objects.label)


@pytest.mark.parametrize("order", [1, -1])
def test_several_classes_are_merged_only_on_request(tmp_path, order):
    sides = [classless(tmp_path), with_classes(tmp_path, "cat", "dog")][::order]
    (reading,) = refusal(*sides).readings
    assert list(load(*sides, **reading.options).classes) == ["object"]


def test_a_column_that_could_hold_the_classes_is_asked_about(tmp_path):
    path = table(tmp_path, "image,Tier,x1,y1,x2,y2", *(f"a,{each},1,2,3,4" for each in ["Hund", "Katze"] * 2))
    found = [list(load(path, **each.options).classes) for each in refusal(path).readings]
    assert found == [["Hund", "Katze"], ["object"]]


def test_rows_without_a_box_are_images_without_that_object(tmp_path):
    path = table(
        tmp_path, "image,class,x1,y1,x2,y2", "b,No finding,,,,", "a,cat,60,50,80,80", "c,cat,NaN,NaN,NaN,NaN"
    )
    data = load(path)
    assert (objects(data), list(data.classes), len(data.images)) == (BOX, ["cat"], 3)
    assert note(data, "rows-without-box").values["count"] == 2
    assert refusal(table(tmp_path, "image,class,x1,y1,x2,y2", "a,cat,60,,,")).code == "not-finite"


def test_a_target_of_0_with_empty_cells(tmp_path):
    data = load(table(tmp_path, "patientId,x,y,width,height,Target", "b,,,,,0", "a,60,50,20,30,1"))
    assert (objects(data), len(data.images)) == ([("a", "object", 60, 50, 20, 30)], 2)


def submission(root, values, boxes=PREDICTIONS):
    cells = {image: [each for box in boxes if box[0] == image for each in values(box)] for image in "abc"}
    rows = (f"{image},{' '.join(map(str, cell))}" for image, cell in cells.items())
    return table(root, "image_id,PredictionString", *rows, name="submission.csv")


@pytest.mark.parametrize(
    "values",
    [
        lambda box: (box[1], box[6], *corners(box)),
        lambda box: (box[1], box[6], *box[2:6]),
        lambda box: (box[1], *corners(box), box[6]),
        lambda box: (*corners(box), box[6], box[1]),
    ],
)
def test_orders_in_a_prediction_string(tmp_path, values):
    assert predictions(load(writers.coco(tmp_path), submission(tmp_path, values))) == sorted(PREDICTIONS)


def test_a_prediction_string_without_classes_and_an_empty_cell(tmp_path):
    truth = table(
        tmp_path, "image,class,x,y,w,h", *(",".join(map(str, (box[0], "cat", *box[2:]))) for box in OBJECTS)
    )
    pred = submission(tmp_path, lambda box: (box[6], *box[2:6]), PREDICTIONS[:5])
    expected = sorted((box[0], "cat", *box[2:]) for box in PREDICTIONS[:5])
    assert predictions(load(truth, pred, pred_format="xywh")) == expected


def test_the_placeholder_for_no_finding_is_no_box(tmp_path):
    pred = table(tmp_path, "id,PredictionString", "a,cat 0.5 60 50 80 80", "b,none 1 0 0 1 1", name="p.csv")
    data = load(with_classes(tmp_path, "cat", "cat"), pred, pred_format="xyxy")
    assert (predictions(data), list(data.classes)) == ([(*BOX[0], 0.5)], ["cat"])


def test_whole_numbers_that_could_be_scores_or_classes(tmp_path):
    pred = table(tmp_path, "id,PredictionString", "a,87 160 150 180 180", name="p.csv")
    options = [each.options["pred_format"] for each in refusal(classless(tmp_path), pred).readings]
    assert options == ["no-class,score-second", "class-first,no-score"]


def test_a_faulty_prediction_string(tmp_path):
    pred = table(tmp_path, "id,PredictionString", "a,0.5 1 2 3 4", "b,0.5 1 2 3 4 0.5 1", name="p.csv")
    error = refusal(classless(tmp_path), pred)
    assert (error.code, error.place) == ("row-length", "line 3")


def test_track_ids_and_sources_are_not_classes(tmp_path):
    rows = [f"a,{each % 2},site {each % 2},1,2,3,{4 + each}" for each in range(6)]
    assert list(load(table(tmp_path, "image,track_id,source,x1,y1,x2,y2", *rows)).classes) == ["object"]


def test_predicted_words_under_an_unknown_header_are_asked_about(tmp_path):
    pred = table(tmp_path, "image,breed,x1,y1,x2,y2", "a,pug,1,2,3,4", "b,akita,1,2,3,4", name="p.csv")
    assert refusal(classless(tmp_path), pred).code == "which-class-column"

"""What is particular to each format: its shapes, flags and habits."""

import math

import duckdb
import numpy as np
import pytest

from tests.formats import scene, writers
from tests.formats.scene import (
    OBJECTS,
    PREDICTIONS,
    codes,
    folder,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)
from tests.formats.writers import voc_file, voc_object


def boxes(data):
    return data.objects.xywh.round(6).tolist()


def coco_with(root, *annotations):
    document = writers.coco_document()
    document["annotations"] = [{"image_id": 1, "category_id": 1} | each for each in annotations]
    return write(root / "truth.json", document)


@pytest.mark.parametrize("key", [{"id": 0}, {"id": 5}, {}])
def test_coco_annotation_ids_play_no_part(tmp_path, key):
    data = load(coco_with(tmp_path, {"bbox": [1, 2, 3, 4]} | key, {"bbox": [5, 6, 7, 8]} | key))
    assert boxes(data) == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert (data.objects.area.tolist(), data.objects.crowd.tolist()) == ([12, 56], [False, False])


def test_coco_area_crowds_and_numbers_as_text(tmp_path):
    data = load(
        coco_with(
            tmp_path,
            {"bbox": ["0.1", 0.2, 0.3, 4], "area": 9.5, "iscrowd": True},
            {"bbox": [9, 9, -4, -5], "iscrowd": "0", "area": None},
            {"bbox": [1, 1, 2, 2], "iscrowd": 1},
        )
    )
    assert data.objects.xywh.tolist() == [[0.1, 0.2, 0.3, 4], [5, 4, 4, 5], [1, 1, 2, 2]]
    assert (data.objects.area.tolist(), data.objects.crowd.tolist()) == ([9.5, 20, 4], [True, False, True])


def test_coco_annotations_without_a_plain_box(tmp_path):
    data = load(
        coco_with(
            tmp_path,
            {"segmentation": [[10, 10, 30, 15, 20, 40]]},
            {"bbox": [10, 20, 40, 10], "attributes": {"rotation": 90}},
            {"bbox": []},
            {"bbox": [1, 1, 1, 1], "image_id": 77},
        )
    )
    assert boxes(data) == [[10, 10, 20, 30], [25, 5, 10, 40]]
    triangle, turned = data.objects.shapes.each(np.arange(2))
    assert triangle.polygons == (((10, 10), (30, 15), (20, 40)),)
    assert np.allclose(turned.corners, [(35, 5), (35, 45), (25, 45), (25, 5)])
    assert note(data, "shapes-left-out").message.count("(1)") == 2


def test_ultralytics_rotated_boxes(tmp_path):
    record = {
        "image_id": 1,
        "category_id": 1,
        "score": 0.5,
        "rbox": [0] * 5,
        "poly": [20, 10, 30, 20, 20, 30, 10, 20],
    }
    assert predictions(load(writers.coco(tmp_path), write(tmp_path / "p.json", [record]))) == [
        ("a", "dog", 10, 10, 20, 20, 0.5)
    ]


def yolo_file(root, content):
    scene.picture(root / "a.jpg", (200, 100))
    return folder(root, {"a.txt": content})


def test_yolo_boxes_and_polygons_in_one_file(tmp_path):
    data = load(
        yolo_file(tmp_path, "0 0.5 0.5 0.2 0.4\n0 0.1 0.1 0.3 0.1 0.2 0.5\n0 .4 .4 .6 .4 .6 .6 .4 .6")
    )
    assert boxes(data) == [[80, 30, 40, 40], [20, 10, 40, 40], [80, 40, 40, 20]]
    assert [[len(each) for each in shape.polygons] for shape in scene.shapes(data.objects)] == [[], [3], [4]]


def test_yolo_polygons_with_scores(tmp_path):
    pred = folder(tmp_path / "model", {"a.txt": "0 0.1 0.1 0.3 0.1 0.2 0.5 0.75\n1 0.5 0.5 0.2 0.4 1e-03"})
    assert predictions(load(writers.yolo_yaml(tmp_path), pred)) == [
        ("a", "cat", 80, 30, 40, 40, 0.001),
        ("a", "dog", 20, 10, 40, 40, 0.75),
    ]


@pytest.mark.parametrize("points", ["0.45 0.4 2 0 0 0", "0.45 0.4 2 0.55 0.6 1 0 0 0"])
def test_yolo_poses_with_visibility(tmp_path, points):
    assert boxes(load(yolo_file(tmp_path, f"0 0.5 0.5 0.2 0.4 {points}"))) == [[80, 30, 40, 40]]


def test_yolo_poses_that_look_like_polygons(tmp_path):
    row = "0 0.5 0.5 0.2 0.4 0.42 0.35 0.58 0.35 0.5 0.65"
    truth = yolo_file(tmp_path / "val", row)
    found = [boxes(load(truth, **each.options)) for each in refusal(truth).readings]
    assert found == [[[80, 30, 40, 40]], [[40, 35, 76, 30]]]
    assert boxes(load(write(tmp_path / "d.yaml", "val: val\nnames: [cat]\nkpt_shape: [3, 2]"))) == found[0]
    assert boxes(load(write(tmp_path / "d.yaml", "val: val\nnames: [cat]"))) == found[1]


@pytest.mark.parametrize("points", [2, 3, 4, 17])
def test_predicted_poses(tmp_path, points):
    def row(box):
        x, y, w, h = scene.centred(box)
        keypoints = [(x + w * (k / points - 0.45), y + h * (0.4 - k % 2 * 0.8), 0.97) for k in range(points)]
        return *writers.yolo_row(box[:6]), *(value for point in keypoints for value in point), box[6]

    data = load(writers.yolo_yaml(tmp_path), writers.text(tmp_path / "model", PREDICTIONS, row))
    assert predictions(data) == sorted(PREDICTIONS)


def test_boxes_outside_the_picture_or_without_size_are_kept(tmp_path):
    data = load(yolo_file(tmp_path, "0 0.95 0.5 0.12 1.02\n0 0.5 0.5 0.2 0"))
    assert boxes(data) == [[178, -1, 24, 102], [80, 50, 40, 0]]
    assert {"outside-picture", "empty-boxes"} <= set(codes(data))


@pytest.mark.parametrize(
    "config",
    [
        "path: /home/someone/pets\nval: images/val",
        "val: C:\\Users\\me\\pets\\images\\val",
        "val: ../images/val",
        "validation: [images/val]",
        "val: list.txt",
        "val: images/val\ndownload: !!python/object/apply:os.mkdir [ran]",
    ],
)
def test_ways_to_point_at_a_split(tmp_path, monkeypatch, config):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "pets/list.txt", "./images/val/a.jpg\r\n./images/val/b.jpg\r\n./images/val/c.jpg\r\n")
    path = write(writers.yolo_yaml(tmp_path / "pets"), f"names: [dog, cat, bird]\n{config}\n")
    assert objects(load(path)) == sorted(OBJECTS)
    assert not (tmp_path / "ran").exists()


def test_a_split_that_is_not_there(tmp_path):
    assert "'images/train' was not found" in str(refusal(writers.yolo_yaml(tmp_path), split="train"))


def test_voc_parts_fractions_drag_order_and_unknown_size(tmp_path):
    part = voc_object("hand", (1, 1, 2, 2)).replace("object>", "part>")
    body = voc_object("person", (10.5, "20,25", 30, 40), part) + voc_object(
        "cat", (50, 60, 20, 10), "<difficult>1</difficult>"
    )
    scene.picture(tmp_path / "images/a.jpg", (200, 100))
    truth = folder(tmp_path / "truth", {"a.xml": voc_file(body, (0, 0))})
    data = load(truth, folder(tmp_path / "model", {"a.txt": "cat 0.175 0.35 0.15 0.5 0.9"}))
    assert objects(data) == [("a", "cat", 20, 10, 30, 50), ("a", "person", 10.5, 20.25, 19.5, 19.75)]
    assert predictions(data) == [("a", "cat", 20, 10, 30, 50, 0.9)]
    assert data.objects.difficult.tolist() == [False, True]
    assert not load(truth, count_difficult=True).objects.difficult.any()


def test_voc_evaluates_the_list_of_a_split(tmp_path):
    writers.voc(tmp_path / "Annotations", OBJECTS)
    folder(
        tmp_path / "ImageSets/Main",
        {"train.txt": "a\nb\n", "val.txt": "c\n", "trainval.txt": "a\nb\nc", "cat_val.txt": "c 1"},
    )
    assert objects(load(tmp_path)) == OBJECTS[4:]
    assert objects(load(tmp_path, split="train")) == sorted(OBJECTS[:4])


def test_the_word_difficult_in_a_text_row(tmp_path):
    data = load(folder(tmp_path, {"a.txt": "tv monitor 50 50 20 20 difficult\ncat 90 10 5 5"}))
    assert (data.classes, data.objects.difficult.tolist()) == (["cat", "tv monitor"], [True, False])


def test_devkit_results_keep_stems_and_underscores(tmp_path):
    truth = folder(
        tmp_path / "truth",
        {f"{stem}.xml": voc_file(voc_object("potted_plant", (1, 1, 9, 9))) for stem in ("007", "7")},
    )
    pred = folder(
        tmp_path / "model",
        {"comp4_9f3e-77_det_test_potted_plant.txt": "007 0.5 1 1 9 9", "comp4_det_test_cat.txt": ""},
    )
    assert predictions(load(truth, pred)) == [("007", "potted_plant", 1, 1, 8, 8, 0.5)]


def test_a_devkit_file_under_another_name_is_not_dropped(tmp_path):
    truth = folder(tmp_path / "truth", {"a.xml": voc_file(voc_object("cat", (1, 1, 9, 9)))})
    rows = {"comp4_det_test_cat.txt": "a 0.5 1 1 9 9", "dog.txt": "a 0.4 1 1 9 9", "report.txt": "mAP 0.5"}
    assert [box[1] for box in predictions(load(truth, folder(tmp_path / "model", rows)))] == ["cat", "dog"]


def test_kitti_dont_care_excuses_every_class(tmp_path):
    data = load(writers.kitti(tmp_path, [*OBJECTS[:2], ("a", "DontCare", 1, 2, 3, 4)]))
    assert objects(data) == sorted([*OBJECTS[:2], ("a", "cat", 1, 2, 3, 4), ("a", "dog", 1, 2, 3, 4)])
    assert data.objects.crowd.tolist() == [False, False, True, True]


def test_labelme_shapes(tmp_path):
    shapes = [
        {"shape_type": "rectangle", "points": [[50, 10], [20, 40]]},
        {"shape_type": "circle", "points": [[50, 50], [53, 54]]},
        {"points": [[0, 0], [10, 0], [5, 5]], "group_id": 1},
        {"points": [[20, 0], [30, 0], [25, 9]], "group_id": 1, "shape_type": "polygon"},
        {"shape_type": "line", "points": [[0, 0], [9, 9]]},
    ]
    data = load(write(tmp_path / "a.json", {"shapes": [each | {"label": "cat"} for each in shapes]}))
    assert boxes(data) == [[20, 10, 30, 30], [45, 45, 10, 10], [0, 0, 30, 9]]
    assert "line (1)" in note(data, "shapes-left-out").message


def test_cvat_shapes(tmp_path):
    shapes = """
        <box label="a" xtl="10" ytl="10" xbr="30" ybr="30" rotation="45"/>
        <ellipse label="a" cx="50" cy="50" rx="10" ry="5" rotation="90"/>
        <mask label="a" left="1" top="2" width="3" height="4"/>"""
    data = load(write(tmp_path / "t.xml", f'<annotations><image name="a.jpg">{shapes}</image></annotations>'))
    half = 10 * math.sqrt(2)
    assert boxes(data) == [
        pytest.approx([20 - half, 20 - half, 2 * half, 2 * half]),
        [45, 40, 10, 20],
        [1, 2, 3, 4],
    ]


def test_cvat_video_ends_a_track_at_outside(tmp_path):
    track = "".join(
        f'<box frame="{frame}" outside="{frame // 2}" xtl="1" ytl="1" xbr="9" ybr="9"/>' for frame in (1, 2)
    )
    meta = "<meta><task><start_frame>0</start_frame><stop_frame>3</stop_frame></task></meta>"
    data = load(
        write(
            tmp_path / "t.xml", f'<annotations>{meta}<track id="0" label="car">{track}</track></annotations>'
        )
    )
    assert (len(data.images), objects(data)) == (4, [("frame_000001", "car", 1, 1, 8, 8)])


def studio(root, *annotations):
    return write(
        root / "t.json", [{"data": {"image": "/data/upload/1/a.jpg"}, "annotations": list(annotations)}]
    )


def test_label_studio_turns_about_the_top_left_corner_in_pixels(tmp_path):
    region = writers.studio_region(("a", "cat", 100, 20, 40, 10), rotation=90)
    assert boxes(load(studio(tmp_path, {"result": [region]}))) == [[90, 20, 10, 40]]


def test_label_studio_joins_a_region_to_its_label(tmp_path):
    region = writers.studio_region(OBJECTS[0]) | {"id": "r"}
    del region["value"]["rectanglelabels"]
    label = region | {"value": region["value"] | {"labels": ["dog"]}}
    assert (
        objects(load(studio(tmp_path, {"result": [region, label, {"value": {"choices": ["x"]}}]})))
        == OBJECTS[:1]
    )


def test_label_studio_counts_one_annotation_of_a_task(tmp_path):
    first, second = ({"result": [writers.studio_region(box)]} for box in OBJECTS[:2])
    data = load(studio(tmp_path, first, second))
    assert (objects(data), codes(data)) == (OBJECTS[1:2], ["several-annotations"])
    assert objects(load(studio(tmp_path, first, second), gt_format="first-annotation")) == OBJECTS[:1]
    assert objects(load(studio(tmp_path, first | {"ground_truth": True}, second))) == OBJECTS[:1]
    assert objects(load(studio(tmp_path, first, second | {"was_cancelled": True}))) == OBJECTS[:1]


def test_retinanet_rows_without_a_box_are_empty_images(tmp_path):
    data = load(write(tmp_path / "t.csv", "b.jpg,,,,,\na.jpg,1,2,4,6,cat\n"))
    assert (list(data.images.names), objects(data)) == (["a.jpg", "b.jpg"], [("a", "cat", 1, 2, 3, 4)])


def test_open_images_ids_stay_text_and_groups_are_crowds(tmp_path):
    lines = [
        "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf",
        "000e10,x,0,0.5,0,1,1",
        "000e20,x,0,0.5,0,1,-1",
    ]
    data = load(write(tmp_path / "t.csv", "\n".join(lines)))
    assert (list(data.images.names), data.objects.crowd.tolist()) == (["000e10", "000e20"], [True, False])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Image Name,Label,left,top,width,height", "60,50,20,30"),
        ("file,category,x_center,y_center,w,h", "70,65,20,30"),
        ("path,class_name,x0,y0,x1,y1", "60,50,80,80"),
        ("image_id,name,x,y,width,height", "60,50,20,30"),
        ("image,class,bbox_x,bbox_y,bbox_width,bbox_height", "60,50,20,30"),
        ("image,class,bbox", '"[60, 50, 20, 30]"'),
    ],
)
def test_recognisable_headers(tmp_path, header, cells):
    assert objects(load(write(tmp_path / "t.csv", f"{header}\na,cat,{cells}"))) == [
        ("a", "cat", 60, 50, 20, 30)
    ]


def test_parquet_with_ids_and_a_list_for_the_box_under_an_awkward_path(tmp_path):
    source, path = write(tmp_path / "p.json", writers.results()), tmp_path / "p.parquet"
    duckdb.read_json(str(source)).write_parquet(str(path))
    path = write(tmp_path / "score=1/run [1].parquet", path.read_bytes())
    assert predictions(load(writers.coco(tmp_path), path)) == sorted(PREDICTIONS)

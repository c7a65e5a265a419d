"""Shapes in records and tables, and in arrays. The picture is 200 by 100."""

import csv
import io
import math

import duckdb
import numpy as np
import pytest

import reviewer
from tests.formats.scene import codes, folder, load, near, picture, refusal, shapes, write
from tests.formats.test_drawn_shapes import PATCH, PIXELS, TRIANGLE, TURNED, pixels

BOX = {"x1": 10, "y1": 10, "x2": 50, "y2": 60}
FLAT_TRIANGLE = [10, 10, 50, 20, 20, 60]
POINTS = [[20, 30, 0.5], [40, 50, 0.25]]


@pytest.fixture
def truth(tmp_path):
    picture(tmp_path / "val/a.jpg", (200, 100))
    write(tmp_path / "val/a.txt", "0 .15 .35 .2 .5 .1 .3 2 .2 .5 2")
    return write(tmp_path / "data.yaml", "val: val\nnames: [cat]\nkpt_shape: [2, 3]")


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def as_parquet(root, rows):
    duckdb.read_json(str(write(root / "rows.json", rows))).write_parquet(str(root / "p.parquet"))
    return root / "p.parquet"


SAVED = {
    "json": lambda root, rows: folder(root / "model", {"a.json": rows, "b.json": []}),
    "csv": lambda root, rows: folder(root / "model", {"a.csv": as_csv(rows), "b.csv": "\n"}),
    "csv, saved again": lambda root, rows: folder(root / "model", {"a.csv": "Run 3\n" + as_csv(rows, ";")}),
    "one json": lambda root, rows: write(root / "p.json", [{"image": "a.jpg"} | row for row in rows]),
    "one csv": lambda root, rows: write(root / "p.csv", as_csv([{"image": "a.jpg"} | row for row in rows])),
    "parquet": lambda root, rows: as_parquet(root, [{"image": "a.jpg", "predictions": rows}]),
}


@pytest.mark.parametrize("scale", [(1, 1), (200, 100)])
@pytest.mark.parametrize("form", SAVED)
def test_ultralytics_summaries(tmp_path, truth, form, scale):
    def box(points):
        scaled = enumerate((np.array(points) / scale).tolist(), 1)
        return {
            f"{axis}{nth}": value for nth, point in scaled for axis, value in zip("xy", point, strict=True)
        }

    def axes(points):
        return dict(zip("xy", (np.array(points)[:, :2] / scale).T.tolist(), strict=True))

    def predicted(**fields):
        row = {"name": "cat", "class": 0, "confidence": 0.5} | fields
        return load(truth, SAVED[form](tmp_path, [row]), pred_format="skip-unknown").predictions

    rotated = predicted(box=box(TURNED))
    assert (rotated.shapes.corners, rotated.own_boxes) == (near([TURNED]), False)
    upright = box([[10, 10], [50, 60]])
    found = predicted(box=upright, segments=axes(TRIANGLE), keypoints=axes(POINTS) | {"visible": [0.5, 0.25]})
    assert (found.xywh, found.own_boxes) == (near([[10, 10, 40, 50]]), True)
    assert (np.array(shapes(found)[0].polygons), found.shapes.keypoints) == (near([TRIANGLE]), near([POINTS]))


@pytest.mark.parametrize("save", [as_parquet, lambda root, rows: write(root / "p.csv", as_csv(rows))])
def test_a_table_with_columns_for_shapes(tmp_path, truth, save):
    row = {"image": "a.jpg", "class": "cat", "score": 0.5, **BOX, "mask": "a_mask.png"}
    found = load(
        truth, save(tmp_path, [row | {"segmentation": [FLAT_TRIANGLE], "keypoints": POINTS}])
    ).predictions
    assert (np.array(shapes(found)[0].polygons), found.shapes.keypoints) == (near([TRIANGLE]), near([POINTS]))


def test_shapes_in_other_units_than_the_boxes_are_left_out(tmp_path, truth):
    row = {"image": "a.jpg", "class": "cat", "xyxy": [0.05, 0.1, 0.25, 0.6], "segmentation": [FLAT_TRIANGLE]}
    data = load(truth, write(tmp_path / "p.json", [row]))
    assert (data.predictions.shapes, "shapes-left-out" in codes(data)) == (None, True)


@pytest.mark.parametrize("keypoints", [{"x": [1, 2], "y": [1]}, [1, 2, 3, 4, 5], [[1], [2]], ["a", "b", "c"]])
def test_faulty_keypoints_name_their_object(tmp_path, truth, keypoints):
    rows = [{"name": "cat", "box": BOX, "keypoints": each} for each in (POINTS, keypoints)]
    pred = folder(tmp_path / "model", {"a.json": rows})
    assert reviewer.evaluate(truth, pred).tp == 1
    with pytest.raises(reviewer.InputError, match="image a, object 2"):
        reviewer.evaluate(truth, pred, geometry="keypoints")


def detectron(root, *objects):
    annotations = [{"category_id": 0} | each for each in objects]
    return write(
        root / "t.json", [{"file_name": "a.jpg", "width": 200, "height": 100, "annotations": annotations}]
    )


def test_detectron2_turns_counter_clockwise(tmp_path):
    shaped = {"segmentation": [FLAT_TRIANGLE], "keypoints": [20, 30, 2, 0, 0, 0]}
    rotated = {"bbox": [100, 50, 40, 20, -30], "bbox_mode": 4}
    found = load(detectron(tmp_path, {"bbox": [10, 10, 40, 50], "bbox_mode": 1} | shaped, rotated)).objects
    upright, turned = shapes(found)
    assert (np.array(upright.polygons), upright.keypoints) == (near([TRIANGLE]), ((20, 30, 2), (0, 0, 0)))
    assert (np.array(turned.corners), upright.corners) == (near(TURNED), ())
    low, high = np.min(TURNED, axis=0), np.max(TURNED, axis=0)
    assert found.xywh == near([[10, 10, 40, 50], [*low, *high - low]])
    assert (
        refusal(detectron(tmp_path, rotated, rotated | {"bbox": [1, 2, 3, 4]})).place
        == "image a.jpg, object 2"
    )


@pytest.mark.parametrize("box", [[100, 50, 40, 20, math.pi / 6], np.ravel(TURNED).tolist()])
def test_mmrotate(tmp_path, truth, box):
    pred = folder(tmp_path / "model", {"a.json": {"labels": [0], "scores": [0.9], "bboxes": [box]}})
    assert load(truth, pred).predictions.shapes.corners == near([TURNED])


def dense():
    mask = np.zeros((100, 200), bool)
    mask[40:43, 30:34] = PATCH
    return mask


def plain_rle():
    changes = np.flatnonzero(np.diff(dense().T.ravel())) + 1
    return {"size": [100, 200], "counts": np.diff(changes, prepend=0, append=20_000).tolist()}


def test_mmdetection_masks(tmp_path, truth):
    record = {"labels": [0], "scores": [0.9], "bboxes": [[30, 40, 34, 43]], "masks": [plain_rle()]}
    assert (
        pixels(shapes(load(truth, folder(tmp_path / "model", {"a.json": record})).predictions)[0]) == PIXELS
    )


@pytest.mark.parametrize(
    ("place", "found"), [(0, [[20, 30, 0.5], [0, 0, 0]]), (1, [[0, 0, 0], [20, 30, 0.5]])]
)
def test_roboflow_leaves_out_unsure_keypoints(tmp_path, truth, place, found):
    box = {
        "x": 30,
        "y": 35,
        "width": 40,
        "height": 50,
        "class": "cat",
        "confidence": 0.9,
        "detection_id": "d",
    }
    point = {"x": 20, "y": 30, "confidence": 0.5, "class_id": place, "class": "ear"}
    shaped = {"points": [{"x": x, "y": y} for x, y in TRIANGLE], "keypoints": [point]}
    pred = load(truth, folder(tmp_path / "model", {"a.json": {"predictions": [box | shaped]}})).predictions
    assert (np.array(shapes(pred)[0].polygons), pred.shapes.keypoints) == (near([TRIANGLE]), near([found]))
    assert pred.xywh.tolist() == [[10, 10, 40, 50]]


def test_a_column_of_angles(tmp_path):
    def table(angle):
        return write(tmp_path / "t.csv", f"image,class,cx,cy,w,h,angle\na,cat,100,50,40,20,{angle}")

    assert load(table(math.pi / 6)).objects.shapes.corners == near([TURNED])
    assert refusal(table(30)).code == "which-angle"
    assert load(table(30), gt_format="degrees").objects.shapes.corners == near([TURNED])
    assert load(table(-30), gt_format="degrees-ccw").objects.shapes.corners == near([TURNED])
    assert load(table(30), gt_format="boxes-only").objects.xywh.tolist() == [[80, 40, 40, 20]]


@pytest.mark.parametrize(
    "masks",
    [
        dense()[None],
        dense()[None, None] * 0.2 + 0.4,
        [dense().astype(np.uint8) * 255],
        [plain_rle()],
        [dense().tolist()],
    ],
    ids=["booleans", "probabilities", "bytes", "rle", "lists"],
)
def test_masks_from_arrays(masks):
    square = {"labels": [0], "masks": [[[30, 40, 34, 40, 34, 43, 30, 43]]]}
    data = reviewer.from_arrays([square], [{"labels": [0], "scores": [0.9], "masks": masks}])
    assert (pixels(shapes(data.predictions)[0]), data.predictions.xywh.tolist()) == (PIXELS, [[30, 40, 4, 3]])
    evaluation = reviewer.Evaluation(data)  # they share 9 of 12 pixels
    assert [evaluation.at(iou=iou).tp for iou in (0.74, 0.76)] == [1, 0]


def test_corners_keypoints_and_polygons_from_arrays():
    none = {"labels": [], "boxes": np.zeros((0, 4)), "masks": np.zeros((0, 1, 100, 200))}
    posed = {"labels": [0], "keypoints": [[[20, 30], [40, 55]]]}
    outlined = {"labels": [0], "boxes": [[1, 2, 3, 4]], "masks": [np.array(TRIANGLE)]}
    plain = {"labels": [0], "boxes": [[5, 6, 7, 9]]}
    found = reviewer.from_arrays([none, posed, plain, outlined, {"labels": [0], "corners": [TURNED]}]).objects
    assert found.xywh[:3].tolist() == [[20, 30, 20, 25], [5, 6, 2, 3], [1, 2, 2, 2]]
    pose, box, triangle, turned = shapes(found)
    assert (pose.keypoints, bool(box)) == (((20, 30, 2), (40, 55, 2)), False)
    assert (np.array(triangle.polygons), np.array(turned.corners)) == (near([TRIANGLE]), near(TURNED))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"masks": dense()[None] * 9.0 - 4}, "probabilities"),
        ({"masks": dense()}, "(n, height, width)"),
        ({"masks": [dense()] * 2, "boxes": [[1, 2, 3, 4]]}, "1 box but 2 shapes"),
        ({"masks": [{"size": [100, 200], "counts": [5, 5]}]}, "broken"),
        ({"corners": [TURNED[:3]]}, "(n, 4, 2)"),
        ({"corners": [[[math.nan, 0], *TURNED[1:]]]}, "finite"),
        ({"keypoints": [[1, 2, 2]]}, "(n, k, 3)"),
    ],
)
def test_faulty_arrays_name_their_image(fields, cause):
    with pytest.raises(reviewer.InputError) as caught:
        reviewer.from_arrays([{}, {"labels": [0]} | fields])
    assert caught.value.place.startswith("targets[1]")
    assert cause in caught.value.message


@pytest.mark.parametrize("beside", [False, True])
def test_shapes_that_only_a_late_record_has(tmp_path, beside):
    def record(nth, **shape):
        fields = {"label": "cat", "xyxy": [10, 10, 50, 60]} | shape
        names = {"label": "labels", "xyxy": "boxes"}
        objects = (
            {names.get(key, key): [each] for key, each in fields.items()} if beside else {"objects": [fields]}
        )
        return {"image": f"{nth}.jpg", "width": 200, "height": 100} | objects

    late = [record(20, segmentation=[FLAT_TRIANGLE]), record(21), record(22, keypoints=[20, 30, 2])]
    found = shapes(
        load(write(tmp_path / "a.json", [*map(record, range(20)), *late]), gt_format="xyxy").objects
    )
    assert [nth for nth, shape in enumerate(found) if shape] == [20, 22]
    assert (np.array(found[20].polygons), found[22].keypoints) == (near([TRIANGLE]), ((20, 30, 2),))


@pytest.mark.parametrize(("mask_score", "has_masks"), [(0.5, True), (0.4, False)])
def test_mmdetections_folder_has_masks_unless_they_have_other_scores(tmp_path, truth, mask_score, has_masks):
    box = {"image_id": "a", "bbox": [10, 10, 40, 50], "score": 0.5, "category_id": 0}
    mask = box | {"score": mask_score, "segmentation": [FLAT_TRIANGLE]}
    found = load(truth, folder(tmp_path / "out", {"r.bbox.json": [box], "r.segm.json": [mask]})).predictions
    assert (found.xywh.tolist(), found.score.tolist()) == ([[10, 10, 40, 50]], [0.5])
    assert bool(found.shapes) == has_masks


def test_arrays_say_that_keypoints_in_fractions_are_left_out():
    target = {"boxes": [[10, 10, 50, 50]], "labels": [0], "keypoints": [[[20, 20, 2]]]}
    data = reviewer.from_arrays([target], [target | {"scores": [0.9], "keypoints": [[[0.2, 0.2, 1]]]}])
    assert (data.predictions.shapes, codes(data)) == (None, ["shapes-left-out"])

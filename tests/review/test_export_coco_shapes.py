"""COCO exports hold the corrected shapes in the manner of their source, and pycocotools takes them."""

import json
import math

import numpy as np
import pytest

import reviewer
from reviewer import InputError
from reviewer.core.shapes.rle import Rle
from reviewer.core.shapes.shape import Shape
from tests.formats.scene import picture
from tests.review.label_rules import coco_scores
from tests.review.shaped import (
    HEIGHT,
    TRIANGLE,
    WEDGE,
    WIDTH,
    annotations,
    around,
    assert_same_corners,
    coco,
    drawn,
    exported,
    masked,
    pixels,
    polygons,
    reshaped,
    ring_and_dot,
    stating,
    turned,
)

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")  # of pycocotools


def test_coco_polygons_are_replaced_and_added_with_the_areas_of_pycocotools(tmp_path, coco_masks, reference):
    data = coco(tmp_path, masked(TRIANGLE) | {"own": 1}, masked([60, 60, 90, 60, 60, 90.123456789]))
    before = json.loads(data.source.gt.read_bytes())["annotations"]
    parts = [[5.5, 5, 45, 12.25, 10, 40], [50, 5, 70, 5, 60, 30]]
    assert exported(tmp_path, data, [reshaped(data, 0, polygons(*parts)), drawn(polygons(WEDGE))]) == ""
    first, untouched, added = annotations(tmp_path)
    area = pixels(coco_masks, parts).sum()
    assert first == before[0] | {"bbox": [5.5, 5, 64.5, 35], "segmentation": parts, "area": area}
    assert untouched == before[1]
    assert (added["segmentation"], added["area"]) == ([WEDGE], pixels(coco_masks, [WEDGE]).sum())
    assert coco_scores(tmp_path / "out/annotations.json", reference, "bbox", "segm") == [1, 1]


@pytest.mark.parametrize("form", [list, dict])
def test_a_new_coco_mask_takes_the_form_that_all_others_have(tmp_path, coco_masks, form):
    first = masked(TRIANGLE)
    if form is dict:
        rle = coco_masks.frPyObjects([TRIANGLE], HEIGHT, WIDTH)[0]
        first["segmentation"] = rle | {"counts": rle["counts"].decode()}
    entries = [drawn(Shape(rle=Rle.of(ring_and_dot()))), drawn(polygons([10, 60, 60, 60, 30, 95]))]
    exported(tmp_path, coco(tmp_path, first), entries)
    written = sorted(annotations(tmp_path)[1:], key=lambda each: -each["area"])
    for record, expected in zip(
        written, [ring_and_dot(), pixels(coco_masks, [[10, 60, 60, 60, 30, 95]])], strict=True
    ):
        assert type(record["segmentation"]) is form
        assert np.array_equal(pixels(coco_masks, record["segmentation"]), expected)
        assert record["area"] == expected.sum()


def test_a_plain_box_among_coco_masks_gets_its_rectangle_and_a_note(tmp_path):
    notes = exported(tmp_path, coco(tmp_path, masked(TRIANGLE)), [drawn(box=(100, 20, 30, 10))])
    assert annotations(tmp_path)[1]["segmentation"] == [[100, 20, 130, 20, 130, 30, 100, 30]]
    assert notes == "1 plain box is written as its four corners, since other labels have outlines."


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ([12, 12, 2, 20, 20, 1, 0, 0, 0], [12, 12, 2, 0, 0, 0, 30.5, 15, 2]),
        ([[12, 12, 2], [20, 20, 1], [0, 0, 0]], [[12, 12, 2], [0, 0, 0], [30.5, 15, 2]]),
        ([12, 12, 20, 20, None, None, 9, 9], [12, 12, None, None, 30.5, 15, 9, 9]),
    ],
    ids=["flat", "nested", "without flags"],
)
def test_moving_coco_keypoints_leaves_the_mask_and_its_area(tmp_path, given, written):
    data = coco(tmp_path, masked(TRIANGLE) | {"keypoints": given, "num_keypoints": 1})
    points = ((12, 12, 2), (0, 0, 0), (30.5, 15, 2), (9, 9, 2))[: 4 if None in given else 3]
    exported(tmp_path, data, [reshaped(data, 0, Shape(keypoints=points))])
    (record,) = annotations(tmp_path)
    assert record == record | masked(TRIANGLE) | {"keypoints": written, "num_keypoints": len(points) - 1}


WAYS = (
    *("obb", "rbox in degrees", "rbox alone", "poly", "poly as points", "Detectron2", "five in radians"),
    *("eight", "CVAT", "polygon", "obb and polygon"),
)


@pytest.mark.parametrize("way", WAYS)
def test_a_rotated_box_is_written_as_its_coco_file_states_them(tmp_path, way):
    data = coco(tmp_path, stating(way, 40, 40, 50, 10, 50), stating(way, 100, 70, 30, 8, -60))
    moved, new = (45, 42, 60, 12, 30), (150, 40, 40, 20, -30)
    both = way == "obb and polygon"
    first, second = (Shape(turned(*each), (turned(*each),) * both) for each in (moved, new))
    assert exported(tmp_path, data, [reshaped(data, 0, first), drawn(second)]) == ""
    written = annotations(tmp_path)
    for record, box in (written[0], moved), (written[2], new):
        for field, value in stating(way, *box).items():
            expected = value if field == "attributes" else np.array(value)
            assert record[field] == pytest.approx(expected, abs=1e-5), field
        assert record["area"] == pytest.approx(box[2] * box[3], rel=0.01)
    corners = reviewer.load(tmp_path / "out").objects.shapes.quads
    assert corners[[0, 2]] == pytest.approx(np.array([turned(*moved), turned(*new)]), abs=1e-5)


def test_a_new_angle_stays_in_the_range_of_its_file(tmp_path):
    data = coco(tmp_path, stating("obb", 40, 40, 10, 50, 20), stating("obb", 100, 70, 30, 8, 80))
    exported(tmp_path, data, [drawn(Shape(turned(150, 40, 40, 20, -30)))])
    assert annotations(tmp_path)[2]["obb"] == pytest.approx([150, 40, 20, 40, math.radians(60)])


def test_five_numbers_say_what_they_cannot_hold(tmp_path):
    data = coco(tmp_path, stating("obb", 40, 40, 50, 10, 50))
    trapezium = Shape(((100, 20), (160, 20), (150, 40), (110, 40)))
    notes = exported(tmp_path, data, [drawn(trapezium), drawn(box=(100, 60, 30, 10))])
    assert sorted(each["obb"] for each in annotations(tmp_path)[1:]) == [
        [115, 65, 30, 10, 0],
        [130, 30, 60, 20, 0],
    ]
    assert "smallest rotated rectangle around its shape: 1 object" in notes
    assert "1 plain box is written as its four corners" in notes


def test_angles_that_would_be_misread_come_with_the_option_that_reads_them(tmp_path):
    data = coco(tmp_path, stating("Detectron2", 40, 40, 50, 10, 50))
    notes = exported(tmp_path, data, [reshaped(data, 0, Shape(turned(40, 40, 50, 10, 2)))])
    assert 'gt_format="degrees-ccw"' in notes
    again = reviewer.load(tmp_path / "out", gt_format="degrees-ccw")
    assert_same_corners(again.objects.shapes.corners, turned(40, 40, 50, 10, 2))


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc", "dota"])
@pytest.mark.parametrize("way", WAYS)
def test_boxes_only_leaves_no_rotation(tmp_path, way, kind):
    picture(tmp_path / "in/a.png", (WIDTH, HEIGHT))
    data = coco(tmp_path, stating(way, 40, 40, 50, 10, 30), gt_format="boxes-only")
    assert "without its outline or rotation: 1 object" in exported(tmp_path, data, kind=kind)
    again = reviewer.load(tmp_path / "out", images=tmp_path / "in").objects
    assert again.xywh[0] == pytest.approx(around(turned(40, 40, 50, 10, 30)))
    if kind == "dota":
        assert [len(set(axis)) for axis in again.shapes.corners[0].T] == [2, 2]
    else:
        assert again.shapes is None


@pytest.mark.parametrize(
    ("kind", "others", "said"),
    [("dota", [], "without"), ("yolo", [], "without"), ("yolo", [masked(WEDGE)], "as")],
)
def test_a_row_holds_a_mask_or_a_rotated_box_and_the_other_is_counted(tmp_path, kind, others, said):
    data = coco(tmp_path, masked(TRIANGLE) | stating("obb", 30, 25, 50, 30, 30), *others)
    assert f"Written {said} the mask: 1 object" in exported(tmp_path, data, kind=kind)


@pytest.mark.parametrize("kind", ["yolo", "dota"])
def test_a_broken_mask_is_named_and_not_converted_to_a_box(tmp_path, kind):
    broken = masked(WEDGE) | {"segmentation": {"size": [HEIGHT, WIDTH], "counts": [5, 5]}}
    with pytest.raises(InputError, match=r'annotations\[1\]: the RLE is broken.*gt_format="boxes-only"'):
        exported(tmp_path, coco(tmp_path, masked(TRIANGLE), broken), kind=kind)

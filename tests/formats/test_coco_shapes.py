"""The shapes in COCO's files: each way to write one, and each way to get one wrong."""

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from tests.random_shapes import load

KEY = {"image_id": 1, "category_id": 1}
BOX = {"bbox": [2, 1, 3, 2]}
POLYGON = [2, 1, 5, 1, 5, 3, 2, 3]
COUNTS = [9, 2, 2, 2, 2, 2, 5]  # the same pixels, in a picture 6 wide and 4 high
TEXT = "9220003"


def read(folder, annotations, results, size=(6, 4), **options):
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": size[0], "height": size[1]}],
        "annotations": [KEY | each for each in annotations],
        "categories": [
            {"id": 1, "name": "cat", "keypoints": ["left eye", "right eye"], "skeleton": [[1, 2]]}
        ],
    }
    return load(folder, truth, [KEY | {"score": 0.9} | each for each in results], **options)


def rle(counts, size=(4, 6)):
    return {"segmentation": {"size": size, "counts": counts}}


GOOD = BOX | rle(TEXT)


@pytest.mark.parametrize(
    "written",
    [
        rle(TEXT),
        rle(COUNTS),
        rle([0, 0, 9, 1, 0, 1, 2, 2, 2, 2, 5, 0]),
        {"segmentation": [POLYGON]},
        {"segmentation": POLYGON},
        {"segmentation": [np.reshape(POLYGON, (4, 2)).tolist()]},
        {"segmentation": np.reshape(POLYGON, (4, 2)).tolist()},
        {"segmentation": [[0, 0, 1, 1], POLYGON, []]},
        {"segmentation": [list(map(str, POLYGON))]},
    ],
)
def test_each_way_to_write_a_mask_gives_its_pixels_and_its_box(tmp_path, written):
    for annotation, result in (written, rle(TEXT)), (GOOD, written):
        data = read(tmp_path, [annotation], [result])
        assert data.objects.xywh.tolist() == data.predictions.xywh.tolist() == [BOX["bbox"]]
        evaluation = Evaluation(data)
        assert (evaluation.geometry.name, evaluation.at().hits.iou.tolist()) == ("mask", [1])


FAULTY_MASKS = [
    (rle(TEXT[:-1]), "the RLE is broken"),
    (rle(TEXT + "1"), "the RLE is broken"),
    (rle("92 2000~"), "the RLE is broken"),
    (rle("922000é"), "the RLE is broken"),
    (rle("922000P"), "the RLE is broken"),
    (rle("oooooooooooo1"), "the RLE is broken"),
    (rle([9, 2, 2]), "the RLE is broken"),
    (rle([30, -6]), "the RLE is broken"),
    (rle([10**17, 3]), "the RLE is broken"),
    (rle(TEXT, (-4, -6)), "the RLE is broken"),
    (rle(TEXT, (6, 4)), "the mask is 4×6 pixels, but its image is 6×4"),
    (rle([10**12], (10**6, 10**6)), "1,000,000×1,000,000 pixels is too large"),
    (rle(TEXT, (1e300, 6)), "too large"),
    ({"segmentation": {"size": [4, 6]}}, "neither a list of polygons nor an RLE"),
    ({"segmentation": [[*POLYGON[:-1], float("nan")]]}, "neither a list of polygons nor an RLE"),
    ({"segmentation": [POLYGON[:-1]]}, "an odd number of coordinates"),
    ({"segmentation": [[*POLYGON[:-1], 1e12]]}, "a coordinate beyond"),
]


@pytest.mark.parametrize(("faulty", "message"), FAULTY_MASKS)
def test_a_faulty_mask_names_its_record_and_stops_only_masks(tmp_path, faulty, message):
    cases = {
        "record 2": ([GOOD], [GOOD, BOX | faulty, GOOD]),
        "at annotations[1]": ([GOOD, BOX | faulty, GOOD], [GOOD]),
    }
    for place, sides in cases.items():
        data = read(tmp_path, *sides)
        assert Evaluation(data).at().tp == 1
        with pytest.raises(InputError, match=message) as caught:
            Evaluation(data, geometry="mask").at()
        assert caught.value.place == place
    with pytest.raises(InputError, match=message) as caught:
        Evaluation(read(tmp_path, [GOOD], [rle(TEXT), faulty])).at()
    assert caught.value.place == "record 2"


def test_polygons_on_an_enormous_image_are_refused(tmp_path):
    polygon = {"segmentation": [POLYGON]}
    with pytest.raises(InputError, match="too large"):
        Evaluation(read(tmp_path, [polygon], [polygon], (10**5, 10**5))).at()
    zigzag = {"segmentation": [[value for n in range(2000) for value in (n % 2 * 40_000, n)]]}
    with pytest.raises(InputError, match="more than 10,000,000 times"):
        Evaluation(read(tmp_path, [zigzag], [polygon], (40_000, 2000))).at()


def test_an_empty_mask_is_a_false_positive(tmp_path):
    point = Evaluation(read(tmp_path, [GOOD], [rle([24]), rle("")])).at()
    assert (point.tp, point.fp, point.fn) == (0, 2, 1)


ROOT = 3**0.5
CORNERS = np.array(
    [
        [-2 * ROOT + 1, -2 - ROOT],
        [2 * ROOT + 1, 2 - ROOT],
        [2 * ROOT - 1, 2 + ROOT],
        [-2 * ROOT - 1, ROOT - 2],
    ]
)
CORNERS = CORNERS * 5 + [100, 50]  # of a box of 40 by 20, turned 30° clockwise


@pytest.mark.parametrize(
    "written",
    [
        {"obb": [100, 50, 40, 20, np.pi / 6]},
        {"obb": [100, 50, 40, 20, 30]},
        {"rbox": [100, 50, 40, 20, np.pi / 6]},
        {"obb": CORNERS.tolist()},
        {"poly": CORNERS.ravel().tolist()},
        {"bbox": CORNERS.ravel().tolist()},
        {"bbox": [100, 50, 40, 20, -30]},  # Detectron2
        {"bbox": [100, 50, 40, 20, np.pi / 6]},  # MMRotate
    ],
)
def test_each_way_to_write_a_rotated_box(tmp_path, written):
    data = read(tmp_path, [written], [written], (300, 100))
    for side in (data.objects, data.predictions):
        assert side.shapes.corners[0] == pytest.approx(CORNERS)
        assert side.xywh[0] == pytest.approx([*CORNERS.min(axis=0), *np.ptp(CORNERS, axis=0)])


def test_cvat_turns_a_box_about_its_centre(tmp_path):
    data = read(tmp_path, [{"bbox": [80, 40, 40, 20], "attributes": {"rotation": 30}}], [], (300, 100))
    assert data.objects.shapes.corners[0] == pytest.approx(CORNERS)


def test_small_angles_are_asked_about(tmp_path):
    written = {"bbox": [100, 50, 40, 20, 5.0]}
    with pytest.raises(InputError, match="degrees or radians"):
        read(tmp_path, [BOX], [written])
    corners = read(tmp_path, [BOX], [written], pred_format="degrees").predictions.shapes.corners[0]
    assert np.degrees(np.arctan2(*(corners[1] - corners[0])[::-1])) == pytest.approx(5)


def test_a_fifth_number_that_repeats_the_score_is_no_angle(tmp_path):
    with pytest.raises(InputError, match="bbox needs 4 numbers, not 5"):
        read(tmp_path, [BOX], [{"bbox": [2, 1, 3, 2, 0.9]}])


def test_corners_given_criss_cross_are_put_in_order(tmp_path):
    data = read(
        tmp_path, [{"poly": CORNERS.tolist()}], [{"poly": CORNERS[[0, 1, 3, 2]].tolist()}], (300, 100)
    )
    assert Evaluation(data).at().hits.iou.tolist() == [1]
    assert "record 1" in next(note for note in data.notes if note.code == "crossed-corners").message


POINTS = {"keypoints": [2, 1, 2, 5, 3, 2]}


@pytest.mark.parametrize(
    "written", [[2, 1, 0.9, 5, 3, 0.1], [[2, 1, 0.9], [5, 3, 0.1]], [2, 1, 5, 3], [[2, 1], [5, 3]]]
)
def test_each_way_to_write_keypoints(tmp_path, written):
    data = read(tmp_path, [POINTS], [{"keypoints": written}])
    assert data.objects.xywh.tolist() == data.predictions.xywh.tolist() == [BOX["bbox"]]
    assert Evaluation(data).at().hits.iou.tolist() == [1]
    skeleton = data.skeleton(0, 2)
    assert (skeleton.names, skeleton.bones, skeleton.mirror) == (("left eye", "right eye"), ((0, 1),), (1, 0))


def test_the_truth_shows_that_six_numbers_are_three_points(tmp_path):
    data = read(tmp_path, [{"keypoints": [2, 1, 2, 5, 3, 2, 4, 3, 2]}], [{"keypoints": [2, 1, 5, 3, 4, 3]}])
    assert (data.predictions.xywh.tolist(), Evaluation(data).at().hits.iou.tolist()) == ([BOX["bbox"]], [1])


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ([2, 1, 1], "has 1 keypoint, but the class cat has 2"),
        ([2, 1, 1] * 3, "has 3 keypoints, but the class cat has 2"),
        ([], "has 0 keypoints"),
        ([2, 1, 1, 5, 3], "have 5 numbers"),
        ([2, 1, 1] * 1001, "too many"),
        ("none", "not a list of numbers"),
        ([2, 1, 1, 5, 1e12, 1], "beyond"),
    ],
)
def test_wrong_keypoints_name_their_record(tmp_path, written, message):
    sides = [BOX | POINTS], [BOX | POINTS, BOX | {"keypoints": written}]
    with pytest.raises(InputError, match=message) as caught:
        Evaluation(read(tmp_path, *sides), geometry="keypoints").at()
    assert caught.value.place == "record 2"
    assert Evaluation(read(tmp_path, *sides, pred_format="boxes-only")).at().tp == 1


def test_shapes_follow_their_boxes_out_of_a_resized_picture(tmp_path):
    """The predictions were made at twice the size."""
    doubled = {"bbox": [4, 2, 6, 4], "keypoints": [4, 2, 1, 10, 6, 1]} | rle([34, *[4] * 11, 18], (8, 12))
    data = read(tmp_path, [GOOD | POINTS], [doubled], pred_format="resized-12x8")
    for geometry in ("box", "mask", "keypoints"):
        assert Evaluation(data, geometry=geometry).at().hits.iou.tolist() == [1]


def test_unreadable_keypoints_do_not_stop_the_boxes(tmp_path):
    data = read(tmp_path, [BOX | {"keypoints": {"nose": [2, 1]}}], [BOX | POINTS])
    (note,) = (each for each in data.notes if each.code == "unread-keypoints")
    assert ("annotations[0]" in note.message, Evaluation(data).at().tp) == (True, 1)


def test_results_whose_boxes_are_all_zeros_are_matched_by_their_masks(tmp_path):
    data = read(tmp_path, [GOOD], [GOOD | {"bbox": [0, 0, 0, 0]}])
    assert (data.predictions.xywh.tolist(), Evaluation(data).geometry.name) == ([BOX["bbox"]], "mask")


@pytest.mark.parametrize("filler", [{"rbox": [0] * 5}, {"poly": [None] * 8}])
def test_a_field_that_is_only_filled_up_is_no_rotated_box(tmp_path, filler):
    assert Evaluation(read(tmp_path, [BOX | filler], [BOX | filler])).at().hits.iou.tolist() == [1]


def test_a_mask_that_is_written_pixel_by_pixel(tmp_path):
    pixels = np.pad(np.ones((2, 3), int), ((1, 1), (2, 1)))
    data = read(tmp_path, [GOOD], [{"segmentation": pixels.tolist()}])
    assert Evaluation(data, geometry="mask").at().hits.iou.tolist() == [1]


def test_polygons_in_fractions_beside_boxes_in_pixels_are_left_out(tmp_path):
    record = {"bbox": [20, 10, 30, 20], "segmentation": [[0.2, 0.1, 0.5, 0.1, 0.5, 0.3]]}
    data = read(tmp_path, [BOX], [record], size=(100, 100))
    assert data.predictions.shapes is None
    assert any("not in the units of the boxes" in each.message for each in data.notes)

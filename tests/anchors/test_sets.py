"""The presets, against torchvision's settings worked through by hand, and the user's own sets."""

import numpy as np
import pytest
from msgspec.structs import replace

from reviewer import InputError
from reviewer.anchors.custom import as_text, edited, read_set, set_file
from reviewer.anchors.grid import all_anchors
from reviewer.anchors.sets import PRESETS

RETINANET = PRESETS["retinanet"]
HEAD = "resize: stretch\ninput_size: [64, 32]\nplacement: centre\n"


def test_retinanet():
    """640x480 becomes 1066x800, padded to 1088x800. The coarsest map is 9x7, so its steps are 120 and 114."""
    boxes = all_anchors(RETINANET, 640, 480)
    assert len(boxes) == 9 * (136 * 100 + 68 * 50 + 34 * 25 + 17 * 13 + 9 * 7)
    assert [level.sizes for level in RETINANET.levels[::2]] == [
        (32, 40, 50),
        (128, 161, 203),
        (512, 645, 812),
    ]
    assert boxes[:4].tolist() == [
        [-23, -11, 23, 11],
        [-28, -14, 28, 14],
        [-35, -18, 35, 18],
        [-16, -16, 16, 16],
    ]
    assert boxes[9].tolist() == [8 - 23, -11, 8 + 23, 11]
    assert boxes[-1].tolist() == [8 * 120 - 287, 6 * 114 - 574, 8 * 120 + 287, 6 * 114 + 574]


def test_faster_rcnn_and_the_cap_on_the_longer_side():
    """2666x1000 is halved to 1333x500, and padded to 1344x512."""
    boxes = all_anchors(PRESETS["faster-rcnn"], 2666, 1000)
    assert len(boxes) == 3 * (336 * 128 + 168 * 64 + 84 * 32 + 42 * 16 + 21 * 8)
    assert boxes[:4].tolist() == [
        [-23, -11, 23, 11],
        [-16, -16, 16, 16],
        [-11, -23, 11, 23],
        [-19, -11, 27, 11],
    ]


def test_ssd300_has_its_8732_boxes_whatever_the_picture():
    boxes = all_anchors(PRESETS["ssd300"], 1920, 400)
    assert len(boxes) == 8732
    sides = (boxes[:, 2:] - boxes[:, :2]) / 300
    np.testing.assert_allclose(sides[:3], [[0.07, 0.07], [0.1025, 0.1025], [0.099, 0.0495]], atol=1e-4)
    np.testing.assert_allclose(sides[-3:], [[0.9558, 0.9558], [1, 0.6152], [0.6152, 1]], atol=1e-4)
    assert ((boxes[:, :2] + boxes[:, 2:]) / 2)[[0, -1]].tolist() == [[4, 4], [150, 150]]


@pytest.mark.parametrize("name", PRESETS)
def test_a_set_survives_its_file_and_its_text(name, tmp_path):
    (tmp_path / "set.json").write_bytes(set_file(PRESETS[name]))
    assert read_set(tmp_path / "set.json") == replace(PRESETS[name], name="set.json")
    assert edited(PRESETS[name], as_text(PRESETS[name])) == PRESETS[name]


def test_a_yaml_file(tmp_path):
    (tmp_path / "own.yaml").write_text(
        HEAD + "levels:\n- {stride: 32, sizes: [8], ratios: [4], shapes: [[6, 2]]}"
    )
    anchors = read_set(tmp_path / "own.yaml")
    assert anchors.name == "own.yaml"
    expected = [[14, 8, 18, 24], [13, 15, 19, 17], [46, 8, 50, 24], [45, 15, 51, 17]]
    assert all_anchors(anchors, 500, 500).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "levels: [{stride: 0, shapes: [[4, 4]]}]", r"at levels\[0\].stride"),
        (HEAD + "levels: [{stride: 8, shapes: [[0.1, 0.2]]}]", r"at levels\[0\].shapes\[0\]\[0\]"),
        (HEAD + "levels: [{stride: 8, shapes: [[nan, 4]]}]", r"at levels\[0\].shapes\[0\]\[0\]"),
        (HEAD + "levels: [{stride: 8, sizes: [32]}]", "both sizes and ratios"),
        (HEAD + "levels: [{stride: 8, size: [32]}]", "unknown field size"),
        ("levels: [{stride: 8, shapes: [[4, 4]]}]", "missing required field resize"),
        ("", "expected object"),
    ],
)
def test_a_bad_file_is_explained(text, message, tmp_path):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"own\.yaml.*{message}"):
        read_set(tmp_path / "own.yaml")


def test_typed_settings_replace_the_presets():
    anchors = edited(
        RETINANET, {"input_size": "64x32", "strides": "16,32", "sizes": "8,12/20", "ratios": "1"}
    )
    assert (anchors.resize, anchors.input_size, anchors.name) == ("stretch", (64, 32), "RetinaNet, edited")
    assert [shapes.tolist() for shapes in anchors.shapes] == [[[8, 8], [12, 12]], [[20, 20]]]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"input_size": "640"}, "input size: expected"),
        ({"input_size": "1333,800"}, "shorter side and then the cap"),
        ({"strides": "8,16"}, "the strides make 2 levels, but the sizes"),
        ({"strides": "8.5,16,32,64,128"}, "strides: expected"),
        ({"ratios": "1,-2"}, "ratios: expected"),
        ({"sizes": "32,big"}, "sizes: expected"),
        ({"ratios": "1," * 30}, "at most 64 shapes"),
    ],
)
def test_mistyped_settings_are_explained(typed, message):
    with pytest.raises(InputError, match=message):
        edited(RETINANET, typed)

"""Each layout of a network's outputs, on a picture of 128×64 pixels and an input of 64×64."""

import json

import numpy as np
import pytest
from onnx import TensorProto

from reviewer import InputError
from reviewer.inference.detections import NotFinite
from reviewer.inference.detectors.onnx import open_onnx
from reviewer.inference.options import Settings
from reviewer.inference.suppression import survivors
from tests.inference.networks import floats, network, plain

pytestmark = pytest.mark.usefixtures("onnxruntime")
PICTURE = np.full((64, 128, 3), (50, 100, 200), np.uint8)  # blue first
CELLS = 8 * 8 + 4 * 4 + 2 * 2
STRETCHED = {"resize": "stretch", "pixels": "0-1"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def found(path, **settings):
    boxes = open_onnx(path, Settings(**settings), 1).detect(PICTURE)
    return np.column_stack([boxes.xyxy, boxes.score, boxes.label]).round(3).tolist()


def refusal(path, **settings):
    with pytest.raises(InputError) as caught:
        found(path, **settings)
    return caught.value


def padded(rows, count):
    table = np.zeros((1, count, len(rows[0])), np.float32)
    table[0, : len(rows)] = rows
    return table


def test_yolov5_multiplies_by_objectness_and_suppresses_within_a_class(path):
    # The second overlaps the first by 13/19, which YOLOv5's 0.6 suppresses and Ultralytics' 0.7 would not.
    rows = [[32, 32, 16, 16, 0.5, 0.8, 0.1], [35, 32, 16, 16, 0.5, 0.6, 0]]
    network(path, {"output": padded(rows, 3 * CELLS)})
    assert found(path) == [[48, 16, 80, 48, 0.4, 0], [48, 16, 80, 48, 0.05, 1]]


def test_ultralytics_raw_output_needs_no_metadata(path):
    rows = [[32, 32, 16, 16, 0, 0.8], [35, 32, 16, 16, 0, 0.6], [33, 32, 16, 16, 0, 0.7]]
    network(path, {"output0": padded(rows, CELLS).transpose(0, 2, 1)})
    assert found(path) == [[48, 16, 80, 48, 0.8, 1], [54, 16, 86, 48, 0.6, 1]]


def test_rows_that_may_hold_an_objectness_are_asked_about(path):
    network(path, {"output": padded([[32, 32, 16, 16, 0.5, 0.8, 0]], CELLS)})
    assert [each.options["model_output"] for each in refusal(path).readings] == ["yolov5", "yolov8"]
    assert [row[4:] for row in found(path, output="yolov5", pixels="0-1")] == [[0.4, 0]]
    assert [row[4:] for row in found(path, output="yolov8")] == [[0.8, 1], [0.5, 0]]


def test_yolov5_with_its_own_metadata(path):
    table = padded([[32, 32, 16, 16, 0.5, 0.8]], 3 * CELLS)
    network(path, {"output0": table}, metadata={"stride": 32, "names": {0: "cat"}})
    assert found(path) == [[48, 16, 80, 48, 0.4, 0]]


@pytest.mark.parametrize("metadata", [{}, {"names": ["dog", "cat"]}])
@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize(
    "row", [[0.5, 0.5, 1.2, 1.2, 0.9, 0.8, 0], [32, 32, 16, 16, 3, -4, -5]], ids=["yolox", "logits"]
)
def test_rows_that_are_still_to_be_decoded_are_refused(path, row, by_column, metadata):
    table = padded([row], CELLS)
    network(path, {"output": table.transpose(0, 2, 1) if by_column else table}, metadata=metadata)
    assert refusal(path).code == "unknown-model-layout"


def test_an_objectness_without_anchors_leaves_the_pixels_open(path):
    network(path, {"output": padded([[32, 32, 16, 16, 0.5, 0.8]], CELLS)}, metadata={"names": ["cat"]})
    assert {"model_pixels": "bgr-0-255"} in [each.options for each in refusal(path).readings]


def test_rt_detr_is_stretched_and_in_fractions(path):
    metadata = {"task": "detect", "names": {0: "a", 1: "b", 2: "c"}}
    for row in ([0.5, 0.5, 0.25, 0.5, 0.9, 2], [0.5, 0.5, 0.25, 0.5, 0.1, 0.2, 0.9]):
        network(path, {"output0": padded([row], 300)}, metadata=metadata)
        assert found(path) == [[48, 16, 80, 48, 0.9, 2]]


def detr(path, *logits, **options):
    boxes = floats([[0.5, 0.5, 0.25, 0.5]] * len(logits))
    return network(path, {"logits": floats(logits), "pred_boxes": boxes}, **options)


def test_detr_with_a_class_for_no_object(path):
    detr(path, np.log([1, 6, 1]), [0, 0, 20], [0, 0, 20])
    assert [*refusal(path).readings[1].options.items()] == [("model_pixels", "imagenet")]
    assert found(path, pixels="imagenet") == [[48, 16, 80, 48, 0.75, 1]]


def test_a_detr_that_takes_any_size_leaves_the_resizing_open(path):
    detr(path, [0, 0, 20], shape=(1, 3, "height", "width"))
    readings = refusal(path, size=(64, 64), pixels="imagenet").readings
    assert [each.options["model_resize"] for each in readings] == ["shortest", "stretch"]


def test_detr_with_a_sigmoid_for_each_class(path):
    detr(path, [-20, 0, np.log(3)], [-20, -21, -22], [-20, -21, -22])
    assert [row[4:] for row in found(path, pixels="0-1")] == [[0.75, 2], [0.5, 1]]


def test_a_hugging_face_export_is_settled_by_the_files_beside_it(path):
    detr(path, np.log([1, 6, 1]), shape=("batch", 3, "height", "width"))
    config = {"model_type": "detr", "id2label": {"0": "dog", "1": "cat"}}
    processor = {"size": {"shortest_edge": 48, "longest_edge": 80}, "do_normalize": False}
    for name, content in (("config.json", config), ("preprocessor_config.json", processor)):
        path.with_name(name).write_text(json.dumps(content), encoding="utf-8")
    assert found(path) == [[48, 16, 80, 48, 0.75, 1]]
    assert open_onnx(path, Settings(), 1).about.names == {0: "dog", 1: "cat"}


def test_plain_outputs_ask_for_what_is_open(path):
    plain(path, shape=(3, "height", "width"))
    assert refusal(path).code == "model-size"
    assert len(refusal(path, size=(64, 64)).readings) == 8
    assert found(path, size=(64, 64), **STRETCHED) == [[32, 16, 64, 48, 0.75, 1]]
    assert found(path, size=(64, 64), resize="letterbox", pixels="0-1") == [[32, 0, 64, 64, 0.75, 1]]
    assert found(path, resize="none", pixels="0-1") == [[16, 16, 32, 48, 0.75, 1]]


@pytest.mark.parametrize(
    "outputs",
    [
        {"dets": floats([[16, 16, 32, 48, 0.75]]), "labels": np.array([[1]])},
        {"a": np.array([[1]]), "b": floats([[16, 16, 32, 48]]), "c": floats([0.75])},
        {"output": floats([[16, 16, 32, 48, 0.75, 1]])},
        {
            "detection_boxes": floats([[0.25, 0.25, 0.75, 0.5], [0, 0, 1, 1]]),
            "detection_classes": floats([1, 1]),
            "detection_scores": floats([0.75, 0.5]),
            "num_detections": floats(1),
        },
    ],
)
def test_other_arrangements_of_plain_outputs(path, outputs):
    assert found(network(path, outputs), **STRETCHED) == [[32, 16, 64, 48, 0.75, 1]]


def test_boxes_that_cannot_be_corners_are_asked_about(path):
    plain(path, box=(32, 16, 8, 8))
    assert refusal(path, **STRETCHED).code == "model-output"
    assert found(path, output="xywh", **STRETCHED) == [[64, 16, 80, 24, 0.75, 1]]


@pytest.mark.parametrize(
    ("pixels", "first_channel"),
    [("0-1", 200 / 255), ("imagenet", (200 / 255 - 0.485) / 0.229), ("0-255", 200), ("bgr-0-255", 50)],
)
def test_the_scaling_of_pixels(path, pixels, first_channel):
    plain(path, score=0, pixel=(0, 0, 32, 32))
    assert found(path, resize="stretch", pixels=pixels)[0][4] == round(first_channel, 3)


def test_bytes_with_the_channels_last_and_a_fixed_batch(path):
    plain(path, score=0, pixel=(3, 0, 0, 0), shape=(4, 64, 64, 3), kind=TensorProto.UINT8)
    assert [each.options["model_output"] for each in refusal(path).readings] == ["xyxy", "yxyx"]
    assert [found(path, resize=each, output="xyxy")[0][4] for each in ("stretch", "letterbox")] == [200, 114]


def test_what_is_no_detector_is_refused(path):
    assert "logits [1, 3]" in refusal(network(path, {"logits": floats([1, 2, 3])})).message
    network(path, {"output0": floats([1, 2])}, metadata={"task": "classify", "names": ["a", "b"]})
    assert refusal(path).code == "not-a-detector"
    assert refusal(plain(path, shape=(1, 77))).code == "unknown-model-input"
    assert refusal(plain(path), resize="none").code == "fixed-size"
    path.write_bytes(b"version https://git-lfs.github.com/spec/v1")
    assert refusal(path).code == "bad-model"
    with pytest.raises(NotFinite):
        found(plain(path, score=np.nan), **STRETCHED)


@pytest.mark.parametrize("fast", [False, True])
def test_suppression_agrees_with_a_plain_loop(fast):
    suppresses, expected = np.random.default_rng(0).random((700, 700)) < 0.003, []
    for row in range(700):
        if not any(suppresses[other, row] for other in (range(row) if fast else expected)):
            expected.append(row)
    kept = survivors(700, lambda better, worse: suppresses[np.ix_(better, worse)], 280, fast)
    assert kept.tolist() == expected[:280]

"""Models wherever predictions are accepted: pictures, frames, functions, tiles and `predict`."""

import json

import numpy as np
import pytest

import reviewer
from reviewer import InputError
from reviewer.inference.tiles import tile_starts
from tests.inference.networks import cats, final, picture, plain, truth


def white_box(pixels):
    """Finds what is white, as one cat."""
    rows, columns = np.nonzero(pixels.min(axis=2) > 200)
    return [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1, 0.9, "cat"]] if len(rows) else []


def counts(result):
    return result.tp, result.fp, result.fn


def test_a_function_sees_rgb_and_may_answer_as_torchvision_does(tmp_path):
    seen = []

    def model(pixels):
        seen.append((pixels.shape, pixels[0, 0].tolist()))
        return [{"boxes": np.array([[32.0, 32, 64, 96]]), "labels": np.array([7]), "scores": np.array([0.5])}]

    assert counts(reviewer.evaluate(cats(tmp_path), model)) == (3, 0, 0)
    assert sorted(seen) == [((128, 128, 3), [number, 0, 0]) for number in range(3)]


@pytest.mark.parametrize("answer", [{"labels": [1]}, [[1, 2, 3]], {"boxes": [[9, 9, 1, 1]]}, "cat"])
def test_a_function_that_gives_no_boxes_is_told_so(tmp_path, answer):
    with pytest.raises(InputError) as caught:
        reviewer.evaluate(cats(tmp_path), lambda pixels: answer)
    assert caught.value.code == "bad-answer"


@pytest.mark.parametrize(
    ("stated", "box"),
    [((60, 100), [40, 10, 20, 30]), ((100, 60), [10, 0, 30, 20]), ((120, 200), [80, 20, 40, 60])],
    ids=["upright", "stored", "resized"],
)
def test_boxes_are_in_the_frame_of_the_truth(tmp_path, stated, box):
    picture(tmp_path / "images/a.png", (100, 60), (0, 0, 0), box=(10, 0, 40, 20), orientation=6)
    picture(tmp_path / "images/empty.png", (100, 60), (0, 0, 0), orientation=6)
    labels = truth(tmp_path, {"empty.png": box, "a.png": box}, stated)
    for _ in range(2):  # earlier results are replaced
        saved = reviewer.predict(white_box, labels, tmp_path / "found.json")
    (record,) = json.loads(saved.out.read_bytes())
    assert (record["image_id"], record["category_id"], record["bbox"]) == (49, 7, box)
    assert (
        counts(reviewer.evaluate(labels, saved)) == counts(reviewer.evaluate(labels, white_box)) == (1, 0, 1)
    )


def test_a_model_that_finds_nothing(tmp_path):
    labels = cats(tmp_path)
    saved = reviewer.predict(white_box, labels, tmp_path / "found.json")
    assert (
        counts(reviewer.evaluate(labels, saved)) == counts(reviewer.evaluate(labels, white_box)) == (0, 0, 3)
    )
    assert "nothing-found" in [note.code for note in saved.notes]


@pytest.mark.usefixtures("onnxruntime")
def test_bad_pictures_are_reported_and_the_run_goes_on(tmp_path, run):
    labels, model = cats(tmp_path, 5), final(tmp_path / "best.onnx")
    (tmp_path / "images/0.png").write_bytes(b"not a picture")
    (tmp_path / "images/1.png").write_bytes((tmp_path / "images/1.png").read_bytes()[:-60])
    (tmp_path / "images/2.png").unlink()
    result = run("evaluate", labels, model, "--json")
    assert (result.json["tp"], result.json["fn"]) == (2, 3)
    assert "could not run on 3 images: 2.png (its picture was not found), 1.png (the" in result.err
    assert run("evaluate", labels, model, "--json", "--only-predicted").json["fn"] == 0
    written = run("predict", model, tmp_path / "images", "--out", tmp_path / "found.json", "--json").json
    assert (written["pictures"], [each["image"] for each in written["skipped"]]) == (2, ["0.png", "1.png"])


@pytest.mark.usefixtures("onnxruntime")
def test_options_answer_what_the_file_leaves_open(tmp_path, run):
    labels, model = cats(tmp_path), plain(tmp_path / "plain.onnx")
    asked = run("evaluate", labels, model)
    assert (asked.status, "--model-resize letterbox|" in asked.err, "--model-pixels 0-1|" in asked.err) == (
        2,
        True,
        True,
    )
    (names := tmp_path / "names.txt").write_text("dog\ncat\n", encoding="utf-8")
    options = "--model-resize", "stretch", "--model-pixels", "0-1", "--pred-names", names
    options += "--pred-format", "classes-from-0"
    assert run("predict", model, labels, "--out", tmp_path / "found.json", *options).status == 0
    assert run("evaluate", labels, tmp_path / "found.json", "--json").json["tp"] == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evaluate", "truth.json", "truth.json", "--tile", "64"], "needs a model"),
        (["evaluate", "truth.json", "best.onnx", "--tile", "0"], "from 32 to 8192"),
        (["evaluate", "truth.json", "best.onnx", "--model-size", "big"], "like 640"),
        (["evaluate", "truth.json", "absent.onnx"], "absent.onnx"),
        (["evaluate", "best.onnx", "truth.json"], "after the ground truth"),
        (["evaluate", "truth.json", "hf:../up"], "named like"),
        (["predict", "truth.json", "best.onnx", "--out", "a.json"], "not a model"),
        (["predict", "best.onnx", "truth.json", "--out", "truth.json"], "never overwritten"),
        (["predict", "best.onnx", "images", "--out", "truth.json"], "other than predictions"),
        (["evaluate", "truth.json", "best.engine"], "Export another kind to ONNX"),
        (["predict", "best.onnx", "truth.json", "--out", "images/0.png"], "must end in .json"),
    ],
)
def test_misuse(tmp_path, monkeypatch, run, words, message):
    cats(tmp_path), final(tmp_path / "best.onnx")
    (tmp_path / "best.engine").write_bytes(b"ftrt")
    monkeypatch.chdir(tmp_path)
    result = run(*words)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_model_runs_on_the_split_that_saved_predictions_choose(tmp_path):
    for split in ("val", "test"):
        picture(tmp_path / f"images/{split}/{split}.png", colour=(0, 0, 0), box=(32, 32, 96, 96))
        (tmp_path / "labels" / split).mkdir(parents=True)
        (tmp_path / f"labels/{split}/{split}.txt").write_bytes(b"0 0.5 0.5 0.5 0.5")
    (labels := tmp_path / "data.yaml").write_bytes(b"val: images/val\ntest: images/test\nnames: [cat]")
    saved = reviewer.predict(white_box, labels, tmp_path / "found.json", split="test")
    project = reviewer.open_project(labels, white_box, saved)
    assert (project.names, project.models[0].data.images.names) == (["white_box", "found"], ["test.png"])
    assert [model.at().tp for model in project.models] == [1, 1]


def test_tiles_cover_the_picture_and_overlap():
    assert (tile_starts(100, 100), tile_starts(60, 100), tile_starts(180, 100)) == ([0], [0], [0, 80])
    assert tile_starts(300, 100) == [0, 67, 133, 200]


def test_tiles_find_a_small_object_once_and_are_compared_with_the_plain_run(tmp_path):
    def short_sighted(pixels):
        return white_box(pixels) if max(pixels.shape) <= 100 else []

    # One is whole in two tiles, and one is whole in one and cut in another.
    boxes = {"a.png": [85, 10, 10, 10], "b.png": [85, 10, 30, 10]}
    for name, (x, y, width, height) in boxes.items():
        picture(tmp_path / "images" / name, (180, 100), (0, 0, 0), box=(x, y, x + width, y + height))
    project = reviewer.open_project(
        truth(tmp_path, boxes, (180, 100)), short_sighted, short_sighted, tile=100
    )
    assert project.names == ["short_sighted", "short_sighted tiled 100"]
    assert [sorted(model.data.predictions.xywh.tolist()) for model in project.models] == [
        [],
        [*boxes.values()],
    ]


def test_a_comparison_says_which_model_a_note_is_about(tmp_path):
    def stray(pixels):
        return [[32, 32, 64, 96, 0.9, "cat"], [0, 0, 9, 9, 0.9, "dog"]]

    notes = reviewer.compare(cats(tmp_path), white_box, stray).notes
    (note,) = [each for each in notes if each.code == "unknown-classes"]
    assert note.message.startswith("stray: The ground truth lacks")


def test_a_piece_of_an_object_is_dropped_whatever_it_is_taken_for(tmp_path):
    def model(pixels):
        return [[*row[:5], "cat" if row[2] - row[0] == 100 else "dog"] for row in white_box(pixels)]

    source = picture(tmp_path / "a.png", (180, 100), (0, 0, 0), box=(40, 10, 140, 30))
    saved = reviewer.predict(model, source, tmp_path / "found.json", tile=100)
    assert [each["category_name"] for each in json.loads(saved.out.read_bytes())] == ["cat"]


def test_masks_and_keypoints_follow_their_tile(tmp_path, reference):
    def model(pixels):
        if max(pixels.shape) > 100 or not (rows := white_box(pixels)):
            return None
        box = rows[0][:4]
        return {"boxes": [box], "masks": [pixels.min(axis=2) > 200], "keypoints": [[box[:2]]]}

    source = picture(tmp_path / "a.png", (180, 100), (0, 0, 0), box=(150, 10, 160, 30))
    (record,) = json.loads(
        reviewer.predict(model, source, tmp_path / "found.json", tile=100).out.read_bytes()
    )
    mask = reference("pycocotools.mask")
    assert (mask.area(record["segmentation"]), *mask.toBbox(record["segmentation"])) == (200, 150, 10, 10, 20)
    assert record["keypoints"] == [150, 10, 1]

"""One rule for doubt: settle it from the whole set, or ask."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from reviewer.core.wording import as_flag
from tests.formats import scene, writers
from tests.formats.scene import (
    CLASSES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    centred,
    codes,
    corners,
    folder,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)

LAYOUTS = {
    "xyxy": corners,
    "xywh": lambda box: box[2:6],
    "cxcywh": lambda box: (box[2] + box[4] / 2, box[3] + box[5] / 2, *box[4:6]),
}


def with_boxes(change, boxes=PREDICTIONS):
    return [(*box[:2], *change(box), *box[6:]) for box in boxes]


def repaired(truth, pred, option):
    """Checks that `option` and `as-stated` are offered, and loads the files with the repair."""
    question = refusal(truth, pred)
    repair, as_stated = question.readings
    first = load(truth, pred, **as_stated.options).notes[0]
    choices = question.remedy.worded(as_flag)
    assert (option in choices, "as-stated" in choices) == (True, True)
    assert (option in first.remedy.worded(as_flag), first.repair) == (True, repair)
    data = load(truth, pred, **repair.options)
    assert not any(each.repair for each in data.notes)
    return data


@pytest.mark.parametrize("fractions", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("score_last", [False, True])
def test_any_layout_of_text_rows_is_settled_and_said(tmp_path, fractions, layout, score_last):
    def row(box):
        place = np.divide(LAYOUTS[layout](box), SIZES[box[0]] * 2 if fractions else 1)
        return (box[1], *place, box[6]) if score_last else (box[1], box[6], *place)

    data = load(writers.coco(tmp_path), writers.text(tmp_path / "model", PREDICTIONS, row))
    assert predictions(data) == sorted(PREDICTIONS)
    assert ("after" if score_last else "before") in note(data, "layout").message
    assert layout in data.load_info.pred_format


@pytest.mark.parametrize("score_last", [False, True])
def test_rows_that_start_with_the_box(tmp_path, score_last):
    def row(box):
        ending = (CLASSES.index(box[1]), box[6])
        return *np.add(corners(box), 0.5), *(ending if score_last else ending[::-1])

    data = load(writers.coco(tmp_path), writers.text(tmp_path / "model", PREDICTIONS, row))
    assert predictions(data) == sorted(with_boxes(lambda box: (box[2] + 0.5, box[3] + 0.5, *box[4:6])))


def test_corners_or_sizes_is_asked_when_both_fit(tmp_path):
    truth = folder(tmp_path / "truth", {"a.txt": "cat 10 10 50 60"})
    pred = folder(tmp_path / "model", {"a.txt": "cat 0.9 10 10 50 60"})
    error = refusal(truth, pred)
    assert 'gt_format="xyxy"' in str(error)
    assert 'gt_format="xywh"' in str(error)
    loaded = [load(truth, pred, **each.options) for each in error.readings]
    assert [data.objects.xywh.tolist() for data in loaded] == [[[10, 10, 40, 50]], [[10, 10, 50, 60]]]
    assert all(data.predictions.xywh.tolist() == data.objects.xywh.tolist() for data in loaded)


def test_a_picture_settles_corners_or_sizes(tmp_path):
    scene.picture(tmp_path / "a.jpg", (100, 100))
    assert load(folder(tmp_path, {"a.txt": "cat 50 50 90 95"})).objects.xywh.tolist() == [[50, 50, 40, 45]]


@pytest.mark.parametrize("layout", ["xyxy", "xywh"])
def test_many_rows_settle_corners_or_sizes_without_pictures(tmp_path, layout):
    rng = np.random.default_rng(0)
    boxes = [
        ("a", "cat", *rng.integers(0, 500, 2).tolist(), *rng.integers(5, 120, 2).tolist()) for _ in range(60)
    ]
    lines = [" ".join(map(str, ("cat", *LAYOUTS[layout](box)))) for box in boxes]
    if layout == "xyxy":  # one box was dragged from its bottom right
        lines[0] = "cat {2} {3} {0} {1}".format(*corners(boxes[0]))
    assert objects(load(folder(tmp_path, {"a.txt": "\n".join(lines)}))) == sorted(boxes)


def test_the_score_is_last_among_fractions_when_both_ends_fit(tmp_path):
    truth, pred = (
        writers.yolo_yaml(tmp_path / "truth"),
        folder(tmp_path / "model", {"a.txt": "0 0.5 0.4 0.3 0.2 0.1"}),
    )
    assert load(truth, pred).predictions.score.tolist() == [0.1]
    assert load(truth, pred, pred_format="score-second").predictions.score.tolist() == [0.5]


def test_a_track_id_is_not_a_score(tmp_path):
    truth = writers.yolo_yaml(tmp_path / "truth")
    pred = writers.text(tmp_path / "seven", PREDICTIONS, lambda box: (*writers.yolo_row(box), 12))
    assert predictions(load(truth, pred)) == sorted(PREDICTIONS)
    pred = writers.text(tmp_path / "six", PREDICTIONS, lambda box: (*writers.yolo_row(box[:6]), 12))
    scored, tracked = refusal(truth, pred).readings
    assert not load(truth, pred, **tracked.options).predictions.scored
    scales = refusal(truth, pred, **scored.options).readings
    assert [load(truth, pred, **each.options).predictions.score[0] for each in scales] == [0.12, 12]


@pytest.mark.parametrize("unit", ["", "%"])
def test_scores_in_percent(tmp_path, unit):
    pred = writers.text(
        tmp_path / "model", PREDICTIONS, lambda box: (box[1], f"{100 * box[6]}{unit}", *corners(box))
    )
    assert predictions(load(writers.coco(tmp_path), pred)) == sorted(PREDICTIONS)


@pytest.mark.parametrize(
    ("form", "option"),
    [
        (corners, "xyxy"),
        (LAYOUTS["cxcywh"], "cxcywh"),
        (lambda box: np.take(corners(box), [1, 0, 3, 2]).tolist(), "yxyx"),
        (lambda box: np.divide(box[2:6], SIZES[box[0]] * 2).tolist(), "fractions"),
        (centred, "fractions,cxcywh"),
    ],
)
def test_results_in_another_layout_are_asked_about(tmp_path, form, option):
    pred = write(tmp_path / "p.json", writers.results(with_boxes(form)))
    assert predictions(repaired(writers.coco(tmp_path), pred, f"--pred-format {option}")) == sorted(
        PREDICTIONS
    )


def test_ground_truth_in_another_layout_is_asked_about(tmp_path):
    truth = writers.coco(tmp_path, with_boxes(corners, OBJECTS))
    assert objects(
        repaired(truth, write(tmp_path / "p.json", writers.results()), "--gt-format xyxy")
    ) == sorted(OBJECTS)


def stretched(box):
    return (np.divide(box[2:6], SIZES[box[0]] * 2) * 640).tolist()


def letterboxed(box):
    width, height = SIZES[box[0]]
    scale = 640 / max(width, height)
    return (
        np.multiply(box[2:6], scale) + np.array([640 - width * scale, 640 - height * scale, 0, 0]) / 2
    ).tolist()


@pytest.mark.parametrize(
    ("form", "option"), [(stretched, "resized-640x640"), (letterboxed, "letterbox-640x640")]
)
def test_results_at_the_networks_size_are_asked_about(tmp_path, form, option):
    pred = write(tmp_path / "p.json", writers.results(with_boxes(form)))
    assert predictions(repaired(writers.coco(tmp_path), pred, option)) == sorted(PREDICTIONS)


def test_predictions_that_state_other_sizes(tmp_path):
    tripled = {name: (3 * width, 3 * height) for name, (width, height) in SIZES.items()}
    pred = write(
        tmp_path / "p.json",
        writers.coco_document(with_boxes(lambda box: [3 * each for each in box[2:6]]), tripled),
    )
    assert predictions(repaired(writers.coco(tmp_path), pred, "own-sizes")) == sorted(PREDICTIONS)


def test_pictures_that_were_resized_after_labelling(tmp_path):
    for name, (width, height) in SIZES.items():
        scene.picture(tmp_path / f"{name}.jpg", (width // 2, height // 2))
    halved = [
        with_boxes(lambda box: [each / 2 for each in box[2:6]], side) for side in (OBJECTS, PREDICTIONS)
    ]
    data = repaired(
        writers.coco(tmp_path), write(tmp_path / "p.json", writers.results(halved[1])), "--gt-format"
    )
    assert [objects(data), predictions(data)] == [sorted(side) for side in halved]


def test_a_model_that_is_merely_poor_is_offered_no_repair(tmp_path):
    rng = np.random.default_rng(1)

    def scattered(*score):
        return [(name, "cat", *rng.integers(0, 80, 2).tolist(), 9, 9, *score) for name in "abc" * 10]

    data = load(
        writers.coco(tmp_path, scattered()), write(tmp_path / "p.json", writers.results(scattered(0.5)))
    )
    assert not any(each.repair for each in data.notes)


def test_fractions_on_both_sides_need_no_pictures(tmp_path):
    data = load(writers.yolo(tmp_path / "truth", OBJECTS), writers.yolo(tmp_path / "model", PREDICTIONS))
    assert data.images.relative.all()
    assert data.objects.xywh[0].tolist() == pytest.approx([0.6, 0.1, 0.2, 0.3])
    assert "unknown-sizes" in codes(data)


def test_fractions_against_pixels_need_the_sizes(tmp_path):
    truth, pred = writers.yolo(tmp_path / "truth", OBJECTS), writers.text(tmp_path / "model", PREDICTIONS)
    assert "images=" in str(refusal(truth, pred))
    write(scene.pictures(tmp_path / "images") / "b.jpg", "not a picture")
    assert "b.jpg cannot be read: the file is damaged" in str(refusal(truth, pred))


@pytest.mark.parametrize(
    ("most", "odd"), [("0 0.5 0.5 0.2 0.2", "0 50 50 20 20"), ("0 50 50 20 20", "0 0.5 0.5 0.2 0.2")]
)
def test_one_file_in_other_units_is_named(tmp_path, most, odd):
    error = refusal(folder(tmp_path, {"a.txt": most, "b.txt": most, "c.txt": f"\n{odd}"}))
    assert (error.path.name, error.place) == ("c.txt", "line 2")


def upright_box(orientation):
    """Where Pillow turns the stored box 10, 55, 40, 30 of a 200 x 100 picture."""
    image = Image.new("L", (200, 100))
    image.paste(255, (10, 55, 50, 85))
    image.getexif()[0x0112] = orientation
    left, top, right, bottom = ImageOps.exif_transpose(image).getbbox()
    return [left, top, right - left, bottom - top]


def test_fractions_refer_to_the_upright_picture(tmp_path):
    scene.picture(tmp_path / "a.jpg", (200, 100), orientation=6)
    data = load(folder(tmp_path, {"a.txt": "0 0.5 0.25 0.5 0.25"}))
    assert data.images.sizes.tolist() == [[100, 200]]
    assert data.objects.xywh.tolist() == [[25, 25, 50, 50]]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_labels_made_without_the_exif_rotation_are_asked_about(tmp_path, orientation):
    scene.pictures(tmp_path / "images")
    scene.picture(tmp_path / "images/a.jpg", (200, 100), orientation)
    truth = writers.voc(tmp_path / "truth", [("a", "cat", 10, 55, 40, 30), *OBJECTS[2:]])
    pred = writers.retinanet(
        tmp_path / "model", [("a", "cat", *upright_box(orientation), 0.5), *PREDICTIONS[3:]]
    )
    data = repaired(truth, pred, "stored-frame")
    assert objects(data) == sorted([("a", "cat", *upright_box(orientation)), *OBJECTS[2:]])
    assert data.images.sizes[0].tolist() == ([100, 200] if orientation >= 5 else [200, 100])

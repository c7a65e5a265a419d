"""A far better reading is asked about. A model that is merely bad gets its figures."""

import numpy as np
import pytest

import reviewer
from tests.builders import dataset, det, obj, saved, spaced
from tests.formats import writers
from tests.formats.scene import OBJECTS, PREDICTIONS, corners, load, predictions, refusal, write


def _with_corners(boxes):
    return [(*box[:2], *corners(box), *box[6:]) for box in boxes]


def corner_results(root):
    return writers.coco(root), write(root / "p.json", writers.results(_with_corners(PREDICTIONS)))


def corner_truth(root):
    return writers.coco(root, _with_corners(OBJECTS)), write(root / "p.json", writers.results())


def shifted_classes(root):
    """Twelve boxes of the classes 0 to 2, each predicted with the next id."""
    objects = [obj(spaced(i), label=i % 3) for i in range(12)]
    return saved(dataset(objects, [det(spaced(i), 0.9, label=i % 3 + 1) for i in range(12)]), root)


def found(data):
    return reviewer.Evaluation(data).at().tp


CASES = pytest.mark.parametrize(
    ("form", "repair", "code", "objects"),
    [
        (corner_results, {"pred_format": "xyxy"}, "other-reading", 5),
        (corner_truth, {"gt_format": "xyxy"}, "other-reading", 5),
        (shifted_classes, {"pred_format": "classes-from-1"}, "shifted-classes", 12),
    ],
)


@CASES
def test_the_question_offers_the_repair_and_as_stated(tmp_path, form, repair, code, objects):
    files = form(tmp_path)
    readings = [each.options for each in refusal(*files).readings]
    assert readings == [repair, dict.fromkeys(repair, "as-stated")]
    assert found(load(*files, **repair)) == objects


@CASES
@pytest.mark.parametrize("option", ["gt_format", "pred_format"])
def test_as_stated_on_either_side_gives_the_figures_and_the_note(
    tmp_path, form, repair, code, objects, option
):
    data = load(*form(tmp_path), **{option: "coco:as-stated" if option not in repair else "as-stated"})
    assert (data.notes[0].code, data.notes[0].repair.options) == (code, repair)
    assert "as-stated" not in data.notes[0].message
    assert found(data) <= 1


@pytest.mark.parametrize(("form", "word"), [(corner_results, "xywh"), (shifted_classes, "class-ids")])
def test_a_stated_answer_stands_but_another_qualifier_is_no_answer(tmp_path, form, word):
    files = form(tmp_path)
    assert load(*files, pred_format=word).notes[0].repair
    assert len(refusal(*files, pred_format="coco:pixels,by-id").readings) == 2


def test_the_name_of_a_format_is_no_answer(tmp_path):
    pred = writers.text(tmp_path / "model", PREDICTIONS)
    assert "xyxy" in refusal(writers.coco(tmp_path), pred, pred_format="yolo").message


def test_one_question_follows_another_and_keeps_its_answer(tmp_path):
    truth = writers.coco(tmp_path)
    boxes = [(*box[:6], 40 * box[6]) for box in _with_corners(PREDICTIONS)]
    pred = write(tmp_path / "p.json", writers.results(boxes))
    repair, as_stated = refusal(truth, pred).readings
    raw = refusal(truth, pred, **repair.options).readings[1]
    assert predictions(load(truth, pred, **raw.options)) == sorted((*b[:6], 40 * b[6]) for b in PREDICTIONS)
    assert refusal(truth, pred, **as_stated.options).readings[1].options == {
        "pred_format": "as-stated,raw-scores"
    }


def _files(root, truth, guesses):
    """Boxes and classes by image, on pictures of 640 x 480."""
    data = dataset(
        [obj(box, image, label) for image, boxes in enumerate(truth) for box, label in boxes],
        [det(box, 0.9, image, label) for image, boxes in enumerate(guesses) for box, label in boxes],
        classes=["cat", "dog", "bird"],
    )
    return saved(data, root)


def _random(rng, count, sides):
    size = rng.uniform(*sides, (count, 2)) * (640, 480)
    boxes = np.hstack([rng.random((count, 2)) * ((640, 480) - size), size])
    return list(zip(boxes.tolist(), rng.integers(0, 3, count).tolist(), strict=True))


@pytest.mark.parametrize("images", [1, 2, 4, 20])
@pytest.mark.parametrize("fault", ["boxes", "classes", "aim"])
def test_a_model_that_is_merely_bad_is_not_asked(tmp_path, fault, images):
    for seed in range(25):
        rng, sides = np.random.default_rng(seed), [(0.05, 0.2), (0.1, 0.9), (0.5, 0.9)][seed % 3]
        truth = [_random(rng, 1 + seed % 2, sides) for _ in range(images)]
        guesses = {
            "boxes": [_random(rng, 4, sides) for _ in truth],
            "classes": [[(box, int(rng.integers(3))) for box, _ in boxes] for boxes in truth],
            "aim": [[(box * rng.uniform(0.4, 1.6, 4), label) for box, label in boxes] for boxes in truth],
        }[fault]
        assert len(load(*_files(tmp_path, truth, guesses)).predictions) == sum(map(len, guesses))


def test_many_loose_matches_are_no_luck_either(tmp_path):
    rng = np.random.default_rng(0)
    truth = [_random(rng, 2, (0.03, 0.1)) for _ in range(20)]
    # Corners, of boxes that are a fifth of their width off: the IoU is 0.8 / 1.2.
    guesses = [
        [((x + w / 5, y, x + 1.2 * w, y + h), label) for (x, y, w, h), label in each] for each in truth
    ]
    files = _files(tmp_path, truth, guesses)
    assert found(load(*files, **refusal(*files).readings[0].options)) == 40

"""Each kind of finding, on scenes whose figures can be worked out by hand."""

import json
from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.splits import Split, Splits
from reviewer.health.findings.ranking import Context, find_findings
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.slices import slicings
from tests.builders import awkward, dataset, det, obj

CAT, DOG, FOX = range(3)
NAMES = ["cat", "dog", "fox"]
BOX = (0, 0, 100, 100)
# The predictions on an object of a class, as (box, score, class).
FATES = {
    "found": lambda label: [(BOX, 0.9, label)],
    "missed": lambda label: [],
    "faint": lambda label: [(BOX, 0.2, label)],
    "large": lambda label: [((0, 0, 160, 160), 0.9, label)],
    "passable": lambda label: [((0, 0, 100, 60), 0.9, label)],
    "as dog": lambda label: [(BOX, 0.9, DOG)],
    "twice": lambda label: [(BOX, 0.9, label), ((0, 0, 100, 80), 0.9, label)],
    "stray": lambda label: [(BOX, 0.9, label), ((500, 500, 50, 50), 0.9, label)],
}


def scene(*groups, names=NAMES):
    """Each group is (count, class, fate) and perhaps a lighting. Every object has an image of its own."""
    objects, predictions, lighting = [], [], []
    for count, label, fate, *light in groups:
        for _ in range(count):
            predictions += [det(box, score, len(objects), given) for box, score, given in FATES[fate](label)]
            objects.append(obj(BOX, len(objects), label))
            lighting += light or ["day"]
    return dataset(objects, predictions, classes=names), {"lighting": lighting}


def findings(data, columns=None, model=None, **context):
    model = model or Evaluation(data)
    cuts = {title: make() for title, make in slicings(data, columns=columns).items()}
    return find_findings(model, model.at(), Context(cuts, **context))


def kinds(found):
    return [each.kind for each in found if each.kind != "too-little-data"]


def trained_on(counts):
    """The training split numbers its classes in another order."""
    names = list(counts)[::-1]
    objects = [obj(BOX, 0, names.index(name)) for name, count in counts.items() for _ in range(count)]
    return lambda: Splits([Split("train", "train", dataset(objects, [], classes=names))])


WEAK_FOX = ((90, CAT, "found"), (10, CAT, "missed"), (10, FOX, "found"), (30, FOX, "missed"))
WEAK_NIGHT = (
    (90, CAT, "found"),
    (10, CAT, "missed"),
    (10, CAT, "found", "night"),
    (30, CAT, "missed", "night"),
)


def test_a_weak_class_gains_what_the_others_recall_would_give_it():
    (first, *rest) = findings(*scene(*WEAK_FOX))
    assert first.message == (
        "fox: 10 of 40 found (25%), against 90% for the other classes; "
        "most of the misses get no usable prediction."
    )
    assert first.gain == pytest.approx(2 * 126 / (2 * 126 + 14) - 200 / 240)  # 36 of its 40 would be found
    assert first.boxes.objects.tolist() == first.images.tolist() == list(range(110, 140))
    assert len(first.examples) == 4
    assert all(box.is_object and box.row >= 110 for box in first.examples)
    assert kinds(rest) == []  # its misses are not told again


@pytest.mark.parametrize(("count", "advice"), [(0, "has none"), (40, "Collect"), (900, "enough examples")])
def test_the_training_count_tells_collecting_from_relabelling(count, advice):
    first = findings(*scene(*WEAK_FOX), splits=trained_on({"cat": 1000, "fox": count}))[0]
    assert f"with {count} training objects" in first.message
    assert advice in first.advice


def test_rare_classes_are_judged_together():
    names = [f"class {each}" for each in range(40)]
    common = [(count, each, fate) for each in range(10) for count, fate in ((9, "found"), (1, "missed"))]
    rare = [(count, each, fate) for each in range(10, 40) for count, fate in ((1, "found"), (2, "missed"))]
    splits = trained_on({name: 500 if each < 10 else 5 for each, name in enumerate(names)})
    first = findings(*scene(*common, *rare, names=names), splits=splits)[0]
    assert "30 classes with under" in first.message
    assert "33%, against 90%" in first.message


def test_a_weak_slice_is_named_once_though_two_columns_hold_it():
    data, columns = scene(*WEAK_NIGHT)
    columns["lamp"] = ["on" if each == "night" else "off" for each in columns["lighting"]]
    found = findings(data, columns)
    assert kinds(found) == ["slice"]
    assert (found[0].slicing, found[0].slice, found[0].count) == ("lighting", "night", 30)
    assert "(much the same as lamp “on”): recall 25% (10 of 40) against 90% in “day”" in found[0].message


def test_a_slice_is_not_blamed_for_its_classes():
    cats = [(81, CAT, "found"), (9, CAT, "missed"), (9, CAT, "found", "night"), (1, CAT, "missed", "night")]
    foxes = [(3, FOX, "found"), (7, FOX, "missed"), (27, FOX, "found", "night"), (63, FOX, "missed", "night")]
    assert kinds(findings(*scene(*cats, *foxes))) == ["class"]


def test_a_class_is_not_blamed_for_its_slices():
    day = [(81, CAT, "found"), (9, CAT, "missed"), (18, FOX, "found"), (2, FOX, "missed")]
    night = [(6, CAT, "found"), (14, CAT, "missed"), (27, FOX, "found"), (63, FOX, "missed")]
    assert kinds(findings(*scene(*day, *((*each, "night") for each in night)))) == ["slice"]


def test_false_alarms_can_make_a_slice_weak():
    groups = (95, CAT, "found"), (5, CAT, "stray"), (10, CAT, "found", "rain"), (30, CAT, "stray", "rain")
    first = findings(*scene(*groups))[0]
    assert first.slice == "rain"
    assert "precision 57% (40 of 70) against 95%" in first.message


def test_many_misses_in_a_few_images_are_not_a_weak_slice():
    """Night has 60 of its 120 objects missed, in 3 of its 6 images. By day, 6 of 40 images fail likewise."""
    failing, objects, predictions = {*range(6), 40, 41, 42}, [], []
    for image in range(46):
        boxes = [(200 * each, 0, 100, 100) for each in range(20)]
        objects += [obj(box, image) for box in boxes]
        predictions += [det(box, 0.9, image) for box in boxes if image not in failing]
    found = findings(dataset(objects, predictions), {"lighting": ["day"] * 40 + ["night"] * 6})
    assert kinds(found) == ["missed"]


def test_a_confused_pair_is_one_finding_and_not_two_weak_classes():
    groups = (60, CAT, "found"), (30, CAT, "as dog"), (60, DOG, "found"), (60, FOX, "found")
    found = findings(*scene(*groups))
    assert kinds(found) == ["confusion"]
    assert found[0].message == "cat is taken for dog in 30 of 90 objects."
    assert found[0].gain == pytest.approx(1 - 180 / 210)


def test_loose_boxes_and_their_direction():
    first = findings(*scene((70, CAT, "found"), (30, CAT, "large")))[0]
    assert (first.kind, first.count, first.gain) == ("localization", 60, pytest.approx(0.3))
    assert "30 objects" in first.message
    assert "1.6 times as wide" in first.message


def test_loose_boxes_that_still_match_are_told_without_a_gain():
    first = findings(*scene((30, CAT, "found"), (70, CAT, "passable")))[0]
    assert (first.kind, first.gain) == ("localization", None)
    assert "70 of 100 matches" in first.message
    assert "from 100% to 30%" in first.message


def test_one_box_over_two_objects_is_not_blamed_on_the_confidence():
    objects = [obj((x, 0, 100, 100), image) for image in range(20) for x in (0, 120)]
    predictions = [det((0, 0, 220, 100), 0.9, image) for image in range(20)]
    predictions += [det(BOX, 0.003, image) for image in range(20)]
    predictions += [det((900, y, 9, 9), 0.004, image) for image in range(20) for y in range(0, 900, 10)]
    found = findings(dataset(objects, predictions))
    assert found[0].kind == "merged"
    assert "40 objects" in found[0].message
    assert not any(box.is_object for box in found[0].examples)  # a crop shows the one box over the two
    assert "low-confidence" not in kinds(found)


def test_a_better_confidence_is_offered_unless_another_goal_chose_it():
    data, _ = scene((50, CAT, "found"), (50, CAT, "faint"))
    found = findings(data)
    assert kinds(found) == ["threshold"]
    assert (found[0].conf, found[0].gain) == (0.2, pytest.approx(1 / 3))
    assert kinds(findings(data, aims_at_f1=False)) == ["low-confidence"]


def test_nms_is_offered_in_place_of_the_duplicates():
    found = findings(*scene((50, CAT, "found"), (50, CAT, "twice")))
    assert kinds(found) == ["nms"]
    assert (found[0].nms, found[0].count, found[0].gain) == ((0.7, False), 50, pytest.approx(0.2))


def test_nms_that_loses_objects_is_taken_back():
    boxes = [(image, (x, 0, 100, 100)) for image in range(30) for x in (0, 30)]
    data = dataset([obj(box, image) for image, box in boxes], [det(box, 0.9, image) for image, box in boxes])
    found = {each.kind: each for each in findings(data, model=Evaluation(data, nms=0.3))}
    assert found["nms"].message == "No NMS would find 30 more objects, taking F1 from 67% to 100%."


def test_classes_that_one_side_lacks():
    found = findings(*scene((60, CAT, "found"), (8, FOX, "missed")))
    assert found[0].message == "The model never predicts 1 class, with 8 objects: fox."
    found = findings(*scene((60, CAT, "found"), (20, CAT, "as dog")))
    assert "No label is of class dog" in found[0].advice


def test_confident_predictions_without_labels_lead_to_the_review():
    found = findings(*scene((90, CAT, "found"), (10, CAT, "stray")))
    assert kinds(found) == ["suspect-labels"]
    assert found[0].gain == pytest.approx(1 - 200 / 210)


def test_a_leak_comes_first_with_the_figures_on_both_sides():
    first = findings(*scene(*WEAK_FOX), leaked=np.arange(40))[0]
    assert (
        first.message
        == "40 of 140 images have twins in another split: F1 is 83.3% with them and 75.0% without."
    )
    assert (first.kind, first.count, first.gain, len(first.boxes)) == ("leak", 40, None, 40)


def test_a_tag_counts_its_errors():
    found = findings(*scene(*WEAK_FOX), tags={"glare": Selection(np.arange(3), np.arange(90, 100))})
    (tag,) = (each for each in found if each.kind == "tag")
    assert tag.message == "Your tag “glare” is on 10 misses."


def test_a_tag_is_told_though_three_ordinary_errors_gain_more():
    groups = [
        (count, CAT, fate) for count, fate in ((40, "found"), (9, "missed"), (9, "large"), (9, "faint"))
    ]
    groups += [(9, CAT, "as dog"), (9, DOG, "stray"), (30, DOG, "found")]
    data, _ = scene(*groups)
    assert "tag" in kinds(findings(data, tags={"glare": Selection(objects=np.arange(40, 42))}))


def test_a_heading_parts_the_ordinary_errors_from_what_stands_out():
    found = findings(*scene(*WEAK_FOX, (4, CAT, "large")))
    assert [(each.kind, bool(each.heading)) for each in found[:2]] == [
        ("class", False),
        ("localization", True),
    ]


def test_a_few_false_alarms_of_a_class_without_labels_are_no_finding():
    objects = [obj(BOX, image) for image in range(200)]
    right = [det(BOX, 0.9, image) for image in range(200)]
    for count, is_told in (3, False), (30, True):  # they cost 0.7 and 7 points of F1
        stray = [det((500, 500, 50, 50), 0.3, image, DOG) for image in range(count)]
        assert (
            "never-labelled" in kinds(findings(dataset(objects, right + stray, classes=NAMES)))
        ) == is_told


def test_little_data_is_said_to_be_little():
    """Wilson's interval for 8 of 10 is 49% to 94%. Here one image's worth goes to estimating the spread."""
    (only,) = findings(*scene((8, CAT, "found"), (2, CAT, "missed")))
    assert only.kind == "too-little-data"
    assert "10 objects in 10 images" in only.message
    assert "from 47% to 95%" in only.message
    assert findings(*scene((500, CAT, "found"))) == []


@pytest.mark.parametrize("protocol", ["coco", "voc", "voc07"])
@pytest.mark.parametrize("seed", range(4))
def test_awkward_and_unscored_data_give_valid_findings(seed, protocol):
    data = awkward(seed, images=(1, 30)[seed > 0], difficult=0.1)
    if seed == 2:
        ones = np.ones(len(data.predictions))
        data = replace(data, predictions=replace(data.predictions, score=ones, scored=False))
    found = findings(data, model=Evaluation(data, protocol))
    assert 0 < len(found) <= 8
    for each in found:
        assert "nan" not in json.dumps(each.to_dict(), allow_nan=False)
        assert each.gain is None or 0 < each.gain <= 1
        assert np.isin(each.boxes.column(data.objects.image, data.predictions.image), each.images).all()
        assert seed != 2 or each.kind not in ("threshold", "low-confidence", "suspect-labels")

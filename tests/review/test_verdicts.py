"""What each verdict does to the truth. The counts are worked out by hand from `pets`."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer import Evaluation, InputError
from reviewer.api.review.applied import apply_verdicts
from reviewer.core.setup import Setup
from reviewer.review.judging.merging import merged
from reviewer.review.judging.review import Review
from reviewer.review.judging.rules import NeedsFix, PairedBox, judged
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile
from reviewer.review.verdicts import BoxKey, Entry
from tests.builders import awkward, dataset, det, obj
from tests.review import pets as p
from tests.review.pets import counts, every_fix, fixed, on, pets

DATA = pets()


def after(data, entries, **point):
    return counts(Evaluation(fixed(data, entries).data).at(**point))


@pytest.mark.parametrize(
    ("judged_as", "image"), [("night/007", 0), ("12", 1), ("day/007.jpg", -1), ("NIGHT/007.jpg", -1)]
)
def test_a_verdict_never_passes_to_a_namesake_of_its_image(judged_as, image):
    data = dataset([], [], ["night/007.jpg", "0012.png"], ["cat"])
    assert Review(data).lookup.image(judged_as) == image


def give(is_object, row, verdict, matched=False, **fix):
    review = Review(DATA)
    return judged(review, PairedBox(review.lookup.box_key(is_object, row), matched=matched), verdict, **fix)


@pytest.mark.parametrize(
    ("is_object", "row", "verdict", "expected"),
    [
        (False, p.FALSE, "model_error", (2, 4, 4)),
        (True, p.PHANTOM, "model_error", (2, 4, 4)),
        (False, p.UNLABELLED, "missing_label", (3, 3, 4)),
        (False, p.ON_MISNAMED, "wrong_class", (3, 3, 3)),
        (True, p.MISNAMED, "wrong_class", (3, 3, 3)),
        (False, p.ON_LOOSE, "bad_box", (3, 3, 3)),
        (True, p.LOOSE, "bad_box", (3, 3, 3)),
        (True, p.PHANTOM, "not_an_object", (2, 4, 3)),
        (True, p.OTHER_TWIN, "not_an_object", (2, 4, 3)),
        (False, p.ON_LOOSE, "not_an_object", (2, 4, 4)),
        (True, p.PHANTOM, "ignore", (2, 4, 3)),
        (False, p.FALSE, "ignore", (2, 3, 4)),
    ],
)
def test_each_verdict(is_object, row, verdict, expected):
    assert after(DATA, [give(is_object, row, verdict)]) == expected


def test_a_verdict_on_a_match_is_about_its_object():
    assert after(DATA, [give(False, p.ON_RIGHT, "not_an_object", matched=True)]) == (1, 5, 4)
    assert after(DATA, [give(False, p.ON_RIGHT, "ignore", matched=True)]) == (1, 4, 4)
    result = fixed(DATA, [give(False, p.ON_RIGHT, "wrong_class", matched=True, label="fox")]).data
    assert (result.classes, result.objects.label[p.RIGHT]) == (["cat", "dog", "fox"], 2)


def test_a_verdict_that_cannot_be_carried_out_is_refused():
    for verdict in ("wrong_class", "bad_box"):
        with pytest.raises(NeedsFix):
            give(True, p.PHANTOM, verdict)
        with pytest.raises(InputError, match="no label is near"):
            give(False, p.UNLABELLED, verdict)
    with pytest.raises(InputError, match="has a label already"):
        give(True, p.PHANTOM, "missing_label")


def test_one_object_can_take_a_class_and_a_box():
    both = give(True, p.LOOSE, "wrong_class", label="dog").after(give(True, p.LOOSE, "bad_box"))
    objects = fixed(DATA, [both]).data.objects
    assert (objects.label[p.LOOSE], objects.xywh[p.LOOSE].tolist()) == (1, [400, 0, 100, 100])
    assert objects.area[p.LOOSE] == 10_000
    assert DATA.objects.xywh[p.LOOSE].tolist() == [400, 0, 100, 250]


def test_verdicts_outlive_row_order_threshold_and_model():
    entries = every_fix(DATA)
    assert after(DATA, entries) == (5, 1, 0)
    assert after(DATA, entries, iou=0.95, conf=0.5) == (4, 1, 1)
    backwards = [
        [box | {"image": 1 - box["image"], "label": 1 - box["label"]} for box in side[::-1]]
        for side in (p.OBJECTS, p.PREDICTIONS)
    ]
    assert after(dataset(*backwards, ["b", "a"], ["dog", "cat"]), entries) == (5, 1, 0)
    other_model = pets(predictions=[det((205, 200, 100, 100), 0.6, image=1)])
    assert after(other_model, entries) == (1, 0, 4)
    assert Review(other_model).updated(entries).on_box(False, 0).verdict == "missing_label"


def test_verdicts_that_no_longer_fit_are_listed_and_do_nothing():
    entries = [*every_fix(DATA), Entry(BoxKey("gone.jpg", "image"), "checked")]
    review = Review(fixed(DATA, entries).data).updated(entries)
    assert {effect.entry for effect in review.unfit} == set(entries) - {entries[5]}
    assert len(review.entries) == 7
    assert after(review.data, entries) == (5, 1, 0)  # the twin that was left is still there


def test_a_label_that_moved_is_another_label_but_one_that_was_rounded_is_not():
    for shift, unfit in ((0.04, 0), (1, 1)):
        objects = [obj((600 + shift, 0, 100, 100), image=1, label=1)]
        assert len(Review(pets(objects)).updated([on(DATA, True, p.PHANTOM, "ignore")]).unfit) == unfit


def test_an_object_that_two_models_found_is_added_once():
    first = on(DATA, False, p.UNLABELLED, "missing_label")
    second = Entry(first.key._replace(xywh=(202.0, 200.0, 100.0, 100.0)), "missing_label")
    assert after(DATA, [first, second]) == (3, 3, 4)


def test_pixels_are_not_added_to_an_image_in_fractions():
    data = dataset([obj((0.1, 0.1, 0.2, 0.2), image=1)], [], p.IMAGES, p.CLASSES, relative=True)
    assert len(fixed(data, [on(DATA, False, p.UNLABELLED, "missing_label")]).data.objects) == 1


def test_merging_adds_what_is_new_and_reports_what_conflicts(tmp_path):
    ours = [
        on(DATA, True, p.PHANTOM, "not_an_object", note="a stain"),
        on(DATA, False, p.FALSE, "model_error"),
        on(DATA, False, p.ON_MISNAMED, "model_error"),
    ]
    theirs = [
        replace(ours[0], note="or a shadow"),
        replace(ours[1], verdict="missing_label"),
        give(False, p.ON_MISNAMED, "wrong_class"),  # which is kept on the object
        on(DATA, False, p.UNLABELLED, "missing_label"),
    ]
    changes, conflicts = merged(Review(DATA).updated(ours), theirs)
    assert changes == [replace(ours[0], note="a stain | or a shadow"), theirs[3]]
    assert [(each.ours, each.theirs) for each in conflicts] == [(ours[1], theirs[1]), (ours[2], theirs[2])]
    paths = [tmp_path / "ours.review", tmp_path / "theirs.review"]
    for path, entries in zip(paths, (ours, theirs), strict=True):
        ReviewFile(path).write(entries, Bookmark(Setup()))
    for order in (paths, paths[::-1]):
        applied = apply_verdicts(Evaluation(DATA), order)
        assert (counts(applied.evaluation.at()), len(applied.conflicts)) == ((3, 3, 3), 2)


def test_verdicts_given_one_by_one_or_all_at_once_have_the_same_effect():
    rng = np.random.default_rng(0)
    for seed in range(30):
        data, entries = awkward(seed, images=2, classes=1), []
        review = Review(data)
        for _ in range(40):
            is_object = bool(len(data.objects)) and rng.random() < 0.3
            if len(side := review.lookup.side(is_object)):
                key = review.lookup.box_key(is_object, rng.integers(len(side)))
                verdicts = ("not_an_object", "ignore", "bad_box") if is_object else ("missing_label",) * 3
                box = (
                    tuple(rng.choice(data.predictions.xywh)) if is_object and len(data.predictions) else None
                )
                entries.append(Entry(key, str(rng.choice(["", "model_error", *verdicts])), fixed_box=box))
                review = review.updated(entries[-1:])
        assert review.effects == Review(data).updated(entries).effects

"""A review from Python. The counts are worked out by hand from `pets`, which has 2 TP, 4 FP and 4 FN."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import reviewer
from reviewer import InputError
from tests.review import pets as p

MISNAMED, LOOSE, PHANTOM, TWIN = (("object", row) for row in (p.MISNAMED, p.LOOSE, p.PHANTOM, p.TWIN))
UNLABELLED, FALSE = ("prediction", p.UNLABELLED), ("prediction", p.FALSE)


@pytest.fixture
def files(tmp_path):
    return p.write_coco(tmp_path / "pets")


@pytest.fixture
def opened(files, tmp_path):
    return lambda name="mine.review": reviewer.open_project(*files, review=tmp_path / name).review


@pytest.fixture
def review(opened):
    return opened()


def counts(review):
    figures = review.summary()
    return figures["tp"], figures["fp"], figures["fn"]


def column(review, name="verdict"):
    return list(review.verdicts()[name])


def test_opening_and_reading_write_nothing(files, tmp_path):
    before = set(tmp_path.rglob("*"))
    review = reviewer.open_project(*files).review
    review.suspects(), review.corrected(), review.use(conf=0.5)
    assert (column(review), counts(review), set(tmp_path.rglob("*"))) == ([], (2, 3, 4), before)


def test_each_suspect_says_why(review):
    table = review.suspects()
    assert dict(zip(table["box"], zip(table["kind"], table["why"], strict=True), strict=True)) == {
        MISNAMED: ("wrong_class", "predicted as dog with score 0.90"),
        LOOSE: ("bad_box", "predicted with score 0.80, but overlap 0.40"),
        PHANTOM: ("unseen", "no model predicts it at any score"),
        TWIN: ("duplicate", "another label overlaps it by 1.00"),
        UNLABELLED: ("missing_label", "predicted with score 0.85, but not labelled"),
        FALSE: ("missing_label", "predicted with score 0.30, but not labelled"),
    }
    at = table["box"].index(UNLABELLED)
    assert [table[name][at] for name in ("image", "class", "x", "height")] == ["b.jpg", "cat", 200, 100]


def test_the_queue_is_confirmed_and_its_labels_evaluate_alike(review, files, tmp_path):
    review.use(conf=0.5)
    table = review.suspects()
    for box, verdict in zip(table["box"], table["suggested"], strict=True):
        review.judge(box, verdict)
    assert (table["reviewed"].any(), review.suspects()["reviewed"].all()) == (False, True)
    assert (counts(review), review.export_labels(tmp_path / "fixed")) == ((5, 0, 0), [])
    for truth in ([review.corrected()], [tmp_path / "fixed/gt.json", files[1]]):
        figures = reviewer.evaluate(*truth).to_dict()
        assert (figures["tp"], figures["fp"], figures["fn"]) == (5, 1, 0)


def test_a_review_is_found_again_and_resumes_from_its_file(files, tmp_path):
    first = reviewer.open_project(*files).review
    first.use(iou=0.95)
    first.judge([PHANTOM, ["object", np.int64(p.TWIN)]], "not_an_object")
    assert counts(reviewer.open_project(*files).review) == (2, 4, 2)
    assert first.keep_in(tmp_path / "kept") == tmp_path / "kept.review"
    first.judge(UNLABELLED, "missing_label")
    resumed = reviewer.open_project(tmp_path / "kept.review").review
    assert (counts(resumed), resumed.summary()["iou"]) == ((3, 3, 2), 0.95)
    with pytest.raises(InputError, match="never written over"):
        resumed.keep_in(shutil.copy(files[0], tmp_path / "taken.review"))


def test_arrays_have_a_review():
    reviewer.open_project(p.pets()).review.judge(PHANTOM, "not_an_object")
    assert counts(reviewer.open_project(p.pets()).review) == (2, 4, 3)


def test_each_model_is_judged_by_its_own_rows(files, tmp_path):
    (other := tmp_path / "other.json").write_text(
        json.dumps([json.loads(files[1].read_text())[p.UNLABELLED]])
    )
    review = reviewer.open_project(files[0], files[1], other, review=tmp_path / "a.review").review
    review.use(model=1)
    review.judge(("prediction", 0), "missing_label")
    assert (counts(review), counts(reviewer.open_project(review.path).review)) == ((1, 0, 6), (3, 3, 4))


def test_a_given_fix_replaces_the_predictions(review):
    review.judge(MISNAMED, "wrong_class", fixed_class="fox")
    review.judge(MISNAMED, "bad_box", fixed_box=np.array([210, 0, 90, 90]))
    review.judge(UNLABELLED, "wrong_class", fixed_class=" DOG")
    review.add("a.jpg", "cat", [700, 300, 200, 50])
    data = review.corrected()
    labels = [
        (data.classes[data.objects.label[i]], data.objects.xywh[i].tolist()) for i in (p.MISNAMED, 6, 7)
    ]
    assert labels == [("fox", [210, 0, 90, 90]), ("cat", [700, 300, 100, 50]), ("dog", [200, 200, 100, 100])]


def test_notes_checks_and_taking_back(review):
    review.note(PHANTOM, "a stain")
    review.judge(PHANTOM, "not_an_object")
    review.take_back(PHANTOM)
    review.check("a.jpg")
    assert (column(review), column(review, "note")) == (["checked", ""], ["", "a stain"])
    assert review.suspects()["reviewed"].sum() == 2
    review.check(0, checked=False)
    review.remove(column(review, "key")[0])
    assert column(review) == []


def test_undo_and_redo_are_saved(review, opened):
    review.judge([PHANTOM, TWIN], "not_an_object")
    review.judge(PHANTOM, "model_error")
    assert repr(review.undo()) == "Change(dog at 600, 0 in b.jpg: model error)"
    assert counts(opened()) == (2, 4, 2)
    review.undo()
    assert column(opened()) == []
    review.redo()
    assert counts(opened()) == (2, 4, 2)
    review.check(0)
    with pytest.raises(InputError, match="nothing to redo"):
        review.redo()


def test_several_boxes_are_all_judged_or_none(review):
    with pytest.raises(InputError, match=r"dog at 600, 0 in b\.jpg: no prediction .* fixed_class="):
        review.judge([MISNAMED, PHANTOM], "wrong_class")
    assert not review.path.exists()


def test_a_box_on_which_a_verdict_would_do_nothing_keeps_its_earlier_one(review, opened):
    review.add("a.jpg", "cat", (401, 0, 100, 100))
    review.judge(LOOSE, "bad_box")
    review.judge([("prediction", p.ON_LOOSE), FALSE], "missing_label")
    assert column(review) == column(opened()) == ["missing_label", "bad_box", "missing_label"]
    assert counts(review) == (4, 2, 3)


def test_two_sessions_never_write_over_what_they_have_not_seen(review, opened):
    other = opened()
    review.judge(PHANTOM, "not_an_object")
    with pytest.raises(InputError, match="another window has just changed"):
        other.judge(PHANTOM, "ignore")
    other.judge(PHANTOM, "ignore")
    with pytest.raises(InputError, match="left as it is"):
        review.undo()
    other.check(1)
    assert column(review) == ["ignore", "checked"]


def test_merging_lists_conflicts_and_is_one_step(review, opened, tmp_path):
    theirs = opened("theirs.review")
    theirs.judge([PHANTOM, TWIN], "not_an_object")
    theirs.judge(UNLABELLED, "missing_label")
    theirs.export_verdicts(tmp_path / "theirs.csv")
    review.judge(PHANTOM, "model_error")
    merge = review.merge(tmp_path / "theirs.csv")
    assert (merge.offered, merge.new, merge.unfit, counts(review)) == (3, 2, 0, (3, 3, 3))
    assert list(map(str, merge.conflicts)) == ["dog at 600, 0 in b.jpg: model error, or not an object"]
    review.take_theirs(merge.conflicts)
    assert counts(review) == (3, 3, 2)
    review.undo(), review.undo()
    assert column(review) == ["model_error"]


def test_no_export_overwrites_an_input(review, files, tmp_path):
    review.judge(PHANTOM, "not_an_object")
    review.export_verdicts(merged := tmp_path / "merged.csv")
    review.merge(merged)
    for path in (*files, merged, review.path, review.keep_in(tmp_path / "moved.review")):
        with pytest.raises(InputError, match="never overwritten"):
            review.export_verdicts(path)
    with pytest.raises(InputError, match="new or empty folder"):
        review.export_labels(files[0].parent)


def test_the_projects_other_exports_spare_the_reviews_files_too(files, tmp_path):
    project = reviewer.open_project(*files)
    project.review.judge(PHANTOM, "not_an_object")
    project.review.export_verdicts(merged := tmp_path / "merged.csv")
    assert merged not in project.inputs
    project.review.merge(merged)
    first, moved = project.review.path, project.review.keep_in(tmp_path / "moved.review")
    assert {*files, merged, first, moved} <= set(project.inputs)


class Stop(Exception):
    pass


def stopping_after(count):
    reports = iter(range(count))

    def progress(stage, done, total):
        if next(reports, None) is None:
            raise Stop

    return progress


@pytest.mark.parametrize("step", ["judge", "merge", "undo", "keep_in"])
def test_a_step_that_is_cancelled_at_any_report_changes_nothing(review, opened, tmp_path, step):
    opened("theirs.review").judge(UNLABELLED, "missing_label")
    review.judge(PHANTOM, "not_an_object")
    arguments = {
        "judge": (TWIN, "ignore"),
        "merge": (tmp_path / "theirs.review",),
        "keep_in": (tmp_path / "new.review",),
    }
    before = review.path.read_bytes(), set(tmp_path.glob("*")), column(review)
    for count in range(99):
        try:
            getattr(review, step)(*arguments.get(step, ()), progress=stopping_after(count))
            break
        except Stop:
            assert (review.path.read_bytes(), set(tmp_path.glob("*")), column(review)) == before
    assert 0 < count < 98


def test_a_cancelled_reading_of_another_sessions_verdicts_loses_none(review, opened):
    opened().judge(PHANTOM, "not_an_object")
    with pytest.raises(Stop):
        review.catch_up(stopping_after(0))
    assert column(review) == ["not_an_object"]


def test_a_verdict_that_cannot_be_saved_is_not_given_and_the_rest_can_be_rescued(review, opened, tmp_path):
    review.judge(PHANTOM, "not_an_object")
    review.path.write_text("damaged" * 100)
    with pytest.raises(InputError, match="not saved"):
        review.judge(TWIN, "ignore")
    review.keep_in(tmp_path / "rescued.review")
    assert column(review) == column(opened("rescued.review")) == ["not_an_object"]


@pytest.mark.parametrize(("pragma", "code"), [("user_version", "too-new"), ("application_id", "damaged")])
def test_a_newer_or_damaged_review_raises_and_is_left_as_it_is(review, opened, pragma, code):
    review.check(0)
    with closing(sqlite3.connect(review.path, isolation_level=None)) as db:
        db.execute(f"PRAGMA {pragma} = 9")
    before = review.path.read_bytes()
    for use in (
        lambda: opened().verdicts(),
        lambda: opened().corrected(),
        lambda: reviewer.open_project(review.path),
    ):
        with pytest.raises(InputError) as refusal:
            use()
        assert refusal.value.code == f"review-{code}"
    with pytest.raises(InputError):
        opened().check(1)
    assert review.path.read_bytes() == before


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda r: r.judge(PHANTOM, "wrong"), "verdict= must be one of model_error"),
        (lambda r: r.judge(PHANTOM, "checked"), "verdict="),
        (lambda r: r.judge(("object", 6), "ignore"), "boxes= names object 6"),
        (lambda r: r.judge(("prediction", -1), "ignore"), "boxes= names prediction -1"),
        (lambda r: r.judge(3, "ignore"), "each of boxes="),
        (lambda r: r.judge([1, 2], "ignore"), "each of boxes="),
        (lambda r: r.judge(("label", 3), "ignore"), "each of boxes="),
        (lambda r: r.judge(("object", True), "ignore"), "each of boxes="),
        (lambda r: r.judge(PHANTOM, "bad_box"), "Give fixed_box="),
        (lambda r: r.judge(PHANTOM, "bad_box", fixed_box=(1, 2, 3)), "fixed_box= must be"),
        (lambda r: r.judge(PHANTOM, "bad_box", fixed_box=(1, 2, -3, 4)), "fixed_box= must be"),
        (lambda r: r.judge(PHANTOM, "bad_box", fixed_box=(np.nan, 2, 3, 4)), "fixed_box= must be"),
        (lambda r: r.judge(PHANTOM, "bad_box", fixed_box=(900, 2, 3, 4)), "covers none of the picture"),
        (lambda r: r.judge(PHANTOM, "wrong_class", fixed_class=1), "fixed_class= must be"),
        (lambda r: r.judge(PHANTOM, "wrong_class", fixed_class="Dog"), "is dog already"),
        (lambda r: r.judge(PHANTOM, "ignore", fixed_class="cat"), "takes neither fixed_class="),
        (lambda r: r.judge(PHANTOM, "missing_label"), "has a label already"),
        (lambda r: (r.use(conf=0.5), r.judge(FALSE, "missing_label")), "left out by conf="),
        (lambda r: r.add("c.jpg", "cat", (1, 2, 3, 4)), "image= must be"),
        (lambda r: r.add(0, " ", (1, 2, 3, 4)), "label= must be"),
        (lambda r: r.check(2), "image= must be"),
        (lambda r: r.note(PHANTOM, None), "text= must be"),
        (lambda r: r.remove(PHANTOM), "keys= must come from"),
        (lambda r: r.take_theirs("all"), "conflicts= must come from"),
        (lambda r: r.use(model=1), "model= must be"),
        (lambda r: r.use(iou=2), "must be from 0.05 to 0.95"),
        (lambda r: r.undo(), "nothing to undo"),
        (lambda r: r.merge(r.path.with_name("none.csv")), "none.csv"),
        (lambda r: r.merge([r.path]), "paths= takes a path"),
        (lambda r: r.export_labels(r.path.with_name("out"), format="kitti"), "format= must be one of"),
    ],
)
def test_misuse_raises_and_writes_nothing(review, misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(review)
    assert not review.path.exists()


def test_reviewing_loads_no_qt(files):
    script = (
        "import sys, reviewer\n"
        "reviewer.open_project(*sys.argv[1:]).review.judge(('object', 3), 'ignore')\n"
        "sys.exit('PySide6' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *files], check=True, cwd=Path(__file__).parents[2])

"""Tags through Python. The counts are worked out by hand from `pets`."""

import csv

import pytest

import reviewer
from reviewer import InputError
from tests.review import pets as p


@pytest.fixture
def files(tmp_path):
    return p.write_coco(tmp_path / "pets")


@pytest.fixture
def review(files, tmp_path):
    return reviewer.open_project(*files, review=tmp_path / "pets.review").review


def counts(review):
    return {tag: tuple(numbers) for tag, *numbers in zip(*review.tags().values(), strict=True)}


def test_tags_are_counted_saved_and_undone(review, files, tmp_path):
    review.tag([("prediction", p.ON_RIGHT), ("prediction", p.FALSE), ("object", p.PHANTOM)], "glare")
    review.tag_images("a.jpg", "night")
    expected = {"glare": (2, 3, 1, 1, 1), "night": (1, 5, 1, 2, 2)}  # images, boxes, TP, FP, FN
    assert counts(review) == expected
    assert counts(reviewer.open_project(tmp_path / "pets.review").review) == expected
    review.undo()
    assert list(counts(review)) == ["glare"]


def test_a_match_is_tagged_once_from_either_side_and_in_any_case(review):
    review.tag(("prediction", p.ON_RIGHT), "Glare")
    assert not review.tag(("object", p.RIGHT), " glare ").after
    review.use(conf=0.99)  # the object is now missed, and keeps the tag
    assert counts(review) == {"Glare": (1, 1, 0, 0, 1)}
    review.use(conf=0.25)
    review.tag(("prediction", p.ON_RIGHT), "glare", on=False)
    assert counts(review) == {}


def test_a_tag_is_no_verdict_and_outlasts_one(review):
    box = ("prediction", p.ON_LOOSE)
    review.tag(box, "occluded")
    assert not review.review.corrections
    review.judge(box, "bad_box")
    review.take_back(box)
    assert counts(review) == {"occluded": (1, 1, 0, 1, 0)}
    review.judge(box, "bad_box")  # which is kept on the object, beside the prediction's own entry
    review.tag(box, "occluded", on=False)
    assert counts(review) == {}


def test_tags_go_through_the_table_of_verdicts(review, files, tmp_path):
    review.tag(("object", p.PHANTOM), "=glare")
    review.tag(("object", p.PHANTOM), "très sombre")
    review.tag_images([0, "b.jpg"], "night")
    review.export_verdicts(tmp_path / "verdicts.csv")
    other = reviewer.open_project(*files, review=tmp_path / "other.review").review
    other.merge(tmp_path / "verdicts.csv")
    one = (1, 1, 0, 0, 1)
    assert counts(other) == {"=glare": one, "night": (2, 10, 2, 4, 4), "très sombre": one}


@pytest.mark.parametrize("name", ["", " ", "a,b", "x" * 61, None])
def test_what_is_no_tag(review, name):
    with pytest.raises(InputError, match="a tag is up to 60 characters"):
        review.tag(("object", 0), name)


def test_the_report_has_each_box_s_tags_and_a_slicing_for_each_tag(review, files, tmp_path):
    review.tag([("prediction", p.ON_RIGHT), ("object", p.PHANTOM)], "glare")
    reviewer.evaluate(*files, verdicts=review.path, csv=tmp_path / "report")
    boxes, slices = (
        list(csv.DictReader((tmp_path / "report" / name).read_text("utf-8-sig").splitlines()))
        for name in ("boxes.csv", "slices.csv")
    )
    assert [(row["outcome"], row["tags"]) for row in boxes if row["tags"]] == [
        ("TP", "glare"),
        ("FN", "glare"),
    ]
    by_tag = {
        row["slice"]: row["tp"] + row["fp"] + row["fn"] for row in slices if row["slicing"] == "tag glare"
    }
    assert by_tag == {"glare": "101", "not glare": "143"}

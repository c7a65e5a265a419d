"""Per-class confidences belong to one model."""

import json

import pytest

import reviewer
from reviewer.api.project import Project
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.builders import dataset, det, obj, saved, spaced


@pytest.fixture
def paths(tmp_path):
    """Each model finds both cats. At the other's confidence, `shy` would find none and `bold` both."""
    objects = [obj(spaced(0)), obj(spaced(1))]

    def model(name, *scores):
        found = [det(spaced(i), score) for i, score in enumerate(scores)]
        return saved(dataset(objects, found, classes=["cat"]), tmp_path, f"{name}.json")

    truth, shy = model("shy", 0.4, 0.3)
    return truth, shy, model("bold", 0.9, 0.8, 0.5)[1]


def counts(project):
    return [(point.tp, point.fp) for point in map(project.point, range(len(project.models)))]


@pytest.mark.parametrize("form", ["t.json", "t.csv", "mapping"])
def test_they_go_to_the_model_that_they_were_chosen_on(paths, tmp_path, form):
    truth, shy, bold = paths
    chosen = reviewer.thresholds(truth, bold, resamples=0, save=tmp_path / form)
    given = chosen.by_class if form == "mapping" else tmp_path / form
    result = reviewer.compare(truth, shy, bold, thresholds=given, resamples=0)
    assert [(side.tp, side.fp) for side in (result.a, result.b)] == [(2, 0), (2, 0)]
    assert (result.a.point.conf, "Only bold has a confidence for each class" in str(result)) == (0.25, True)
    assert counts(reviewer.open_project(truth, bold, shy, thresholds=given)) == [(2, 0), (2, 0)]


def test_those_of_no_model_go_to_the_first(paths):
    truth, shy, bold = paths
    assert counts(reviewer.open_project(truth, bold, shy, thresholds={"cat": 0.85})) == [(1, 0), (2, 0)]


def test_a_lone_model_takes_anothers_with_a_note(paths, tmp_path):
    truth, shy, bold = paths
    reviewer.thresholds(truth, bold, resamples=0, save=tmp_path / "t.json")
    results = [reviewer.evaluate(truth, pred, thresholds=tmp_path / "t.json") for pred in (shy, bold)]
    noted = [(each.tp, "other-thresholds" in [note.code for note in each.notes]) for each in results]
    assert noted == [(0, True), (2, False)]


def test_a_review_remembers_whose_they_are(paths, tmp_path):
    truth, shy, bold = paths
    review = tmp_path / "a.review"
    reviewer.open_project(truth, bold, shy, review=review, thresholds={"cat": 0.85}).review.check(0)
    assert counts(reviewer.open_project(review)) == [(1, 0), (2, 0)]
    assert counts(reviewer.open_project(review, shy, bold)) == [(2, 0), (1, 0)]
    assert reviewer.open_project(review, shy).review.point.tp == 2
    assert counts(reviewer.open_project(review, conf=0.2)) == [(2, 1), (2, 0)]


def test_an_older_setup_does_not_say_whose_they_are(paths):
    truth, *preds = paths
    setup = Setup(tuple(Source(truth, pred) for pred in preds), model=0, class_conf={"cat": 0.8})
    assert counts(Project([reviewer.load(truth, pred) for pred in preds], setup)) == [(2, 0), (2, 0)]


@pytest.mark.parametrize("goal", ["recall", {"kind": "luck", "value": 1}])
def test_a_goal_that_makes_no_sense_is_passed_over(paths, tmp_path, goal):
    (tmp_path / "t.json").write_text(json.dumps({"goal": goal, "classes": [{"name": "cat", "conf": 0.4}]}))
    assert reviewer.evaluate(*paths[:2], thresholds=tmp_path / "t.json").tp == 1


def test_a_remembered_file_is_not_passed_on_to_another_model(paths, tmp_path):
    truth, shy, bold = paths
    review, file = tmp_path / "a.review", tmp_path / "t.csv"
    file.write_text("name,conf\ncat,0.85")
    reviewer.open_project(truth, bold, review=review, thresholds=file).review.check(0)
    project = reviewer.open_project(review, shy)
    assert (counts(project), [note.code for note in project.notes]) == ([(2, 0)], ["unused-thresholds"])
    assert counts(reviewer.open_project(review, shy, thresholds=file)) == [(0, 0)]


def test_those_of_model_b_set_no_baseline(paths):
    result = reviewer.compare(*paths, thresholds={"cat": 0.9}, equal="recall", resamples=0)
    assert (result.b.tp, "unused-thresholds" in [note.code for note in result.notes]) == (2, True)

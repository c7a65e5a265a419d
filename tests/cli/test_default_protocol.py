"""LVIS truth is scored by LVIS's rules unless others are asked for."""

import pytest

import reviewer
from tests.builders import dataset, det, obj, saved, spaced
from tests.lvis_scene import lvis_files

CASES = pytest.mark.parametrize(
    ("options", "protocol", "precision"), [((), "lvis", 1), (("--protocol", "coco"), "coco", 0.5)]
)


def test_python(tmp_path):
    data = reviewer.load(*lvis_files(tmp_path))
    assert (reviewer.Evaluation(data).map50, reviewer.Evaluation(data, "coco").map50) == (1, 0.5)


@CASES
def test_evaluate(run, tmp_path, options, protocol, precision):
    result = run("evaluate", *lvis_files(tmp_path), "--json", *options).json
    assert (result["protocol"], result["map50"], result[protocol]["AP"]) == (protocol, precision, precision)
    assert ("federated" in [note["code"] for note in result["notes"]]) == (protocol == "coco")


@CASES
def test_thresholds(run, tmp_path, options, protocol, precision):
    result = run("thresholds", *lvis_files(tmp_path), "--json", *options).json
    assert (result["protocol"], result["overall"]["precision"]) == (protocol, precision)


@CASES
def test_compare(run, tmp_path, options, protocol, precision):
    truth, predictions = lvis_files(tmp_path)
    result = run("compare", truth, predictions, predictions, "--json", *options).json
    assert [(result[each]["protocol"], result[each]["map50"]) for each in "ab"] == [(protocol, precision)] * 2


def test_other_truth_stays_under_coco(run, files):
    assert run("evaluate", *files, "--json").json["protocol"] == "coco"


def test_a_new_false_positive_is_counted_on_lvis_truth(run, tmp_path):
    truth, a = lvis_files(tmp_path)
    _, b = saved(dataset([obj(spaced(0))], [det(spaced(3), 0.9)]), tmp_path / "b")
    assert run("compare", truth, a, b, "--json").json["changes"]["new"] == {"background": 1}

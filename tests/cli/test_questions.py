"""What the commands do when the files need an answer first."""

import pytest

from tests.builders import dataset, det, obj, saved, spaced


def model(folder, name, as_corners=False, score=0.9):
    boxes = [spaced(i + 3) for i in range(6)]
    written = [(x, y, x + w, y + h) if as_corners else (x, y, w, h) for x, y, w, h in boxes]
    return saved(dataset([obj(box) for box in boxes], [det(box, score) for box in written]), folder, name)


@pytest.mark.parametrize("command", ["evaluate", "thresholds", "protocols", "anchors", "compare"])
def test_every_command_asks_and_prints_no_figure(run, tmp_path, command):
    truth, pred = model(tmp_path, "p.json", as_corners=True)
    result = run(command, truth, pred, *[pred] * (command == "compare"), "--json")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert "--pred-format xyxy" in result.err
    assert "--pred-format as-stated" in result.err


@pytest.mark.parametrize(("word", "ap"), [("xyxy", 1), ("as-stated", 0)])
def test_each_answer_gives_its_figures(run, tmp_path, word, ap):
    result = run("evaluate", *model(tmp_path, "p.json", True), "--json", "--pred-format", word).json
    assert (result["map50"], result["notes"][0]["code"] == "other-reading") == (ap, not ap)


def test_the_repair_for_one_model_does_not_ruin_the_other_unasked(run, tmp_path):
    (truth, a), (_, b) = model(tmp_path, "a.json"), model(tmp_path, "b.json", as_corners=True)
    result = run("compare", truth, a, b, "--pred-format", "xyxy")
    assert (result.status, "a.json" in result.err, "every model" in result.err) == (2, True, True)


def test_percent_for_one_model_leaves_the_fractions_of_the_other(run, tmp_path):
    (truth, a), (_, b) = model(tmp_path, "a.json"), model(tmp_path, "b.json", score=40)
    result = run("compare", truth, a, b, "--pred-format", "percent", "--conf", 0.5, "--json").json
    assert (result["a"]["tp"], result["b"]["tp"]) == (6, 0)

"""`thresholds`, `compare` and the HTML report."""

import json
from html.parser import HTMLParser

import pytest

from tests.builders import awkward, dataset, det, obj, ranked, read_csv, saved, spaced


@pytest.mark.parametrize(
    "goal", [[], ["--min-recall", 0.3], ["--min-precision", 0.3], ["--max-fp-per-image", 1]]
)
@pytest.mark.parametrize("name", ["chosen.json", "thresholds.csv"])
def test_evaluating_at_the_answer_gives_the_figures_promised(run, tmp_path, goal, name):
    paths = saved(awkward(3), tmp_path)
    promised = run(
        "thresholds", *paths, *goal, "--json", "--save", tmp_path / "chosen.json", "--csv", tmp_path
    ).json
    overall = run("evaluate", *paths, "--json", "--conf", promised["overall"]["conf"]).json
    each = run("evaluate", *paths, "--json", "--thresholds", tmp_path / name).json["classes"]
    for got, wanted in [(overall, promised["overall"]), *zip(each[:3], promised["classes"], strict=False)]:
        assert [got[rate] for rate in ("precision", "recall", "f1")] == [
            wanted[rate] for rate in ("precision", "recall", "f1")
        ]


def test_an_unreachable_goal_gives_the_nearest_point(run, tmp_path):
    paths = saved(ranked("TFTF", 4), tmp_path)
    overall = run("thresholds", *paths, "--min-recall", 0.9, "--json").json["overall"]
    assert (overall["reachable"], overall["conf"], overall["recall"], overall["few_objects"]) == (
        False,
        0.898,
        0.5,
        True,
    )
    assert (
        "No confidence gives recall of at least 0.9. The nearest is 0.898"
        in run("thresholds", *paths, "--min-recall", 0.9).out
    )
    assert run("thresholds", *paths, "--min-recall", 90).status == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 3, "classes": []}, "newer version"),
        ({"version": 1, "classes": [{"name": "bird", "conf": 0.5}]}, "none of the dataset's classes"),
        ({"classes": [{"name": "cat", "conf": "high"}]}, "conf"),
    ],
)
def test_a_thresholds_file_that_does_not_fit(run, files, tmp_path, content, message):
    (tmp_path / "t.json").write_text(json.dumps(content))
    result = run("evaluate", *files, "--thresholds", tmp_path / "t.json")
    assert (result.status, message in result.err) == (2, True)


def test_a_version_1_thresholds_file(run, files, tmp_path):
    (tmp_path / "t.json").write_text(
        '{"version": 1, "classes": [{"name": "cat", "conf": 0.85}, {"name": "dog", "conf": null}]}'
    )
    figures = run("evaluate", *files, "--json", "--thresholds", tmp_path / "t.json", "--conf", 0.55).json
    assert [(row["conf"], row["fp"]) for row in figures["classes"]] == [(0.85, 0), (0.55, 1)]


def two_models(folder, name="part"):
    """40 images of one object. The old model finds the first 10, and the new one the last 35."""
    objects = [obj(spaced(0), i) for i in range(40)]
    truth, old = saved(
        dataset(objects, [det(spaced(0), 0.9, i) for i in range(10)], classes=[name]), folder, "old.json"
    )
    return (
        truth,
        old,
        saved(
            dataset(objects, [det(spaced(0), 0.9, i) for i in range(5, 40)], classes=[name]),
            folder,
            "new.json",
        )[1],
    )


def test_compare(run, tmp_path):
    paths = two_models(tmp_path)
    result = run("compare", *paths, "--json", "--resamples", 200, "--csv", tmp_path / "out").json
    delta = result["delta"]["map50_95"]
    assert delta["value"] == pytest.approx((88 - 26) / 101)
    assert 0 < delta["low"] < delta["value"] < delta["high"]
    assert result["objects"] == {"both": 5, "only_a": 5, "only_b": 30, "neither": 0}
    assert result["b"] == run("evaluate", paths[0], paths[2], "--json").json
    assert read_csv(tmp_path / "out/comparison_classes.csv")[0]["tp_delta"] == "25"
    gated = run(
        "compare", paths[0], paths[2], paths[1], "--resamples", 200, "--require", "delta.map50_95.high>=0"
    )
    assert (gated.status, "old is worse than new" in gated.out) == (1, True)


def test_a_model_compared_with_itself(run, tmp_path):
    truth, predictions = saved(awkward(3), tmp_path)
    result = run("compare", truth, predictions, predictions, "--json", "--resamples", 50).json
    assert {(delta["value"], delta["low"], delta["high"]) for delta in result["delta"].values()} == {
        (0, 0, 0)
    }


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_html_report_keeps_names_as_text(run, tmp_path):
    name = '"><script>alert(1)</script>猫'
    run("compare", *two_models(tmp_path, name), "--resamples", 50, "--html", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    for expected in (name, "35 of 40", "new is better than old", "87.5%", "old.json"):
        assert expected in page.text


def test_the_html_report_holds_its_own_pictures(run, public, tmp_path, reference):
    reference("cv2")
    folder = public / "cartucho-map"
    run("evaluate", folder / "ground-truth", folder / "detection-results", "--html", tmp_path / "report.html")
    links = Page(tmp_path / "report.html").links
    assert {link[:23] for link in links} == {"data:image/jpeg;base64,"}
    assert len(links) > 16  # the eight worst errors of each outcome, and the findings' crops


@pytest.mark.parametrize("equal_in", ["precision", "false-alarms"])
def test_levelling_favours_neither_model(run, tmp_path, equal_in):
    # At the confidence given only the first prediction counts, though the second would cost nothing.
    truth, predictions = saved(ranked("TTF", 4), tmp_path)
    result = run(
        "compare", truth, predictions, predictions, "--conf", 0.9, "--equal", equal_in, "--json"
    ).json
    assert (result["a"]["tp"], result["b"]["tp"], result["equal"]["reached"]) == (2, 2, True)


def test_a_bar_that_cannot_be_reached_is_reported(run, tmp_path):
    paths = (*saved(ranked("T", 2), tmp_path, "a.json"), saved(ranked("FT", 2), tmp_path, "b.json")[1])
    assert "No confidence of b gives equal precision" in run("compare", *paths, "--equal", "precision").out


def folder(path, **files):
    path.mkdir()
    for stem, text in files.items():
        (path / f"{stem}.txt").write_text(text)
    return path


def test_two_models_may_spell_their_extra_images_and_classes_differently(run, tmp_path):
    truth = folder(tmp_path / "gt", a="cat 50 50 10 10", b="cat 50 50 10 10")
    rows = folder(tmp_path / "one", a="cat 0.9 50 50 10 10", z="Dog 0.8 90 90 10 10")
    (table := tmp_path / "two.csv").write_text(
        "image,class,score,left,top,width,height\na.jpg,cat,0.9,50,50,10,10\nz.jpg,dog,0.8,90,90,10,10"
    )
    result = run("compare", truth, rows, table, "--json").json
    assert (
        result["a"]["fp"],
        result["a"]["images"],
        result["changes"]["new"],
        result["changes"]["gone"],
    ) == (1, 3, {}, {})


def test_one_model_may_supply_the_sizes_for_both(run, tmp_path):
    truth = folder(tmp_path / "labels", a="0 0.5 0.5 0.2 0.2")
    fractions = folder(tmp_path / "one", a="0 0.5 0.5 0.2 0.2 0.9")
    (table := tmp_path / "two.csv").write_text(
        "filename,width,height,class,score,xmin,ymin,xmax,ymax\na.jpg,200,100,0,0.9,80,40,120,60"
    )
    result = run("compare", truth, fractions, table, "--json").json
    assert [result[side]["coco"]["APs"] for side in "ab"] == [1, 1]


@pytest.mark.parametrize(("iou", "times"), [(0.5, 0), (0.6, 1)])
def test_the_terminal_gives_the_ap_at_the_chosen_iou_unless_it_repeats_another(run, tmp_path, iou, times):
    truth, old, new = two_models(tmp_path)
    for word, command in (("AP", "evaluate"), ("mAP", "protocols")):
        heading = next(
            line for line in run(command, truth, old, "--iou", iou).out.splitlines() if "TP" in line
        )
        assert heading.split().count(word) == times
    lines = run("compare", truth, old, new, "--resamples", 20, "--iou", iou).out.splitlines()
    assert sum(line.startswith("mAP ") for line in lines) == times

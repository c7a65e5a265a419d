"""NMS on the command line, in Python's commands, and in saved thresholds."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import reviewer
from tests.builders import dataset, det, doubled, obj, read_csv, saved

HERE = Path(__file__).parent


@pytest.fixture
def files(tmp_path):
    return saved(doubled(), tmp_path / "in")


def applied(figures):
    return figures["nms"], figures["nms_any_class"], figures["suppressed"]


@pytest.mark.parametrize(
    ("options", "nms", "counts"),
    [
        ((), (None, False, 0), (3, 2, 0)),
        (("--nms", "off"), (None, False, 0), (3, 2, 0)),
        (("--nms", 0.8), (0.8, False, 0), (3, 2, 0)),
        (("--nms", 0.7), (0.7, False, 1), (3, 1, 0)),
        (("--nms", 0.7, "--nms-any-class"), (0.7, True, 2), (3, 0, 0)),
        (("--nms", 0.3), (0.3, False, 2), (2, 1, 1)),
    ],
)
def test_evaluate_says_what_was_applied(run, files, options, nms, counts):
    figures = run("evaluate", *files, *options, "--json").json
    assert (applied(figures), figures["predictions"]) == (nms, 5)
    assert (figures["tp"], figures["fp"], figures["fn"]) == counts


@pytest.mark.parametrize("command", ["evaluate", "thresholds", "protocols", "compare", "rank", "anchors"])
def test_every_command_that_matches_takes_it(run, files, command):
    more = {"compare": files[1:], "anchors": ["--image-size", "800x200", "--shapes", 0]}.get(command, [])
    done = run(command, *files, *more, "--nms", 0.7, "--nms-any-class")
    assert done.status == 0
    assert "NMS across classes, above IoU 0.7, suppressed 2 of 5 predictions." in done.err


def test_a_ranking_counts_what_each_model_loses(run, files, tmp_path):
    data = doubled()
    _, clean = saved(replace(data, predictions=data.predictions.take([0, 3])), tmp_path / "in", "clean.json")
    figures = run("rank", files[0], clean, files[1], "--nms", 0.7, "--json").json
    assert figures["nms"] == 0.7
    assert [(row["name"], row["suppressed"]) for row in figures["models"]] == [
        ("predictions", 1),
        ("clean", 0),
    ]


def test_every_protocol_is_given_the_same_predictions(run, files):
    """With VOC's extra pixel, the repeat would overlap by 81/101."""
    assert {row["fp"] for row in run("protocols", *files, "--nms", 0.8, "--json").json["protocols"]} == {2}


def test_reports_name_the_setting_and_the_box_that_suppressed(files, tmp_path):
    result = reviewer.evaluate(*files, nms=0.3, html=tmp_path / "report.html")
    assert "NMS 0.30 by class" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(result.suppressed["why"]) == [
        "suppressed by cat 0.90, overlap 0.80",
        "suppressed by cat 0.70, overlap 0.43",
    ]
    assert result.explained["why"][-1] == "its prediction was suppressed by cat 0.70, overlap 0.43"


@pytest.mark.parametrize("options", [("--nms", 0), ("--nms", 45), ("--nms", "nan"), ("--nms-any-class",)])
def test_a_bad_setting_is_refused(run, files, options):
    done = run("evaluate", *files, *options)
    assert (done.status, "--nms" in done.err) == (2, True)


def test_nothing_of_it_is_imported_while_it_is_off(files):
    script = "import sys, reviewer; reviewer.evaluate(*sys.argv[1:]).to_dict(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, *files], text=True, cwd=HERE.parents[1])
    assert ("reviewer.metrics.evaluation" in loaded, ".nms" in loaded) == (True, False)


@pytest.mark.parametrize("name", ["saved.json", "saved.csv"])
def test_saved_thresholds_carry_it_unless_another_is_given(run, files, tmp_path, name):
    run("thresholds", *files, "--nms", 0.7, "--nms-any-class", "--save", path := tmp_path / name)

    def used(*options):
        return applied(run("evaluate", *files, "--thresholds", path, *options, "--json").json)

    assert [used(), used("--nms", 0.3), used("--nms", "off")] == [
        (0.7, True, 2),
        (0.3, False, 2),
        (None, False, 0),
    ]


def test_a_result_carries_it_as_its_file_does(files):
    chosen = reviewer.thresholds(*files, nms=0.7, nms_any_class=True, resamples=0)
    assert applied(reviewer.evaluate(*files, thresholds=chosen).to_dict()) == (0.7, True, 2)


def test_only_a_file_with_nms_is_closed_to_programs_that_would_overlook_it(run, files, tmp_path):
    for options, version in ((), 1), (("--nms", 0.7), 2):
        assert run("thresholds", *files, *options, "--json", "--csv", tmp_path).json["version"] == version
        assert ("conf" in read_csv(tmp_path / "thresholds.csv")[0]) == (version == 1)


@pytest.mark.parametrize(("version", "nms", "fp"), [(1, (None, False, 0), 1), (2, (0.7, True, 2), 0)])
def test_each_stored_version_opens(run, files, version, nms, fp):
    figures = run("evaluate", *files, "--thresholds", HERE / f"thresholds-{version}.json", "--json").json
    assert (applied(figures), figures["classes"][0]["conf"], figures["classes"][0]["fp"]) == (nms, 0.6, fp)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.json", json.dumps({"nms": 70, "classes": [{"name": "cat", "conf": 0.5}]}), "from 0.05 to 1"),
        ("t.json", json.dumps({"nms": "high", "classes": []}), "nms"),
        ("t.csv", "name,conf,nms\ncat,0.5,0.6\ndog,0.5,0.7\n", "one setting for all classes"),
        ("t.csv", "name,conf,nms,nms_any_class\ncat,0.5,0.6,maybe\n", "line 2"),
    ],
)
def test_a_bad_setting_in_a_file_is_refused(run, files, tmp_path, name, text, cause):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    done = run("evaluate", *files, "--thresholds", path)
    assert (done.status, name in done.err, cause in done.err) == (2, True, True)


def test_the_mildest_of_the_best_settings_is_suggested_and_saved(run, files, tmp_path):
    """The repeat overlaps by 0.8 and the dog by 0.9, and the two cats by 3/7."""
    figures = run("thresholds", *files, "--tune-nms", "--json", "--save", tmp_path / "t.json").json
    swept = figures["nms_sweep"]
    assert (applied(figures), figures["overall"]["f1"]) == ((0.75, True, 2), 1)
    assert swept["no_effect_from"] == {"by_class": 0.8, "any_class": 0.9}
    tried = {(row["nms"], row["nms_any_class"]): (row["f1"], row["map"]) for row in swept["settings"]}
    assert tried[None, False] == tried[0.8, False] == pytest.approx((6 / 8, (34 + 67 * 3 / 4) / 101))
    assert tried[0.45, False] == pytest.approx((6 / 7, 1))
    assert tried[0.4, True] == pytest.approx((4 / 5, 67 / 101))
    assert applied(run("evaluate", *files, "--thresholds", tmp_path / "t.json", "--json").json)[0] == 0.75
    text = run("thresholds", *files, "--tune-nms").out
    assert "Use NMS 0.75 across classes: F1 goes from 75.0% to 100.0%" in text
    assert "By class, it changes nothing from 0.80 up." in text
    upper, lower, _, off = text.lstrip("\n").splitlines()[:4]
    assert upper.index("By class:") + len("By class:") == lower.index("suppressed") + len("suppressed")
    assert (lower[:3], off[:3], len(lower)) == ("NMS", "off", len(off))


def test_a_setting_that_puts_the_goal_out_of_reach_is_not_suggested():
    """Ten repeats go only under IoU 0.3, and so does the second of two cats that overlap by 3/7."""
    places = [(200 * i, 0, 100, 100) for i in range(10)]
    objects = [obj(box) for box in (*places, (40, 0, 100, 100))]
    found = [det(box, 0.9 - i / 100) for i, box in enumerate(places)] + [det((40, 0, 100, 100), 0.5)]
    found += [det((x, 70, 100, 30), 0.895 - i / 100) for i, (x, *_) in enumerate(places)]
    data = dataset(objects, found)
    assert reviewer.thresholds(data, tune_nms=True, resamples=0).nms == 0.25
    kept_off = reviewer.thresholds(data, tune_nms=True, min_recall=1, resamples=0)
    assert (kept_off.nms, kept_off.reachable, len(kept_off.nms_sweep["nms"])) == (None, True, 39)
    assert str(kept_off).startswith("Leave NMS off")


def test_a_setting_is_either_given_or_tuned(run, files):
    assert "only one of --tune-nms, --nms" in run("thresholds", *files, "--tune-nms", "--nms", 0.5).err

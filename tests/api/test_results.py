"""The commands as Python functions, and what their results can do."""

import json
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import reviewer
from tests.builders import awkward, dataset, det, obj, one_of_each_error, ranked, read_csv, saved, spaced
from tests.references import pycocotools


@pytest.fixture
def three_files(tmp_path):
    """A truth, a model, and that model without its first ten predictions."""
    truth, old = saved(awkward(3), tmp_path / "in", "old.json")
    new = old.with_name("new.json")
    new.write_text(json.dumps(json.loads(old.read_text())[10:]))
    return truth, old, new


CALLS = [
    ("evaluate", 2, {}),
    ("evaluate", 2, {"iou": 0.3, "conf": 0.6, "protocol": "voc", "max_dets": 2, "sizes": "20,40"}),
    ("thresholds", 2, {"min_recall": 0.3, "resamples": 20, "seed": 4}),
    ("compare", 3, {"equal": "precision", "resamples": 20}),
    ("protocols", 2, {"iou": 0.75}),
    ("anchors", 2, {"preset": "ssd300", "image_size": "640x480", "shapes": 2}),
]


def function(command):
    return getattr(reviewer, "anchor_coverage" if command == "anchors" else command)


def flags(keywords):
    return [word for name, value in keywords.items() for word in (f"--{name.replace('_', '-')}", value)]


@pytest.mark.parametrize(("command", "count", "keywords"), CALLS)
def test_a_result_is_the_commands_json_from_paths_or_data(run, three_files, command, count, keywords):
    truth, *models = paths = three_files[:count]
    printed = run(command, *paths, *flags(keywords), "--json").json
    loaded = [reviewer.load(truth, model) for model in models]
    assert function(command)(*map(str, paths), **keywords).to_dict() == printed
    assert function(command)(*loaded, **keywords).to_dict() == printed


@pytest.mark.parametrize(("command", "count", "keywords"), CALLS)
def test_every_table_is_a_data_frame_and_every_result_shows(three_files, command, count, keywords):
    result = function(command)(*three_files[:count], **keywords)
    values = {name: getattr(result, name) for name in dir(result) if not name.startswith("_")}
    tables = [value for value in values.values() if hasattr(value, "rows") and isinstance(value, dict)]
    assert tables
    for table in tables:
        assert pd.DataFrame(table).shape == (len(table.rows()), len(table))
    assert "<table>" in result._repr_html_()
    assert str(result) in repr(result)


def test_the_figures_of_an_evaluation():
    result = reviewer.evaluate(one_of_each_error())
    assert (result.tp, result.fp, result.fn, result.recall) == (2, 5, 5, 2 / 7)
    assert result.errors["fp"]["duplicate"] == 1
    assert pd.DataFrame(result.classes).set_index("name")["fp"].to_dict() == {"cat": 3, "dog": 2}
    assert pd.DataFrame(result.boxes)["outcome"].value_counts().to_dict() == {"TP": 2, "FP": 5, "FN": 5}
    assert result.classes.rows()[1]["recall"] is None
    assert "finds 2 of 7 objects, with 5 false positives" in str(result)


def test_the_coco_figures_are_pycocotools():
    data = awkward(1)
    expected = [None if value < 0 else value for value in pycocotools(data).stats]
    assert list(reviewer.evaluate(data).coco.values()) == pytest.approx(expected, abs=1e-9)


def test_the_tables_are_the_csv_report(three_files, tmp_path):
    result = reviewer.evaluate(*three_files[:2], csv=tmp_path / "out")
    for name in ("classes", "images", "boxes", "pr_curves", "confusion", "slices"):
        written, table = read_csv(tmp_path / "out" / f"{name}.csv"), getattr(result, name)
        first = next(iter(table))
        assert (list(written[0]), [row[first] for row in written]) == (list(table), table[first])


def test_changing_what_is_returned_changes_no_result():
    result = reviewer.evaluate(one_of_each_error())
    result.classes["tp"][:] = 99
    result.to_dict()["classes"][0]["tp"] = 99
    assert (result.classes["tp"][0], result.to_dict()["classes"][0]["tp"]) == (2, 2)


def test_thresholds_lead_back_into_an_evaluation(tmp_path):
    data = ranked("TTFTF", 4)  # scores fall from 0.9 by 0.001
    chosen = reviewer.thresholds(data, min_recall=0.75, save=tmp_path / "chosen.json")
    assert (chosen.conf, chosen.precision, chosen.reachable) == (0.897, 0.75, True)
    chosen.save(tmp_path / "chosen.csv")
    for thresholds in (
        chosen,
        pd.Series(chosen.by_class),
        tmp_path / "chosen.json",
        str(tmp_path / "chosen.csv"),
    ):
        result = reviewer.evaluate(data, thresholds=thresholds)
        assert (result.tp, result.fp) == (3, 1)


def test_a_comparison_of_arrays():
    truth = [{"boxes": [[0, 0, 10, 10]], "labels": [0]}] * 40

    def finding(images):
        nothing = {"boxes": [], "labels": [], "scores": []}
        return reviewer.from_arrays(
            truth, [truth[0] | {"scores": [0.9]} if i in images else nothing for i in range(40)]
        )

    result = reviewer.compare(finding(range(10)), finding(range(5, 40)))
    assert (result.verdict, result.a.tp, result.b.tp) == ("better", 10, 35)
    assert result.objects == {"both": 5, "only_a": 5, "only_b": 30, "neither": 0}
    assert result.changed_boxes("lost")["image"] == ["0", "1", "2", "3", "4"]
    assert result.delta["recall"].value == pytest.approx(25 / 40)


def test_models_may_list_the_images_in_different_orders():
    truth = [{"boxes": [[0, 0, side, side]], "labels": [0]} for side in (10, 50)]
    found = [truth[0] | {"scores": [0.9]}, {}]
    a = reviewer.from_arrays(truth, found, images=["a.jpg", "b.jpg"])
    b = reviewer.from_arrays(truth[::-1], found[::-1], images=["b.jpg", "a.jpg"])
    assert reviewer.compare(a, b).objects == {"both": 1, "only_a": 0, "only_b": 0, "neither": 1}


def test_numpy_scalars_are_numbers_like_any_other(files, tmp_path):
    options = {"iou": np.float32(0.5), "max_dets": np.int64(9)}
    assert reviewer.evaluate(*files, conf=np.float32(0.25), **options).to_dict()["tp"] == 2
    assert (
        reviewer.thresholds(*files, min_recall=np.float32(0.25), **options).to_dict()["goal"]["value"] == 0.25
    )
    path = tmp_path / "a.review"
    reviewer.open_project(*files, review=path, thresholds={"cat": np.float32(0.875)}, **options).review.check(
        0
    )
    assert reviewer.open_project(path).setup.max_dets == 9


def test_a_resumed_project_has_the_reviews_confidence_for_each_class(files, tmp_path):
    reviewer.open_project(*files, review=tmp_path / "a.review", thresholds={"cat": 0.92}).review.check(0)
    project = reviewer.open_project(tmp_path / "a.review")
    assert (project.point().tp, project.review.point.tp) == (1, 1)


def test_a_note_on_the_thresholds_reaches_every_report(files, tmp_path):
    result = reviewer.evaluate(*files, thresholds={"cat": 0.5, "dgo": 0.5}, html=tmp_path / "a.html")
    assert "unknown-thresholds" in [note["code"] for note in result.to_dict()["notes"]]
    assert "dgo" in (tmp_path / "a.html").read_text("utf-8")


def test_errors_in_sentences_and_scores_in_bins():
    result = reviewer.evaluate(one_of_each_error())
    why = {(row["outcome"], row["reason"]): row["why"] for row in result.explained.rows()}
    assert (len(why), why["FP", "localization"]) == (10, "overlap 0.46; needs 0.50")
    assert result.reliability.rows()[-1] == pytest.approx({"count": 2, "score": 0.925, "precision": 1})


def test_requirements():
    result = reviewer.evaluate(one_of_each_error(), require=["tp>=2", "cat:recall>=50%"])
    assert [line.split(" is not met")[0] for line in result.unmet] == ["cat:recall>=50%"]
    assert (result.check("fn==5"), len(result.check("fn<5"))) == ([], 1)


def test_no_report_is_written_over_an_input(files):
    before, result = files[0].read_bytes(), reviewer.evaluate(*files)
    with pytest.raises(reviewer.InputError) as refusal:
        result.write_html(files[0])
    assert (refusal.value.code, files[0].read_bytes()) == ("is-an-input", before)


def test_a_notebook_shows_names_as_text():
    name = "<script>$x$</script>"
    data = dataset([obj(spaced(0))], [det(spaced(0), 0.9)], classes=[name])
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(reviewer.evaluate(data)._repr_html_())
    assert ("script" in tags, name in texts) == (False, True)


def test_progress_is_reported_and_can_stop_the_work(three_files):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reviewer.compare(*three_files, progress=stop)


def test_the_application_needs_no_qt(three_files):
    script = (
        "import sys, reviewer; reviewer.compare(*sys.argv[1:], resamples=2).to_dict();"
        "reviewer.open_project(*sys.argv[1:]).review.suspects();"
        "assert not {'PySide6', 'cv2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *three_files], check=True)


def test_every_public_name_resolves():
    assert {"evaluate", "load", "show", "Evaluation"} <= set(dir(reviewer))
    assert all(getattr(reviewer, name).__name__ == name for name in reviewer.__all__)

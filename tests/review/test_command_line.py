"""`--verdicts` and `--fixed-labels`. The counts are worked out by hand from `pets`."""

import csv
import json

import pytest

import reviewer
from reviewer.cli import main
from reviewer.core.setup import Setup
from reviewer.reports.csv_files import write_tables
from reviewer.reports.verdicts import verdict_table
from reviewer.review.judging.review import Review
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile
from reviewer.review.storage.verdict_files import read_verdicts
from reviewer.review.verdicts import BoxKey, Entry
from tests.review import pets as p

# By the outcome and left edge of a row of boxes.csv.
MARKS = {
    ("a.jpg", "FP", 200): "wrong_class",
    ("a.jpg", "FN", 400): "Bad box",
    ("b.jpg", "FP", 200): "missing_label",
    ("b.jpg", "FN", 600): "not_an_object",
    ("b.jpg", "FN", 0): "not_an_object",
    ("b.jpg", "FP", 400): "model_error",
}


@pytest.fixture
def files(tmp_path):
    return p.write_coco(tmp_path / "in")


@pytest.fixture
def evaluate(files, capsys):
    def run(*options, gt=files[0], status=0):
        assert main(["evaluate", str(gt), str(files[1]), "--json", *map(str, options)]) == status
        said = capsys.readouterr()
        return said.err if status else json.loads(said.out)

    return run


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def marked(evaluate, tmp_path):
    """Fills in the verdict column of boxes.csv, as someone would in a spreadsheet."""
    evaluate("--csv", tmp_path / "report")
    rows = rows_of(tmp_path / "report/boxes.csv")

    def mark(marks, name="marked.csv", delimiter=","):
        with (tmp_path / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            for row in rows:
                assert row["verdict"] == ""
                writer.writerow(
                    row | {"verdict": marks.get((row["image"], row["outcome"], float(row["x"])), "")}
                )
        return tmp_path / name

    return mark


def counts(figures):
    return figures["tp"], figures["fp"], figures["fn"]


def notes(figures):
    return [note for note in figures["notes"] if note["code"].startswith("verdicts")]


def test_marked_boxes_give_reviewed_figures_and_labels_that_agree(evaluate, marked, tmp_path):
    figures = evaluate("--verdicts", marked(MARKS, delimiter=";"), "--fixed-labels", tmp_path / "fixed")
    reviewed = figures["reviewed"]
    assert (counts(figures), counts(reviewed), reviewed["map"]) == ((2, 4, 4), (5, 1, 0), 1)
    again = evaluate(gt=tmp_path / "fixed/gt.json")
    for name in ("tp", "fp", "fn", "map50_95", "coco", "classes", "errors"):
        assert again[name] == reviewed[name]


def test_both_halves_of_an_error_may_be_marked(evaluate, marked):
    both = MARKS | {("a.jpg", "FN", 200): "wrong_class", ("a.jpg", "FP", 400): "bad_box"}
    figures = evaluate("--verdicts", marked(both), "--conf", 0.5)
    assert (counts(figures["reviewed"]), notes(figures)) == ((5, 0, 0), [])


def test_boxes_csv_carries_the_verdicts_on(evaluate, marked, tmp_path):
    evaluate("--verdicts", marked(MARKS), "--csv", tmp_path / "second")
    written = {
        (row["image"], row["outcome"], float(row["x"])): row["verdict"]
        for row in rows_of(tmp_path / "second/boxes.csv")
    }
    assert written.items() >= (MARKS | {("a.jpg", "FN", 400): "bad_box", ("a.jpg", "TP", 0): ""}).items()
    assert counts(evaluate("--verdicts", tmp_path / "second/boxes.csv")["reviewed"]) == (5, 1, 0)


def test_boxes_csv_carries_a_verdict_on_a_match(evaluate, marked, tmp_path):
    evaluate("--verdicts", marked({("a.jpg", "TP", 0): "not_an_object"}), "--csv", tmp_path / "second")
    assert counts(evaluate("--verdicts", tmp_path / "second/boxes.csv")["reviewed"]) == (1, 5, 4)


def test_colleagues_files_are_merged_and_a_conflict_is_not_applied(evaluate, marked):
    theirs = marked({("b.jpg", "FP", 200): "model_error", ("b.jpg", "FP", 400): "model_error"}, "theirs.csv")
    figures = evaluate("--verdicts", marked(MARKS), "--verdicts", theirs)
    assert counts(figures["reviewed"]) == (4, 2, 0)
    (note,) = notes(figures)
    assert note["code"] == "verdicts-conflict"
    assert "cat at 200, 200 in b.jpg: missing label, or model error" in note["message"]


def test_verdicts_on_changed_truth_are_listed(evaluate, marked, tmp_path):
    changed, _ = p.write_coco(tmp_path / "changed", [box for box in p.OBJECTS if box["xywh"][0] != 600])
    figures = evaluate("--verdicts", marked(MARKS), gt=changed)
    assert counts(figures["reviewed"]) == (5, 1, 0)
    assert ["dog at 600, 0 in b.jpg" in note["message"] for note in notes(figures)] == [True]


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({("a.jpg", "FP", 200): "wrong"}, "line 3: 'wrong' is not a verdict"),
        ({("b.jpg", "FN", 600): "wrong_class"}, "fill in fixed_class"),
        ({("a.jpg", "TP", 0): "missing_label"}, "line 2: this has a label already"),
    ],
)
def test_a_verdict_that_makes_no_sense_stops_the_run(evaluate, marked, tmp_path, marks, message):
    assert message in evaluate("--verdicts", marked(marks), "--fixed-labels", tmp_path / "fixed", status=2)
    assert not (tmp_path / "fixed").exists()


def test_the_verdicts_are_never_overwritten(evaluate, marked, tmp_path):
    own = marked(MARKS, "report/boxes.csv")
    assert "never overwritten" in evaluate("--verdicts", own, "--csv", tmp_path / "report", status=2)
    assert "needs the --verdicts" in evaluate("--fixed-labels", tmp_path / "fixed", status=2)


def test_every_entry_survives_a_trip_through_csv(files, tmp_path):
    data = reviewer.load(*files)
    entries = [
        *p.every_fix(data),
        p.on(data, True, p.RIGHT, "bad_box", fixed_box=(1 / 3, 0.1, 99.5, 100.0), fixed_class="=狐"),
        p.on(data, False, p.ON_RIGHT, "", note='=1+1, "quoted"'),
        Entry(BoxKey("a.jpg", "drawn", "bird", (5.0, 6.0, 7.0, 8.0)), "missing_label"),
        Entry(BoxKey("gone.jpg", "object", "cat", (1.0, 2.0, 3.0, 4.0)), "wrong_class", "dog"),
        Entry(BoxKey("a.jpg", "image"), "checked"),
    ]
    write_tables(tmp_path, {"v.csv": verdict_table(Review(data).updated(entries))})
    assert not [cell for row in rows_of(tmp_path / "v.csv") for cell in row.values() if cell.startswith("=")]
    for other in (data, reviewer.load(files[0])):
        assert set(read_verdicts(tmp_path / "v.csv", Review(other))) == set(entries)


def test_a_review_file_serves_as_verdicts_and_in_a_gate(files, tmp_path, capsys):
    ReviewFile(tmp_path / "a.review").write(p.every_fix(reviewer.load(*files)), Bookmark(Setup()))
    options = ["--verdicts", tmp_path / "a.review", "--require", "reviewed.recall>=1"]
    assert main(["evaluate", *map(str, [*files, *options])]) == 0
    printed = capsys.readouterr().out
    assert ["Recall", "33.3%", "100.0%"] in [line.split() for line in printed.splitlines()]
    assert "favour that model" in printed


def test_a_review_that_cannot_be_resumed_gets_one_message(tmp_path, capsys):
    (tmp_path / "bad.review").write_text("not a database")
    ReviewFile(tmp_path / "arrays.review").write([], Bookmark(Setup()))
    for name, message in (("bad", "damaged"), ("arrays", "came from Python")):
        assert main([str(tmp_path / f"{name}.review")]) == 2
        assert message in capsys.readouterr().err


def test_a_class_that_is_typed_another_way_is_no_new_class(evaluate, tmp_path):
    rows = ["b.jpg,Cat,200,200,100,100,missing_label,", "a.jpg,cat,200,0,100,100,wrong_class,DOG."]
    (tmp_path / "v.csv").write_text("\n".join(["image,class,x,y,width,height,verdict,fixed_class", *rows]))
    reviewed = evaluate("--verdicts", tmp_path / "v.csv")["reviewed"]
    assert (counts(reviewed), [each["name"] for each in reviewed["classes"]]) == ((4, 2, 3), p.CLASSES)

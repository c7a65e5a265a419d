"""The corrected labels as a project's truth, and verdicts that are given on them or on drawn boxes."""

import json
import random
from collections import Counter

import numpy as np
import pytest

import reviewer
from reviewer import InputError, Outcome
from reviewer.api.review.applied import apply_verdicts
from tests.builders import awkward, read_csv, saved
from tests.references import pycocotools
from tests.review import pets as p
from tests.review.test_export_real_shapes import GEOMETRY, SETS

CAVEAT = "favour that model"


@pytest.fixture
def files(tmp_path):
    return p.write_coco(tmp_path / "pets")


@pytest.fixture
def project(files, tmp_path):
    return reviewer.open_project(*files, review=tmp_path / "pets.review")


def labels(data):
    """Image, class, box and whether it is ignored, for each object."""
    objects = data.objects
    columns = (objects.image, objects.label, objects.xywh, objects.crowd | objects.difficult)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [(image, data.classes[label], tuple(box), ignored) for image, label, box, ignored in rows]


def on_corrected(project, step, *arguments, shown=None, **options):
    """As the window takes a step while the corrected labels are on show."""
    shown = shown or project.with_corrected_labels()
    with project.review.looking_at(shown.point(), shown.corrections):
        return getattr(project.review, step)(*arguments, **options)


def test_the_corrected_project_is_another_view_of_the_same_review(project):
    project.review.commit(p.every_fix(project.models[0].data))
    fixed = project.with_corrected_labels()
    assert (project.labels_used, p.counts(project.point())) == ("original", (2, 4, 4))
    assert (fixed.labels_used, p.counts(fixed.point())) == ("corrected", (5, 1, 0))
    assert fixed.review is project.review
    assert p.counts(fixed.with_corrected_labels().point()) == (5, 1, 0)
    assert p.counts(fixed.with_original_labels().point()) == (2, 4, 4)

    suppressed = fixed.with_nms(0.5)
    assert (suppressed.labels_used, suppressed.with_original_labels().models[0].nms) == ("corrected", 0.5)
    project.review.undo()
    assert p.counts(fixed.point()) == (5, 1, 0)
    assert p.counts(fixed.with_corrected_labels().point()) == (2, 4, 4)


def test_a_second_correction_builds_on_the_first(project):
    review, box = project.review, (205.0, 0.0, 90.0, 90.0)
    review.judge(("object", p.RIGHT), "not_an_object")  # so that every other label moves up a row
    misnamed = ("object", p.MISNAMED - 1)
    on_corrected(project, "judge", misnamed, "wrong_class")
    on_corrected(project, "judge", misnamed, "bad_box", fixed_box=box)
    on_corrected(project, "judge", misnamed, "model_error")
    on_corrected(project, "note", misnamed, "a puppy")
    assert labels(review.corrected())[0] == (0, "dog", box, False)
    on_corrected(project, "judge", misnamed, "ignore")
    on_corrected(project, "judge", misnamed, "wrong_class", fixed_class="cat")
    assert labels(review.corrected())[0] == (0, "cat", box, True)
    _, entry = review.review.entries.values()
    assert (entry.key.label, entry.key.xywh, entry.note) == ("cat", (200, 0, 100, 100), "a puppy")
    on_corrected(project, "take_back", misnamed)
    assert labels(review.corrected())[0] == (0, "cat", (200, 0, 100, 100), False)


def test_a_verdict_on_a_prediction_reaches_the_label_that_it_now_matches(project):
    review, found = project.review, ("prediction", p.ON_MISNAMED)
    review.judge(("object", p.MISNAMED), "wrong_class")
    on_corrected(project, "judge", found, "model_error")
    on_corrected(project, "judge", found, "bad_box")
    assert labels(review.corrected())[p.MISNAMED] == (0, "dog", (200, 0, 100, 90), False)
    with pytest.raises(InputError, match="has a label already"):
        on_corrected(project, "judge", found, "missing_label")

    review.judge(accepted := ("prediction", p.UNLABELLED), "missing_label")
    on_corrected(project, "judge", accepted, "wrong_class", fixed_class="fox")
    assert labels(review.corrected())[6:] == [(1, "fox", (200, 200, 100, 100), False)]
    on_corrected(project, "judge", ("object", 6), "not_an_object")
    assert len(review.corrected().objects) == 6


def test_a_label_that_has_gone_since_takes_no_fix(project):
    project.review.add("a.jpg", "cat", (600, 200, 50, 50))
    earlier = project.with_corrected_labels()
    for row in (p.LOOSE, 6):
        on_corrected(project, "judge", ("object", row), "not_an_object", shown=earlier)
        with pytest.raises(InputError, match="has been removed"):
            on_corrected(project, "judge", ("object", row), "wrong_class", fixed_class="dog", shown=earlier)
    assert len(project.review.corrected().objects) == 5


def test_a_drawn_box_is_adjusted_reclassed_noted_tagged_and_removed(project):
    review, first, second = project.review, (600, 200, 50, 50), (610, 210, 80, 60)
    review.add("a.jpg", "cat", first)
    (box,) = review.added()["box"]
    review.judge(box, "bad_box", fixed_box=second)
    review.judge(box, "wrong_class", fixed_class="dog")
    review.note(box, "half hidden")
    review.tag(box, "glare")
    (row,) = review.added().rows()
    assert [row[name] for name in ("class", "x", "width", "note", "tags")] == [
        "dog",
        610,
        80,
        "half hidden",
        "glare",
    ]

    review.add("a.jpg", "cat", first)  # where the other one began
    assert labels(review.corrected())[6:] == [(0, "dog", second, False), (0, "cat", first, False)]
    review.judge(box, "not_an_object")
    assert len(review.verdicts().rows()) == 1
    with pytest.raises(InputError, match="not there"):
        review.note(box, "gone")
    review.undo()
    assert row in review.added().rows()


def test_rejecting_a_prediction_keeps_the_box_that_was_drawn_over_it(project):
    project.review.add("b.jpg", "cat", drawn := (200, 200, 100, 140))
    project.review.judge(("prediction", p.UNLABELLED), "model_error")
    assert labels(project.review.corrected())[6:] == [(1, "cat", drawn, False)]


def random_step(rng, project, expected):
    """Changes one label, both in the review and in a plain list."""
    shown = project.with_corrected_labels()
    row = rng.randrange(len(shown.models[0].data.objects))
    image, name, box, ignored = old = labels(shown.models[0].data)[row]
    other, place = rng.choice([each for each in "abcz" if each != name]), (rng.random() * 1e4, 0.0, 9.0, 9.0)
    if rng.random() < 0.2:
        on_corrected(project, "add", image, other, place, shown=shown)
        expected.append((image, other, place, False))
        return
    verdict, fix, new = rng.choice(
        [
            ("wrong_class", {"fixed_class": other}, [(image, other, box, ignored)]),
            ("bad_box", {"fixed_box": place}, [(image, name, place, ignored)]),
            ("ignore", {}, [(image, name, box, True)]),
            ("model_error", {}, [old]),
            ("not_an_object", {}, []),
        ]
    )
    on_corrected(project, "judge", ("object", row), verdict, shown=shown, **fix)
    expected.remove(old)
    expected += new


@pytest.mark.parametrize("seed", [1, 7])
def test_random_verdicts_on_corrected_labels_give_what_a_plain_list_and_pycocotools_do(tmp_path, seed):
    truth, found = saved(awkward(seed, images=5, most=8), tmp_path / "in")
    project, rng = reviewer.open_project(truth, found, review=tmp_path / "a.review"), random.Random(seed)
    expected = labels(project.models[0].data)
    for _ in range(50):
        random_step(rng, project, expected)
        assert Counter(labels(project.review.corrected())) == Counter(expected)
    assert not project.review.review.unfit

    project.review.export_verdicts(tmp_path / "verdicts.csv")
    for kept in ("verdicts.csv", "a.review"):
        again = apply_verdicts(project.models[0], [tmp_path / kept]).corrected()
        assert Counter(labels(again)) == Counter(expected)

    project.review.export_labels(tmp_path / "fixed")
    reopened, fixed = reviewer.load(tmp_path / "fixed/truth.json", found), project.with_corrected_labels()
    official = [-1 if value is None else value for value in fixed.models[0].coco_summary().values()]
    assert official == pytest.approx(pycocotools(reopened).stats, abs=1e-9)
    assert p.counts(fixed.point()) == p.counts(reviewer.Evaluation(reopened).at())


@pytest.mark.parametrize("name", ["segment", "obb", "pose"])
def test_shapes_corrected_twice_are_as_if_the_first_round_were_the_truth(public, tmp_path, name):
    geometry = GEOMETRY.get(name, "keypoints")
    project = reviewer.open_project(*(public / each for each in SETS[name]), geometry=geometry)
    review, point = project.review, project.point()
    matched = np.flatnonzero(point.object_outcome == Outcome.TP)[:12].tolist()
    review.judge([("object", row) for row in matched[:4]], "bad_box", as_suspects=False)
    for row in matched[4:8]:
        review.judge(("object", row), "bad_box", fixed_box=point.data.objects.xywh[row] + (1, 1, -2, -2))
    review.judge(("prediction", int(point.false_positives[0])), "missing_label", as_suspects=False)

    shown = project.with_corrected_labels()
    data = shown.models[0].data
    fresh = reviewer.open_project(data, review=tmp_path / "fresh.review", geometry=geometry).review
    for row in [*matched, len(data.objects) - 1]:
        fix = {"fixed_box": data.objects.xywh[row] + (2, 2, -4, -4)} if row % 2 else {}
        fresh.judge(("object", row), "bad_box", as_suspects=False, **fix)
        on_corrected(project, "judge", ("object", row), "bad_box", shown=shown, as_suspects=False, **fix)
    ours, theirs = project.with_corrected_labels().models[0], fresh.corrected().objects
    rows = np.arange(len(theirs))
    assert ours.data.objects.xywh == pytest.approx(theirs.xywh, abs=0.05)
    assert ours.geometry.pair_iou(theirs, rows, ours.data.objects, rows).min() > 0.97


def without_origin(figures):
    """What is left of a command's JSON when it no longer says where its labels came from."""
    if isinstance(figures, dict):
        return {k: without_origin(v) for k, v in figures.items() if k not in ("labels", "caveat", "notes")}
    return figures


@pytest.mark.parametrize(
    ("command", "table"),
    [("evaluate", "summary"), ("thresholds", "thresholds"), ("rank", "ranking"), ("compare", "comparison")],
)
def test_a_command_with_verdicts_gives_the_figures_of_the_export(
    run, project, files, tmp_path, command, table
):
    project.review.commit(p.every_fix(project.models[0].data))
    project.review.export_labels(tmp_path / "fixed")
    (other := tmp_path / "other.json").write_text(json.dumps(json.loads(files[1].read_text())[1:]))
    models = [files[1], other] if command in ("rank", "compare") else [files[1]]
    words = [*models, "--resamples", 20]
    verdicts = ["--verdicts", project.review.path] + ["--corrected"] * (command == "evaluate")
    exported = run(command, tmp_path / "fixed/gt.json", *words, "--json").json
    figures = run(command, files[0], *words, *verdicts, "--json").json
    assert without_origin(figures) == without_origin(exported)
    assert (figures["labels"], exported["labels"]) == ("corrected", "original")
    assert CAVEAT in figures["caveat"]

    for used, more in ("corrected", verdicts), ("original", []):
        reports = ["--csv", tmp_path / used, "--html", page := tmp_path / f"{used}.html"]
        printed = run(command, files[0], *words, *more, *reports).out
        rows = read_csv(tmp_path / used / f"{table}.csv")
        cells = {row["metric"]: row["value"] for row in rows} if command == "evaluate" else rows[-1]
        assert cells["labels"] == used
        for text in printed, page.read_text(encoding="utf-8"):
            assert f"{used} labels" in text
        for text in printed, page.read_text(encoding="utf-8"), cells.get("caveat", ""):
            assert (CAVEAT in text) == (used == "corrected")


@pytest.mark.parametrize("name", ["chosen.json", "chosen.csv"])
def test_saved_thresholds_name_their_labels_and_still_load(project, files, tmp_path, name):
    project.review.commit(p.every_fix(project.models[0].data))
    reviewer.thresholds(*files, verdicts=project.review.path, resamples=0, save=tmp_path / name)
    assert CAVEAT in (tmp_path / name).read_text(encoding="utf-8")
    # Each class keeps all its right predictions, and the false dog at 0.3 goes.
    assert p.counts(reviewer.evaluate(project.review.corrected(), thresholds=tmp_path / name)) == (5, 0, 0)


def test_corrected_needs_verdicts(run, files):
    result = run("evaluate", *files, "--corrected")
    assert (result.status, "--verdicts" in result.err) == (2, True)

"""`rank`, the price of a goal, and what the report says of both."""

import pytest

import reviewer
from tests.builders import dataset, det, obj, ranked, read_csv, saved, spaced
from tests.cli.test_decisions import Page, two_models


@pytest.fixture
def paths(tmp_path):
    """Four objects. `early` has the better AP, but `steady` finds the last with fewer false alarms."""
    truth, early = saved(ranked("TTT" + "F" * 13 + "T", 4), tmp_path, "early.json")
    return truth, saved(ranked("FFTTTT", 4), tmp_path, "steady.json")[1], early


def test_the_best_for_a_goal_need_not_have_the_best_map(run, paths, tmp_path):
    figures = run("rank", *paths, "--min-recall", 1, "--json", "--csv", tmp_path).json
    rows = [
        [row[key] for key in ("name", "map50", "conf", "precision", "recall")] for row in figures["models"]
    ]
    assert rows == [
        ["early", pytest.approx((76 + 25 * 4 / 17) / 101), 0.884, 4 / 17, 1],
        ["steady", pytest.approx(4 / 6), 0.895, 4 / 6, 1],
    ]
    assert (figures["best"], figures["best_for_goal"]) == ("early", "steady")
    assert [row["price"] for row in read_csv(tmp_path / "ranking.csv")] == [
        "100% recall costs 13 false alarms an image.",
        "",
    ]
    assert "For recall of at least 1, steady is the best" in run("rank", *paths, "--min-recall", 1).out
    assert reviewer.rank(*paths, min_recall=1).to_dict() == figures


@pytest.mark.parametrize(
    ("goal", "best", "recall"),
    [({}, "early", 0.75), ({"min_precision": 0.6}, "steady", 1), ({"max_fp_per_image": 1}, "early", 0.75)],
)
def test_each_goal(paths, goal, best, recall):
    result = reviewer.rank(*paths, **goal)
    assert (result.best_for_goal, result.ranking.goal_row["recall"]) == (best, recall)


def test_a_goal_that_no_model_reaches():
    result = reviewer.rank(ranked("T", 4), ranked("FFFFTT", 4), min_recall=0.9)
    assert "No model gives recall of at least 0.9. The nearest is model 2" in str(result)


@pytest.mark.parametrize(
    ("test", "status"),
    [
        ("precision>0.5", 1),
        ("for_goal.precision>0.5", 0),
        ("models.steady.map50>0.7", 1),
        ("*:recall>=1", 0),
        ("luck>0", 2),
    ],
)
def test_requirements(run, paths, test, status):
    assert run("rank", *paths, "--min-recall", 1, "--require", test).status == status


def test_one_model_and_none(run, paths):
    assert "steady has an mAP50–95 of 0.667" in run("rank", *paths[:2]).out
    assert reviewer.rank(ranked("T", 1)).models["recall"].tolist() == [1]
    with pytest.raises(reviewer.InputError, match="expected a truth and 1 path"):
        reviewer.rank(paths[0])


def test_models_without_scores_or_predictions_come_last(tmp_path):
    objects = [obj(spaced(0), i) for i in range(3)]
    found = [det(spaced(0), 1.0, 0)]
    models = dataset(objects, found, scored=False), dataset(objects, []), dataset(objects, found)
    result = reviewer.rank(*models, html=tmp_path / "a.html")
    assert [(row["name"], row["conf"], row["tp"]) for row in result.to_dict()["models"]] == [
        ("model 3", 1, 1),
        ("model 2", None, 0),
        ("model 1", None, 1),
    ]


def test_a_folder_of_real_runs(run, public):
    folder = public / "deeplabscan"
    figures = run(
        "rank", folder / "data/raw/data.yaml", folder / "runs/detect", "--resamples", 100, "--json"
    ).json
    assert [row["name"] for row in figures["models"]] == ["val3", "val4", "val", "val2"]
    maps = [row["map50_95"] for row in figures["models"]]
    assert maps == pytest.approx([0.467417, 0.448911, 0.422286, 0.410174], abs=1e-6)


@pytest.mark.parametrize(
    ("outcomes", "goal", "price"),
    [
        ("T" + "F" * 7 + "T", {"min_recall": 0.4}, "40% recall costs 7 false alarms an image."),
        ("T" + "F" * 7 + "T", {"min_recall": 0.9}, "40% recall costs 7 false alarms an image."),
        ("TFT", {"min_recall": 0.4}, None),
        ("TFTT", {"min_precision": 0.9}, "90% precision leaves 80% of the objects missed."),
        (
            "TFT",
            {"max_fp_per_image": 0.5},
            "Keeping false alarms to 0.5 an image leaves 80% of the objects missed.",
        ),
    ],
)
def test_a_steep_price_is_put_into_words(outcomes, goal, price):
    result = reviewer.thresholds(ranked(outcomes, 5), resamples=0, **goal)
    assert (result.price, (price or "") in str(result)) == (price, True)


@pytest.mark.parametrize("command", ["thresholds", "rank", "evaluate"])
def test_the_report_carries_the_goal_and_the_classes_that_miss_it(run, tmp_path, command):
    objects = [obj(spaced(0), i, label=i // 9) for i in range(10)]
    paths = saved(
        dataset(objects, [det(spaced(0), 0.9, i) for i in range(9)], classes=["cat", "dog"]), tmp_path
    )
    goal = ["--min-recall", 0.9]
    if command == "evaluate":
        run("thresholds", *paths, *goal, "--resamples", 0, "--save", tmp_path / "t.json")
        goal = ["--thresholds", tmp_path / "t.json"]
    run(command, *paths, *goal, "--html", tmp_path / "a.html")
    text = " ".join(Page(tmp_path / "a.html").text.split())
    assert "recall of at least 0.9" in text
    assert "The goal is missed in 1 of 2 classes: dog." in text
    assert ("All classes together meet it." in text) == (command == "evaluate")
    # Of ten draws, seven or fewer miss the dog's image in 7% of resamples, and six or fewer in 1.3%.
    assert ("dog misses the goal" in text, "Recall90.0% 70.0% to 100.0%" in text) == (True, True)


def test_a_comparisons_report_leads_with_the_ranking(run, tmp_path):
    run("compare", *two_models(tmp_path), "--resamples", 50, "--html", tmp_path / "a.html")
    text = Page(tmp_path / "a.html").text
    assert (
        text.index("★ best")
        < text.index("new has the best mAP50–95, by more than chance")
        < text.index("35 of 40")
    )


def test_equal_recall(run, paths):
    figures = run("compare", *paths, "--equal", "recall", "--json").json
    assert [(figures[side]["tp"], figures[side]["fp"]) for side in "ab"] == [(4, 2), (4, 13)]


@pytest.mark.parametrize(("false_alarms", "doubted"), [(1, True), (12, False)])
def test_a_slight_lead_for_the_goal_is_doubted(false_alarms, doubted):
    """Both find all of 40 objects. The one with the tight boxes has a false alarm in some images."""
    objects = [obj(spaced(0), i) for i in range(40)]
    loose = [det((0, 0, 10, 6), 0.5, i) for i in range(40)]
    tight = [det(spaced(0), 0.5, i) for i in range(40)] + [
        det(spaced(1), 0.9, i) for i in range(false_alarms)
    ]
    result = reviewer.rank(dataset(objects, tight), dataset(objects, loose), min_recall=1, resamples=0)
    assert (result.best, result.best_for_goal) == ("model 1", "model 2")
    assert ("Its lead over model 1 may be chance" in str(result)) == doubted


def test_it_follows_the_geometry(public):
    folder = public / "brain-masks"
    files = folder / "test/_annotations.coco.json", *folder.glob("output/*.json")
    maps = [
        reviewer.rank(*files, geometry=name, resamples=0).models["map50_95"][0] for name in ("mask", "box")
    ]
    assert maps == pytest.approx([0.346895, 0.352546], abs=1e-6)


@pytest.mark.parametrize("resamples", [0, 20])
def test_a_report_can_do_without_intervals(run, tmp_path, resamples):
    run("evaluate", *two_models(tmp_path)[:2], "--resamples", resamples, "--html", tmp_path / "a.html")
    assert ("95% interval" in Page(tmp_path / "a.html").text) == bool(resamples)


def test_one_model_without_a_goal_has_no_ranking(run, paths, tmp_path):
    run("evaluate", *paths[:2], "--resamples", 0, "--html", tmp_path / "a.html")
    text = Page(tmp_path / "a.html").text
    assert ("FP/image" in text, "It gives its best F1 at confidence 0.895" in text) == (False, True)


def test_a_note_on_one_model_names_it(run, tmp_path):
    objects = [obj(spaced(0), i) for i in range(30)]
    whole, cut = (
        [det(spaced(0), 0.9 - i * step, i) for i in range(n)] for n, step in ((30, 0.03), (25, 0.01))
    )
    paths = *saved(dataset(objects, whole), tmp_path), saved(dataset(objects, cut), tmp_path, "cut.json")[1]
    printed = run("rank", *paths, "--resamples", 0, "--html", tmp_path / "a.html").err
    for text in printed, Page(tmp_path / "a.html").text:
        assert "cut: No score is below 0.66" in text


def test_nothing_is_best_without_objects():
    result = reviewer.rank(*[dataset([], [det(spaced(0), 0.9)])] * 2)
    assert (result.best, result.ranking.cells(0)["for_goal"]) == (None, "")

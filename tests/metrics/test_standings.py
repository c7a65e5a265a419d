"""Which of many models is best, and which cannot be told from it."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer.metrics.decisions.comparison import deltas
from reviewer.metrics.decisions.standings import standings, surely_not_best
from reviewer.metrics.evaluation import Evaluation
from tests.builders import dataset, det, obj, spaced


def finding(found, images=40):
    """One object in each image."""
    return Evaluation(
        dataset([obj(spaced(0), i) for i in range(images)], [det(spaced(0), 0.9, i) for i in found])
    )


def test_models_are_ordered_and_told_apart():
    models = [finding(range(10)), finding(range(1, 31)), finding(range(9, 40)), finding(range(9, 40))]
    result = standings(models, 200)
    assert result.order == [2, 3, 1, 0]
    assert [result.standing(i) for i in range(4)] == ["worse", "cannot tell", "best", "cannot tell"]
    # The mAP is nearly a binomial share, of 10 in 40, whose 95% interval is 5 to 16.
    assert result.bounds[:, 0, 0] == pytest.approx([5 / 40, 16 / 40], abs=0.04)


@pytest.mark.parametrize("extra", range(1, 7))
def test_two_models_get_the_verdict_of_a_comparison(extra):
    a, b = models = finding(range(20)), finding(range(20 + extra))
    verdict = deltas(models, (a.at(), b.at()), 200)["map50_95"].verdict
    assert standings(models, 200).standing(0) == {"better": "worse"}.get(verdict, verdict)


def test_the_luck_of_the_best_of_many_is_allowed_for():
    """Twelve equal models. Taken pair by pair, each would be called worse than the best in 16% of trials."""
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 12))
    wronged = [surely_not_best(values, values + noise) for values in rng.normal(size=(150, 12))]
    assert 0.005 < np.mean(wronged) < 0.045


def test_one_image_gives_no_intervals():
    result = standings([finding([], 1), finding([0], 1)])
    assert (result.standing(1), result.standing(0), np.isnan(result.bounds).all()) == ("best", None, True)


def test_one_draw_gives_no_intervals():
    assert np.isnan(standings([finding(range(10))], 1).bounds).all()


def test_an_interval_holds_its_own_figure_though_the_classes_are_rare():
    """A false alarm and then a hit in each of 200 classes: AP 1/2, but 1 in a draw without the alarm."""
    objects = [obj(spaced(0), i, i) for i in range(200)]
    found = [
        det(spaced(0), score, (i + k) % 200, i) for i in range(200) for k, score in enumerate((0.5, 0.9))
    ]
    low, high = standings([Evaluation(dataset(objects, found))], 100).bounds[:, 0, 0]
    assert 0.4 < low < 0.5 < high < 0.6


def test_one_more_find_among_a_thousand_is_not_a_lead():
    """It crosses one of COCO's recall levels, and so gains ten times its share."""
    assert standings([finding(range(499), 1000), finding(range(500), 1000)], 100).standing(0) == "cannot tell"


@pytest.mark.parametrize(("models", "draws"), [(1, 50), (2, 100)])
def test_a_large_set_is_drawn_less_often(models, draws):
    data = dataset([obj(spaced(0), i) for i in range(2)], [det(spaced(1), 0.5)])
    data, totals = replace(data, predictions=data.predictions.take(np.zeros(50_001, int))), {}
    standings([Evaluation(data)] * models, progress=lambda stage, _, total: totals.update({stage: total}))
    assert totals["Resampling images"] == draws

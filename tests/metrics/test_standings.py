"""Which of many models is best, and which cannot be told from it."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer.metrics.decisions.bootstrap import WeightedMap
from reviewer.metrics.decisions.comparison import deltas
from reviewer.metrics.decisions.influence import is_smooth, map_influence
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


def test_the_slopes_of_a_small_case():
    """A hit, a false alarm and a hit, in images of weight a, b and c: AP = (a + c(a+c)/(a+b+c)) / (a+c)."""
    found = [det(spaced(0), 0.9, 0), det(spaced(0), 0.8, 1), det(spaced(0), 0.7, 2)]
    model = Evaluation(dataset([obj(spaced(0), 0), obj(spaced(0), 2)], found))
    assert map_influence(model.matching(0.5)) == pytest.approx([1 / 4 - 1 / 9, -1 / 9, 2 / 9 - 1 / 4])


def test_on_a_large_set_the_slopes_stand_for_resampling():
    rng, images = np.random.default_rng(1), 1000
    objects = [obj(spaced(k), i, (i + k) % 3, crowd=i % 9 == k) for i in range(images) for k in range(2)]
    found = [det(each["xywh"], rng.random() + 0.3, each["image"], each["label"]) for each in objects[300:]]
    found += [det(spaced(5), rng.random(), i // 3, i % 3) for i in range(2000)]
    model = Evaluation(data := dataset(objects, found))
    weights = rng.multinomial(images, np.full(images, 1 / images), 300)
    scored = np.ravel([*map(WeightedMap([model.matching(0.5)]), weights)])
    assert is_smooth(model.scope)
    assert np.corrcoef(scored, weights @ map_influence(model.matching(0.5)))[0, 1] > 0.95
    assert standings([model]).bounds[:, 0, 1] == pytest.approx(np.percentile(scored, [2.5, 97.5]), abs=0.005)
    rare = replace(data.objects, label=np.where(np.arange(len(objects)) == 1, 3, data.objects.label))
    assert not is_smooth(Evaluation(replace(data, objects=rare, classes=[*"abcd"])).scope)

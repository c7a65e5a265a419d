"""Pairs of classes that are taken for each other more often than the model's other slips explain."""

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import LEAST_IMAGES, deviance, tail
from reviewer.health.findings.errors import Errors
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.training import Training

_RISK = 0.05  # of naming any pair when wrong classes are given at random
_MOST = 3
_LEAST_SHARE = 0.05  # of a class's objects
_PRIOR = 100  # where there are few other objects to go by, one in so many is expected to get a wrong class


def confused_pairs(errors: Errors, training: Training) -> tuple[list[Finding], Bools]:
    """With the errors that they account for."""
    true, given = errors.label[errors.mistaken].astype(np.int64), errors.label[errors.mistaking]
    objects, classes = errors.point.classes.objects, len(errors.data.classes)
    claimed = np.zeros(len(errors.boxes), bool)
    if not len(true):
        return [], claimed
    pairs, pair = np.unique(np.minimum(true, given) * classes + np.maximum(true, given), return_inverse=True)
    (a, b), count = np.divmod(pairs, classes), np.bincount(pair)
    cells, in_image = np.unique(
        errors.image[errors.mistaken] * np.int64(len(pairs)) + pair, return_counts=True
    )
    together = (
        np.bincount(cells % len(pairs), in_image**2) / count
    )  # how many an image holds, for a typical one

    # A wrong class may be drawn evenly, or as often as it is labelled. The likelier of the two is expected.
    present = max(int(np.count_nonzero(objects)), 2)
    exposed = sum(
        objects[one]
        * np.maximum(objects[other] / np.maximum(objects.sum() - objects[one], 1), 1 / (present - 1))
        for one, other in ((a, b), (b, a))
    )
    rate = (len(true) - count + 1) / (np.maximum(objects.sum() - exposed, 0) + _PRIOR)
    z = np.sqrt(deviance(count, np.minimum(rate, 1) * exposed, objects[a] + objects[b]) / together)
    from_a = np.bincount(pair, true == a[pair])
    share = np.maximum(from_a / np.maximum(objects[a], 1), (count - from_a) / np.maximum(objects[b], 1))
    z *= (np.bincount(cells % len(pairs)) >= LEAST_IMAGES) & (share >= _LEAST_SHARE)

    risk = _RISK / (present * (present - 1) / 2)
    passed = [each for each in np.argsort(-count, kind="stable").tolist() if tail(z[each]) <= risk]
    findings = []
    for each in passed[:_MOST]:
        which = np.zeros(len(errors.boxes), bool)
        which[errors.mistaken[pair == each]] = which[errors.mistaking[pair == each]] = True
        ways = [(int(from_a[each]), int(a[each])), (int(count[each] - from_a[each]), int(b[each]))]
        findings.append(_finding(errors, which, max(ways), min(ways), training))
        claimed |= which
    return findings, claimed


def _finding(
    errors: Errors, which: Bools, way: tuple[int, int], back: tuple[int, int], training: Training
) -> Finding:
    """Each way is a count of objects and their true class, the commoner first."""
    objects, (true, given) = (
        errors.point.classes.objects,
        (errors.data.classes[each[1]] for each in (way, back)),
    )
    template = "{true} is taken for {given} in {count:,} of {objects:# object|# objects}"
    sentence = Sentence(
        template + (", and the reverse in {back:,} of {others:,}." if back[0] else "."),
        true=true,
        given=given,
        count=way[0],
        objects=int(objects[way[1]]),
        back=back[0],
        others=int(objects[back[1]]),
    )
    remedy = (
        "Check that the two are labelled by one rule, in training too. If people cannot tell them apart, "
    )
    remedy += "join them with {@class_map}."
    if not objects[back[1]]:
        remedy = "No label is of class {given}. If the two names mean one thing, pair them with {@class_map}."
    elif training.is_scarce(way[1]):
        remedy = "Collect more of {true}, which has {trained:# training object|# training objects}. " + remedy
    advice = Sentence(remedy, true=true, given=given, trained=training.count(way[1]))
    names = {"title": f"{true} taken for {given}", "classes": (true, given)}
    return errors.finding("confusion", which, sentence, advice, errors.gain_of(which), **names)

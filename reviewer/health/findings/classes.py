"""The classes that do worse than the slices they are in, their confusions and chance explain."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import LEAST_IMAGES, Trials, tail
from reviewer.health.findings.errors import Errors, Fault
from reviewer.health.findings.faults import WORDING
from reviewer.health.findings.finding import Finding
from reviewer.health.findings.groups import LEAST_GAP, Side, Weakness
from reviewer.health.findings.slices import Blamed, holding_equal
from reviewer.health.findings.training import Training

# The chance of blaming any class for its recall, or for its precision, when none is weak.
_RISK = {True: 0.04, False: 0.01}
_MOST, _MOST_TRIED = 3, 20
_LOOKS_WEAK = 1.645  # a z that would pass if no other class had been tried
_LEAST_UNLABELLED_GAIN = 0.01
_RARE_RISK = 0.05
_RARE_UNDER = (10, 30, 100, 300)  # training objects

_ABSENT = "The training split has none of it. Add some, or check that it has the same name there."
_COLLECT = "Collect and label more of it."
_RELABEL = (
    "It has enough examples, so more of the same may not help. Check that its labels are complete and follow "
    "one rule, and that the training images look like these."
)
_UNKNOWN = "If it has few training examples, collect more. If it has many, check its labels."
_OWN_CONFIDENCE = "Give it a lower confidence threshold of its own."


def unshared_classes(errors: Errors, claimed: Bools) -> tuple[list[Finding], Bools]:
    """Those that only one side has, and the errors that they account for."""
    data, findings, covered = errors.data, [], np.zeros(len(claimed), bool)
    for kind, other_side, template, remedy in (
        (
            "never-predicted",
            data.predictions,
            "The model never predicts {classes:# class|# classes}, with {count:# object|# objects}: "
            "{names:4}.",
            "If it knows them by other names, pair those with {@class_map}. If not, train it on them.",
        ),
        (
            "never-labelled",
            data.objects,
            "{count:# false alarm is|# false alarms are} of {classes:# class|# classes} that no label has: "
            "{names:4}.",
            "Label them if they matter. If not, rename or drop them with {@class_map}.",
        ),
    ):
        which = ~claimed & (np.bincount(other_side.label, minlength=len(data.classes)) == 0)[errors.label]
        # A few false alarms of classes that a small set happens to lack say nothing of their names.
        matters = kind == "never-predicted" or errors.gain_of(which) >= _LEAST_UNLABELLED_GAIN
        if matters and len(np.unique(errors.image[which])) >= LEAST_IMAGES:
            counts = np.bincount(errors.label[which])
            names = [data.classes[each] for each in np.argsort(-counts, kind="stable") if counts[each]]
            sentence = Sentence(template, classes=len(names), count=int(counts.sum()), names=names)
            more = {"title": kind.replace("-", " ").capitalize(), "classes": names}
            findings.append(
                errors.finding(kind, which, sentence, Sentence(remedy), errors.gain_of(which), **more)
            )
            covered |= which
    return findings, covered


def weak_classes(
    errors: Errors, claimed: Bools, slices: Sequence[Sequence[Blamed]], training: Training
) -> tuple[list[Finding], int | None]:
    """Also the class that looks weakest of those that may be so by chance, if any does.

    `slices` are those blamed for recall and for precision. The `claimed` errors have their findings.
    """
    (misses, unsure), (false, _) = (
        _excess(holding_equal(Side.of(errors, is_recall, claimed), blamed))
        for is_recall, blamed in zip((True, False), slices, strict=True)
    )
    findings = [
        _finding(
            Weakness(errors, (errors.label == label) & ~claimed, misses[label], false[label]), label, training
        )
        for label in np.argsort(-(2 * misses + false), kind="stable")[:_MOST].tolist()
        if misses[label] or false[label]
    ]
    unsure[false > 0] = 0
    return findings, int(unsure.argmax()) if unsure.any() else None


def _excess(side: Side) -> tuple[Floats, Floats]:
    """Each class's failures beyond those of the others, where that is no chance; the z where it may be."""
    labels = side.labels
    found = side.excess(labels, len(side.errors.data.classes))
    classes = max(int(np.sum(np.bincount(labels) >= LEAST_IMAGES)), 1)
    risk = _RISK[side.is_recall] / classes
    failures, unsure = np.zeros((2, len(found.z)))
    tried = np.flatnonzero(found.z >= _LOOKS_WEAK)
    is_unlikely = np.array([tail(z) > risk for z in found.z[tried]], bool)
    for label in tried[np.lexsort((-found.failures[tried], is_unlikely))][:_MOST_TRIED].tolist():
        z = side.trials.clustered(labels == label, found.z[label])
        if tail(z) <= risk:
            failures[label] = found.failures[label]
        elif z >= _LOOKS_WEAK and tail(z) * classes < 0.5:  # among many classes, chance gives several
            unsure[label] = z
    return failures, unsure


def _finding(weakness: Weakness, label: int, training: Training) -> Finding:
    errors, trained = weakness.errors, training.count(label)
    counts, name = errors.point.classes, errors.data.classes[label]
    own, rest = counts.pooled(np.array([label])), counts.pooled(np.delete(np.arange(len(counts.tp)), label))
    parts = ["{tp:,} of {objects:,} found ({own.recall:.0%})"] * bool(weakness.misses)
    parts += ["{tp:,} of {predictions:,} predictions right ({own.precision:.0%})"] * bool(
        weakness.false_alarms
    )
    others = ["{recall:.0%}"] * bool(weakness.misses) + ["{precision:.0%}"] * bool(weakness.false_alarms)
    template = (
        "{name}: " + " and ".join(parts) + ", against " + " and ".join(others) + " for the other classes"
    )
    template += "" if trained is None else ", with {trained:# training object|# training objects}"
    sentence = Sentence(
        template + "{mostly}.",
        name=name,
        own=own,
        tp=own.tp,
        objects=own.tp + own.fn,
        predictions=own.tp + own.fp,
        recall=rest.recall or 0,
        precision=rest.precision or 0,
        trained=trained,
        mostly=weakness.mostly,
    )
    remedy = Sentence(" ".join(_remedies(weakness.fault, trained, training.is_scarce(label))))
    return errors.finding(
        "class", weakness.which, sentence, remedy, weakness.gain, title=name, classes=[name]
    )


def _remedies(fault: Fault | None, trained: int | None, is_scarce: bool) -> Iterator[str]:
    if trained == 0:
        yield _ABSENT
        return
    if fault == Fault.LOW_CONFIDENCE:
        yield _OWN_CONFIDENCE
    if is_scarce:
        yield _COLLECT
    if fault is not None and fault not in (Fault.MISSED, Fault.LOW_CONFIDENCE):
        yield WORDING[fault].remedy
    elif not is_scarce:
        yield _UNKNOWN if trained is None else _RELABEL


def rare_classes(errors: Errors, training: Training) -> Finding | None:
    """Classes that are each too small to judge may be weak together. A class is then the cluster."""
    side, counts = Side.of(errors, True), errors.point.classes
    if np.count_nonzero(counts.fn) < LEAST_IMAGES or training.counts is None:
        return None
    labels = side.labels
    trials = Trials(side.trials.failed, labels, side.trials.stratum)
    tests = []
    for limit in _RARE_UNDER:
        inside = training.counts[labels] < limit
        found = trials.excess(inside.astype(int), 2)
        z = trials.clustered(inside, found.z[1]) if found.rate[1] >= LEAST_GAP else 0
        tests.append((z, limit, found.failures[1]))
    z, limit, failures = max(tests)
    if tail(z) > _RARE_RISK / len(tests):
        return None
    is_rare = (training.counts < limit) & (counts.objects > 0)
    rare, rest = (counts.pooled(np.flatnonzero(each)) for each in (is_rare, ~is_rare))
    names = [errors.data.classes[each] for each in np.argsort(-counts.fn, kind="stable") if is_rare[each]]
    weakness = Weakness(errors, is_rare[errors.label], failures, 0)
    sentence = Sentence(
        "The {classes:,} classes with under {limit} training objects have a recall of {rare:.0%}, against "
        "{rest:.0%} for the others.",
        classes=len(names),
        limit=limit,
        rare=rare.recall,
        rest=rest.recall,
    )
    remedy = Sentence("Collect more of {names:3}, or repeat their images in training.", names=names)
    more = {"title": "Rare classes", "classes": names}
    return errors.finding("rare-classes", weakness.which, sentence, remedy, weakness.gain, **more)

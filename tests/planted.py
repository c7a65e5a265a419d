"""Synthetic evaluations with ordinary errors, and at most one planted weakness.

The ordinary errors depend on no slice. They do depend on the image, since each has its own difficulty and
clutter and a few fail almost wholly, and on the class. Classes differ in size and keep to certain cameras,
so a weak class makes innocent slices look weak too.
"""

from dataclasses import dataclass

import numpy as np

from reviewer.core.dataset import Dataset, Images, Objects, Predictions
from reviewer.health.findings.ranking import Context, find_findings
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.slices import slicings

KINDS = ("slice", "class", "confusion", "loose")
# The share of the objects concerned that are missed, misnamed or boxed loosely, besides the ordinary errors.
EFFECTS = {"slice": 0.4, "class": 0.4, "confusion": 0.25, "loose": 0.15}
CLASSES = 8
_CELL, _GRID = 220, 7  # objects lie in cells of their own


@dataclass
class Trial:
    data: Dataset
    columns: dict
    planted: tuple = ()

    def findings(self):
        model = Evaluation(self.data)
        cuts = {title: make() for title, make in slicings(self.data, columns=self.columns).items()}
        return find_findings(model, model.at(explain=True), Context(cuts))

    def names_it(self, finding):
        kind, *names = self.planted
        if kind == "slice":
            return finding.slicing == names[0] and finding.slice.startswith(names[1])
        wanted = "localization" if kind == "loose" else kind
        return finding.kind == wanted and list(finding.classes) == names


def trial(seed, kind=None, effect=None, images=300, correlation=1.0):
    """`correlation` is the deviation of an image's difficulty, in log-odds."""
    rng = np.random.default_rng([seed, (None, *KINDS).index(kind)])
    effect = EFFECTS.get(kind) if effect is None else effect
    camera = rng.integers(6, size=images)
    columns = {
        "lighting": rng.choice(["day", "dusk", "night"], images, p=[0.6, 0.2, 0.2]).tolist(),
        "weather": rng.choice(["dry", "rain"], images, p=[0.75, 0.25]).tolist(),
        "camera": [f"camera {each}" for each in camera],
        "site": [f"site {each}" for each in rng.integers(25, size=images)],
        "speed": [f"{each:.2f}" for each in rng.uniform(0, 50, images)],
    }
    counts = np.minimum(rng.poisson(rng.gamma(1.5, 4, images)), 40)
    image = np.repeat(np.arange(images), counts)
    cell, count = np.arange(len(image)) - np.repeat(np.cumsum(counts) - counts, counts), len(image)

    # Each image has a favourite class, which depends on its camera.
    shares = 1 / np.arange(2, CLASSES + 2)
    shares /= shares.sum()
    favourite = np.array([rng.choice(CLASSES, p=each) for each in rng.dirichlet(shares * 8, 6)[camera]])
    label = np.where(rng.random(count) < 0.5, favourite[image], rng.choice(CLASSES, count, p=shares))
    side = 50 * rng.lognormal(0, 0.3, CLASSES)[label] * rng.lognormal(0, 0.55, count)
    size = np.clip(side[:, None] * rng.lognormal(0, 0.3, (count, 2)), 6, 140)
    xywh = np.column_stack([cell % _GRID * _CELL + 20, cell // _GRID * _CELL + 20, size])

    difficulty = rng.normal(0, correlation, images) + 4 * (rng.random(images) < 0.02)
    odds = -2.4 + difficulty[image] + rng.normal(0, 0.3, CLASSES)[label]
    missed, given = rng.random(count) < 1 / (1 + np.exp(-odds)), label.copy()
    slips = rng.random(count) < 0.02
    given[slips] = (label[slips] + rng.integers(1, CLASSES, slips.sum())) % CLASSES
    loose = rng.random(count) < 0.02 * rng.gamma(2, 0.5, images)[image]

    names, planted = [f"class {each}" for each in range(CLASSES)], (kind,)
    struck, (one, other) = rng.random(count) < (effect or 0), rng.choice(CLASSES, 2, replace=False)
    if kind == "slice":
        options = [
            ("lighting", "night"),
            ("weather", "rain"),
            ("camera", "camera 2"),
            ("object size", "small"),
        ]
        title, name = options[rng.integers(len(options))]
        inside = size.prod(axis=1) < 32**2 if name == "small" else (np.array(columns[title]) == name)[image]
        missed, planted = missed | (struck & inside), (kind, title, name)
    elif kind == "class":
        missed, planted = missed | (struck & (label == one)), (kind, names[one])
    elif kind == "confusion":
        given[struck & (label == one)], planted = other, (kind, names[one], names[other])
    elif kind == "loose":
        loose |= struck

    boxes = xywh + rng.normal(0, 0.04, (count, 4)) * np.tile(size, 2)
    boxes[loose, :2] += rng.uniform(0.25, 0.4, (loose.sum(), 2)) * size[loose]
    score = np.where(missed, rng.uniform(0.01, 0.24, count), 0.25 + 0.75 * rng.beta(3, 1.6, count))
    seen = np.flatnonzero(~missed | (rng.random(count) < 0.4))
    twice = np.flatnonzero(~missed & (rng.random(count) < 0.02))
    # False alarms come in bursts, on the last row of cells, and most score under the confidence.
    strays = np.repeat(np.arange(images), rng.poisson(rng.gamma(1, 2.5, images)))
    places = np.column_stack([rng.uniform(0, 1400, len(strays)), np.full(len(strays), 6 * _CELL + 20)])
    stray_boxes = np.column_stack([places, np.clip(40 * rng.lognormal(0, 0.6, (len(strays), 2)), 6, 140)])
    predictions = Predictions(
        np.concatenate([image[seen], image[twice], strays]).astype(np.int32),
        np.concatenate([given[seen], given[twice], rng.choice(CLASSES, len(strays), p=shares)]).astype(
            np.int32
        ),
        np.vstack([boxes[seen], boxes[twice] + [1, 1, 0, 0], stray_boxes]),
        np.concatenate([score[seen], score[twice] * 0.7, rng.beta(0.7, 4, len(strays))]),
    )
    no = np.zeros(count, bool)
    objects = Objects(image.astype(np.int32), label.astype(np.int32), xywh, size.prod(axis=1), no, no)
    frames = np.full((images, 2), float(_GRID * _CELL))
    pictures = Images(
        [f"{each}.jpg" for each in range(images)], [None] * images, frames, np.zeros(images, bool)
    )
    return Trial(Dataset(pictures, names, objects, predictions), columns, planted)


def found_share(seeds, kind, **settings):
    """Of the trials in which the planted weakness is among the first three findings."""
    trials = (trial(seed, kind, **settings) for seed in seeds)
    return np.mean([any(map(each.names_it, each.findings()[:3])) for each in trials])


def blamed_share(seeds, kind=None, **settings):
    """Of the trials in which any slice is blamed."""
    trials = (trial(seed, kind, **settings) for seed in seeds)
    return np.mean([any(finding.slicing for finding in each.findings()) for each in trials])

"""Fits the detectors' classifiers, on scenes that are seeded apart from the demo's.

Run as `python -m resources.demo_generator.train`.
"""

import numpy as np

from .arrays import Array, Box, iou
from .catalogue import CLASSES
from .detectors import DETECTORS
from .detectors.classifier import Classifier
from .scene import Label, make_scene

TRAINING_SEED = 1000
TRAINING_PICTURES = 60


def _target(box: Box, labels: list[Label]) -> Array:
    """The better a box fits an object, the more it counts as that class and the less as background."""
    overlap, category = max(((iou(box, label.box), label.category_id) for label in labels), default=(0, 0))
    target = np.zeros(len(CLASSES) + 1)
    target[category] = np.clip((overlap - 0.3) / 0.65, 0, 1)
    target[0] = 1 - target.sum()
    return target


def main() -> None:
    examples: dict[str, list[tuple[Array, Array]]] = {detector.name: [] for detector in DETECTORS}
    for number in range(1, TRAINING_PICTURES + 1):
        scene = make_scene(TRAINING_SEED, number)
        objects = [label for label in scene.labels if not label.crowd]
        for detector in DETECTORS:
            examples[detector.name] += [
                (row, _target(region.box, objects)) for region, row in detector.candidates(scene.jpeg)
            ]
    for detector in DETECTORS:
        measurements, targets = map(np.array, zip(*examples[detector.name], strict=True))
        Classifier.fit(measurements, targets, np.random.default_rng(TRAINING_SEED)).save(detector.weights)
        print(f"Fitted the {detector.name} detector on {len(targets)} regions")


if __name__ == "__main__":
    main()

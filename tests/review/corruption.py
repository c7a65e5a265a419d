"""Spoils some labels on purpose, and counts how many of the faults a list of boxes leads to."""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.geometry import iou

FAULTS = ("dropped", "relabelled", "loosened", "duplicated", "invented")


@dataclass
class Spoilt:
    data: Dataset
    kind: np.ndarray  # of each fault, as a position in FAULTS
    of_object: np.ndarray  # for each object, its fault or -1
    lost: list  # (fault, image, box): where a label used to be

    def leads_to(self, is_object, rows):
        """For each box, the fault that looking at it reveals, or -1."""
        found, result = self.data.predictions, np.full(len(rows), -1)
        of_prediction = np.full(len(found), -1)
        for fault, image, box in self.lost:
            near = self.data.predictions_by_image.rows(image)
            of_prediction[near[iou(box[None], found.xywh[near]) >= 0.5]] = fault
        result[is_object], result[~is_object] = (
            self.of_object[rows[is_object]],
            of_prediction[rows[~is_object]],
        )
        return result


def spoil(data, seed, share=0.05):
    """Each kind of fault is as likely as the others, and falls on a label chosen at random."""
    rng, true = np.random.default_rng(seed), data.objects
    counted = np.flatnonzero(~(true.crowd | true.difficult))
    victims = rng.choice(counted, round(share * len(counted)), replace=False)
    kind = rng.integers(len(FAULTS), size=len(victims))
    copied = victims[kind >= FAULTS.index("duplicated")]
    objects = true.concat(true.take(copied))
    kept, of_object, lost = np.ones(len(objects), bool), np.full(len(objects), -1), []
    copies, used = iter(range(len(true), len(objects))), np.unique(true.label)
    for fault, (row, name) in enumerate(zip(victims, np.take(FAULTS, kind), strict=True)):
        box, image = true.xywh[row], true.image[row]
        if name in ("dropped", "relabelled", "loosened"):
            lost.append((fault, image, box))
        if name == "dropped":
            kept[row] = False
        elif name == "relabelled":
            objects.label[row] = rng.choice(used[used != true.label[row]])
        elif name == "loosened":  # to an IoU of 0.35 to 0.6 with the true box
            extra = box[2:] * rng.uniform(0.3, 0.7, 2)
            objects.xywh[row] = *(box[:2] - extra * rng.random(2)), *(box[2:] + extra)
        elif name == "duplicated":
            of_object[row], row = fault, next(copies)
            objects.xywh[row] = box + rng.normal(0, 0.02, 4) * np.tile(box[2:], 2)
        else:
            row = next(copies)
            objects.image[row] = image = rng.integers(len(data.images))
            size = np.minimum(box[2:], data.images.sizes[image])
            objects.xywh[row] = *(rng.random(2) * (data.images.sizes[image] - size)), *size
        of_object[row] = fault
    objects = objects.take(kept)
    return Spoilt(replace(data, objects=objects), kind, of_object[kept], lost)


def found_within(faults, count):
    """How many different faults the first `count` boxes reveal."""
    return len(set(faults[:count].tolist()) - {-1})

"""What the findings about slices and about classes share: the boxes to test, and a group's gain."""

from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.wording import Sentence
from reviewer.health.findings.chance import Excess, Trials
from reviewer.health.findings.errors import Errors, Fault
from reviewer.health.findings.faults import WORDING

LEAST_GAP = 0.05  # in recall or precision. On large data, far smaller gaps are beyond chance


@dataclass(frozen=True, eq=False)
class Side:
    """The matches, then one side's errors: the misses for recall, or the false alarms for precision."""

    errors: Errors
    is_recall: bool
    failures: Bools  # among `errors`
    trials: Trials

    @classmethod
    def of(cls, errors: Errors, is_recall: bool, left_out: Bools | None = None) -> "Side":
        """A false positive that is the other side of a miss is not tested, or the two would count twice."""
        failures = errors.is_miss if is_recall else ~errors.is_miss & ~errors.is_paired
        failures = failures if left_out is None else failures & ~left_out
        matched = errors.point.hits.obj
        image = np.concatenate([errors.data.objects.image[matched], errors.image[failures]])
        failed = np.arange(len(image)) >= len(matched)
        return cls(errors, is_recall, failures, Trials(failed, image, np.zeros(len(image), int)))

    def column(self, of_objects: Ints, of_predictions: Ints) -> Ints:
        """Each trial's value. A match has its object's."""
        of_errors = self.errors.boxes.column(of_objects, of_predictions)
        return np.concatenate([of_objects[self.errors.point.hits.obj], of_errors[self.failures]])

    @property
    def labels(self) -> Ints:
        return self.column(self.errors.data.objects.label, self.errors.data.predictions.label)

    def split_by(self, inside: Bools) -> "Side":
        return Side(self.errors, self.is_recall, self.failures, self.trials.split_by(inside))

    def within_classes(self) -> "Side":
        trials = Trials(self.trials.failed, self.trials.cluster, self.labels)
        return Side(self.errors, self.is_recall, self.failures, trials)

    def excess(self, group: Ints, groups: int) -> Excess:
        found = self.trials.excess(group, groups)
        return Excess(found.rate, found.failures, found.z * (found.rate >= LEAST_GAP))


@dataclass(frozen=True, eq=False)
class Weakness:
    """A group's errors, and how many of them are beyond what like boxes elsewhere have."""

    errors: Errors
    inside: Bools  # among `errors`
    misses: float
    false_alarms: float

    @property
    def which(self) -> Bools:
        """Its errors, on the sides where it is weak."""
        return self.inside & np.where(self.errors.is_miss, self.misses > 0, self.false_alarms > 0)

    @property
    def gain(self) -> float:
        """Finding an object that had a loose or misnamed prediction also ends that false alarm."""
        missed = self.inside & self.errors.is_miss
        paired = np.count_nonzero(self.errors.fault[missed] <= Fault.LOCALIZATION)
        return self.errors.gain(self.misses, self.false_alarms + paired * self.misses / max(missed.sum(), 1))

    @property
    def fault(self) -> Fault | None:
        """Of most errors on its weaker side."""
        return self.errors.main_fault(
            self.inside & (self.errors.is_miss == (self.misses >= self.false_alarms))
        )

    @property
    def mostly(self) -> Sentence | str:
        return "" if self.fault is None else Sentence("; {mostly}", mostly=WORDING[self.fault].mostly)

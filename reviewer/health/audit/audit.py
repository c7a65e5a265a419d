"""An audit of every split of a dataset. Its labels are audited at once, and its pictures when asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import DEFAULT_TRAIN_SIZE
from reviewer.core.splits import Splits
from reviewer.health.audit.classes import ClassCounts
from reviewer.health.audit.distributions import Distribution, distributions
from reviewer.health.audit.findings import (
    FIRST_KINDS,
    AuditFinding,
    class_findings,
    leak_findings,
    problem_findings,
    twin_findings,
)
from reviewer.health.audit.frames import Framed
from reviewer.health.audit.label_problems import box_problems, pairing_problems
from reviewer.health.audit.part import Part
from reviewer.health.audit.pictures import PictureAudit, audit_pictures
from reviewer.health.audit.problems import CHECKS, Problem
from reviewer.health.audit.twins import TwinGroup, images_of, leaked_and_repeated, leaks_into
from reviewer.metrics.choices import check_count

# Notes on reading that an audit's own checks replace, or that speak of evaluating.
_REPLACED_NOTES = (
    "repeated-objects",
    "empty-boxes",
    "outside-picture",
    "labels-without-pictures",
    "missing-pictures",
    "unknown-sizes",
    "split",
)


@dataclass(frozen=True, eq=False)
class Audit:
    """A split is given by its position in `splits`. Each number has a `Part`, with its images or objects.

    Until the pictures are `measured`, there are no duplicates, and no problems with pixels.
    """

    splits: Splits
    train_size: int  # the longer side that pictures are resized to for training
    framed: Sequence[Framed]
    classes: ClassCounts
    distributions: Sequence[Distribution]
    label_problems: Sequence[Problem]
    pictures: PictureAudit | None = None

    def measure(self, progress: Progress = no_progress) -> PictureAudit:
        """The slow half, which is the same at any training size."""
        return audit_pictures(self.splits, self.framed, self.classes, progress)

    @property
    def measured(self) -> bool:
        return self.pictures is not None

    def images(self, split: int | None = None) -> Part:
        return self._everything("Images", False, split)

    def objects(self, split: int | None = None) -> Part:
        return self._everything("Objects", True, split)

    def _everything(self, title: str, of_objects: bool, split: int | None) -> Part:
        each = {i: self.splits[i].data for i in (self.splits.distinct if split is None else [split])}
        masks = {
            i: np.ones(len(data.objects if of_objects else data.images), bool) for i, data in each.items()
        }
        return Part.where(title, self.splits, of_objects, masks).in_split(split)

    @cached_property
    def problems(self) -> list[Problem]:
        """One for each check that was made, whether or not it found anything. The most harmful come first."""
        made = [*self.label_problems, *(self.pictures.problems if self.pictures else ())]
        return sorted(made, key=lambda problem: list(CHECKS).index(problem.kind))

    @property
    def duplicates(self) -> Sequence[TwinGroup]:
        """Those across splits first."""
        return self.pictures.duplicates if self.pictures else ()

    @cached_property
    def _leaked_and_repeated(self) -> tuple[Part, Part]:
        return leaked_and_repeated(self.splits, self.duplicates)

    @property
    def leaked(self) -> Part:
        """The images with a twin in training, and the test images with one in validation."""
        return self._leaked_and_repeated[0]

    @property
    def repeated(self) -> Part:
        """Every other image of a group, apart from its first."""
        return self._leaked_and_repeated[1]

    @cached_property
    def conflicting(self) -> Part:
        """The images of the groups that are labelled differently."""
        twins = [twin for group in self.duplicates if group.labelled_differently for twin in group.members]
        return images_of("Twins labelled differently", self.splits, twins)

    @property
    def checked(self) -> list[Part]:
        """What each check that was made has found, those for duplicates included."""
        twins = [self.leaked] * self.knows_leaks + [self.repeated, self.conflicting] * self.has_pixels
        return twins + [problem.part for problem in self.problems]

    @property
    def has_pixels(self) -> bool:
        """Whether any picture was looked at."""
        return bool(self.pictures and self.pictures.problems)

    @property
    def knows_leaks(self) -> bool:
        """False where none was found only for want of a second split, or of a split's pictures."""
        compared = any(leaks_into(*pair) for pair in combinations(self.splits, 2))
        return len(self.leaked) > 0 or (self.has_pixels and compared and not self._unpictured)

    @cached_property
    def _unpictured(self) -> list[str]:
        each = (self.splits[position] for position in self.splits.distinct)
        return [split.name for split in each if not any(split.data.images.paths)]

    def leaked_in(self, data: Dataset) -> Ints:
        """The leaked images as rows of an evaluated dataset."""
        if (position := self.splits.position_of(data)) is None:
            return np.zeros(0, np.intp)
        own = self.splits[position].data.images.names
        names = {own[row] for row in self.leaked.images(position).tolist()}
        return np.flatnonzero([name in names for name in data.images.names])

    @cached_property
    def findings(self) -> list[AuditFinding]:
        """The most harmful first."""
        found = [
            *leak_findings(self.splits, self.leaked, self.duplicates),
            *twin_findings(self.repeated, self.conflicting, self.duplicates),
            *problem_findings(self.problems, self.train_size),
            *class_findings(self.splits, self.classes),
        ]
        order = {kind: place for place, kind in enumerate(FIRST_KINDS)}
        return sorted(found, key=lambda finding: order.get(finding.kind, len(order)))

    @cached_property
    def notes(self) -> list[Note]:
        """On how the splits were read, and on what could not be checked."""
        each = {self.splits[i].name: list(self._notes_on(i)) for i in self.splits.distinct}
        named = [
            note
            if all(note in others for others in each.values())
            else Note(note.code, "{split}: {note}", split=name, note=note)
            for name, own in each.items()
            for note in own
        ]
        unknown = sum(self.framed[i].unknown_sizes for i in self.splits.distinct)
        template = (
            "The size of {count:# image|# images} is unknown, so boxes there are left out of the plots and "
            "checks that need it."
        )
        sizes = [Note("unknown-sizes", template, count=unknown)] * bool(unknown)
        template = (
            "No pictures were found{where}, so duplicates, leaks and poor pictures cannot be looked for."
        )
        where = f" for {', '.join(self._unpictured)}" if len(self.splits.distinct) > 1 else ""
        pictures = [Note("no-pictures", template, where=where)] * bool(self._unpictured)
        return list(dict.fromkeys([*self.splits.notes, *named, *sizes, *pictures]))

    def _notes_on(self, split: int) -> Iterator[Note]:
        return (note for note in self.splits[split].data.notes if note.code not in _REPLACED_NOTES)


def audit_splits(
    splits: Splits,
    progress: Progress = no_progress,
    *,
    train_size: int = DEFAULT_TRAIN_SIZE,
    pictures: bool = True,
) -> Audit:
    """Without `pictures` it decodes none, and takes little longer than reading the labels did."""
    check_count("train_size", train_size, 1)
    framed = [Framed.of(split.data, progress) for split in splits]
    progress("Checking the labels", 0, 0)
    classes = ClassCounts(splits)
    problems = [*pairing_problems(splits), *box_problems(splits, framed, classes, train_size)]
    audit = Audit(splits, train_size, framed, classes, distributions(splits, framed, train_size), problems)
    return replace(audit, pictures=audit.measure(progress)) if pictures else audit

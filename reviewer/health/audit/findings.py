"""What an audit found, as a short list of sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from reviewer.core.splits import Splits
from reviewer.core.wording import OptionNamer, Sentence, as_keyword
from reviewer.health.audit.classes import ClassCounts
from reviewer.health.audit.label_problems import TINY_PIXELS
from reviewer.health.audit.part import Part
from reviewer.health.audit.problems import CHECKS, Problem
from reviewer.health.audit.twins import TwinGroup, leaks_into
from reviewer.health.findings.finding import Finding
from reviewer.metrics.box_refs import BoxRef

_EXAMPLES = 4
_TO_LEARN = "Collect more. A model needs many objects of a class to learn it."
_TO_MEASURE = "Add some to this split. A class's figures need enough objects to be trusted."
# The kinds that come first. The other checks follow in their own order.
FIRST_KINDS = ("same_split", "leak", "unreadable", "no_picture", "twin_labels", "absent_class", "no_labels")


@dataclass(frozen=True, eq=False, repr=False)
class AuditFinding(Finding):
    """`part` holds all that it is about. `boxes` and `images` are those in `split`, which has the most."""

    part: Part = field(kw_only=True)

    def to_dict(self, name_option: OptionNamer = as_keyword) -> dict[str, Any]:
        """It names a split only if it is about no other."""
        figures = super().to_dict(name_option)
        if np.count_nonzero(self.part.counts) > 1 and self.kind != "absent_class":
            del figures["split"]
        return figures


def _finding(
    kind: str, part: Part, sentence: Sentence, remedy: str, count: int = 0, classes: Sequence[str] = ()
) -> AuditFinding:
    """`count` is by default the part's."""
    position = int(np.argmax(part.counts))
    subset = part.subset(position)
    return AuditFinding(
        kind,
        sentence,
        count or len(part),
        Sentence(remedy),
        boxes=subset.boxes,
        images=subset.images,
        examples=[BoxRef(True, row) for row in subset.boxes.objects[:_EXAMPLES].tolist()],
        title=part.title,
        classes=classes,
        split=part.splits[position].name if len(part) else None,
        part=part,
    )


def _by_split(part: Part) -> str:
    """`: 3 in train, 1 in val`, or nothing for a dataset without splits."""
    counts = [(count, split.name) for count, split in zip(part.counts, part.splits, strict=True) if count]
    if len(part.splits.distinct) == 1:
        return ""
    return (
        f", in {counts[0][1]}"
        if len(counts) == 1
        else ": " + ", ".join(f"{n:,} in {name}" for n, name in counts)
    )


def leak_findings(splits: Splits, leaked: Part, groups: Sequence[TwinGroup]) -> Iterator[AuditFinding]:
    for position, split in enumerate(splits):
        part = leaked.in_split(position)
        if split.same_as:
            template = (
                "{earlier} and {split} are the same files, so figures on {split} say nothing of new pictures."
            )
            sentence = Sentence(template, earlier=split.same_as, split=split.name)
            remedy = "Set some images aside, and name them as a split of their own."
            yield _finding("same_split", part, sentence, remedy, len(split.data.images))
        elif len(part):
            shared = (group for group in groups if any(twin.split == position for twin in group.members))
            met = sorted({twin.split for group in shared for twin in group.members if twin.split < position})
            sentence = Sentence(
                "{count:,} of the {total:# image|# images} in {split} {count:has a twin|have twins} in "
                "{others}, so figures on {split} may flatter a model.",
                count=len(part),
                total=len(split.data.images),
                split=split.name,
                others=" or ".join(splits[other].name for other in met if leaks_into(splits[other], split)),
            )
            yield _finding("leak", part, sentence, "Keep each group of twins in one split.")


def twin_findings(repeated: Part, conflicting: Part, groups: Sequence[TwinGroup]) -> Iterator[AuditFinding]:
    if count := sum(group.labelled_differently for group in groups):
        sentence = Sentence(
            "{count:# group of twins is|# groups of twins are} labelled differently.", count=count
        )
        remedy = "Compare them side by side. One of each is likely to be wrong."
        yield _finding("twin_labels", conflicting, sentence, remedy, count)
    if len(repeated):
        template = "{count:# picture repeats|# pictures repeat} an earlier one{where}."
        remedy = "Repeats weigh more in training and in the figures. Remove any that are not meant."
        yield _finding(
            "repeated", repeated, Sentence(template, count=len(repeated), where=_by_split(repeated)), remedy
        )


def problem_findings(problems: Sequence[Problem], train_size: int) -> Iterator[AuditFinding]:
    for problem in problems:
        if count := len(problem.part):
            check = CHECKS[problem.kind]
            what = Sentence(check.template, count=count, tiny=TINY_PIXELS, train_size=train_size)
            sentence = Sentence("{what}{where}.", what=what, where=_by_split(problem.part))
            yield _finding(problem.kind, problem.part, sentence, check.remedy)


def class_findings(splits: Splits, classes: ClassCounts) -> Iterator[AuditFinding]:
    for position in splits.distinct:
        split, counts = splits[position], classes.objects[:, position]
        remedy = _TO_MEASURE if split.role in ("val", "test") else _TO_LEARN
        if names := list(compress(classes.names, absent := classes.absent[:, position])):
            template = "{count:# class has|# classes have} no objects in {split}: {names:3}."
            sentence = Sentence(template, count=len(names), split=split.name, names=names)
            elsewhere = classes.among(f"Classes absent from {split.name}", absent)
            finding = _finding(
                "absent_class", elsewhere.in_split(position), sentence, remedy, len(names), names
            )
            yield replace(finding, part=elsewhere, title=elsewhere.title, split=split.name)
        if labels := sorted(
            np.flatnonzero(rare := classes.rare[:, position]).tolist(), key=counts.__getitem__
        ):
            sentence = Sentence(
                "{count:# class has|# classes have} few objects{where}: {listed:3}.",
                count=len(labels),
                where=f" in {split.name}" if len(splits.distinct) > 1 else "",
                listed=[f"{classes.names[label]} ({counts[label]:,})" for label in labels],
            )
            part, names = classes.among("Rare classes", rare, position), [classes.names[i] for i in labels]
            yield _finding("rare_class", part, sentence, remedy, len(names), names)
    if names := list(compress(classes.names, classes.unused)):
        template = "{count:# class is named, but has|# classes are named, but have} no objects: {names:3}."
        sentence, none = (
            Sentence(template, count=len(names), names=names),
            Part("Unused classes", splits, True, {}),
        )
        yield _finding(
            "unused_class", none, sentence, "A model cannot learn a class without objects.", len(names), names
        )

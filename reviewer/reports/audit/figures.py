"""The figures of `audit --json`."""

from collections.abc import Iterable
from typing import Any

from reviewer.core.wording import as_flag, counted
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.leak_effect import without_images
from reviewer.health.audit.problems import CHECKS
from reviewer.health.audit.twins import TwinGroup
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.summary import Summary, headline

LEAK_KEYS = ("images", "tp", "fp", "fn", "precision", "recall", "f1", "map50", "map50_95")
LEAK_TITLES = {"all": "All images", "without_leaked": "Without the leaked"}


def audit_sizes(audit: Audit) -> str:
    sizes = f"{counted(len(audit.images()), 'image')}, {counted(len(audit.objects()), 'object')}"
    splits = f" in {len(audit.splits)} splits" if len(audit.splits) > 1 else ""
    return f"{sizes} and {counted(len(audit.classes.names), 'class', 'classes')}{splits}"


def split_rows(audit: Audit) -> list[Summary]:
    return [
        {
            "name": split.name,
            "role": split.role or None,
            "images": len(split.data.images),
            "objects": len(split.data.objects),
            "leaked": leaked if audit.knows_leaks else None,
            "repeated": repeated if audit.has_pixels else None,
            "same_as": split.same_as,
        }
        for split, leaked, repeated in zip(
            audit.splits, audit.leaked.counts, audit.repeated.counts, strict=True
        )
    ]


def twin_counts(audit: Audit) -> dict[str, int | None]:
    """What could not be looked for is None, and so meets no requirement."""
    differing = sum(group.labelled_differently for group in audit.duplicates)
    return {
        "leaked": len(audit.leaked) if audit.knows_leaks else None,
        "repeated": len(audit.repeated) if audit.has_pixels else None,
        "labelled_differently": differing if audit.has_pixels else None,
    }


def audit_figures(audit: Audit) -> Summary:
    names, classes = [split.name for split in audit.splits], audit.classes

    def by_split(values: Iterable[Any]) -> Summary:
        return dict(zip(names, values, strict=True))

    return {
        "train_size": audit.train_size,
        "images": len(audit.images()),
        "objects": len(audit.objects()),
        **twin_counts(audit),
        "splits": split_rows(audit),
        "classes": [
            {
                "name": name,
                "objects": by_split(classes.objects[label].tolist()),
                "images": by_split(classes.images[label].tolist()),
                "rare": [split for split, marked in by_split(classes.rare[label]).items() if marked],
                "absent": [
                    split for split, marked in by_split(classes.objects[label] == 0).items() if marked
                ],
            }
            for label, name in enumerate(classes.names)
        ],
        "distributions": {
            each.key: {"bins": list(each.bins), "counts": by_split(each.counts.tolist())}
            for each in audit.distributions
        },
        "problems": dict.fromkeys(CHECKS) | {problem.kind: len(problem.part) for problem in audit.problems},
        "duplicates": [_group(audit, group) for group in audit.duplicates],
        "findings": [finding.to_dict(as_flag) for finding in audit.findings],
    }


def _group(audit: Audit, group: TwinGroup) -> Summary:
    return {
        "images": [
            {
                "split": audit.splits[twin.split].name,
                "name": audit.splits[twin.split].data.images.names[twin.image],
                "mirrored": twin.mirrored,
                "difference": twin.difference or None,
            }
            for twin in group.members
        ],
        "why": group.why,
        "across_splits": group.across_splits,
        "labelled_differently": group.labelled_differently,
    }


def leak_figures(audit: Audit, evaluation: Evaluation, point: OperatingPoint) -> Summary:
    """A model's figures on `all` its images, and `without_leaked`.

    Those are None where no image is left, or leaks could not be looked for.
    """

    def figures(evaluation: Evaluation, point: OperatingPoint) -> Summary:
        every = headline(evaluation, point) | {"images": len(evaluation.data.images)}
        return {key: every[key] for key in LEAK_KEYS}

    position, leaked = audit.splits.position_of(evaluation.data), audit.leaked_in(evaluation.data)
    rest = without_images(evaluation, point, leaked) if len(leaked) else (evaluation, point)
    return {
        "split": None if position is None else audit.splits[position].name,
        "leaked": len(leaked) if audit.knows_leaks else None,
        "all": figures(evaluation, point),
        "without_leaked": figures(*rest) if rest and audit.knows_leaks else None,
    }


def leak_rows(figures: Summary) -> list[Summary]:
    """What `leak_figures` gives, as a table. It has one row where nothing leaked."""
    keys = ["all", "without_leaked"] if figures["leaked"] and figures["without_leaked"] else ["all"]
    return [{"part": LEAK_TITLES[key], **figures[key]} for key in keys]


def leak_remark(figures: Summary) -> str:
    if figures["leaked"] is None:
        return "Leaks could not be looked for. That needs the training split too, with its pictures."
    if not figures["leaked"]:
        return "No leak was found among the images that the model was evaluated on."
    if not figures["without_leaked"]:
        return "Every one of these images is leaked, so there are no figures without them."
    return "Leaving out images also moves the figures by chance, and most where there are few."

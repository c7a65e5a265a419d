"""An audit as text for a terminal."""

import numpy as np

from reviewer.api.results.audit import AuditResult
from reviewer.cli.terminal import print_grid, print_records, say
from reviewer.core.wording import as_flag
from reviewer.health.audit.audit import Audit
from reviewer.reports.audit.figures import LEAK_KEYS, audit_sizes, leak_remark, leak_rows

_MOST_GROUPS, _MOST_TWINS, _MOST_CLASSES = 10, 4, 40


def print_audit(result: AuditResult) -> None:
    """The findings come last, where they stay in sight."""
    audit = result.audit
    say(audit_sizes(audit))
    _print_classes(audit)
    _print_checks(audit)
    _print_duplicates(audit)
    if result.model:
        print_records(
            leak_rows(result.model), ("part", *LEAK_KEYS), first_title=f"Model on {result.model['split']}"
        )
        say(leak_remark(result.model))
    say()
    for number, finding in enumerate(result.findings, 1):
        say(f"{number:2}. {finding.message}\n    {finding.worded_advice(as_flag)}")
    if not result.findings:
        say("The audit found nothing wrong.")


def _print_classes(audit: Audit) -> None:
    classes, positions = audit.classes, range(len(audit.splits))

    def cell(label: int, split: int) -> str:
        counts = f"{classes.objects[label, split]:,} on {classes.images[label, split]:,}"
        return (
            "absent" if classes.absent[label, split] else f"{classes.remark(label, split)} {counts}".strip()
        )

    labels = sorted(np.flatnonzero(~classes.unused).tolist(), key=lambda label: -classes.objects[label].sum())
    rows = [[classes.names[label], *(cell(label, split) for split in positions)] for label in labels]
    if (hidden := len(rows) - _MOST_CLASSES) > 1:  # the commonest and the rarest stay
        rows[_MOST_CLASSES // 2 : -_MOST_CLASSES // 2] = [
            [f"({hidden:,} more, in --csv)", *[""] * len(positions)]
        ]
    totals = [f"{len(split.data.objects):,} on {len(split.data.images):,}" for split in audit.splits]
    print_grid(["Objects on images", *(split.name for split in audit.splits)], rows, ["all", *totals])


def _print_checks(audit: Audit) -> None:
    if found := [part for part in audit.checked if len(part)]:
        rows = ([part.title, *(f"{count:,}" for count in part.counts)] for part in found)
        print_grid(["Check", *(split.name for split in audit.splits)], rows)
    if clean := [part.title.lower() for part in audit.checked if not len(part)]:
        say(f"None found: {', '.join(clean)}")


def _print_duplicates(audit: Audit) -> None:
    for group in audit.duplicates[:_MOST_GROUPS]:
        say(f"\n{'Across splits' if group.across_splits else 'Twins'}: {group.description}")
        for twin in group.side_by_side(_MOST_TWINS):
            split, difference = audit.splits[twin.split], f"  ({twin.difference})" * bool(twin.difference)
            say(f"  {split.name:6} {split.data.images.names[twin.image]}{difference}")
        if (more := len(group.members) - _MOST_TWINS) > 0:
            say(f"  and {more:,} more")
    if len(audit.duplicates) > _MOST_GROUPS:
        say(f"\nThese are {_MOST_GROUPS} of {len(audit.duplicates):,} groups. --csv lists them all.")

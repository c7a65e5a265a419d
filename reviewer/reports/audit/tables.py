"""The tables of `audit --csv`."""

from collections.abc import Iterator

import numpy as np

from reviewer.core.spreadsheet import BOX_COLUMNS
from reviewer.core.wording import as_flag
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.problems import Problem
from reviewer.reports.audit.figures import split_rows
from reviewer.reports.columns import Table, Text, from_records
from reviewer.reports.summary import Summary


def split_table(audit: Audit) -> Table:
    rows = [row | {key: row[key] or "" for key in ("role", "same_as")} for row in split_rows(audit)]
    return from_records(rows)


def class_table(audit: Audit) -> Table:
    """A row for each class and split."""
    classes = audit.classes
    label, split = np.indices(classes.objects.shape).reshape(2, -1)
    return {
        "class": Text(classes.names, label),
        "split": Text([each.name for each in audit.splits], split),
        "objects": classes.objects.ravel(),
        "images": classes.images.ravel(),
        "remark": Text(["", "rare", "absent"], (classes.rare + 2 * (classes.objects == 0)).ravel()),
    }


def distribution_table(audit: Audit) -> Table:
    rows = [
        {"distribution": each.key, "bin": name, "split": split.name, "count": count, "share": share}
        for each in audit.distributions
        for split, counts, shares in zip(
            audit.splits, each.counts.tolist(), each.shares.tolist(), strict=True
        )
        for name, count, share in zip(each.bins, counts, shares, strict=True)
    ]
    return from_records(rows)


def image_table(audit: Audit) -> Table:
    positions = audit.splits.distinct
    each = [audit.splits[position].data for position in positions]
    counts = [len(data.images) for data in each]
    return {
        "split": Text([split.name for split in audit.splits], np.repeat(positions, counts)),
        "image": Text.of([name for data in each for name in data.images.names]),
        "objects": np.concatenate([data.objects_by_image.counts for data in each]),
        **{
            key: values.round(4) for key, values in (audit.pictures.figures if audit.pictures else {}).items()
        },
    }


def duplicate_table(audit: Audit) -> Table:
    """A row for each image of each group."""
    remarks = dict.fromkeys(audit.repeated.each(), "repeated") | dict.fromkeys(audit.leaked.each(), "leaked")
    rows = [
        {
            "group": number,
            "split": audit.splits[twin.split].name,
            "image": audit.splits[twin.split].data.images.names[twin.image],
            "why": group.why,
            "mirrored": twin.mirrored,
            "difference": twin.difference,
            "remark": remarks.get((twin.split, twin.image), ""),
        }
        for number, group in enumerate(audit.duplicates, 1)
        for twin in group.members
    ]
    return from_records(rows, ("group", "split", "image", "why", "mirrored", "difference", "remark"))


def problem_table(audit: Audit) -> Table:
    """A row for each image, file or box that a check found."""
    names = ("problem", "split", "image", "class", *BOX_COLUMNS, "file", "detail")
    blank = {"image": "", "class": "", "file": "", "detail": ""} | dict.fromkeys(BOX_COLUMNS)
    rows = [
        blank | row | {"problem": problem.kind, "split": audit.splits[position].name}
        for problem in audit.problems
        for position, row in _problem_rows(audit, problem)
    ]
    return from_records(rows, names)


def _problem_rows(audit: Audit, problem: Problem) -> Iterator[tuple[int, Summary]]:
    faults = audit.pictures.faults if audit.pictures else {}
    for position, row in problem.part.each():
        data = audit.splits[position].data
        if not problem.part.of_objects:
            file, fault = data.images.paths[row], faults.get((position, row), "")
            yield position, {"image": data.images.names[row], "file": str(file or ""), "detail": fault}
            continue
        objects, (file, place) = data.objects, data.objects.where(row)
        names = {"image": data.images.names[objects.image[row]], "class": data.classes[objects.label[row]]}
        box = dict(zip(BOX_COLUMNS, objects.xywh[row].tolist(), strict=True))
        yield position, names | box | {"file": str(file or ""), "detail": place}
    for position, files in problem.part.files.items():
        yield from ((position, {"file": str(file)}) for file in files)


def finding_table(audit: Audit) -> Table:
    rows = [{"split": ""} | finding.to_dict(as_flag) for finding in audit.findings]
    return from_records(rows, ("kind", "split", "count", "message", "advice"))

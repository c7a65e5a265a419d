"""The short account that goes with an exported dataset."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from reviewer.core.wording import as_flag, counted
from reviewer.exporting.dataset.parts import Part
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.formats.writers.revision import Revision

NAME = "CHANGES.md"  # as a .txt, it would be taken for a label file
_KINDS = ("added", "removed", "given another class", "adjusted", "to be ignored")


def corrections(revision: Revision, part: Part) -> Counter[str]:
    """How many of the objects on the part's images a review has changed, in each way."""
    is_written, counts = np.isin(np.arange(len(revision.data.images)), part.images), Counter[str]()
    for edit in revision.edits().values():
        if is_written[edit.image]:
            changes = (edit.removed, edit.name is not None, edit.xywh is not None, edit.ignored)
            counts.update(kind for kind, changed in zip(_KINDS[1:], changes, strict=True) if changed)
    objects = revision.data.objects
    added = (revision.origin < 0) & is_written[objects.image]
    ignored = objects.crowd | objects.difficult  # an area to ignore is no object
    counts.update({"added": int((added & ~ignored).sum()), "to be ignored": int((added & ignored).sum())})
    return counts


def _code(text: object) -> str:
    """The user's text, which Markdown then leaves alone."""
    return "`" + " ".join(str(text).replace("`", "'").splitlines()) + "`"


def change_log(
    plan: ExportPlan,
    about: Sequence[tuple[str, object]],
    changes: Sequence[Counter[str]],
    left_out: Mapping[str, str],
) -> bytes:
    """`about` has titles and values. `changes` are for each split, and `left_out` says why, by image."""
    lines = [f"# Exported as {LABEL_FORMATS[plan.format]} by Detection Reviewer on {date.today()}", ""]
    lines += [f"- {title}: {_code(value)}" for title, value in about if value]
    splits = []
    for split, counts in zip(plan.splits, changes, strict=True):
        changed = ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS if counts[kind]) or "none changed"
        size = f"{counted(split.images, 'image')}, {counted(split.objects, 'object')}"
        splits.append(f"{_code(split.name)}: {size} ({changed})")
    sections = {
        "Splits": splits,
        "Reviews applied": [
            f"to {_code(each.split)}: {_code(each.path)}, {counted(each.corrections, 'correction')}"
            for each in plan.reviews
        ],
        "Notes": [" ".join(note.worded(as_flag).replace("<", "\\<").splitlines()) for note in plan.notes],
        "Renamed": [f"{_code(old)} is now {_code(new)}" for new, old in plan.renamed.items()],
        "Left out": [f"{_code(name)}: {why}" for name, why in left_out.items()],
    }
    for title, items in sections.items():
        if items:
            lines += ["", f"## {title}", "", *(f"- {item}" for item in items)]
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")

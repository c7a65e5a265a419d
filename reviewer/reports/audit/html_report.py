"""An audit as one self-contained HTML file. It has no script: a number is a link to its sheet."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from reviewer.core.notes import Note
from reviewer.core.progress import Progress
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.distributions import Distribution
from reviewer.reports.audit.figures import LEAK_KEYS, audit_sizes, leak_remark, leak_rows
from reviewer.reports.audit.sheets import MOST_ON_SHEET, MOST_THUMBNAILS, Sheets, Shown
from reviewer.reports.audit.thumbnails import image_of, thumbnails
from reviewer.reports.summary import Summary
from reviewer.reports.templates import template

_MOST_GROUPS, _MOST_TWINS = 60, 4


def audit_html(
    audit: Audit, name: str, model: Summary | None, notes: Sequence[Note], progress: Progress
) -> bytes:
    """`model` is what `leak_figures` gives."""
    splits, sheets = audit.splits, Sheets()
    groups = [
        (group, [(Shown(twin.split, False, twin.image), twin) for twin in group.side_by_side(_MOST_TWINS)])
        for group in audit.duplicates[:_MOST_GROUPS]
    ]

    def caption(shown: Shown) -> Summary:
        data = splits[shown.split].data
        label = data.classes[data.objects.label[shown.row]] if shown.is_object else ""
        return {"image": data.images.names[image_of(splits, shown)], "label": label}

    def make_thumbnails() -> object:
        """The page calls this once it has asked for every sheet."""
        twins = [shown for _, members in groups for shown, _ in members]
        return thumbnails(splits, [*twins, *sheets.wanted()], progress)

    progress("Writing the report", 0, 0)
    page = template("audit.html").render(
        name=name,
        today=date.today().isoformat(),
        sizes=audit_sizes(audit),
        audit=audit,
        splits=list(splits),
        notes=notes,
        model=model,
        model_rows=leak_rows(model) if model else [],
        model_remark=leak_remark(model) if model else "",
        model_keys=LEAK_KEYS,
        groups=groups,
        sheets=sheets,
        caption=caption,
        make_thumbnails=make_thumbnails,
        plot=_plot,
        most_on_sheet=MOST_ON_SHEET,
        most_thumbnails=MOST_THUMBNAILS,
    )
    return page.encode(errors="replace")


def _plot(distribution: Distribution) -> Summary:
    """`top` is the share at the top of the axis. The bins are those from the first to the last in use."""
    shares, used = distribution.shares, np.flatnonzero(distribution.counts.any(axis=0))
    is_position = distribution.key in ("across", "down")
    return {
        "top": float(np.ceil(shares.max() * 5) / 5),
        "bins": range(len(distribution.bins)) if is_position else range(used[0], used[-1] + 1),
        "shares": shares.tolist(),
    }

"""The size of each split, and what the audit found."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reviewer.core.wording import counted
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.findings import AuditFinding
from reviewer.health.audit.part import Part
from reviewer.reports.columns import Table, Text
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.dataset.cards import MOST_CROPS, Cards, Entry
from reviewer.ui.dataset.parts import Shown, browse
from reviewer.ui.dataset.sections import Section, count_column, twins_action
from reviewer.ui.dataset.visits import open_split
from reviewer.ui.panels.panel import shows
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import worded


def _without_objects(audit: Audit, split: int) -> Part:
    empty = audit.splits[split].data.objects_by_image.counts == 0
    return Part.where("Images with no objects", audit.splits, False, {split: empty}).in_split(split)


# For each column, its title and what lies behind it in a split.
_COUNTS: dict[str, tuple[str, Callable[[Audit, int], Part]]] = {
    "images": ("Images", Audit.images),
    "objects": ("Objects", Audit.objects),
    "empty": ("Empty images", _without_objects),
    "leaked": ("Leaked", lambda audit, split: audit.leaked.in_split(split)),
    "repeated": ("Repeated", lambda audit, split: audit.repeated.in_split(split)),
}
_REVIEW = Col("remark", 20, "", link=True, hint=lambda row: "Shows this split's pictures and labels")


class Overview(Section):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table = DataTable("Splits", [])
        self.table.opened.connect(self._open)
        self.cards = Cards("audit_findings")
        self.setLayout(column(self.table, self.cards, grow=self.cards, spacing=8))
        self.setFocusProxy(self.table)

    def forget(self) -> None:
        super().forget()
        self.cards.clear()

    def _open(self, split: int, key: str) -> None:
        if key in _COUNTS:
            self.open_part(lambda audit: _COUNTS[key][1](audit, split))
        elif self.shown:
            open_split(self.store, self.shown.views, split, partial(self.store.show_page, "picture"))

    @shows()
    def _show_splits(self, state: State) -> None:
        if shown := self.follow(state):
            audit, splits = shown.audit, range(len(shown.audit.splits))
            table: Table = {"split": Text.of([split.name for split in audit.splits])}
            for key, (_, part_of) in _COUNTS.items():
                is_known = {"leaked": audit.knows_leaks, "repeated": audit.has_pixels}.get(key, True)
                table[key] = np.array([len(part_of(audit, i)) if is_known else np.nan for i in splits])
            ways = [
                "   Go to its pictures" if i == shown.views.open else "   Review its labels" for i in splits
            ]
            unfit = ["leaked"] * (len(splits) == 1) + ["objects", "empty"] * (state.mode == "unlabelled")
            counts = [count_column(key, _COUNTS[key][0], digits=11) for key in _COUNTS if key not in unfit]
            self.table.set_columns([Col("split", title="Split"), *counts, _REVIEW])
            self.table.show_rows(table | {"remark": Text.of(ways)})
            self.table.fit_rows(6)

    @shows()
    def _show_findings(self, state: State) -> None:
        if shown := self.follow(state):
            audit = shown.audit
            so_far = "" if audit.measured else ", though the pictures are yet to be measured"
            said = [f"None of the checks under Problems found a fault{so_far}."] * (not audit.findings)
            said += [worded(note) for note in audit.notes if note.code != "corrected-splits"]
            entries = [self._entry(shown, finding) for finding in audit.findings]
            self.cards.show_entries(entries, "\n".join(said), state.orientation)
            self.cards.set_tone(TONE(state))

    def _entry(self, shown: Shown, finding: AuditFinding) -> Entry:
        opened = shown.opened(finding.part)
        count = len(opened.tiles)
        crops = [opened.tiles[place] for place in range(min(count, MOST_CROPS))]
        behind = counted(count, *("box", "boxes") if finding.part.of_objects else ("image",)) if count else ""
        crops = [tile for tile in crops if tile.request("auto").path]
        of_twins = finding.kind in ("leak", "twin_labels", "repeated")
        action = twins_action(self.store, shown.audit, finding.part) if of_twins else None
        return Entry(finding, crops, behind, partial(browse, self.store, opened), action)

"""The tables with a column for each split: of the classes, and of the checks."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit

from reviewer.core.wording import Sentence
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.part import Part
from reviewer.health.audit.problems import CHECKS
from reviewer.reports.columns import Table, Text
from reviewer.ui.dataset.sections import Section, count_column
from reviewer.ui.panels.panel import shows
from reviewer.ui.state.derived import Setting
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import STRETCH, column, configured, label, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import worded

_SEARCH, _ONLY_SCARCE = Setting(""), Setting(False)
_OF_LABELS = ("no_picture", "no_labels")
_OF_TWINS = "Compare them side by side under Duplicates."


def _split_of(key: str) -> int | None:
    """A column's key ends in its split's position, unless it is of them all."""
    position = key.partition(":")[2]
    return int(position) if position else None


def _remarks(audit: Audit) -> list[str]:
    """For each class, such as "absent from test; rare in train, valid"."""
    classes, names = audit.classes, np.array([split.name for split in audit.splits])

    def remark(label: int) -> str:
        kinds = {"absent from": classes.absent[label], "rare in": classes.rare[label]}
        if len(names) == 1:
            return classes.remark(label, 0)
        return "; ".join(f"{kind} {', '.join(names[where])}" for kind, where in kinds.items() if where.any())

    return ["in no split" if unused else remark(label) for label, unused in enumerate(classes.unused)]


class Classes(Section):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table = DataTable("Classes by split", [], ("objects", True), "No such classes")
        self.table.opened.connect(lambda label, key: self.open_part(partial(self._part, label, key)))
        search = configured(
            QLineEdit(_SEARCH(store.state)),
            objectName="class_search",
            accessibleName="Search classes",
            placeholderText="Search classes",
            clearButtonEnabled=True,
            fixedWidth=220,
        )
        search.textChanged.connect(lambda text: store.choose({_SEARCH: text}))
        scarce = configured(QCheckBox("Only rare or absent"), objectName="only_scarce")
        scarce.toggled.connect(lambda checked: store.choose({_ONLY_SCARCE: checked}))
        self._count = label(quiet=True)
        self.setLayout(column(row(search, scarce, STRETCH, self._count, spacing=12), self.table, spacing=6))
        self.setFocusProxy(self.table)

    @staticmethod
    def _part(label: int, key: str, audit: Audit) -> Part:
        part = audit.classes.part(label, _split_of(key))
        return part.as_images() if key.startswith("images") else part

    @shows()
    def _show_classes(self, state: State) -> None:
        if (shown := self.follow(state)) is None:
            return
        audit, classes, several = shown.audit, shown.audit.classes, len(shown.audit.splits) > 1
        total = classes.objects[:, audit.splits.distinct].sum(axis=1)
        table: Table = {
            "name": Text.of(classes.names),
            "objects": total,
            "share": total / max(total.sum(), 1),
        }
        columns = [Col("name"), count_column("objects", "Objects"), Col("share", 9, bar=True)]
        for i, split in enumerate(audit.splits):
            table |= {f"objects:{i}": classes.objects[:, i], f"images:{i}": classes.images[:, i]}
            columns += [count_column(f"objects:{i}", f"{split.name} objects")] * several
            columns += [count_column(f"images:{i}", "images" if several else "Images")]
        table["remark"] = Text.of([f"   {remark}" for remark in _remarks(audit)])
        wanted = _SEARCH(state).strip().casefold()
        listed = np.array([wanted in name.casefold() for name in classes.names], bool)
        if _ONLY_SCARCE(state):
            listed &= (classes.rare | classes.absent).any(axis=1) | classes.unused
        self.table.set_columns([*columns, Col("remark", title="")])
        self.table.show_rows(table, np.flatnonzero(listed))
        self._count.setText(f"{listed.sum():,} of {len(listed):,} classes" * (not listed.all()))


class Problems(Section):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table = DataTable("Problems", [])
        self.table.opened.connect(
            lambda row, key: self.open_part(lambda audit: audit.checked[row].in_split(_split_of(key)))
        )
        self._waiting = label("Duplicates and poor pictures are listed once they are measured.", True)
        self.setLayout(column(self.table, self._waiting, STRETCH, spacing=8))
        self.setFocusProxy(self.table)

    @shows()
    def _show_problems(self, state: State) -> None:
        if (shown := self.follow(state)) is None:
            return
        splits, parts = shown.audit.splits, shown.audit.checked
        counts = np.array([part.counts for part in parts]).reshape(-1, len(splits))
        remedies = {each.part: CHECKS[each.kind].remedy for each in shown.audit.problems}
        advice = [f"   {worded(Sentence(remedies.get(part, _OF_TWINS)))}" * bool(len(part)) for part in parts]
        table: Table = {"check": Text.of([part.title for part in parts]), "all": counts.sum(axis=1)}
        table |= {f"split:{i}": counts[:, i] for i in range(len(splits))} | {"remark": Text.of(advice)}
        of_splits = [count_column(f"split:{i}", split.name) for i, split in enumerate(splits)]
        totals = [count_column("all", "All"), *of_splits * (len(splits) > 1)]
        self.table.set_columns([Col("check", 26), *totals, Col("remark", title="   What to do")])
        of_labels = [
            each.part for each in shown.audit.problems if each.kind in _OF_LABELS or each.part.of_objects
        ]
        unfit = [*of_labels, shown.audit.conflicting] if state.mode == "unlabelled" else []
        self.table.show_rows(table, np.flatnonzero([part not in unfit for part in parts]))
        self.table.fit_rows(len(parts))
        self._waiting.setVisible(not shown.audit.measured)

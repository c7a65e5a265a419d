"""Groups of duplicate pictures side by side, and the model's figures with and without the leaked ones."""

from functools import partial

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.progress import Progress, reported
from reviewer.core.tasks import Work, delayed
from reviewer.health.audit.audit import Audit
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.audit.figures import leak_figures, leak_remark, leak_rows
from reviewer.reports.columns import Table, Text, from_records
from reviewer.reports.summary import Summary
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.dataset.audits import measured
from reviewer.ui.dataset.parts import Opened, browse
from reviewer.ui.dataset.sections import GROUP, Section, count_column
from reviewer.ui.dataset.tiles import TileGrid
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import Background
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Line, column, configured, row, scaled
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import capitalized, without_hash

_REST_SECONDS = 0.1
_FIGURES = [Col(key, 9.5, link=True) for key in ("precision", "recall", "f1", "map50", "map50_95")]


def _effect(
    audit: Audit, model: Evaluation, point: OperatingPoint, progress: Progress
) -> tuple[Summary, Ints]:
    """The figures with and without the leaked images, and those images."""
    return leak_figures(audit, model, point), audit.leaked_in(model.data)


@Background
def _leak_effect(state: State) -> Work[tuple[Summary, Ints]] | None:
    if state.project.mode != "scored" or (audit := measured(state)) is None:
        return None
    return delayed(_REST_SECONDS, partial(_effect, audit, state.evaluation, state.point))


def _not_on(images: Ints, state: State) -> Selection:
    boxes, data = focuses.EVERYTHING.pick(state), state.data
    return boxes.where(~np.isin(boxes.column(data.objects.image, data.predictions.image), images))


class LeakEffect(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        counts = [Col(key, 6, link=True) for key in ("tp", "fp", "fn")]
        columns = [Col("part", title="The model on show"), count_column("images", "Images")]
        self.table = DataTable("Leak effect", [*columns, *counts, *_FIGURES], empty="Working…")
        self.table.opened.connect(self._open)
        self._leaked: Ints = np.zeros(0, np.intp)
        self._remark = Line(quiet=True)
        self.setLayout(column(self.table, self._remark, spacing=2))

    def _open(self, row: int, key: str) -> None:
        boxes = (
            Focus("not leaked", partial(_not_on, self._leaked), follows_labels=True)
            if row
            else focuses.EVERYTHING
        )
        self.store.drill(focuses.column(key, boxes))

    @shows(_leak_effect)
    def _show_effect(self, state: State, effect: tuple[Summary, Ints] | None) -> None:
        """While a slider moves, the table is empty and keeps its room."""
        is_wanted = _leak_effect.request(state) is not None
        self._remark.setVisible(is_wanted)
        self._remark.setText(leak_remark(effect[0]) if effect else "")
        if effect is None:
            self.table.clear()
        else:
            figures, self._leaked = effect
            self.table.show_rows(from_records(leak_rows(figures)))
            self.table.fit_rows(2)
        self.table.setVisible(is_wanted and len(self._leaked) > 0)


def _group_table(audit: Audit, progress: Progress) -> Table:
    groups, splits, names, where = audit.duplicates, audit.splits, [], []
    for group in reported(groups, "Listing the duplicates", progress):
        first = group.members[0]
        names.append(without_hash(splits[first.split].data.images.names[first.image]))
        where.append(" + ".join(dict.fromkeys(splits[twin.split].name for twin in group.members)))
    return {
        "image": Text.of(names),
        "splits": Text.of(where),
        "count": np.array([len(group.members) for group in groups], int),
        "remark": Text(
            ["   alike", "   differ"], np.array([each.labelled_differently for each in groups], int)
        ),
    }


@Background
def _groups(state: State) -> Work[Table] | None:
    return partial(_group_table, audit) if (audit := measured(state)) else None


class Duplicates(Section):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table = DataTable("Duplicates", [])
        self.table.picked.connect(lambda row: store.choose({GROUP: row}))
        self.table.opened.connect(self._open)
        self.grid = TileGrid("twins", "The pictures of this group")
        self.grid.opened.connect(self._browse)
        self._group: Opened | None = None
        self._about = configured(Line(), objectName="about_twins", font=scaled(self.font(), 1, bold=True))
        pictures = column(self._about, self.grid, grow=self.grid)
        both = row(self.table, pictures, grow={self.table: 3, pictures: 5}, spacing=8)
        self.setLayout(column(LeakEffect(store), both, grow=both, spacing=8))
        self.setFocusProxy(self.table)

    def forget(self) -> None:
        super().forget()
        self.grid.clear()
        self._group = None

    def _open(self, row: int, key: str) -> None:
        self.store.choose({GROUP: row})
        self._browse(None if key == "count" else 0)

    def _browse(self, place: int | None) -> None:
        if self._group:
            browse(self.store, self._group, place)

    @shows(_groups)
    def _show_groups(self, state: State, table: Table | None) -> None:
        shown = self.follow(state)
        self.table.set_columns(
            [
                Col("image", title="First picture"),
                *[Col("splits", 12, "Splits")] * bool(shown and len(shown.audit.splits) > 1),
                count_column("count", "Pictures"),
                *[Col("remark", 9, "   Labels")] * (state.mode != "unlabelled"),
            ]
        )
        self.table.empty = "Duplicates are listed once the pictures are measured."
        if shown and table:
            has_pixels = shown.audit.has_pixels
            self.table.empty = (
                "No picture repeats another." if has_pixels else "There are no pictures to compare."
            )
        self.table.show_rows(table or {})

    @shows(_groups)
    def _show_group(self, state: State, table: Table | None) -> None:
        shown = self.follow(state)
        groups = shown.audit.duplicates if shown and table else ()
        row = GROUP(state) if GROUP(state) < len(groups) else 0
        self._group = shown.twins(groups[row]) if shown and groups else None
        self.table.mark([row] if groups else [], reveal=True)
        self._about.setText(capitalized(groups[row].description) if groups else "")
        tiles = self._group.tiles if self._group else []
        self.grid.tone = TONE(state)
        self.grid.side_by_side(min(max(len(tiles), 2), 3))
        self.grid.show_tiles(tiles, state.orientation)

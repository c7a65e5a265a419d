"""The panel's tables: coverage by class or size, and before and after the suggestion."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.sets import AnchorSet
from reviewer.reports.anchors import Groups, comparison_table, shape_lines, suggestion_notes
from reviewer.ui.anchors.survey import ANCHORS, FIRST_VIEW, VIEW, Survey, current_survey
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import STRETCH, button, column, configured, row
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col
from reviewer.ui.widgets.wording import worded


def _columns(title: str, lacking: bool = False) -> list[Col]:
    """Objects with no anchor at all are rare, so their column appears only when some are `lacking`."""
    return [
        Col("name", title=title),
        Col("objects", 6, link=True),
        Col("forced_only", 7, "Forced", link=True),
        Col("forced_share", 6, bar=True),
        *([Col("no_anchor", 4, "None", link=True)] if lacking else []),
        Col("mean_best_iou", 7, optional=True),
        Col("matched", 7, link=True, optional=True),
    ]


class GroupTable(DataTable):
    def __init__(
        self,
        store: Store,
        title: str,
        cut: Callable[[Coverage], Groups],
        sort: tuple[str, bool] | None = None,
    ) -> None:
        super().__init__(
            f"Anchors by {title.lower()}", _columns(title), sort, "These classes have no objects"
        )
        self._store, self._title, self._cut = store, title, cut
        self.opened.connect(self._open_group)

    def show_survey(self, survey: Survey) -> None:
        table = survey.table(self._cut(survey.coverage))
        self.set_columns(_columns(self._title, bool(np.asarray(table["no_anchor"]).any())))
        self.show_rows(table, np.flatnonzero(np.asarray(table["objects"])))

    def _open_group(self, which: int, key: str) -> None:
        if survey := current_survey(self._store.state):
            groups = self._cut(survey.coverage)
            focus = survey.focus(groups.names[which], key, groups.codes == which)
            self._store.drill(focus, survey.labels)


class SuggestionView(QWidget):
    def __init__(self, store: Store, save: Callable[[AnchorSet], None]) -> None:
        super().__init__()
        self._store = store
        self._anchors: AnchorSet  # those on show
        self._table = DataTable("Anchor suggestion", _columns("Anchors"))
        self._table.opened.connect(self._open_side)
        self._shapes = configured(
            QPlainTextEdit(), readOnly=True, objectName="suggested_shapes", accessibleName="Suggested shapes"
        )
        self._shapes.setMinimumHeight(30)
        use = configured(
            button("Use", self._use, "Look at the dataset with these anchors"), objectName="use_anchors"
        )
        write = button("Save…", lambda: save(self._anchors), "Write these anchors as a file")
        lower = row(self._shapes, column(use, write, STRETCH), grow=self._shapes)
        self.setLayout(column(self._table, lower, grow=lower))

    def show_survey(self, survey: Survey) -> None:
        if (after := survey.suggested) is None:
            return
        self._anchors = after.anchors
        table = comparison_table(survey.coverage, after, survey.iou, survey.among)
        self._table.set_columns(_columns("Anchors", bool(np.asarray(table["no_anchor"]).any())))
        self._table.show_rows(table)
        self._table.fit_rows(2)
        notes = [worded(note) for note in suggestion_notes(after)]
        self._shapes.setPlainText("\n".join([*notes, *shape_lines(after.anchors)]))

    def _use(self) -> None:
        self._store.choose({VIEW: FIRST_VIEW, ANCHORS: self._anchors})

    def _open_side(self, which: int, key: str) -> None:
        if (survey := current_survey(self._store.state)) and survey.suggested:
            survey = replace(survey, coverage=survey.suggested) if which else survey
            self._store.drill(survey.focus("Suggested" if which else "Anchors", key), survey.labels)

"""The panel's tables: coverage by class or size, and before and after the suggestion."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from reviewer.anchors.coverage import Coverage
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.anchors import Groups, comparison_table, shape_lines, suggestion_notes
from reviewer.ui.anchors.survey import Survey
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
    follows_point = False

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
        self._shown: tuple[Survey, Groups] | None = None
        self.opened.connect(self._open_group)

    def show_survey(self, survey: Survey, point: OperatingPoint | None) -> None:
        self._shown = (survey, groups := self._cut(survey.coverage))
        table = survey.table(groups)
        self.set_columns(_columns(self._title, bool(np.asarray(table["no_anchor"]).any())))
        self.show_rows(table, np.flatnonzero(np.asarray(table["objects"])))

    def forget(self) -> None:
        self._shown = None

    def _open_group(self, which: int, key: str) -> None:
        if self._shown:
            survey, groups = self._shown
            focus = survey.focus(groups.names[which], groups.codes == which, key)
            self._store.drill(focus, survey.labels)


class SuggestionView(QWidget):
    follows_point = False

    def __init__(self, store: Store, use: Callable[[], object], save: Callable[[], object]) -> None:
        super().__init__()
        self._store = store
        self._survey: Survey | None = None
        self._table = DataTable("Anchor suggestion", _columns("Anchors"))
        self._table.opened.connect(self._open_side)
        self._shapes = configured(
            QPlainTextEdit(), readOnly=True, objectName="suggested_shapes", accessibleName="Suggested shapes"
        )
        self._shapes.setMinimumHeight(30)
        buttons = column(
            configured(
                button("Use", use, "Look at the dataset with these anchors"), objectName="use_anchors"
            ),
            button("Save…", save, "Write these anchors as a file"),
            STRETCH,
        )
        lower = row(self._shapes, buttons, grow=self._shapes)
        self.setLayout(column(self._table, lower, grow=lower))

    def show_survey(self, survey: Survey, point: OperatingPoint | None) -> None:
        if (after := survey.suggested) is None:
            return
        self._survey = survey
        table = comparison_table(survey.coverage, after, survey.iou, survey.among)
        self._table.set_columns(_columns("Anchors", bool(np.asarray(table["no_anchor"]).any())))
        self._table.show_rows(table)
        self._table.fit_rows(2)
        notes = [worded(note) for note in suggestion_notes(after)]
        self._shapes.setPlainText("\n".join([*notes, *shape_lines(after.anchors)]))

    def forget(self) -> None:
        self._survey = None

    def _open_side(self, which: int, key: str) -> None:
        if (survey := self._survey) and survey.suggested:
            survey = replace(survey, coverage=survey.suggested) if which else survey
            everything = np.ones(len(survey.coverage), bool)
            focus = survey.focus("Suggested" if which else "Anchors", everything, key)
            self._store.drill(focus, survey.labels)

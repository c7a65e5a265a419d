"""What every result can do."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reviewer.api.project import Project
from reviewer.core.cached import cached_property
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.reports.columns import ResultTable, Table, as_notebook_html
from reviewer.reports.csv_files import write_tables
from reviewer.reports.gate import Requirement
from reviewer.reports.summary import Summary


class Result(ABC):
    """`str` gives it in a sentence, and a notebook adds its notes and its main table."""

    def __init__(self, project: Project, notes: Iterable[Note]) -> None:
        self.project = project
        self._notes = [*notes, *project.notes]
        self.unmet: list[str] = []  # a line for each failure of the command's `require`

    @cached_property
    def notes(self) -> list[Note]:
        """What is worth knowing about the input."""
        return list(dict.fromkeys([*self._notes, *self._slow_notes()]))

    def _slow_notes(self) -> Iterable[Note]:
        """Those about figures that are computed only when asked for."""
        return ()

    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def _figures(self) -> Summary:
        """The command's JSON."""

    @abstractmethod
    def _main_table(self) -> ResultTable: ...

    @abstractmethod
    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        """By the name of their file."""

    def _testable(self) -> Summary:
        """The figures that a requirement can name."""
        return self._figures()

    def _inputs(self) -> list[Path]:
        """The files that no report may overwrite."""
        return self.project.inputs

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{html.escape(note.message)}</li>" for note in self.notes)
        lead = f"<p>{html.escape(str(self))}</p>" + f"<ul>{notes}</ul>" * bool(notes)
        return as_notebook_html(lead) + self._main_table()._repr_html_()

    def to_json(self) -> str:
        """What the command prints with `--json`."""
        return json.dumps(self._figures(), indent=2, allow_nan=False)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON as plain values, in a copy that is free to change."""
        figures: dict[str, Any] = json.loads(json.dumps(self._figures(), allow_nan=False))
        return figures

    def check(self, tests: str | Iterable[str] | None) -> list[str]:
        """A line for each way in which tests such as `map50>=0.6` or `person:recall>=0.9` are not met."""
        requirements = [Requirement(text) for text in ([tests] if isinstance(tests, str) else tests or ())]
        figures = self._testable() if requirements else {}
        return [line for requirement in requirements for line in requirement.failures(figures)]

    def write_csv(self, folder: StrPath, progress: Progress = no_progress) -> None:
        """Writes the files of `--csv`, all or none."""
        write_tables(Path(folder), self._csv_tables(progress), self._inputs(), progress)

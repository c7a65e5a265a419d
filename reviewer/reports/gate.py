"""`--require`: conditions on the figures, for a build to pass or fail on."""

import operator
import re
from collections.abc import Iterator
from typing import Any

from reviewer.core.notes import InputError
from reviewer.reports.summary import Summary, flattened

_TESTS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(
    r"(?:(.+):)?\s*([\w.]+)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*(%?)\s*"
)


class Requirement:
    """`classes` is a class's name, `*` for every class that has objects, or None for all together."""

    def __init__(self, text: str) -> None:
        match = _FORM.fullmatch(text)
        if not match:
            template = "{@require} {test!r} is not of the form 'map50>=0.6' or 'person:recall>=0.9'"
            raise InputError("bad-requirement", template, test=text)
        self.text = text
        self.classes, self.figure, self.test, limit, percent = match.groups()
        self.limit = float(limit + "e-2" if percent and "e" not in limit else limit)

    def failures(self, figures: Summary) -> list[str]:
        """A line for each way in which it is not met. An undefined figure meets nothing."""
        return [
            f"{self.text} is not met: {name} is {'undefined' if value is None else value}"
            for name, value in self._values(figures)
            if value is None or not _TESTS[self.test](value, self.limit)
        ]

    def _values(self, figures: Summary) -> Iterator[tuple[str, Any]]:
        if self.classes is None:
            yield self.figure, self._pick(figures)
            return
        rows = [row for row in figures["classes"] if row["name"] == self.classes.strip()]
        if not rows and self.classes == "*":
            rows = [row for row in figures["classes"] if row["objects"]]
        if not rows:
            template = "{@require} {test!r}: there is no class {name!r}"
            raise InputError("bad-requirement", template, test=self.text, name=self.classes)
        for row in rows:
            yield f"the {self.figure} of {row['name']}", self._pick(row)

    def _pick(self, figures: Summary) -> Any:
        known = {name: value for name, value in flattened(figures) if not isinstance(value, str)}
        if self.figure not in known:
            template = "{@require} {test!r}: there is no figure {name!r}; choose from {known}"
            raise InputError("bad-requirement", template, test=self.text, name=self.figure, known=list(known))
        return known[self.figure]

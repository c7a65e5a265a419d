"""What the program tells the user about their input: notes, and errors that stop the work.

Both are data: a stable `code`, a template with its `values`, and a remedy. See `wording` for templates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewer.core.wording import OptionNamer, Sentence, as_keyword

OUT_OF_MEMORY = "the computer ran out of memory. Close other programs, or use fewer images or predictions"


@dataclass(frozen=True)
class Reading:
    """One way to read the files: a short description, and the `Source` fields that select it."""

    label: str
    options: Mapping[str, Any] = field(default_factory=dict)


class Message(Sentence):
    """`remedy` is a template too, with the same values. It says what the user can do."""

    def __init__(self, code: str, template: str, /, *, remedy: str = "", **values: Any) -> None:
        Sentence.__init__(self, template, **values)
        self.code, self.cause = code, Sentence(template, **values)
        self.remedy = Sentence(remedy, **values) if remedy else None

    def worded(self, name_option: OptionNamer = as_keyword) -> str:
        cause = self.cause.worded(name_option)
        if self.remedy is None:
            return cause
        return f"{cause}{'' if cause.endswith(('.', '?')) else '.'} {self.remedy.worded(name_option)}"

    @property
    def message(self) -> str:
        return self.worded()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.code!r}, {self.message!r})"


class Note(Message):
    """Something worth knowing about a result.

    A `repair` is another reading that fits far better, though the files are valid as stated.
    """

    def __init__(
        self, code: str, template: str, /, *, remedy: str = "", repair: Reading | None = None, **values: Any
    ) -> None:
        super().__init__(code, template, remedy=remedy, **values)
        self.repair = repair

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and (self.code, self.message) == (other.code, other.message)

    def __hash__(self) -> int:
        return hash((self.code, self.message))

    @property
    def is_diagnosis(self) -> bool:
        """Whether the result is probably wrong as a whole."""
        return self.repair is not None or self.code in (
            "classes-disagree",
            "nothing-matches",
            "swapped-sides",
        )


class InputError(Message, Exception):
    """The user's files or options cannot be used. The text names the file, the place and the cause.

    `readings` lists the alternatives when the cause is that the files can be read in several ways.
    """

    def __init__(
        self,
        code: str,
        template: str,
        /,
        path: Path | None = None,
        place: str = "",
        *,
        remedy: str = "",
        readings: Sequence[Reading] = (),
        **values: Any,
    ) -> None:
        super().__init__(code, template, remedy=remedy, **values)
        self.args = (code, template)  # with its attributes, all that pickling needs
        self.path, self.place, self.readings = path, place, tuple(readings)

    @property
    def where(self) -> str:
        return ", ".join(str(part) for part in (self.path, self.place) if part)

    def worded(self, name_option: OptionNamer = as_keyword) -> str:
        text = super().worded(name_option)
        return f"{self.where}: {text}" if self.where else text


class WorkStopped(Exception):
    """Work ended without an answer, as when its process is killed. That is no fault of the input."""

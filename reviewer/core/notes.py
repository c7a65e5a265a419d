"""What the program tells the user about their input: notes, and errors that stop a load."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

OUT_OF_MEMORY = "the computer ran out of memory. Close other programs, or use fewer images or predictions"


@dataclass(frozen=True)
class Reading:
    """One way to read the files: a short description, and the `Source` fields that select it."""

    label: str
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Note:
    """Something worth knowing about a result. `code` is stable, for scripts; `message` is for people.

    A `repair` is another reading that fits far better, though the files are valid as stated.
    """

    code: str
    message: str
    repair: Reading | None = None

    @property
    def is_diagnosis(self) -> bool:
        """Whether the result is probably wrong as a whole."""
        return self.repair is not None or self.code in (
            "classes-disagree",
            "nothing-matches",
            "swapped-sides",
        )


class InputError(Exception):
    """The user's files or options cannot be used. The text names the file, the place and the cause.

    `readings` lists the alternatives when the cause is that the files can be read in several ways.
    """

    def __init__(
        self, cause: str, path: Path | None = None, place: str = "", readings: Sequence[Reading] = ()
    ) -> None:
        # Passing everything on keeps the error whole when it is pickled.
        super().__init__(cause, path, place, tuple(readings))
        self.cause = cause
        self.path = path
        self.place = place
        self.readings = tuple(readings)

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.path, self.place) if part)
        return f"{where}: {self.cause}" if where else self.cause


class WorkStopped(Exception):
    """Work ended without an answer, as when its process is killed. That is no fault of the input."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 image`, `1,200 images`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

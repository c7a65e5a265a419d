"""Splitting text files into rows of a name followed by numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints, offsets
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.formats.io.files import read_text
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.coding import coded
from reviewer.formats.readers.shared.packing import new_codes

_BATCH_LINES = 5000
_LONG_LINE = 100  # characters, which is more than a box takes
_NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)%?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?%?")


@dataclass(frozen=True, eq=False)
class Rows:
    stems: list[str]  # per file
    words: list[str]  # the distinct starts of rows: a class, or an image
    file: Ints  # per row
    word: Ints
    width: Ints  # how many numbers follow the word
    difficult: Bools  # the row ends in that word
    percent_signs: Bools  # the row has one % sign, which is taken to be the score's
    values: Floats  # every row's numbers, end to end
    provenance: Provenance

    def __len__(self) -> int:
        return len(self.file)

    def refuse(self, faulty: Bools, code: str, template: str, /, **values: Any) -> None:
        """As `Labels.refuse`. The template may use the faulty row's `width`."""
        if faulty.any():
            row = int(faulty.argmax())
            raise InputError(
                code, template, *self.provenance.where(row), width=int(self.width[row]), **values
            )

    def first(self, count: int) -> Floats:
        """The first `count` numbers of each row."""
        if (
            len(self)
            and len(self.values) == len(self) * self.width[0]
            and (self.width == self.width[0]).all()
        ):
            return self.values.reshape(len(self), -1)[:, :count]
        return self.values.take(offsets(self.width)[:-1, None] + np.arange(count))

    def last(self) -> Floats:
        """The last number of each row. It means nothing for a row without numbers."""
        return self.values[offsets(self.width)[1:] - 1]

    def without_last(self, marked: Bools) -> "Rows":
        """The rows, with the last number taken from those that are marked."""
        ends = offsets(self.width)[1:][marked] - 1
        return replace(self, width=self.width - marked, values=np.delete(self.values, ends))

    def keeping(self, kept: Bools) -> "Rows":
        """Some of the rows, and the words that these start with."""
        used, word = np.unique(self.word[kept], return_inverse=True)
        return Rows(
            self.stems,
            [self.words[each] for each in used.tolist()],
            self.file[kept],
            word,
            self.width[kept],
            self.difficult[kept],
            self.percent_signs[kept],
            self.values[np.repeat(kept, self.width)],
            self.provenance.take(kept),
        )


def _lines(text: str) -> tuple[list[str], Ints]:
    """The lines that are neither blank nor comments, and their positions among all the lines."""
    lines = text.splitlines()
    if "#" not in text and all(map(str.strip, lines)):
        return lines, np.arange(len(lines), dtype=np.int32)
    kept = [position for position, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#")]
    return [lines[position] for position in kept], np.array(kept, np.int32)


def read_rows(request: Request) -> Rows:
    stems, lists, positions = [], [], []  # per file

    def batches() -> Iterator[list[str]]:
        batch: list[str] = []
        for stem, path in request.each():
            lines, kept = _lines(read_text(path))
            stems.append(stem)
            lists.append(RecordList(path, "line {number}"))
            positions.append(kept)
            batch += lines
            if len(batch) >= _BATCH_LINES:
                yield batch
                batch = []
        yield batch

    codes: dict[str, int] = new_codes()
    parts = [
        _parse_uniform(batch, codes) or _parse_long(batch, codes) or _parse_any(batch, codes)
        for batch in batches()
    ]
    word, width, flags, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    # The quick way may have met words on its way to giving up.
    used = np.bincount(word, minlength=len(codes)) > 0
    words = [text for text, keep in zip(codes, used, strict=True) if keep]
    file = np.repeat(np.arange(len(lists)), np.fromiter(map(len, positions), np.intp))
    provenance = Provenance(lists, np.concatenate(positions) if lists else range(0), file.astype(np.int32))
    return Rows(
        stems, words, file, (np.cumsum(used) - 1)[word], width, flags[:, 0], flags[:, 1], values, provenance
    )


_Part = tuple[Ints, Ints, Bools, Floats]  # word, width, (n, 2) of difficult and percent_signs, and values


def _parse_uniform(lines: Sequence[str], codes: dict[str, int]) -> _Part | None:
    """The quick way, for rows of one word and equally many numbers."""
    if not lines or re.search(r"[,;\"']", lines[0]):
        return None
    try:
        table = np.loadtxt(lines, converters={0: codes.__getitem__}, comments=None, ndmin=2)
    except ValueError:
        return None
    rows, width = table.shape
    flags = np.zeros((rows, 2), bool)
    return table[:, 0].astype(np.intp), np.full(rows, width - 1), flags, table[:, 1:].ravel()


def _parse_long(lines: Sequence[str], codes: dict[str, int]) -> _Part | None:
    """The quick way for polygons: a word and any count of numbers, with one space between them."""
    if not lines or sum(map(len, lines)) < _LONG_LINE * len(lines):
        return None
    words, _, numbers = zip(*(line.strip().partition(" ") for line in lines), strict=True)
    if not all(numbers) or not "".join(words).isalnum():
        return None
    try:
        values = np.loadtxt([" ".join(numbers)], delimiter=" ", comments=None, ndmin=1)
    except ValueError:
        return None
    width = np.array([each.count(" ") + 1 for each in numbers], np.intp)
    return coded(words, codes), width, np.zeros((len(lines), 2), bool), values


def _parse_any(lines: Sequence[str], codes: dict[str, int]) -> _Part:
    words, widths, flags = [], [], []
    values: list[float] = []
    for line in lines:
        cells = split_cells(line)
        if difficult := len(cells) > 1 and cells[-1].lower() == "difficult":
            cells.pop()
        flags += [difficult, line.count("%") == 1]
        start, numbers = _numbers(cells)
        words.append(codes[" ".join(cells[:start]).strip("\"'")])
        widths.append(len(numbers))
        values += numbers
    pairs = np.array(flags, bool).reshape(-1, 2)
    return np.array(words, np.intp), np.array(widths, np.intp), pairs, np.array(values, float)


def split_cells(line: str) -> list[str]:
    """Spaces and semicolons part the cells. So do commas, unless they are decimal commas."""
    cells = line.replace(";", " ").split()
    if "," not in line:
        return cells
    decimal = [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]
    if len(decimal) >= 5 and not any("," in cell for cell in decimal[-4:]):
        return decimal
    return line.replace(",", " ").split()


def _numbers(cells: Sequence[str]) -> tuple[int, list[float]]:
    """Where the numbers start, and their values. They are taken from the right: names may hold spaces."""
    try:
        return 1, list(map(float, cells[1:]))
    except ValueError:
        start = len(cells)
        while start > 1 and _NUMBER.fullmatch(cells[start - 1]):
            start -= 1
        return start, [
            float(cell[:-1]) / 100 if cell.endswith("%") else float(cell) for cell in cells[start:]
        ]

"""Tables as aligned text. Rich's own take a millisecond a row, which is too slow for many classes."""

import shutil
import sys
from collections.abc import Container, Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from reviewer.cli.steps import printable

_GAP = "  "


def _wrapped(text: str, room: int) -> list[str]:
    """Between words, or within one that is too long."""
    lines = [""]
    for piece in (piece for word in text.split() for piece in chop_cells(word, room)):
        if lines[-1] and cell_len(lines[-1]) + cell_len(piece) >= room:
            lines.append("")
        lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return lines


def grid_lines(
    titles: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Container[str]
) -> list[str]:
    """The first column and `text_columns` are aligned left, and wrap. A figure is never cut short to fit."""
    room = max(shutil.get_terminal_size().columns - 70, 45)
    is_text = [title == titles[0] or title in text_columns for title in titles]
    height = 1 + max(title.count("\n") for title in titles)
    stacked = (([""] * height + title.split("\n"))[-height:] for title in titles)
    lines: list[Sequence[str]] = list(zip(*stacked, strict=True))
    for row in rows:
        cells = zip((printable(cell).replace("\n", " ") for cell in row), is_text, strict=True)
        parts = [_wrapped(cell, room) if wraps and cell_len(cell) > room else [cell] for cell, wraps in cells]
        lines += zip_longest(*parts, fillvalue="")

    columns = []
    for column, left in zip(zip(*lines, strict=True), is_text, strict=True):
        widths = list(map(cell_len, column))
        widest = max(widths)
        spaces = (" " * (widest - width) for width in widths)
        columns.append([cell + pad if left else pad + cell for cell, pad in zip(column, spaces, strict=True)])
    text = list(map(_GAP.join, zip(*columns, strict=True)))
    rule = "─" if (sys.stdout.encoding or "").lower().startswith("utf") else "-"
    return [line.rstrip() for line in (*text[:height], rule * cell_len(text[0]), *text[height:])]

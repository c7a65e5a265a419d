"""What the writers and readers of our CSV files share: a box's columns, and a guard against formulas."""

import re

BOX_COLUMNS = ("x", "y", "width", "height")
CELL_CHARACTERS = 30_000  # spreadsheets cut a cell at 32,767

# Text that a spreadsheet would run. Apostrophes in front count too, so that the guard can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[\d.]+(e-?\d+)?")


def continued(column: str, nth: int) -> str:
    """The name of each column that a long text is spread over: `shape`, `shape_2` and so on."""
    return f"{column}_{nth + 1}" if nth else column


def guarded(text: str) -> str:
    """`text`, with an apostrophe in front if it would run as a formula."""
    text = text.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text

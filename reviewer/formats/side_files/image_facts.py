"""A table of facts about each image, such as its camera or its weather, to slice the figures by."""

import re
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.formats.image_names import match_names, tidy
from reviewer.formats.io.small_table import read_side_table

_NAME_TITLES = ("image", "file_name", "filename", "file", "image_name", "image_path", "path")
_VAGUE_TITLES = ("image_id", "name")  # these name the image only where no other column does
_NO_VALUE = {"", "-", "?", "n/a", "#n/a", "na", "nan", "none", "null"}
# A number with each of the two decimal marks, and perhaps the other mark between its thousands.
_NUMBERS = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}(\{other}\d{{3}})+)(\{mark}\d+)?([eE][-+]?\d+)?")
    for mark, other in ((".", ","), (",", "."))
}


def read_image_columns(path: Path, data: Dataset) -> tuple[dict[str, list[str]], list[Note]]:
    """Each column's value for each of the dataset's images; empty where the table does not list the image."""
    table = read_side_table(path, _NAME_TITLES + _VAGUE_TITLES)
    rows: dict[str, list[str]] = {}
    for line, cells in table.rows:
        if rows.setdefault(name := tidy(cells[table.key]), cells) != cells:
            template = "{name} is listed twice, with different values"
            raise InputError("repeated-image", template, path, f"line {line}", name=name)
    if not (names := list(rows)):
        raise InputError("empty-file", "the table lists no images", path)
    matches = match_names(names, data.images.names)
    if matches.unclear:
        template = "{name} could be more than one image; give its folder too"
        raise InputError("unclear-image", template, path, name=names[min(matches.unclear)])
    by_image = {image: rows[name] for name, image in zip(names, matches.found, strict=True) if image >= 0}
    if not by_image:
        template = "none of its images ({names:3}) is in the dataset ({known:3})"
        raise InputError("no-shared-images", template, path, names=names, known=list(data.images.names))

    columns = {}
    for i, title in enumerate(table.titles):
        if i != table.key and title and not title.startswith("Unnamed: "):  # pandas' index
            values = [by_image[image][i] if image in by_image else "" for image in range(len(data.images))]
            columns[title] = _plain_numbers(values, title, path)
    unlisted = len(data.images) - len(by_image)
    template = "{file} does not list {count:# image|# images}, which its slices show as (none)."
    return columns, [Note("unlisted-images", template, file=path.name, count=unlisted)] if unlisted else []


def _plain_numbers(values: list[str], title: str, path: Path) -> list[str]:
    """A column of numbers as Python writes them. The whole column decides what a comma means."""
    given = [text for text in values if text.casefold() not in _NO_VALUE]
    marks = [mark for mark, number in _NUMBERS.items() if all(map(number.fullmatch, given))]
    if not marks:
        return values
    commas = [text for text in given if "," in text]
    # Beside whole hundreds, 1,200 is a thousand and more.
    if len(marks) == 2 and commas and not any(re.fullmatch(r"\d{3}", text) for text in given):
        template = (
            "{cell} in the column {title} may have a decimal comma or a thousands separator; save the column "
            "as plain numbers with a decimal point"
        )
        raise InputError("unclear-comma", template, path, cell=commas[0], title=title)
    other = "," if marks[0] == "." else "."
    return [
        "" if text.casefold() in _NO_VALUE else text.replace(other, "").replace(",", ".") for text in values
    ]

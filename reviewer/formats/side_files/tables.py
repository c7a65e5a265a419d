"""Files that go with a dataset: facts about each image, and a confidence for each class."""

import re
from pathlib import Path

import msgspec

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import THRESHOLDS_VERSION
from reviewer.core.wording import counted, examples
from reviewer.formats.image_names import match_names, tidy
from reviewer.formats.io.documents import read_json
from reviewer.formats.io.small_table import read_side_table

_IMAGE_TITLES = (
    "image",
    "file_name",
    "filename",
    "file",
    "image_name",
    "image_path",
    "path",
    "image_id",
    "name",
)
_NO_VALUE = {"", "-", "?", "n/a", "#n/a", "na", "nan", "none", "null"}
# A number with each of the two decimal marks, and perhaps the other mark between its thousands.
_NUMBERS = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}(\{other}\d{{3}})+)(\{mark}\d+)?([eE][-+]?\d+)?")
    for mark, other in ((".", ","), (",", "."))
}


def read_image_columns(path: Path, data: Dataset) -> tuple[dict[str, list[str]], list[Note]]:
    """Each column's value for each of the dataset's images; empty where the table does not list the image."""
    table = read_side_table(path, _IMAGE_TITLES)
    rows: dict[str, list[str]] = {}
    for line, cells in table.rows:
        if rows.setdefault(name := tidy(cells[table.key]), cells) != cells:
            raise InputError(
                "uncoded",
                "{text}",
                path,
                f"line {line}",
                text=f"{name} is listed twice, with different values",
            )
    names = list(rows)
    matches = match_names(names, data.images.names)
    if matches.unclear:
        raise InputError(
            "uncoded",
            "{text}",
            path,
            text=f"{names[min(matches.unclear)]} could be more than one image; give its folder too",
        )
    by_image = {image: rows[name] for name, image in zip(names, matches.found, strict=True) if image >= 0}
    if not by_image:
        raise InputError(
            "uncoded",
            "{text}",
            path,
            text=f"none of its images ({examples(names)}) is in the dataset ({examples(data.images.names)})",
        )

    columns = {}
    for i, title in enumerate(table.titles):
        if i != table.key and title and not title.startswith("Unnamed: "):  # pandas' index
            values = [by_image[image][i] if image in by_image else "" for image in range(len(data.images))]
            columns[title] = _plain_numbers(values, title, path)
    unlisted = len(data.images) - len(by_image)
    message = f"{path.name} does not list {counted(unlisted, 'image')}, which its slices show as (none)."
    return columns, [Note("unlisted-images", "{text}", text=message)] if unlisted else []


def _plain_numbers(values: list[str], title: str, path: Path) -> list[str]:
    """A column of numbers as Python writes them. The whole column decides what a comma means."""
    given = [text for text in values if text.casefold() not in _NO_VALUE]
    marks = [mark for mark, number in _NUMBERS.items() if all(map(number.fullmatch, given))]
    if not marks:
        return values
    commas = [text for text in given if "," in text]
    # Beside whole hundreds, 1,200 is a thousand and more.
    if len(marks) == 2 and commas and not any(re.fullmatch(r"\d{3}", text) for text in given):
        cause = f"{commas[0]} in the column {title} may have a decimal comma or a thousands separator"
        raise InputError(
            "uncoded", "{text}", path, text=f"{cause}; save the column as plain numbers with a decimal point"
        )
    other = "," if marks[0] == "." else "."
    return [
        "" if text.casefold() in _NO_VALUE else text.replace(other, "").replace(",", ".") for text in values
    ]


class _Class(msgspec.Struct):
    name: str
    conf: float | None


class _Thresholds(msgspec.Struct):
    classes: list[_Class]
    version: int = THRESHOLDS_VERSION


def read_thresholds(path: Path, data: Dataset) -> tuple[dict[str, float], list[Note]]:
    """From the JSON or the CSV that `reviewer thresholds` writes. A class may have no confidence."""
    if path.suffix.lower() in (".csv", ".tsv"):
        table = read_side_table(path, ("name", "class"))
        if (column := table.column("conf", "confidence", "threshold")) is None:
            raise InputError("uncoded", "the table needs a column named conf", path)
        listed = [
            (cells[table.key], table.number(line, cells[column]))
            for line, cells in table.rows
            if cells[table.key] and cells[column]
        ]
    else:
        stored = read_json(path, _Thresholds, "as a thresholds file")
        if stored.version > THRESHOLDS_VERSION:
            raise InputError(
                "uncoded", "these thresholds were saved by a newer version of Detection Reviewer", path
            )
        listed = [(entry.name, entry.conf) for entry in stored.classes if entry.conf is not None]
    by_name: dict[str, float] = {}
    for name, conf in listed:
        if by_name.setdefault(name, conf) != conf:
            raise InputError(
                "uncoded", "{text}", path, text=f"the class {name} has two different confidences"
            )
    unknown = sorted(by_name.keys() - set(data.classes))
    if len(unknown) == len(by_name):
        raise InputError(
            "uncoded",
            "{text}",
            path,
            text=f"it gives a confidence for none of the dataset's classes ({examples(data.classes)})",
        )
    message = f"{path.name} names classes that the dataset does not have: {examples(unknown)}."
    return by_name, [Note("unknown-thresholds", "{text}", text=message)] if unknown else []

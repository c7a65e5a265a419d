"""Files about classes: lists of names, and the map that renames, merges and drops them."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

from reviewer.core.notes import InputError
from reviewer.formats.io.documents import invalid, read_json, read_yaml
from reviewer.formats.io.files import absolute, listing, read_head, read_lines, read_text, suffix_of
from reviewer.formats.labels import Category, clean_name

Names = dict[str, str]  # from a class as label files write it to its name
ClassMap = dict[str, str | None]  # from a name to the new one; None drops the class

_YAML = (".yaml", ".yml")
_FIELD = re.compile(r"""(\w+)\s*:\s*('[^']*'|"[^"]*"|\w+)""")  # of a TensorFlow label map
_NAMES_KEY = re.compile(r"""(?m)^ ?["']?names["']?\s*[:=]""")
_BOX_ROW = re.compile(r"(?m)\S([ \t,;]+-?\.?\d[-+\d.eE%]*){4}")
_NAME_LISTS = re.compile(r"(?i)_?(predefined_)?(classes|class_?(names|list)|labels)\.txt|.*\.(names|labels)")
_NUMBERED = re.compile(r"(?P<number>\d+)(?P<mark>\s*[:,;=\t ]\s*)(?P<name>\D.*)")
_FILLER = re.compile(r"(?i)n/?a|none|unused|unknown|_*background_*|-")  # for an index that is not in use
_HEADINGS = re.compile(
    r"(?i)(class|label|category|display|old|new)?[ _]?(name|id|index|class|label)?|from|to|source|target"
)


def read_names(path: Path) -> Names:
    suffix = suffix_of(path.name)
    if suffix in _YAML:
        names = names_in(read_yaml(path), path)
    elif suffix == ".json":
        names = names_in(read_json(path, object, "JSON"), path)
    elif suffix == ".pbtxt":
        items = re.findall(r"\{([^{}]*)\}", read_text(path))
        fields = [{key: value.strip("'\"") for key, value in _FIELD.findall(item)} for item in items]
        names = {each.get("id", ""): each.get("display_name") or each.get("name", "") for each in fields}
    elif suffix in (".csv", ".tsv"):
        names = _names_in_table(path)
    else:
        names = _name_per_line(path)
    if not names:
        raise InputError("no-class-names", "the file holds no class names", path)
    return {clean_name(key): clean_name(name) for key, name in names.items()}


def _names_in_table(path: Path) -> Names:
    """From two columns, an id and a name in either order. A header may pick them out among others."""
    header, rows = _table(path)
    if len(columns := _headings(header)) == 2:
        rows = [[cell for column, cell in enumerate(row) if column in columns] for row in rows]
    if any(len(row) != 2 for row in rows):
        return _name_per_line(path)
    id_last = all(row[1].isdigit() for row in rows) and not all(row[0].isdigit() for row in rows)
    return {row[id_last]: row[not id_last] for row in rows}


def _name_per_line(path: Path) -> Names:
    lines = read_lines(path)
    numbered = [found for line in lines if (found := _NUMBERED.fullmatch(line))]
    numbers = [int(found["number"][:9]) for found in numbered]
    # `0 person` is an index and a name, but `20 km/h` is a name.
    counts_lines = numbers in (list(range(len(lines))), list(range(1, len(lines) + 1)))
    if counts_lines and not _are_quantities(numbered):
        return {str(number): found["name"] for number, found in zip(numbers, numbered, strict=True)}
    return {str(index): line for index, line in enumerate(lines)}


def _are_quantities(numbered: list[re.Match[str]]) -> bool:
    """Whether most lines differ from another only in their number, as `1 star` and `2 stars` do."""
    if any(found["mark"].strip(" ") for found in numbered):
        return False
    names = [found["name"].casefold() for found in numbered if not _FILLER.fullmatch(found["name"])]
    counts = Counter(re.sub(r"(ies|es|s|e|y)\b", "", name) for name in names)  # without a plural's ending
    repeated = sum(count for count in counts.values() if count > 1)
    return 2 * repeated >= len(numbered) > 1


def names_in(document: Any, path: Path) -> Names:
    """The names in a data.yaml, in a COCO file, or in a plain list or mapping."""
    if isinstance(document, dict):
        document = document.get("names", document.get("categories", document))
    if isinstance(document, list) and all(isinstance(each, dict) for each in document):
        document = {str(each.get("id")): each.get("name") for each in document}
    if isinstance(document, list):
        document = dict(enumerate(document))
    if not isinstance(document, dict) or not all(isinstance(name, str | int) for name in document.values()):
        raise InputError(
            "bad-class-names", "class names must be a list, or a mapping from number to name", path
        )
    pairs = [(clean_name(key), clean_name(name)) for key, name in document.items()]
    if all(name.isdigit() and not key.isdigit() for key, name in pairs):
        return {number: name for name, number in pairs}
    return dict(pairs)


def names_beside(folder: Path, levels_up: int) -> Path | None:
    """The file of names that a tool left in or above a folder of label files, unless several disagree."""
    for above in [absolute(folder), *absolute(folder).parents][: levels_up + 1]:
        files = listing(above)[0]
        configs = [name for name in files if suffix_of(name) in _YAML and is_config(above / name)]
        lists = [name for name in files if _NAME_LISTS.fullmatch(name) and not holds_rows(above / name)]
        found = [above / name for name in configs or lists if read_head(above / name).strip()]
        if found:
            return found[0] if all(read_names(each) == read_names(found[0]) for each in found[1:]) else None
    return None


def is_config(path: Path) -> bool:
    """Whether a file is a data.yaml or an obj.data with the names of classes."""
    return suffix_of(path.name) in (*_YAML, ".data") and bool(_NAMES_KEY.search(read_head(path)))


def holds_rows(path: Path) -> bool:
    """Whether a text file holds boxes. An image may be called `labels` or `test` too."""
    return bool(_BOX_ROW.search(read_head(path)))


def read_class_map(path: Path) -> ClassMap:
    """`old: new` in YAML or JSON, or two columns. An empty new name drops the class."""
    suffix = suffix_of(path.name)
    if suffix == ".json":
        document = read_json(path, object, "JSON")
    elif suffix in _YAML or (suffix not in (".csv", ".tsv") and re.search(r":(\s|$)", read_head(path))):
        document = read_yaml(path)
    else:
        document = _map_rows(path)
    if not isinstance(document, dict) or not document:
        raise InputError("bad-class-map", "a class map needs lines such as 'lorry: truck'", path)
    mapping: ClassMap = {}
    for old, new in document.items():
        if not clean_name(old) or not isinstance(new, str | int | None):
            template = "each class needs one new name, or an empty one to drop it"
            raise InputError("bad-class-map", template, path, f"class '{old}'")
        name = "" if new is None else clean_name(new)
        mapping[clean_name(old)] = None if name in ("", "null", "~") else name
    return mapping


def _map_rows(path: Path) -> dict[str, str]:
    header, rows = _table(path)
    old, new = (
        next((column for column, cell in enumerate(header) if re.match(pattern, cell, re.IGNORECASE)), None)
        for pattern in ("from|old|source", "to|new|target")
    )
    width = 2
    if old is None or new is None:
        old, new = 0, 1
    else:
        width = len(header)
    for row in rows:
        if not max(old, new) < len(row) <= width:
            template = "each row needs two cells: a class, and its new name or nothing to drop it"
            raise InputError("bad-class-map", template, path, f"row '{row[0]}'")
    return {row[old]: row[new] for row in rows}


def by_number(names: Names) -> dict[int, str]:
    """The names whose key is a number, in its order."""
    numbers = ((Category.of(key).number, name) for key, name in names.items())
    return dict(sorted((number, name) for number, name in numbers if number is not None and name))


def _table(path: Path) -> tuple[list[str], list[list[str]]]:
    """The header of a small table, if it has one, and its rows."""
    lines = [
        line for line in read_text(path).splitlines() if line.strip(" \t,;") and not line.startswith("#")
    ]
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = [
            [cell.strip() for cell in row]
            for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        ]
    except csv.Error as error:
        raise invalid(path, "", "CSV", str(error)) from error
    while rows and all(len(row) > 2 and not row[-1] for row in rows):
        rows = [row[:-1] for row in rows]
    # Rows of one cell above a header are titles.
    first = next((index for index, row in enumerate(rows) if sum(map(bool, row)) > 1), len(rows))
    is_header = first < len(rows) and len(_headings(rows[first])) >= 2
    return (rows[first], rows[first + 1 :]) if is_header else ([], rows)


def _headings(row: list[str]) -> list[int]:
    """The columns whose cell is a title such as `id`, `name`, `from` or `to`."""
    return [column for column, cell in enumerate(row) if cell and _HEADINGS.fullmatch(cell)]

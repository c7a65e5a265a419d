"""Which column of a table holds what, by its headers or by the names that the user gave."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reviewer.core.notes import InputError
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.headers import (
    COLUMN_NAMES,
    KEYPOINTS,
    NUMBER_ROLES,
    PACKED,
    SKIP,
    find_box,
    is_known,
    is_score,
    is_shape,
    key_of,
    role_columns,
)
from reviewer.formats.readers.shared.numbers import to_number

_INDEX_KEYS = ("", "unnamed0")  # pandas' index has no name
_BOX_NAMES = {
    "xyxy": "xmin ymin xmax ymax",
    "xywh": "xmin ymin width height",
    "cxcywh": "cx cy width height",
    None: "x y width height",
}
_ROLE_NAMES = {"width": "image_width", "height": "image_height", "crowd": "iscrowd"}
_BOX_EXAMPLES = "xmin, ymin, xmax, ymax, or x, y, width, height, or bbox"


@dataclass(frozen=True)
class Plan:
    """Columns by their index in `headers`."""

    headers: Sequence[str]
    images: list[int]  # the first is used
    classes: list[int]  # the one with names is used
    box: list[int]  # as in `headers.Box`
    layout: str | None
    others: dict[str, int]  # by their role in `NUMBER_ROLES`, such as the score
    unused: Sequence[str] = ()  # the headers of the other columns that hold numbers
    # Where no header names the image or the class: the columns whose cells may show that they do.
    spare: Sequence[int] = ()
    named: bool = False  # the headers are not the file's own. Without an image column, a file is an image
    shapes: Sequence[int] = ()  # those whose cells may hold a mask or keypoints

    @property
    def packed(self) -> bool:
        """Whether one cell holds all of an image's boxes."""
        return key_of(self.headers[self.box[0]]) in PACKED

    @property
    def texts(self) -> list[int]:
        return [*self.images, *self.classes, *self.spare, *self.shapes, *(self.box if self.packed else ())]

    @property
    def numbers(self) -> list[int]:
        return [*(() if self.packed else self.box), *self.others.values()]

    def names(self, image: int | None = None, label: int | None = None) -> list[str]:
        """For each column its name in `COLUMN_NAMES`, perhaps with others as the image and the class."""
        box = _BOX_NAMES[self.layout] if len(self.box) == 4 else "x1 y1 x2 y2 x3 y3 x4 y4"
        if len(self.box) == 1:
            box = "prediction_string" if self.packed else self.layout or "bbox"
        names: dict[int | None, str] = dict(zip(self.box, box.split(), strict=True))
        names |= {column: _ROLE_NAMES.get(role, role) for role, column in self.others.items()}
        for column in self.shapes:
            names[column] = KEYPOINTS if key_of(self.headers[column]) == KEYPOINTS else "segmentation"
        names[next(iter(self.classes), None) if label is None else label] = "class"
        names[next(iter(self.images), None) if image is None else image] = "image"
        return [names.get(column, SKIP) for column in range(len(self.headers))]


def numeric_columns(rows: Iterable[Sequence[object]]) -> list[int]:
    """The columns whose cells, where filled, are all numbers."""
    numeric: dict[int, bool] = {}
    for row in rows:
        for column, cell in enumerate(row):
            if cell not in (None, ""):
                try:
                    to_number(cell)
                    numeric.setdefault(column, True)
                except ValueError:
                    numeric[column] = False
    return sorted(column for column, holds in numeric.items() if holds)


def plan_columns(
    headers: Sequence[str], request: Request, place: str = "", numeric: Sequence[int] = ()
) -> Plan:
    """`numeric` lists the columns that hold numbers. Names that the user gave replace the headers."""
    truth = request.spec.truth
    if request.columns:
        plan = _given_plan(request, headers, place)
    elif found := plan_of(headers, truth):
        plan = _with_spare(found)
    else:
        raise InputError(
            "missing-column",
            "there is no column for the box",
            request.path,
            place,
            remedy="Expected {expected}; the columns are {found}. Name them in order with {option}",
            expected=_BOX_EXAMPLES,
            found=[each[:30] for each in headers[:20]] or "none",
            option=request.spec.columns_option,
            rows=[list(headers)],
        )
    if truth:
        plan = replace(plan, others={role: each for role, each in plan.others.items() if role != "score"})
    _refuse_repeats(plan, request, place)
    used = {*plan.images, *plan.classes, *plan.numbers}
    unused = [plan.headers[each].strip() for each in numeric if each not in used and each < len(headers)]
    return replace(plan, unused=[each for each in unused if key_of(each) not in _INDEX_KEYS])


def not_a_table(request: Request) -> InputError:
    template = "{option} names the columns of a table or of text rows, and this file is neither"
    return InputError("not-a-table", template, request.path, option=request.spec.columns_option)


def named_plan(names: Sequence[str]) -> Plan:
    """The plan of a format whose columns are fixed. Its `score` is read for the ground truth too."""
    plan = plan_of(names, truth=False)
    assert plan is not None
    return replace(plan, named=True)


def given_names(columns: str | None) -> list[str]:
    """The names in `--gt-columns` or `--pred-columns`. An empty one skips its column too."""
    text = (columns or "").strip()
    return [name.strip() or SKIP for name in (text.split(",") if "," in text else text.split())]


def plan_of(headers: Sequence[str], truth: bool) -> Plan | None:
    """What the headers say by themselves; None if they name no box."""
    box = find_box(headers, truth)
    if box is None:
        return None

    def find(role: str) -> list[int]:
        return [each for each in role_columns(role, headers, truth) if each not in box.columns]

    others = {role: columns[0] for role in NUMBER_ROLES if (columns := find(role))}
    if box.layout != "cxcywh":  # nothing says about which point any other box would turn
        others.pop("angle", None)
    shapes = [column for column, header in enumerate(headers) if is_shape(header)]
    return Plan(headers, find("image")[:1], find("class"), box.columns, box.layout, others, shapes=shapes)


def _with_spare(plan: Plan) -> Plan:
    keys = [key_of(header) for header in plan.headers]
    if not plan.images and "name" in keys:
        # Beside a column for the class, `name` is the picture's. Alone it may be either.
        classes = [column for column in plan.classes if keys[column] != "name"]
        plan = replace(plan, images=[keys.index("name")] if classes else [], classes=classes)
    if plan.images and (plan.classes or plan.packed):
        return plan
    used = plan.texts + plan.numbers
    spare = [column for column in range(len(keys)) if column not in used and not _is_index(plan, column)]
    return replace(plan, spare=[each for each in spare if not is_score(plan.headers[each])])


def _is_index(plan: Plan, column: int) -> bool:
    return bool(re.fullmatch(r"(?i)\s*(unnamed: ?\d+)?\s*", plan.headers[column]))


def _given_plan(request: Request, cells: Sequence[str], place: str) -> Plan:
    """`cells` is the table's header, or else a row."""
    names, truth = given_names(request.columns), request.spec.truth

    def error(code: str, template: str, **values: Any) -> InputError:
        option = request.spec.columns_option
        return InputError(code, template, request.path, place, option=option, rows=[list(cells)], **values)

    for name in names:
        if name != SKIP and not is_known(name, truth):
            template, remedy = "{option} does not know '{name}'", "It takes {names}"
            raise error("unknown-column", template, remedy=remedy, name=name, names=list(COLUMN_NAMES))
    plan = plan_of(names, truth)
    if plan is None or (len(plan.box) < 8 and {"x3", "y3", "x4", "y4"} & set(map(key_of, names))):
        remedy = "A box is {examples}, or all of x1, y1 to x4, y4"
        raise error("missing-column", "{option} names no whole box", remedy=remedy, examples=_BOX_EXAMPLES)
    if len(names) != len(cells):
        raise error(
            "column-count",
            "{option} names {named:# column|# columns}, but the table has {count}: {cells:20}",
            remedy="Name each one in order, with - for one to skip",
            named=len(names),
            count=len(cells),
            cells=[cell[:30] for cell in cells],
        )
    return replace(plan, named=True)


def _refuse_repeats(plan: Plan, request: Request, place: str) -> None:
    keys = [key_of(header) for header in plan.headers]
    for column in [*plan.images, *plan.classes, *plan.box, *plan.others.values()]:
        is_size = keys[column] in ("width", "height")
        if keys.count(keys[column]) > 1 and (column in plan.box or not is_size):
            template = "there are two columns called {header}"
            if is_size:
                template = "there are two columns called {header}: call the image's image_{key}"
            header, key = plan.headers[column], keys[column]
            raise InputError("repeated-column", template, request.path, place, header=header, key=key)

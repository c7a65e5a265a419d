"""What CSV, Parquet and flat JSON share: finding columns by their headers, and making `Labels` of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.coding import Text
from reviewer.formats.readers.collector import stated_sizes, to_number

# Headers are compared in lower case, with letters and digits alone. Earlier ones are preferred.
_IMAGE = (
    "filename imagename imagefilename imagefile imagepath filepath imgname imgpath image img file path "
    "imageid imgid frame frameid"
)
_CLASS = (
    "classname labelname categoryname label class category name classes labels cls classid categoryid labelid"
)
_SCORE_OF = (
    "confidence conf detection det prediction predicted pred model final box bbox class cls object obj"
)
_SCORES = [
    owner + word + unit
    for owner in ("", *_SCORE_OF.split())
    for word in ("score", "confidence", "conf", "probability", "prob", "proba")
    for unit in ("", "s", "value", "level", "percent", "pct")
]
_NUMBERS = {
    "score": " ".join(_SCORES),
    "width": "imagewidth imgwidth imgw width",
    "height": "imageheight imgheight imgh height",
    "crowd": "iscrowd isgroupof crowd",
    "difficult": "difficult",
    "area": "area",
}
_CORNERS = (
    "xmin ymin xmax ymax, minx miny maxx maxy, x0 y0 x1 y1, x1 y1 x2 y2, left top right bottom, "
    "xtl ytl xbr ybr"
)
_POSITIONS = {
    "cxcywh": "cx cy, xc yc, xcenter ycenter, centerx centery, xcentre ycentre, centrex centrey",
    "xywh": "xmin ymin, left top, x1 y1, bboxx bboxy",
    None: "x y",  # a corner for some tools, and the centre for others
}
_BOX_SIZES = ("bboxwidth bboxheight", "bboxw bboxh", "boxwidth boxheight", "w h", "width height")
_BOXES = [(corners.split(), "xyxy") for corners in _CORNERS.split(",")] + [
    (f"{position} {size}".split(), layout)
    for layout, positions in _POSITIONS.items()
    for position in positions.split(",")
    for size in _BOX_SIZES
]
_WHOLE_BOX = {"xyxy": "xyxy", "xywh": "xywh", "bbox": None, "box": None, "boxes": None, "bboxes": None}


@dataclass(frozen=True)
class Plan:
    """Which column holds what."""

    headers: Sequence[str]
    images: list[int]  # the first is used
    classes: list[int]  # the one with names is used
    box: list[int]  # four columns, or one that holds four numbers
    layout: str | None
    others: dict[str, int]  # by their role in `_NUMBERS`, such as the score
    unused: Sequence[str] = ()  # the headers of the other columns that hold numbers

    @property
    def texts(self) -> list[int]:
        return self.images + self.classes

    @property
    def numbers(self) -> list[int]:
        return self.box + list(self.others.values())


def _key(header: str) -> str:
    return re.sub(r"[^a-z0-9]|\(.*\)", "", header.lower())


def is_score(header: str) -> bool:
    return _key(header) in _SCORES


def _says_percent(header: str) -> bool:
    return bool(re.search(r"(?i)%|percent|pct", header))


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


def box_columns(headers: Sequence[str]) -> tuple[list[int], str | None] | None:
    """The columns of the box, and their layout if the headers tell it."""
    # bbox_xmin is xmin
    keys = [re.sub(r"^b?box(?=[xy](min|max|\d)|left|top|right|bottom)", "", _key(each)) for each in headers]
    for wanted, layout in _BOXES:
        if set(wanted) <= set(keys):
            return [keys.index(key) for key in wanted], layout
    return next((([keys.index(key)], layout) for key, layout in _WHOLE_BOX.items() if key in keys), None)


def plan_columns(
    headers: Sequence[str], request: Request, place: str = "", numeric: Sequence[int] = ()
) -> Plan:
    keys = [_key(header) for header in headers]

    def error(code: str, template: str, **values: Any) -> InputError:
        return InputError(code, template, request.path, place, **values)

    def missing(template: str, expected: str) -> InputError:
        remedy, found = "Expected {expected}; the columns are {found}", [each[:30] for each in headers[:20]]
        return error("missing-column", template, remedy=remedy, expected=expected, found=found or "none")

    def find(names: str) -> list[int]:
        return [keys.index(name) for name in names.split() if name in keys]

    found = box_columns(headers)
    if found is None:
        raise missing(
            "there is no column for the box", "xmin, ymin, xmax, ymax, or x, y, width, height, or bbox"
        )
    box, layout = found
    images = find(_IMAGE)[:1] or find("name") or find("id")
    classes = [column for column in find(_CLASS) if column not in images]
    if not images:
        raise missing("there is no column for the image", "filename, image, path or image_id")
    if not classes:
        raise missing("there is no column for the class", "class, label, category or class_id")
    others = {
        role: columns[0]
        for role, names in _NUMBERS.items()
        if (columns := [each for each in find(names) if each not in box])
    }
    if request.spec.truth:
        others.pop("score", None)
    plan = Plan(headers, images, classes, box, layout, others)
    for column in plan.texts + plan.numbers:
        if keys.count(keys[column]) > 1 and keys[column] not in ("width", "height"):
            raise error("repeated-column", "there are two columns called {header}", header=headers[column])
    if keys.count("width") > 1 and keys.index("width") in box:
        raise error("repeated-column", "there are two columns called width: call the image's image_width")
    spare = [column for column in numeric if column not in plan.texts + plan.numbers and column < len(keys)]
    # pandas' index has no name.
    return replace(
        plan, unused=[headers[each].strip() for each in spare if keys[each] not in ("", "unnamed0")]
    )


def table_labels(
    request: Request,
    plan: Plan,
    texts: dict[int, Text],
    numbers: dict[int, Floats],
    provenance: Provenance,
    percent_signs: Bools | None = None,
) -> Labels:
    """`texts` and `numbers` hold the plan's columns, with "" and NaN for empty cells."""
    image, label = texts[plan.images[0]], _class_column([texts[column] for column in plan.classes])
    box = np.column_stack([numbers[column] for column in plan.box])
    extra = {role: numbers[column] for role, column in plan.others.items()}
    sizes = np.full((len(image.values), 2), np.nan)
    if "width" in extra and "height" in extra:
        sizes[image.rows] = np.column_stack([extra["width"], extra["height"]])
    score = None if np.isnan(extra.get("score", np.nan)).all() else extra["score"]
    by_id = not request.spec.truth and _key(plan.headers[plan.images[0]]).endswith("id")
    layouts = ("xywh", "cxcywh") if len(plan.box) == 4 else Columns.layouts
    if len(plan.box) == 1 and "categoryid" in map(_key, plan.headers):  # COCO's records
        layouts = ("xywh", "xyxy", "cxcywh")
    labels = Labels(
        request.path,
        request.spec,
        image.values,
        [Category.of(text) for text in label.values],
        image.rows,
        label.rows,
        [Columns(box, score, plan.layout, layouts=layouts)],
        provenance,
        sizes=stated_sizes(sizes),
        ids=image.values if by_id else None,
        area=extra.get("area"),
        crowd=extra["crowd"] > 0 if "crowd" in extra else None,
        difficult=extra["difficult"] > 0 if "difficult" in extra else None,
        percent_signs=percent_signs,
        unused_columns=plan.unused,
    )
    if score is not None and _says_percent(plan.headers[plan.others["score"]]) and (score > 1).any():
        labels = labels if request.spec.get("scale") else labels.stating("percent")
    if "" in image.values:
        labels.refuse(image.rows == image.values.index(""), "no-image", "the row names no image")
    if "" not in label.values:
        return labels
    # A row with neither class nor box stands for an image without objects.
    blank = label.values.index("")
    labels.refuse((label.rows == blank) & ~np.isnan(box).all(axis=1), "no-class", "the row has no class")
    labels = labels.take(np.flatnonzero(label.rows != blank))
    classes = [each for each in labels.classes if each.text]
    return replace(labels, classes=classes, label=labels.label - (labels.label > blank))


def _class_column(columns: Sequence[Text]) -> Text:
    """Of several columns for the class, one with names says more than one with numbers."""
    # A column `name` may be the picture's.
    usable = [each for each in columns if all(without_suffix(text) == text for text in each.values[:10])]
    named = [each for each in usable if any(text and Category.of(text).name for text in each.values)]
    return (named or usable or columns)[0]

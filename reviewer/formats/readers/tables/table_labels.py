"""`Labels` from the columns of a table, for CSV, Parquet, flat JSON and text rows with named columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Category, Columns, Labels, Request
from reviewer.formats.readers.shared.coding import Text
from reviewer.formats.readers.shared.headers import key_of, says_percent
from reviewer.formats.readers.shared.left_out import without_boxless
from reviewer.formats.readers.shared.numbers import stated_sizes
from reviewer.formats.readers.tables.packed_boxes import unpacked
from reviewer.formats.readers.tables.plan import Plan
from reviewer.formats.readers.tables.spare_columns import settle_spare_columns
from reviewer.formats.spec import ONLY_CLASS

_SMALLEST_PICTURE = 16  # pixels


def table_labels(
    request: Request,
    plan: Plan,
    texts: dict[int, Text],
    numbers: dict[int, Floats],
    provenance: Provenance,
    percent_signs: Bools | None = None,
) -> Labels:
    """`texts` and `numbers` hold the plan's columns, with "" and NaN for empty cells."""
    plan, notes = settle_spare_columns(request, plan, texts)
    image = texts[plan.images[0]] if plan.images else _file_names(request, provenance)
    label = Text([ONLY_CLASS], np.zeros(len(image.rows), np.intp))
    if plan.classes:
        label = _class_column([texts[column] for column in plan.classes])
    extra = {role: numbers[column] for role, column in plan.others.items()}
    score = None if np.isnan(extra.get("score", np.nan)).all() else extra["score"]
    box = np.zeros((len(image.rows), 4))
    if not plan.packed:
        box = np.column_stack([numbers[column] for column in plan.box])
        _refuse_mixed_units(request, plan, box)
    by_id = not request.spec.truth and plan.images and key_of(plan.headers[plan.images[0]]).endswith("id")
    labels = Labels(
        request.path,
        request.spec if plan.classes or plan.packed else request.spec.stating("no-class"),
        image.values,
        [Category.of(text) for text in label.values],
        image.rows,
        label.rows,
        [_columns(plan, box, score)],
        provenance,
        sizes=_image_sizes(plan, image, box, extra),
        ids=image.values if by_id else None,
        pictures_are_images=not plan.images,
        area=extra.get("area"),
        crowd=extra["crowd"] > 0 if "crowd" in extra else None,
        difficult=extra["difficult"] > 0 if "difficult" in extra else None,
        percent_signs=percent_signs,
        unused_columns=plan.unused,
        notes=notes,
    )
    if "" in image.values:
        labels.refuse(image.rows == image.values.index(""), "no-image", "the row names no image")
    if plan.packed:
        return unpacked(labels, texts[plan.box[0]])
    if score is not None and says_percent(plan.headers[plan.others["score"]]) and (score > 1).any():
        labels = labels if request.spec.get("scale") else labels.stating("percent")
    if "angle" in extra:
        from reviewer.formats.readers.shared.corners import with_angle_column

        labels = with_angle_column(labels, extra["angle"], plan.headers[plan.others["angle"]].strip())
    if plan.shapes:
        from reviewer.formats.readers.tables.shape_cells import with_shape_cells

        labels = with_shape_cells(labels, {plan.headers[column]: texts[column] for column in plan.shapes})
    labels = without_boxless(labels, np.asarray(np.isnan(box).all(axis=1)))
    classless = np.array([not each.text for each in labels.classes], bool)
    labels.refuse(classless[labels.label], "no-class", "the row has no class")
    return labels


def _refuse_mixed_units(request: Request, plan: Plan, box: Floats) -> None:
    """Beside a position in fractions, a `width` in pixels is the picture's, and the box's is elsewhere."""
    if plan.named or len(plan.box) != 4 or key_of(plan.headers[plan.box[2]]) != "width":
        return
    position, size = box[:, :2], box[:, 2:]
    if (position >= 1).any() or (size < _SMALLEST_PICTURE).any() or not (position > 0).any():
        return
    raise InputError(
        "unknown-columns",
        "{x} is in fractions but {width} is in pixels, so it may be the picture's",
        request.path,
        remedy="Name the columns in order with {option}, with image_width and image_height for the picture's",
        x=plan.headers[plan.box[0]],
        width=plan.headers[plan.box[2]],
        option=request.spec.columns_option,
        rows=[list(plan.headers)],
    )


def _file_names(request: Request, provenance: Provenance) -> Text:
    return Text([name.rpartition(".")[0] or name for name in request.files], provenance.list_column())


def _image_sizes(plan: Plan, image: Text, box: Floats, extra: dict[str, Floats]) -> Floats:
    """(images, 2) width and height, or NaN. A plain `width` and `height` may be a box's."""
    sizes = np.full((len(image.values), 2), np.nan)
    if "width" not in extra or "height" not in extra:
        return sizes
    written = np.column_stack([extra["width"], extra["height"]])
    if key_of(plan.headers[plan.others["width"]]) == "width":
        boxed = np.isfinite(box).all(axis=1)
        own, spans = written[boxed], np.abs(box[boxed, 2:4] - box[boxed, :2])
        in_other_units = own.max(initial=0) <= 1 or _vary(own, image.rows[boxed])
        are_spans = plan.layout == "xyxy" and (np.abs(own - spans) <= 1.01).all()
        if in_other_units or (are_spans and box[boxed, :2].max() > 1):
            return sizes
    sizes[image.rows] = written
    return stated_sizes(sizes)


def _vary(sizes: Floats, image: Ints) -> bool:
    """Whether two rows of one image, one after the other, give different sizes."""
    return bool((np.abs(np.diff(sizes, axis=0))[np.diff(image) == 0] > 0).any())


def _columns(plan: Plan, box: Floats, score: Floats | None) -> Columns:
    """`box` is (n, 4), or (n, 8) with x and y of four corners."""
    if len(plan.box) == 8:
        from reviewer.formats.readers.shared.corners import corner_columns

        return corner_columns(box, score)
    columns = Columns(box, score, plan.layout)
    if len(plan.box) == 4:
        return replace(columns, layouts=("xywh", "cxcywh"))
    if "categoryid" in map(key_of, plan.headers):  # COCO's records
        return replace(columns, layouts=("xywh", "xyxy", "cxcywh"))
    return columns


def _class_column(columns: Sequence[Text]) -> Text:
    """Of several columns for the class, one with names says more than one with numbers."""
    # A column `name` may be the picture's.
    usable = [each for each in columns if all(without_suffix(text) == text for text in each.values[:10])]
    named = [each for each in usable if any(text and Category.of(text).name for text in each.values)]
    return (named or usable or columns)[0]

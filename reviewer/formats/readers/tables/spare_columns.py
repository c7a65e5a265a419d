"""Finding the image and the class by their cells, in a table whose headers for them are its own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from reviewer.core.notes import InputError, Note, Reading
from reviewer.core.wording import Option
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.coding import Text
from reviewer.formats.readers.shared.headers import key_of
from reviewer.formats.readers.tables.plan import Plan

_VALUES_TO_SAMPLE = 100
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?")
# Keys that could name an image, and those among them that say so.
_IDENTIFIER = re.compile(r".*(id|name|path|url|uri|key|stem|uuid|hash)")
_IMAGE_WORD = re.compile(r"image|img|file|frame|pic|photo|slide|tile|scan|patient|study|sop|page")
_OTHER_WORD = re.compile(r"track|anno|object|box|class|label|categ|rad|user|worker|row|det|pred|model")
# Keys whose few values are no classes, and keys that may well hold them.
NOT_CLASSES = re.compile(r"^id$|track|occlu|trunc|visib|annotator|radid|user|worker|source|fold|split|video")
_CLASS_WORD = re.compile(
    r"class|label|categ|type|kind|tag$|species|breed|defect|damage|disease|finding|diagnos"
)


def settle_spare_columns(request: Request, plan: Plan, texts: Mapping[int, Text]) -> tuple[Plan, list[Note]]:
    """The plan with any image and class that the cells show, and the notes that say so."""
    spec, notes = request.spec, []
    if not plan.images and not plan.named:
        plan = replace(plan, images=[_image_column(request, plan, texts)])
        header = plan.headers[plan.images[0]].strip()
        if key_of(header) not in ("id", "name"):
            template = "In {side}, the column {header} is taken to name the image; {option} changes that."
            note = Note("image-column", template, side=spec.side, header=header, option=spec.columns_option)
            notes.append(note)
    if plan.classes or plan.packed or spec.get("class column") == "no-class":
        return plan, notes
    spare = [column for column in plan.spare if column not in plan.images]
    if called_name := [column for column in spare if key_of(plan.headers[column]) == "name"]:
        return replace(plan, classes=called_name), notes
    spare = [column for column in spare if not NOT_CLASSES.search(key_of(plan.headers[column]))]
    image = texts[plan.images[0]]
    if possible := [
        each for each in spare if _could_be_classes(plan.headers[each], texts[each], image, spec.truth)
    ]:
        raise _which_class(request, plan, possible)
    return plan, notes


def _image_column(request: Request, plan: Plan, texts: Mapping[int, Text]) -> int:
    def sample(column: int) -> list[str]:
        return texts[column].values[:_VALUES_TO_SAMPLE]

    def key(column: int) -> str:
        return key_of(plan.headers[column])

    def names_pictures(column: int) -> bool:
        return all(without_suffix(text) != text for text in sample(column))

    def counts_rows(column: int) -> bool:
        return len(texts[column].values) == len(texts[column].rows) and all(map(str.isdigit, sample(column)))

    def is_plausible(column: int) -> bool:
        if "" in texts[column].values or any(map(_FRACTION.fullmatch, sample(column))):
            return False
        if names_pictures(column) or _IMAGE_WORD.search(key(column)):
            return True
        is_text = len(sample(column)) > 1 and not all(map(str.isdigit, sample(column)))
        return bool(is_text or _IDENTIFIER.fullmatch(key(column))) and not _OTHER_WORD.search(key(column))

    found = [column for column in plan.spare if is_plausible(column) or key(column) == "name"]
    # Each sign narrows the choice, unless no column shows it.
    signs: list[Callable[[int], object]] = [
        names_pictures,
        lambda column: not counts_rows(column) or _IMAGE_WORD.search(key(column)),
        lambda column: key(column) == "id",
        lambda column: _IMAGE_WORD.search(key(column)) or _IDENTIFIER.fullmatch(key(column)),
        lambda column: len(texts[column].values) > 1,
        lambda column: key(column) != "name",
    ]
    for sign in signs:
        found = list(filter(sign, found)) or found
    if len(found) == 1:
        return found[0]
    option = request.spec.columns_option
    found = found or list(plan.spare)
    values = [",".join(plan.names(image=column)) for column in found]
    raise InputError(
        "missing-column",
        "there is no column for the image",
        request.path,
        remedy="Expected filename, image, path or image_id; the columns are {found:20}. "
        "Name them in order with {example}",
        readings=[
            Reading(f"The column {plan.headers[column]} names the image", {option.keyword: value})
            for column, value in zip(found, values, strict=True)
        ],
        found=list(plan.headers),
        example=Option(option.keyword, values[0] if values else ""),
        option=option,
        rows=[list(plan.headers)],
    )


def _could_be_classes(header: str, column: Text, image: Text, truth: bool) -> bool:
    """Whether a column has a few words or whole numbers.

    If these never differ within an image, they may describe the whole image, as its site or weather does.
    """
    values = [text for text in column.values if text]
    are_words = not any(re.match(r"[-+.\d]", text) for text in values)
    most = max(len(column.rows) / 2, 3 * are_words)
    if not 2 <= len(values) <= most or any(map(_FRACTION.fullmatch, values)):
        return False
    if (are_words and not truth) or _CLASS_WORD.search(key_of(header)):
        return True
    of_image = np.zeros(len(image.values), np.intp)
    of_image[image.rows] = column.rows
    return bool((of_image[image.rows] != column.rows).any())


def _which_class(request: Request, plan: Plan, possible: list[int]) -> InputError:
    spec, keyword = request.spec, request.spec.columns_option.keyword
    values = [",".join(plan.names(label=column)) for column in possible]
    readings = [
        Reading(f"The column {plan.headers[column]} holds the class", {keyword: value})
        for column, value in zip(possible, values, strict=True)
    ]
    return InputError(
        "which-class-column",
        "no header is known to mean the class, but the cells of {headers:3} could be classes",
        request.path,
        remedy="Choose with {example} or, if there is just one class, {other}",
        readings=[*readings, spec.reading("no-class")],
        headers=[plan.headers[column] for column in possible],
        example=Option(keyword, values[0]),
        other=spec.asking("no-class"),
    )

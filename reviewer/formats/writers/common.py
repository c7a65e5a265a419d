"""What the writers share: which images and classes to write, picture sizes, file names and numbers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec
import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.formats.image_names import without_suffix
from reviewer.formats.pairing.catalog import GIVE_PICTURES
from reviewer.imaging.frames import frame_of

NOTE_CODE = "fixed-labels"
USE_COCO = "Write COCO instead"  # a remedy
_CROWDS = (
    "{format} has no crowds. Marked difficult, which excuses fewer predictions: {count:# object|# objects}."
)
_COUNTED = "To be ignored, and marked difficult, which {@count_difficult} counts: {count:# object|# objects}."


class Written(NamedTuple):
    files: dict[str, bytes]  # by their path within the folder
    notes: list[Note]  # on what the format could not hold


def note_any(template: str, count: int | np.integer, **values: Any) -> list[Note]:
    """A note with `count` as its value, unless that is 0."""
    return [Note(NOTE_CODE, template, count=int(count), **values)] if count else []


def counted(counts: Mapping[str, int]) -> list[Note]:
    """From the count for each template."""
    return [note for template, count in counts.items() for note in note_any(template, count)]


def difficult_notes(data: Dataset, kind: str) -> list[Note]:
    """For a format that marks whatever is ignored as difficult."""
    difficult = data.objects.difficult.sum() if data.source and data.source.count_difficult else 0
    return note_any(_CROWDS, data.objects.crowd.sum(), format=kind) + note_any(_COUNTED, difficult)


def new_label_in(data: Dataset, image: int) -> Callable[[int], tuple[None, str]]:
    """The place for an error about a shape that has no record."""
    return lambda _: (None, f"a label in {data.images.names[image]}")


def _own_or_used(names: Sequence[str], own: Iterable[str], used: Iterable[int]) -> list[int]:
    own, used = set(own), set(used)
    return [index for index, name in enumerate(names) if name in own or index in used]


def images_to_write(data: Dataset) -> list[int]:
    """One that only the predictions name is written only once it has a label. The same goes for classes."""
    return _own_or_used(data.images.names, data.truth_images, data.objects.image.tolist())


def classes_to_write(data: Dataset) -> list[int]:
    return _own_or_used(data.classes, data.truth_classes, data.objects.label.tolist())


def size_of(data: Dataset, image: int) -> tuple[float, float] | None:
    return None if data.images.relative[image] else frame_of(data, image)


def sizes_of(data: Dataset, images: Iterable[int]) -> list[tuple[float, float] | None]:
    """`size_of` each. It is far quicker where there are no pictures to open."""
    every = data.images
    is_stated = (~every.relative & ~np.isnan(every.sizes[:, 0])).tolist()
    stated = every.sizes.tolist()
    return [
        tuple(stated[image]) if is_stated[image] and not every.paths[image] else size_of(data, image)
        for image in images
    ]


def no_size(data: Dataset, image: int, kind: str) -> InputError:
    name = data.images.names[image]
    return InputError(
        "no-size", "{format} needs the size of {name}", remedy=GIVE_PICTURES, format=kind, name=name
    )


def need_pixels(data: Dataset, kind: str) -> None:
    if len(fractions := data.objects.image[data.images.relative[data.objects.image]]):
        raise no_size(data, int(fractions[0]), kind)


def file_stems(data: Dataset) -> dict[int, str]:
    """For each image to write, the path of its label file without a suffix. None leads out of the folder."""
    images: dict[str, int] = {}
    for image in images_to_write(data):
        name = data.images.names[image]
        parts = PurePosixPath(without_suffix(name).replace("\\", "/").replace(":", "_")).parts
        stem = "/".join(part for part in parts if part.strip("./")) or "_"
        if (other := images.setdefault(stem, image)) != image:
            template, first = "{first} and {name} would share one label file", data.images.names[other]
            raise InputError("shared-file-name", template, remedy=USE_COCO, first=first, name=name)
    return {image: stem for stem, image in images.items()}


def rectangle(xywh: Iterable[float]) -> list[float]:
    """A box as the polygon of its corners."""
    left, top, width, height = xywh
    return [left, top, left + width, top, left + width, top + height, left, top + height]


def digits(value: float) -> str:
    """Without the noise of a sum of two floats, and without an exponent."""
    value = round(float(value), 12) + 0.0
    text = repr(value)
    return np.format_float_positional(value, 12, trim="-") if "e" in text else text.removesuffix(".0")


def spaced(numbers: Sequence[float]) -> str:
    """The `digits` of numbers that are rounded already, with spaces between. It is far quicker for many."""
    text = msgspec.json.encode(numbers).decode()[1:-1] + ","
    if "e" in text or "-0.0," in text:
        return " ".join(map(digits, numbers))
    return text.replace(".0,", ",")[:-1].replace(",", " ")


def spaced_rows(table: Floats) -> list[str]:
    """The `digits` of each row of a table, with spaces between."""
    rounded = table.round(12) + 0.0
    text = msgspec.json.encode(rounded.tolist()).decode().replace(".0,", ",").replace(".0]", "]")
    rows = text[2:-2].replace(",", " ").split("] [") if len(table) else []
    return [" ".join(map(digits, rounded[nth])) if "e" in row else row for nth, row in enumerate(rows)]


def by_image(data: Dataset, texts: Sequence[str], images: Iterable[int]) -> list[str]:
    """From a text for each object, one for each of the images."""
    gathered: list[list[str]] = [[] for _ in data.images.names]
    for image, text in zip(data.objects.image.tolist(), texts, strict=True):
        gathered[image].append(text)
    return ["".join(gathered[image]) for image in images]


def end_last_line(lines: list[str], line_end: str) -> None:
    """So that another line can follow."""
    if next(filter(None, reversed(lines)), "\n")[-1] not in "\r\n":
        lines.append(line_end)

"""What the writers share: picture sizes, file names and numbers."""

from pathlib import PurePosixPath

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.formats.image_names import without_suffix
from reviewer.imaging.header import PictureError, read_header


def size_of(data: Dataset, image: int) -> tuple[float, float] | None:
    width, height = data.images.sizes[image].tolist()
    if not np.isnan(width):
        return width, height
    try:
        return read_header(path).upright_size if (path := data.images.paths[image]) else None
    except PictureError:
        return None


def no_size(data: Dataset, image: int, kind: str) -> InputError:
    name = data.images.names[image]
    return InputError(f"{kind} needs the size of {name}. Give the folder of pictures with --images")


def need_pixels(data: Dataset, kind: str) -> None:
    if len(fractions := data.objects.image[data.images.relative[data.objects.image]]):
        raise no_size(data, int(fractions[0]), kind)


def file_stems(data: Dataset) -> list[str]:
    """For each image, the path of its label file without a suffix. It never leads out of the folder."""
    stems: dict[str, str] = {}
    for name in data.images.names:
        parts = PurePosixPath(without_suffix(name).replace("\\", "/").replace(":", "_")).parts
        stem = "/".join(part for part in parts if part.strip("./")) or "_"
        if stem in stems:
            raise InputError(f"{stems[stem]} and {name} would share one label file. Write COCO instead")
        stems[stem] = name
    return list(stems)


def plain(value: float) -> float:
    """Whole numbers without a point, as other tools expect them."""
    return int(value) if value == int(value) else float(value)


def digits(value: float) -> str:
    """Without the noise of a sum of two floats, and without an exponent."""
    return np.format_float_positional(value, 12, trim="-")

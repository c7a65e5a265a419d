"""The sizes of the pictures, which loading measures only where the boxes are fractions of them."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Images
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.imaging.header import PictureError, read_header

_measured: WeakKeyDictionary[Images, Floats] = WeakKeyDictionary()


def picture_sizes(images: Images, progress: Progress = no_progress) -> Floats:
    """(n, 2) widths and heights: as stated, or else from the picture's header, or else NaN."""
    if images not in _measured:
        sizes = images.sizes.copy()
        missing = np.flatnonzero(np.isnan(sizes[:, 0])).tolist()
        for image in reported(missing, "Measuring pictures", progress):
            if path := images.paths[image]:
                with suppress(PictureError):
                    sizes[image] = read_header(path).upright_size
        _measured[images] = sizes
    return _measured[images]

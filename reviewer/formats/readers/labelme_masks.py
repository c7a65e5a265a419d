"""LabelMe's `mask`: a PNG in base64, which holds the pixels between the shape's two corners."""

import base64
import io
import warnings

import numpy as np
from PIL import Image

from reviewer.core.shapes.shape import Shape
from reviewer.formats.readers.shared.collector import Collector
from reviewer.formats.readers.shared.outlines import check_patch, patch_mask


def painted(text: str, left: float, top: float, image: int, out: Collector) -> Shape:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as patch,
        ):
            check_patch(*patch.size, out)
            pixels = np.atleast_3d(np.asarray(patch))[:, :, :3].any(axis=2)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise out.error("bad-mask", "the mask is not a PNG in base64, or is far too large") from None
    return patch_mask(np.asarray(pixels), left, top, out.size(image))

"""Pictures as 8-bit BGR pixels."""

from dataclasses import dataclass
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reviewer.imaging.header import Header, PictureError, read_header
from reviewer.imaging.request import PictureRequest, Size

Pixels = NDArray[np.uint8]  # (height, width, 3), blue first

_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
_REDUCED_GREY = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
# What each EXIF orientation asks for: (swap the axes, then step through rows, and through columns).
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
_BACKDROP = 128  # the grey that shows through transparent pixels


@dataclass(frozen=True, eq=False)
class Picture:
    frame: Size  # the pixels span this, in the boxes' coordinates
    pixels: Pixels | None = None
    full_width: int = 0  # in pixels, before any reduction
    problem: str = ""  # why there are no pixels


def read_picture(request: PictureRequest, side: float = np.inf, zoom: float = np.inf) -> Picture:
    """The picture, or the `problem` with it.

    It is reduced while that leaves its longer side at least `side`, or `zoom` pixels to a unit of the frame.
    """
    if request.path is None:
        return Picture(request.blank, problem="No picture was found for this image")
    try:
        header = read_header(request.path)
        turns = request.turns(header)
        shown = request.shown_size(header)
        frame = request.frame(shown)
        reduction = next((n for n in _REDUCED if max(shown) / n >= min(side, zoom * max(frame))), 1)
        pixels = _decode(np.fromfile(request.path, np.uint8), header, reduction)
    except (PictureError, OSError) as error:
        return Picture(request.blank, problem=f"{request.path.name} cannot be shown: {error}")
    return Picture(frame, _as_shown(pixels, header, turns), shown[0])


def decode_grey(content: Pixels, header: Header, side: int) -> Pixels:
    """Upright (height, width) pixels, no more than `side` on the longer side. Raises `PictureError`."""
    longer = max(header.stored_size)
    if header.is_jpeg:
        flags = next((flag for n, flag in _REDUCED_GREY.items() if longer / n >= side), cv2.IMREAD_GRAYSCALE)
        grey = _by_opencv(content, flags | cv2.IMREAD_IGNORE_ORIENTATION)
    else:
        if header.format == "PNG" and header.is_huge:  # in a third of the memory, but without its alpha
            flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
            colour = _eight_bit_colour(np.atleast_3d(_within(_by_opencv(content, flags), side)))
        else:
            colour = _decode(content, header, max(longer // side, 1))
        grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    return _as_shown(_within(grey, side), header, True)


def _within(pixels: NDArray[Any], side: int) -> NDArray[Any]:
    scale = side / max(pixels.shape[:2])
    return resized(pixels, pixels.shape[1] * scale, pixels.shape[0] * scale) if scale < 1 else pixels


def _as_shown(pixels: Pixels, header: Header, upright: bool) -> Pixels:
    """OpenCV turns a TIFF upright whatever it is told, and other formats only when asked."""
    if upright == (header.format == "TIFF"):
        return pixels
    undo = {6: 8, 8: 6}.get(header.orientation, header.orientation)
    return turned(pixels, header.orientation if upright else undo)


def turned(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Mirrored or turned as one of EXIF's orientations, 1 to 8, asks."""
    swap, rows, columns = _TURNS.get(orientation, (False, 1, 1))
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if swap else pixels)[::rows, ::columns])


def _decode(content: Pixels, header: Header, reduction: int) -> Pixels:
    jpeg = header.is_jpeg
    flags = _REDUCED.get(reduction, cv2.IMREAD_COLOR) | cv2.IMREAD_IGNORE_ORIENTATION
    if header.format == "AVIF":  # OpenCV's Windows wheel lacks it
        pixels = _by_pillow(content)
    else:
        pixels = _by_opencv(content, flags if jpeg else cv2.IMREAD_UNCHANGED)
    if reduction > 1 and not jpeg:
        if pixels.dtype not in (np.uint8, np.uint16):  # OpenCV cannot resize every kind of integer
            pixels = _eight_bit_colour(np.atleast_3d(pixels))
        pixels = resized(pixels, pixels.shape[1] / reduction, pixels.shape[0] / reduction)
    return _eight_bit_colour(np.atleast_3d(pixels))


def _by_opencv(content: Pixels, flags: int) -> NDArray[Any]:
    try:
        pixels = cv2.imdecode(content, flags)
    except cv2.error as error:
        raise PictureError("the file is damaged") from error
    if pixels is None:
        raise PictureError("the file is damaged, or uses an encoding that is not supported")
    return pixels


def _by_pillow(content: Pixels) -> NDArray[Any]:
    """As OpenCV gives them: in the stored orientation, blue first, and with any alpha last."""
    try:
        with Image.open(BytesIO(content.data)) as image:
            pixels = np.asarray(image)
    except (SyntaxError, RuntimeError, ValueError, EOFError) as error:
        raise PictureError("the file is damaged") from error
    return pixels if pixels.ndim == 2 else pixels[:, :, [2, 1, 0, 3][: pixels.shape[2]]]


def _eight_bit_colour(pixels: NDArray[Any]) -> Pixels:
    channels = pixels.shape[2]
    colour = pixels[:, :, : 3 if channels > 2 else 1]
    if colour.dtype != np.uint8:
        # Stretched, since 12-bit data in a 16-bit file would be nearly black.
        values = np.nan_to_num(colour.astype(np.float32), copy=False, posinf=0, neginf=0)
        low = values.min()
        colour = ((values - low) * (255 / (values.max() - low or 1)) + 0.5).astype(np.uint8)
    if channels in (2, 4):
        opaque = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "iu" else 1
        alpha = pixels[:, :, -1:] / np.float32(opaque)
        colour = (colour * alpha + _BACKDROP * (1 - alpha) + 0.5).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(colour, (*colour.shape[:2], 3)))


def resized(pixels: NDArray[Any], width: float, height: float) -> NDArray[Any]:
    method = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(pixels, (max(round(width), 1), max(round(height), 1)), interpolation=method)


def as_jpeg(pixels: Pixels) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def encoded(pixels: Pixels, suffix: str) -> bytes:
    """As a `.png` file, or a `.jpg` at OpenCV's own quality of 95."""
    return cv2.imencode(suffix, pixels)[1].tobytes()

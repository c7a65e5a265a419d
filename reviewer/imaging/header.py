"""A picture's size and EXIF orientation, read without decoding it."""

import warnings
from dataclasses import dataclass
from pathlib import Path

PICTURE_SUFFIXES = frozenset({".avif", ".bmp", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 500_000_000

_HUGE_PIXELS = 30_000_000
_ORIENTATION_TAG = 0x0112
_TIFF_SIZE_TAGS = (0x0100, 0x0101)


class PictureError(Exception):
    """A picture cannot be read. The text is the cause alone, without the path."""


@dataclass(frozen=True)
class Header:
    stored_size: tuple[int, int]  # width and height of the pixels as stored
    orientation: int  # EXIF's 1 to 8
    format: str  # Pillow's name for it, such as JPEG

    @property
    def is_jpeg(self) -> bool:
        return self.format in ("JPEG", "MPO")

    @property
    def is_huge(self) -> bool:
        """Whether it takes much memory even to see it small. Only a JPEG can be decoded at a reduced size."""
        return not self.is_jpeg and self.stored_size[0] * self.stored_size[1] > _HUGE_PIXELS

    @property
    def upright_size(self) -> tuple[int, int]:
        """Width and height as people see the picture. Fractional coordinates refer to this."""
        width, height = self.stored_size
        return (height, width) if self.orientation >= 5 else (width, height)


def read_header(path: Path | str) -> Header:
    """Raises `PictureError`."""
    from PIL import Image, UnidentifiedImageError

    # Pillow refuses at twice this figure. Its default would turn away ordinary aerial pictures.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            # The base method reads the header alone; PNG's own would decode the pixels to look behind them.
            exif = Image.Image.getexif(image)
            size, kind = image.size, image.format or ""
            orientation = exif.get(_ORIENTATION_TAG, 1)
            if kind == "TIFF":
                size = (int(exif[_TIFF_SIZE_TAGS[0]]), int(exif[_TIFF_SIZE_TAGS[1]]))
    except Image.DecompressionBombError as error:
        raise PictureError(f"the picture has more than {MAX_PIXELS // 10**6} megapixels") from error
    except (UnidentifiedImageError, SyntaxError, RuntimeError, ValueError, KeyError) as error:
        raise PictureError("the file is damaged, or is not a picture") from error
    except OSError as error:
        raise PictureError(error.strerror or "the file is damaged") from error
    return Header(size, int(orientation) if orientation in range(1, 9) else 1, kind)

"""The headers of many pictures. Pillow holds the GIL as it parses one, so a helper process shares them."""

import os
from collections.abc import Sequence
from pathlib import Path

from reviewer.core.both_ends import in_batches
from reviewer.core.progress import Progress
from reviewer.imaging.header import Header, PictureError, read_header


def read_headers(paths: Sequence[Path], stage: str, progress: Progress) -> list[Header | PictureError]:
    """For each picture, its header or why that cannot be read."""
    names = list(map(os.fspath, paths))  # a `Path` is slow to send
    return [header for batch in in_batches(_read_batch, names, stage, progress) for header in batch]


def _read_batch(paths: Sequence[str]) -> list[Header | PictureError]:
    return list(map(_header_or_error, paths))


def _header_or_error(path: str) -> Header | PictureError:
    try:
        return read_header(path)
    except PictureError as error:
        return PictureError(str(error))  # a new one holds no frames

"""Helper processes that start decoding a large file of COCO results while this one is busy elsewhere.

Helpers work from the end of the file, and its reader from the start. The reader decodes whatever they have
not finished when it gets there, so it never waits, and a helper that fails costs only time.
"""

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from reviewer.core.child import can_start_child
from reviewer.core.notes import InputError
from reviewer.core.parallel import CORES
from reviewer.core.progress import Progress
from reviewer.core.tasks import Task
from reviewer.formats.io.files import opened, read_head

BYTES_PER_HELPER = 2**24  # a helper takes about as long to start as this much JSON takes to decode
_BATCH = 12  # pieces sent at once, since each message interrupts both processes


def start_helpers(path: Path | None, stack: ExitStack) -> list[Task[Any]]:
    """Tasks that stream `dict[Piece, Packed]`, and end with `stack`. Any other kind of file gets none."""
    helpers = []
    with suppress(OSError, ValueError, InputError):  # the reader reports whatever is wrong with the file
        if path and can_start_child() and _holds_results(path):
            count = min(CORES - 1, path.stat().st_size // BYTES_PER_HELPER)
            for turn in range(count):
                task = Task(partial(_decode_from_end, path, turn, count), process=True, backlog=sys.maxsize)
                helpers.append(stack.enter_context(task.start()))
    return helpers


def _holds_results(path: Path) -> bool:
    """Whether the first record is about one box."""
    first = read_head(path).partition("}")[0]
    return '"image_id"' in first and not re.search(r'"(annotations|objects|detections|b?boxes)"', first)


def _decode_from_end(path: Path, turn: int, helpers: int, progress: Progress) -> Iterator[Any]:
    """The helpers take the pieces in turns."""
    from reviewer.formats.readers.coco.result_records import pack, record_type
    from reviewer.formats.readers.shared.json_pieces import LongList, is_lines

    gc.disable()  # the process is ours, and records hold no cycles
    record = record_type(read_head(path))
    with opened(path) as file:
        text = LongList.in_file(file, is_lines(path))
        pieces = text.pieces()[::-1][turn::helpers]
        for first in range(0, len(pieces), _BATCH):
            yield {piece: pack(text.decode(piece, record)) for piece in pieces[first : first + _BATCH]}

"""Helper processes that start decoding large files of COCO results while this one is busy elsewhere.

Helpers work back from the end of the last file, and the reader from the start of the first. It decodes
whatever they have not finished when it gets there, so it never waits. A helper that fails costs only time.
"""

import gc
import re
import sys
from collections.abc import Iterable, Iterator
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
from reviewer.formats.io.helpers import Helpers

BYTES_PER_HELPER = 2**24  # a helper takes about as long to start as this much JSON takes to decode
_BATCH = 12  # pieces sent at once, since each message interrupts both processes


def start_helpers(paths: Iterable[Path], stack: ExitStack) -> Helpers:
    """For those of the files that hold results, in the order of their reading. They end with `stack`."""
    sizes, tasks = {}, []
    # The reader reports whatever is wrong with a file.
    for path in paths if can_start_child() else ():
        with suppress(OSError, ValueError, InputError):
            if _holds_results(path):
                sizes[path] = path.stat().st_size
    count = min(CORES - 1, sum(sizes.values()) // BYTES_PER_HELPER)
    with suppress(OSError):
        for turn in range(count):
            task = Task(
                partial(_decode_from_end, list(sizes), turn, count), process=True, backlog=sys.maxsize
            )
            tasks.append(stack.enter_context(task.start()))
    return Helpers(tasks)


def _holds_results(path: Path) -> bool:
    """Whether the first record is about one box."""
    first = read_head(path).partition("}")[0]
    return '"image_id"' in first and not re.search(r'"(annotations|objects|detections|b?boxes)"', first)


def _decode_from_end(paths: list[Path], turn: int, helpers: int, progress: Progress) -> Iterator[Any]:
    """The helpers take the pieces in turns."""
    from reviewer.formats.readers.coco.result_records import pack, record_type
    from reviewer.formats.readers.shared.json_pieces import LongList, is_lines

    gc.disable()  # the process is ours, and records hold no cycles
    for path in reversed(paths):
        record = record_type(read_head(path))
        with opened(path) as file:
            text = LongList.in_file(file, is_lines(path))
            pieces = text.pieces()[::-1][turn::helpers]
            for first in range(0, len(pieces), _BATCH):
                batch = pieces[first : first + _BATCH]
                yield {(path, piece): pack(text.decode(piece, record)) for piece in batch}

"""Helper processes that start decoding a large results file while this one is busy with something else.

Helpers work from the end of the file, and its reader from the start. The reader decodes whatever they have
not finished when it gets there, so it never waits, and a helper that fails costs only time.
"""

import os
import pickle
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from reviewer.core.notes import InputError
from reviewer.core.parallel import CORES
from reviewer.formats.io.files import opened, read_head

if TYPE_CHECKING:
    from reviewer.formats.readers.json_pieces import Piece
    from reviewer.formats.readers.result_records import Packed

# A helper takes about as long to start as this much JSON takes to decode.
_BYTES_PER_HELPER = 2**24
_HEADER = struct.Struct("3q")  # a piece's start and stop, and the length of its result

_working: dict[Path, list["_Helper"]] = {}


@contextmanager
def read_ahead(paths: Iterable[Path]) -> Iterator[None]:
    """Starts on those of the paths that are large results files. Any other is passed over."""
    with ExitStack() as stack:
        for path in paths:
            with suppress(OSError, ValueError, InputError):
                count = min(CORES - 1, path.stat().st_size // _BYTES_PER_HELPER)
                # In a frozen program, `sys.executable` is not Python.
                if count and path not in _working and not hasattr(sys, "frozen") and _holds_results(path):
                    _working[path] = [_Helper(stack, path, turn, count) for turn in range(count)]
                    stack.callback(_working.pop, path, None)
        yield


def _holds_results(path: Path) -> bool:
    """Whether the first record is about one box."""
    first = read_head(path).partition("}")[0]
    return '"image_id"' in first and '"annotations"' not in first


def is_lines(path: Path) -> bool:
    return not read_head(path).lstrip().startswith("[")


def finished_pieces(path: Path) -> Callable[["Piece", int], "Packed | None"]:
    """A lookup for what the helpers have done. It takes a piece, and how many pieces follow it."""
    helpers = _working.pop(path, [])

    def find(piece: "Piece", following: int) -> "Packed | None":
        if not helpers:
            return None
        earlier, turn = divmod(following, len(helpers))
        return helpers[turn].result(piece, earlier)

    return find


class _Helper:
    """It writes to unnamed files, which never fill up as a pipe does, and vanish however we end."""

    def __init__(self, stack: ExitStack, path: Path, turn: int, turns: int) -> None:
        from tempfile import TemporaryFile

        from reviewer.core.child import child_process

        self._results, self._dots = (stack.enter_context(TemporaryFile()) for _ in range(2))  # noqa: SIM115
        work = partial(_work, path, turn, turns)
        self._process = stack.enter_context(child_process(work, self._results, self._dots))
        self._index: dict[tuple[int, int], int] | None = None

    def result(self, piece: "Piece", earlier: int) -> "Packed | None":
        """`earlier` counts the pieces that the helper does before this one."""
        if self._index is None:
            if os.fstat(self._dots.fileno()).st_size <= earlier:
                return None
            self._index = self._stop()
        if (place := self._index.get((piece.start, piece.stop))) is None:
            return None
        self._results.seek(place)
        packed: Packed = pickle.load(self._results)
        return packed

    def _stop(self) -> dict[tuple[int, int], int]:
        """Where each whole result is. The two processes share the file's position, so the helper must end."""
        self._process.kill()
        self._process.wait()
        index, place, end = {}, 0, self._results.seek(0, os.SEEK_END)
        while 0 <= place <= end - _HEADER.size:
            self._results.seek(place)
            start, stop, length = _HEADER.unpack(self._results.read(_HEADER.size))
            place += _HEADER.size + max(length, 0)
            if place <= end:
                index[start, stop] = place - length
        return index


def _work(path: Path, turn: int, turns: int, output: IO[bytes]) -> None:
    from reviewer.formats.readers.json_pieces import LongList
    from reviewer.formats.readers.result_records import Record, pack

    with opened(path) as file:
        text = LongList.in_file(file, is_lines(path))
        for piece in text.pieces()[::-1][turn::turns]:
            result = pickle.dumps(pack(text.decode(piece, Record)), pickle.HIGHEST_PROTOCOL)
            output.write(_HEADER.pack(piece.start, piece.stop, len(result)) + result)
            output.flush()
            os.write(2, b".")

"""From picture files to their records: out of the cache, or else by decoding them on every core."""

import hashlib
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from reviewer.core.disk_cache import DiskCache, stamp_of
from reviewer.core.parallel import CORES
from reviewer.core.progress import Progress, reported
from reviewer.core.tasks import REPORT_SECONDS
from reviewer.imaging.decode import decode_grey
from reviewer.imaging.header import Header, PictureError, read_header
from reviewer.imaging.likeness import THUMBNAIL_SIDE, thumbnail_of
from reviewer.imaging.quality import Quality, quality_of

RECORD = np.dtype(
    [
        ("digest", "S16"),  # of the file's bytes
        ("size", "<i4", 2),
        *((name, "<f4") for name in Quality._fields),
        ("thumbnail", "u1", (THUMBNAIL_SIDE, THUMBNAIL_SIDE)),
    ]
)
Record = bytes | str  # one `RECORD`, or else why the file cannot be read

_SIDE = 320  # pixels, of the longer side as it is measured
_AHEAD = 16 * CORES  # pictures that wait for a thread
_BATCH = 200  # records that are written to the cache together
_one_huge_picture = threading.Lock()


class _Cache(DiskCache):
    """It holds about 1 GB. Raise the number in its name when a record or its meaning changes."""

    page_bytes = 32768

    def __init__(self) -> None:
        super().__init__("pictures-1.sqlite", most_files=400_000)


def records_of(paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, Record]]:
    """In no particular order. A problem is never cached, since it may pass, as a lost connection does."""
    with _Cache() as cache:
        stamps: dict[Path, str | None] = {}
        for path in reported(paths, "Checking the pictures", progress):
            try:
                stamp = stamp_of(path)
            except OSError:
                stamp = None
            if isinstance(known := cache.facts(stamp), bytes) and len(known) == RECORD.itemsize:
                yield path, known
            else:
                stamps[path] = stamp
        fresh: list[tuple[str | None, bytes]] = []
        try:
            for path, record in zip(stamps, _measured(list(stamps), progress), strict=True):
                if isinstance(record, bytes):
                    fresh.append((stamps[path], record))
                if len(fresh) == _BATCH:
                    cache.keep_facts(fresh)
                    fresh.clear()
                yield path, record
        finally:  # so that a cancelled run resumes
            cache.keep_facts(fresh)


def _measured(paths: Sequence[Path], progress: Progress) -> Iterator[Record]:
    pool = ThreadPoolExecutor(CORES)
    waiting: deque[Future[Record] | str] = deque()
    try:
        for done in range(len(paths)):
            for path in paths[done + len(waiting) : done + _AHEAD]:
                try:  # here, since reading a header changes the warning filters, which threads share
                    waiting.append(pool.submit(_record_of, path, read_header(path)))
                except PictureError as error:
                    waiting.append(str(error))
            first = waiting.popleft()
            progress("Measuring the pictures", done, len(paths))
            while isinstance(first, Future) and not wait([first], REPORT_SECONDS).done:
                progress("Measuring the pictures", done, len(paths))
            yield first.result() if isinstance(first, Future) else first
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _record_of(path: Path, header: Header) -> Record:
    try:
        with _one_huge_picture if header.is_huge else nullcontext():
            content = path.read_bytes()
            grey = decode_grey(np.frombuffer(content, np.uint8), header, _SIDE)
    except PictureError as error:
        return str(error)
    except OSError as error:
        return error.strerror or str(error)
    digest = hashlib.sha256(content).digest()[:16]
    return np.array((digest, header.upright_size, *quality_of(grey), thumbnail_of(grey)), RECORD).tobytes()

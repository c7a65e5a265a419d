"""Reading a folder that has a file for each image. A large one is shared with a helper process."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reviewer.core.both_ends import in_batches
from reviewer.core.progress import no_progress
from reviewer.formats.io.encoding import given_encoding, text_encoding
from reviewer.formats.io.helpers import Helpers
from reviewer.formats.labels import Request
from reviewer.formats.readers.shared.collector import Collector

ReadFile = Callable[[str, Collector], None]  # given its image's name, it reads the collector's `file`


def collect_each(request: Request, read_file: ReadFile, units: str | None = "pixels") -> Collector:
    portable = replace(request, files=(), progress=no_progress, helpers=Helpers())
    read = partial(_collect, portable, read_file, given_encoding())
    out = Collector(request, units=units)
    for part in in_batches(read, request.files, f"Reading {request.spec.side}", request.progress):
        out.extend(part)
    return out


def _collect(request: Request, read_file: ReadFile, encoding: str, files: Sequence[str]) -> Collector:
    out = Collector(request)
    with text_encoding(encoding):
        for stem, out.file in replace(request, files=files).each():
            out.at("")
            read_file(stem, out)
    return out

"""What a model or a picture is, by its content, so that the cache never answers for another."""

import mmap
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from reviewer.core.disk_cache import digest_of, key_of, stamp_of
from reviewer.core.parallel import CORES
from reviewer.core.progress import Progress, reported
from reviewer.formats.io.files import check_readable, listing
from reviewer.imaging.header import Header, PictureError, read_header
from reviewer.inference.cache import Cache
from reviewer.inference.options import Settings
from reviewer.inference.pictures import Image, Job

_VERSION = 2  # of the pre- and post-processing. A change to what a model finds needs a new one
_BATCH = 32
# How an ONNX file names a file of weights: protobuf's key "location", and the length of its value.
_EXTERNAL = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


def run_key(kind: str, path: Path, settings: Settings, cache: Cache) -> str:
    """The same for a copy of the model under another name."""
    check_readable(path, text=False)
    if kind == "huggingface":
        parts = [path / name for name in listing(path)[0] if name.endswith((".json", ".safetensors"))]
    else:
        parts = [path, *(_companions(path) if kind == "onnx" else ())]
    digests = []
    for part in filter(Path.is_file, parts):
        check_readable(part, text=False)
        if not (digest := cache.facts(stamp := stamp_of(part))):
            cache.keep_facts([(stamp, digest := digest_of(part).encode())])
        digests.append(digest)
    return key_of(_VERSION, kind, digests, tuple(settings))


def config_files(model: Path) -> list[Path]:
    """Where a Hugging Face export keeps its classes and its preparation: beside it, or above `onnx`."""
    folder = model.parent.parent if model.parent.name == "onnx" else model.parent
    return [folder / "config.json", folder / "preprocessor_config.json"]


def _companions(model: Path) -> list[Path]:
    names = set()
    with (
        suppress(OSError, ValueError),
        model.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        names = {content[each.end() : each.end() + each[1][0]] for each in _EXTERNAL.finditer(content)}
    written = [name.decode(errors="replace") for name in sorted(names)]
    # onnxruntime refuses weights outside the model's folder, so those are not even looked for.
    inside = [name for name in written if not re.search(r"^[/\\]|:|\.\.|\x00", name)]
    return [*(model.parent / name for name in inside), *config_files(model)]


def picture_jobs(images: Sequence[Image], cache: Cache, progress: Progress) -> list[tuple[str, Job] | str]:
    """For each image, the key of its picture and its job, or else why it has none."""
    stage = "Checking the pictures"
    facts: dict[Path, bytes | str] = {}
    stamps: dict[Path, str | None] = {}
    for image in reported(images, stage, progress):
        if path := image.request.path:
            try:
                stamp = stamp_of(path)
            except OSError:
                stamp = None
            if known := cache.facts(stamp):
                facts[path] = known
            else:
                stamps[path] = stamp
    unknown = list(stamps)
    with ThreadPoolExecutor(CORES) as pool:
        for first in range(0, len(unknown), _BATCH):
            progress(stage, first, len(unknown))
            batch = unknown[first : first + _BATCH]
            facts |= zip(batch, map(_facts_of, batch, pool.map(_digest, batch)), strict=True)
            cache.keep_facts((stamps[path], each) for path in batch if isinstance(each := facts[path], bytes))

    def job_of(image: Image) -> tuple[str, Job] | str:
        if (path := image.request.path) is None:
            return "its picture was not found"
        if isinstance(known := facts[path], str):
            return known
        digest, header = msgspec.json.decode(known, type=tuple[str, Header])
        job = Job.of(path, image.request, header)
        return key_of(digest, job.upright, job.frame), job

    return list(map(job_of, images))


def _digest(path: Path) -> str | OSError:
    try:
        return digest_of(path) if path.is_file() else OSError(0, "it is not a file")
    except OSError as error:
        return error


def _facts_of(path: Path, digest: str | OSError) -> bytes | str:
    """Its digest and header, or else what is wrong with it."""
    if isinstance(digest, OSError):
        return digest.strerror or "the file cannot be read"
    try:
        return msgspec.json.encode((digest, read_header(path)))
    except PictureError as error:
        return str(error)

"""Telling a folder of pictures that nobody has labelled from the pictures of a labelled dataset."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.formats.discovery.companions import label_files
from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.files import absolute, listing, read_head, suffix_of, walk
from reviewer.formats.registry import FORMATS
from reviewer.formats.side_files.classes import is_config
from reviewer.imaging.header import PICTURE_SUFFIXES

_CONFIGS = (".yaml", ".yml", ".data")
_SUFFIXES = {suffix for each in FORMATS for suffix in each.suffixes}.difference(_CONFIGS)
# What the labels of a dataset are usually called, and what predictions are.
_TRUTH = re.compile(r"(?i)label|annot|truth|instances|annfiles|(?<![a-z])(gts?|anns?|xmls?)(?![a-z])")
_PREDICTED = re.compile(r"(?i)pred|result|detections|verdicts")
_MOST_FILES = 20  # more than this in a folder are one for each image, and are known by their names


def labels_within(folder: Path, files: Sequence[str]) -> list[str]:
    """Those of a folder's files that hold boxes, or lead to some."""
    configs = [name for name in files if name.endswith(_CONFIGS) and is_config(folder / name)]
    return configs + [name for group in label_files(folder, files, _SUFFIXES).values() for name in group]


def labels_nearby(folder: Path, pictures: Sequence[str]) -> Path | None:
    """Labels for these pictures that lie beside their folder, as COCO's and VOC's do."""
    stems = {without_suffix(name.rpartition("/")[2]) for name in pictures}
    return next(_labels_near(absolute(folder), stems), None)


def _labels_near(folder: Path, stems: set[str]) -> Iterator[Path]:
    """The pictures may be a folder further down than their labels, as in `images/val2017`.

    The user has not asked for these files, so what cannot be read is passed over.
    """
    for above in folder.parents[:2]:
        files, folders = listing(above)
        named = [name for name in files if _TRUTH.search(name) or without_suffix(name) == folder.name]
        with suppress(InputError):
            yield from _naming(above, named[:_MOST_FILES], stems, folder.name)
        for name in folders:
            if (
                _TRUTH.search(name)
                and not _PREDICTED.search(name)
                and not folder.is_relative_to(above / name)
            ):
                with suppress(InputError):
                    yield from _labels_in(above / name, stems, folder.name)


def _labels_in(folder: Path, stems: set[str], split: str) -> Iterator[Path]:
    files = walk(folder)
    if any(suffix_of(each) in PICTURE_SUFFIXES for each in files):
        return  # it is a dataset of its own, such as an export of these pictures
    found = labels_within(folder, files)
    if any(Path(each).stem in stems for each in found):
        yield folder
    elif len(found) <= _MOST_FILES:
        yield from _naming(folder, found, stems, split)


def _naming(folder: Path, files: Sequence[str], stems: set[str], split: str) -> Iterator[Path]:
    """The label files that start by naming one of the pictures, or that are called after their folder."""
    for name in labels_within(folder, files):
        head = read_head(folder / name)
        if _PREDICTED.search(name) or re.search(r'(?i)[",](score|confidence)[",\r\n]', head):
            continue
        named = {without_suffix(word) for word in re.findall(r"[^\s\"'/\\,;<>]+\.\w{3,4}\b", head)}
        if stems & named or (_TRUTH.search(name) and Path(name).stem.endswith(f"_{split}")):
            yield folder / name

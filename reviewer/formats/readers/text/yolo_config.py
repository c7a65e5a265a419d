"""A YOLO `data.yaml` or a darknet `obj.data`, which says where each split's pictures are; or a list of them.

These files often hold paths from another computer, so each path is also looked for near the file.
A `download` script is never run.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from reviewer.core.notes import InputError
from reviewer.formats.discovery.companions import is_companion
from reviewer.formats.discovery.locate import labels_beside
from reviewer.formats.image_names import tidy
from reviewer.formats.io.documents import read_yaml
from reviewer.formats.io.files import absolute, exists, listing, read_lines, suffix_of, walk, written_exists
from reviewer.formats.io.network import may_follow
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.text.box_rows import read_labels
from reviewer.formats.side_files.classes import Names, names_beside, names_in, read_names
from reviewer.formats.splits import split_word
from reviewer.imaging.header import PICTURE_SUFFIXES

_SPLITS = ("train", "val", "valid", "validation", "test", "minival")
_LEVELS_TO_PROJECT = 3  # as from ultralytics/cfg/datasets
_FROM_CURRENT = "If it starts at another folder, make it absolute or start the reviewer in that folder"
_NOT_FOLLOWED = (
    "A path inside a file is not followed to another computer: keep this file on that computer's share, "
    "or give the folder of labels in its place"
)


def read(request: Request) -> Labels:
    path = request.path
    darknet = suffix_of(path.name) == ".data"
    is_list = suffix_of(path.name) == ".txt"
    config = {} if is_list else _darknet_config(path) if darknet else read_yaml(path)
    if not request.spec.truth:
        template = "this describes ground truth, not predictions"
        raise InputError("swapped-sides", template, path, remedy="Are the two paths swapped?")
    if not isinstance(config, dict):
        raise InputError("bad-config", "a data.yaml needs 'names' and a split such as 'val'", path)
    config = {str(key).lower(): value for key, value in config.items() if value not in ("", "null", "~", [])}
    split, entries = (path.stem, [path.name]) if is_list else _split_of(config, request)

    finder = _Finder(path, ".." if is_list else config.get("path"))  # lists may have a folder of their own
    label_files: list[str] = []  # text, since so many of `Path` are slow to make
    pictures: dict[str, str] = {}  # by the label file that each would have
    for entry in entries:
        found = finder.find(entry, labels_too=True)
        if found is None:
            template = "'{written}' was not found, nor anything like it near this file"
            raise finder.not_found(template, entry, path, f"at {split}")
        more_files, more_pictures = _in_folder(found) if found.is_dir() else _in_list(found, finder)
        label_files += more_files
        pictures |= more_pictures
    if not label_files:
        template = "no label files were found for '{written}'"
        raise InputError("no-labels", template, path, f"at {split}", written=entries[0])

    folder = _common_folder([*label_files, *pictures], path)
    start = len(_prefix(folder))
    files = sorted({each[start:].replace(os.sep, "/") for each in label_files})
    labels = read_labels(replace(request, path=folder, folder=folder, files=files), None if is_list else path)
    choices = labels.choices
    if not darknet and not is_list and not request.spec.get("shape"):
        choices = [each for each in choices if "pose" not in each.words] or choices
    stems = {each[start:].replace(os.sep, "/").removesuffix(".txt") for each in pictures}
    empty = sorted(stems - set(labels.images))
    present = [each for each in pictures.values() if each]
    return replace(
        labels,
        choices=[replace(each, layout="cxcywh") for each in choices],
        images=[*labels.images, *empty],
        complete=bool(pictures),
        pictures_are_images=not pictures,
        picture_folders=[_common_folder(present, path)] if present else [],
        names=_names_beside(folder, path) if is_list else _names(config, path, finder),
        format=f"{'darknet' if darknet else 'YOLO'} labels, split {split}",
        family="yolo",
    )


def _split_of(config: dict[str, Any], request: Request) -> tuple[str, list[str]]:
    """The split to evaluate, and the paths that make it up."""
    path = request.path
    splits = [
        key
        for key, value in config.items()
        if key in (*_SPLITS, request.split.wanted) or _is_split(key, value)
    ]
    if not splits:
        template = "no split is given: 'val', 'test' or 'train' must say where the pictures are"
        raise InputError("bad-config", template, path)
    split = request.split.choose(splits, path)
    entries = config[split] if isinstance(config[split], list) else [config[split]]
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError("bad-config", "a split must be a path or a list of paths", path, f"at {split}")
    return split, entries


def _is_split(key: str, value: object) -> bool:
    """For a further key such as `test_night`, but not `val_ratio` or `train_labels`."""
    return bool(split_word(key)) and "label" not in key and bool(re.search(r"[/\\]|\.txt", str(value)))


def _darknet_config(path: Path) -> dict[str, str]:
    pairs = (re.fullmatch(r"(\w+)\s*=\s*(.*)", line) for line in read_lines(path))
    return {pair[1]: pair[2] for pair in pairs if pair}


def _names(config: dict[str, Any], path: Path, finder: "_Finder") -> Names | None:
    names = config.get("names")
    if isinstance(names, str):
        found = finder.find(names)
        if found is None:
            raise finder.not_found("the list of names '{written}' was not found", names, path, "at names")
        return read_names(found)
    return None if names is None else names_in({"names": names}, path)


def _names_beside(labels: Path, pictures_list: Path) -> Names | None:
    found = names_beside(labels, 2) or names_beside(pictures_list.parent, 1)
    return read_names(found) if found else None


class _Finder:
    """Looks for a path as it is written, and then without more and more of its first folders."""

    def __init__(self, config: Path, root: object) -> None:
        self._here = here = absolute(config.parent)
        self._met_other_computer = False
        self.roots = [here]
        # A trainer is started in the project's root, which is usually above the file.
        self._project_roots = here.parents[:_LEVELS_TO_PROJECT]
        # It comes last, so that a file means the same from wherever it is opened, if it can.
        self._current = [absolute(Path())]
        if isinstance(root, str):
            name = Path(tidy(root)).name
            # Ultralytics keeps datasets in a folder `datasets`, beside the project.
            near = [here / tidy(root), here / name, here / "datasets" / name, here.parent / "datasets" / name]
            if name not in ("", ".."):
                near += [project / tidy(root) for project in self._project_roots]
                self._current.insert(0, self._current[0] / tidy(root))
            self.roots = [*(absolute(each) for each in near if self._exists(each)), here]

    def not_found(self, template: str, written: str, file: Path, place: str = "") -> InputError:
        remedy = "" if PureWindowsPath(written).root else _FROM_CURRENT
        remedy = _NOT_FOLLOWED if self._met_other_computer else remedy
        return InputError("path-not-found", template, file, place, remedy=remedy, written=written)

    def _exists(self, path: Path) -> bool:
        self._met_other_computer |= not may_follow(path, self._here)
        return written_exists(path, self._here)

    def find(self, written: str, first: Path | None = None, labels_too: bool = False) -> Path | None:
        """`first` is a folder to try before the others. With `labels_too`, labels stand in for pictures."""
        for path in map(absolute, self._places(tidy(written), [first, *self.roots] if first else self.roots)):
            labels = labels_beside(path) if labels_too and not path.suffix else None
            if found := next((each for each in (path, labels) if each and self._exists(each)), None):
                return found
        return None

    def _places(self, written: str, roots: Sequence[Path]) -> Iterator[Path]:
        """Where a path may lead, likeliest first."""
        parts = Path(written).parts
        # Of `valid/images`, `images` alone could be any split.
        fewest = 2 if len(parts) > 1 and parts[-1] == "images" and parts[-2].lower() in _SPLITS else 1
        yield from (root / written for root in roots)
        # A lone name, or Roboflow's `../valid/images`, could lead from above into another dataset.
        if len(parts) > 1 and parts[0] != "..":
            yield from (root / written for root in self._project_roots)
        yield from _shortened(parts, roots, fewest)
        yield from (root / written for root in (*self._project_roots, *self._current))
        if PureWindowsPath(written).root:  # the project was copied from another computer
            yield from _shortened(parts, self._project_roots, 2 if Path(written).suffix else 3)


def _shortened(parts: Sequence[str], roots: Sequence[Path], fewest: int) -> Iterator[Path]:
    """The path without more and more of its first folders, down to `fewest` parts, from each root."""
    for dropped in range(1, len(parts) - fewest + 1):
        yield from (root.joinpath(*parts[dropped:]) for root in roots)


def _label_folder(pictures: Path) -> Path:
    beside = labels_beside(pictures)
    return beside if beside and exists(beside) else pictures


def _picture_folder(folder: Path) -> Path:
    return folder / "images" if {"images", "labels"} <= set(listing(folder)[1]) else folder


def _prefix(folder: Path) -> str:
    """What the paths in a folder start with."""
    return os.path.join(folder, "")  # noqa: PTH118


def _in_folder(folder: Path) -> tuple[list[str], dict[str, str]]:
    """The label files of a folder of pictures, and each picture by the label file that it would have."""
    folder = _picture_folder(folder)
    labels = _label_folder(folder)
    texts = [name for name in walk(labels, strict=True) if suffix_of(name) == ".txt"]
    in_labels, in_pictures = _prefix(labels), _prefix(folder)
    files = [in_labels + name for name in texts if not is_companion(labels, name)]
    names = [name for name in walk(folder) if suffix_of(name) in PICTURE_SUFFIXES]
    return files, {f"{in_labels}{name.rpartition('.')[0]}.txt": in_pictures + name for name in names}


def _in_list(path: Path, finder: _Finder) -> tuple[list[str], dict[str, str]]:
    """The label files and pictures of a list of pictures. A picture that is not there is empty."""
    # By a folder as it is written: where its pictures and its labels are, and the files in those two.
    folders: dict[str, tuple[str, str, set[str], set[str]]] = {}
    files, pictures = [], {}
    for line in read_lines(path):
        written, _, name = tidy(line).rpartition("/")
        if written not in folders:
            found = finder.find(written or ".", path.parent, labels_too=True)
            if found is None:
                raise finder.not_found("the folder of '{written}' was not found", line, path)
            found = found if exists(found / name) else _picture_folder(found)
            labels = _label_folder(found)
            folders[written] = (
                _prefix(found),
                _prefix(labels),
                set(listing(found)[0]),
                set(listing(labels)[0]),
            )
        in_pictures, in_labels, present, labelled = folders[written]
        label = f"{name.rpartition('.')[0] or name}.txt"
        pictures[in_labels + label] = in_pictures + name if name in present else ""
        if label in labelled:
            files.append(in_labels + label)
    return files, pictures


def _common_folder(files: list[str], config: Path) -> Path:
    folders = {each.replace("/", os.sep).rpartition(os.sep)[0] + os.sep for each in files}
    root, *others = {Path(Path(each).anchor) for each in folders}
    if others:
        template = "a split must be on one drive, but this is on {one} and {other}"
        raise InputError("several-drives", template, config, one=root, other=others[0])
    return root.joinpath(*Path(os.path.commonpath(folders)).parts[1:])  # commonpath makes `/` of `//`

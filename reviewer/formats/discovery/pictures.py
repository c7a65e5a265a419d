"""Finding the pictures that go with the ground truth."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from reviewer.core.notes import InputError
from reviewer.formats.discovery.locate import swap_folder
from reviewer.formats.image_names import match_with_aliases, tidy
from reviewer.formats.io.files import absolute, is_folder, listing, suffix_of, walk, written_exists
from reviewer.formats.labels import Labels
from reviewer.imaging.header import PICTURE_SUFFIXES

_PICTURE_FOLDER = re.compile(r"(?i)(jpe?g|png)?[-_]?(images?|imgs?|pictures|photos|frames)([-_\d].*)?")
_LEVELS_UP = 2


class Pictures(NamedTuple):
    folder: Path
    of_image: list[str | None]  # for each image of the ground truth, its picture below `folder`
    others: list[str]  # the pictures there that belong to no image
    dedicated: bool  # the folder holds this ground truth's pictures and no other's
    namesakes: Sequence[str] = ()  # such as `a.png`, where the image `a` has taken `a.jpg`

    @property
    def found(self) -> int:
        return len(self.of_image) - self.of_image.count(None)


def find_pictures(truth: Labels, named: Path, given: Path | None) -> Pictures:
    """`named` is the ground truth's path as the user gave it, and `given` any folder that they gave."""
    if given is not None:
        if not is_folder(given):
            raise InputError("not-a-folder", "{@images} must be a folder, and there is none here", given)
        usual = absolute(given) == _parallel_folder(truth) or absolute(given) in map(
            absolute, truth.picture_folders
        )
        return _pair(truth, given, walk(given, strict=True), usual)
    best = Pictures(truth.path, [None] * len(truth.images), [], False)
    seen = set()
    for folder, files, dedicated in _likely_folders(truth, named):
        if (folder, len(files)) not in seen:
            seen.add((folder, len(files)))
            pictures = _pair(truth, folder, files, dedicated)
            if pictures.found > best.found:
                best = pictures
            if best.found * 2 > len(truth.images):
                break
    return best


def label_folder(truth: Labels) -> Path:
    return absolute(truth.path if truth.path.is_dir() else truth.path.parent)


def _parallel_folder(truth: Labels) -> Path | None:
    return swap_folder(label_folder(truth), {"labels": "images", "label_2": "image_2"})


def _likely_folders(truth: Labels, named: Path) -> Iterator[tuple[Path, list[str], bool]]:
    """Folders to try, likeliest first: each with its files, and whether it is dedicated."""
    base = label_folder(truth)
    for folder in truth.picture_folders:
        yield folder, walk(folder), True
    yield base, _as_written(base, truth.images), truth.path.is_dir()
    if (parallel := _parallel_folder(truth)) and truth.path.is_dir():
        yield parallel, walk(parallel), True
    if truth.aliases:
        yield base, _as_written(base, [tidy(alias) for alias in truth.aliases]), False

    # COCO's annotations/instances_val2017.json goes with val2017, or with images/val2017.
    own = {truth.path.stem, *re.split(r"[-_. ]", truth.path.stem), base.name}
    start = absolute(named if named.is_dir() else named.parent)
    for above in dict.fromkeys(
        each for path in (base, start) for each in [path, *path.parents][: _LEVELS_UP + 1]
    ):
        if above != base:
            yield above, _as_written(above, truth.images), False
        for name in sorted(listing(above)[1], key=lambda name: (name not in own, len(name))):
            folder = above / name
            if _PICTURE_FOLDER.fullmatch(name):
                for inner in sorted(own.intersection(listing(folder)[1])):
                    yield folder / inner, walk(folder / inner), False
                yield folder, walk(folder), False
            elif name in own and not base.is_relative_to(folder):
                yield folder, walk(folder), False
    if any(PureWindowsPath(name).root for name in truth.images[:1]):  # paths of another computer
        yield base, listing(base)[0], False


def _as_written(base: Path, names: Sequence[str]) -> list[str]:
    """The files in the folders that the names lead to from `base`."""
    folders = sorted({name[: name.rfind("/") + 1] for name in names})
    there = [folder for folder in folders if written_exists(base / folder, base)]
    return [folder + file for folder in there for file in listing(base / folder)[0]]


def _pair(truth: Labels, folder: Path, files: Sequence[str], dedicated: bool) -> Pictures:
    files = [name for name in files if suffix_of(name) in PICTURE_SUFFIXES]
    of_image: list[str | None] = [None] * len(truth.images)
    if not files:
        return Pictures(folder, of_image, [], False)
    matches = match_with_aliases(files, truth.images, truth.aliases, label_folder(truth).as_posix())
    for file, image in zip(files, matches.found, strict=True):
        if image >= 0:
            of_image[image] = file
    candidates: dict[int, list[str]] = {}
    for each, images in matches.unclear.items():
        for image in images:
            candidates.setdefault(image, []).append(files[each])
    namesakes = []
    for image, names in candidates.items():
        # `a.jpg` and `a.png` side by side are one picture twice; in two folders they are two pictures.
        if len({name.rpartition("/")[0] for name in names}) == 1:
            of_image[image] = names[0]
            namesakes += names[1:]
    others = [
        file for each, file in enumerate(files) if matches.found[each] < 0 and each not in matches.unclear
    ]
    return Pictures(folder, of_image, others, dedicated, sorted(set(namesakes) - set(of_image)))

"""Finding which names mean the same image, when two tools spell them differently."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from reviewer.imaging.header import PICTURE_SUFFIXES

# Folders that say what a file is, not which image it belongs to.
_KIND_FOLDERS = {"", ".", "..", "images", "labels", "annotations", "jpegimages", "img1"}
# Pictures that a trainer may read, but that cannot be shown here.
OTHER_PICTURE_SUFFIXES = {".dcm", ".dng", ".gif", ".heic", ".heif", ".jp2", ".mpo", ".pfm", ".pgm", ".ppm"}
_SUFFIXES = {suffix[1:] for suffix in PICTURE_SUFFIXES | OTHER_PICTURE_SUFFIXES}
_MOST_OFFERED = 20  # known names that are kept for a name that fits several
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_ROBOFLOW_SUFFIX = re.compile(rf"(?i)((_({'|'.join(sorted(_SUFFIXES))}))?\.rf\.[0-9a-z]+)+$")


class Name(NamedTuple):
    folders: tuple[str, ...]
    stem: str
    file: str
    loose: str  # the stem, without regard to case or outer spaces


class Matches(NamedTuple):
    found: list[int]  # for each wanted name, the known name that it means, or -1
    unclear: dict[int, list[int]]  # wanted names that fit several known names, or share one with another


def tidy(name: str) -> str:
    return name.strip().replace("\\", "/").removeprefix("./")


def without_suffix(name: str) -> str:
    """Only a picture's suffix goes: the dot in `frame.01` is part of the stem."""
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix.lower() in _SUFFIXES else name


def before_roboflow(name: str) -> str:
    """`a` for `a_jpg.rf.<hash>.jpg`, which is what Roboflow makes of `a.jpg`."""
    return _ROBOFLOW_SUFFIX.sub("", without_suffix(name))


def _parse(names: Sequence[str], context: str) -> list[Name]:
    folders: dict[str, tuple[str, ...]] = {}
    parsed = []
    for name in names:
        folder, _, file = name.rpartition("/")
        if folder not in folders:
            parts = _folded(f"{context}/{folder}").split("/")
            folders[folder] = tuple(part for part in parts if part not in _KIND_FOLDERS)
        stem = without_suffix(file)
        parsed.append(Name(folders[folder], stem, file, _folded(stem).strip()))
    return parsed


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _loose(name: Name) -> str:
    return name.loose


def _unpadded(name: Name) -> str:
    return name.stem.lstrip("0") if name.stem.isdigit() else name.stem


def _uploaded(name: Name) -> str:
    """Label Studio puts eight characters in front of an uploaded file's name, and `_` for its spaces."""
    return _UPLOAD_PREFIX.sub("", _loose(name))


def _as_upload(name: Name) -> str:
    return re.sub(r"[^-\w.]", "", _loose(name).replace(" ", "_"))


def _exported(name: Name) -> str:
    """The stem that Roboflow was given. Any other name gets a key that equals no stem."""
    stem = _ROBOFLOW_SUFFIX.sub("", name.loose)
    return f"/{stem}" if stem == name.loose else _dashed(stem)


def _as_export(name: Name) -> str:
    return _dashed(name.loose)


def _dashed(stem: str) -> str:
    """Roboflow writes `-` for dots, spaces and brackets."""
    return re.sub(r"\W+", "-", stem)


def _joined(name: Name, depth: int) -> str:
    """Ultralytics joins the names of the subfolders to the stem, here the last `depth` of them."""
    folders = name.folders[-depth:] if depth else ()
    return "_".join(("", *folders, name.loose)).replace("_images_", "_")  # `folders` lacks that one


Key = Callable[[Name], str]
# Keys for the wanted and for the known names, strictest first. A prefix or a hash is only ever dropped from
# one side, because `20240101-a` and `20240102-a` are different images.
_KEYS: tuple[tuple[Key, Key], ...] = (
    (lambda name: name.file, lambda name: name.file),
    (lambda name: name.stem, lambda name: name.stem),
    (_loose, _loose),
    (_unpadded, _unpadded),
    (_loose, _uploaded),
    (_uploaded, _loose),
    (_as_upload, _uploaded),
)


def _keys(wanted: Sequence[str], known: Sequence[str]) -> Iterator[tuple[Key, Key]]:
    """`_KEYS`, and then those that only some names call for."""
    yield from _KEYS
    if any(".rf." in name for name in known):
        yield _as_export, _exported
    if any(".rf." in name for name in wanted):
        yield _exported, _as_export
    for depth in range(1, max(name.count("/") for name in known) + 2):
        if any(name.count("_") >= depth for name in wanted):
            yield partial(_joined, depth=0), partial(_joined, depth=depth)


def match_names(
    wanted: Sequence[str], known: Sequence[str], wanted_in: str = "", known_in: str = ""
) -> Matches:
    """Pairs names one to one. `wanted_in` and `known_in` are the folders that the names start from."""
    left, right = _parse(wanted, wanted_in), _parse(known, known_in)
    result = Matches([-1] * len(left), {})
    waiting, free = list(range(len(left))), set(range(len(right)))
    left_folders, right_folders = {name.folders for name in left}, {name.folders for name in right}
    left_parents, right_parents = ({each[-1:] for each in side} for side in (left_folders, right_folders))
    depths = [0]
    if len(left_folders) > 1 or len(right_folders) > 1:
        deepest = min(max(map(len, side), default=0) for side in (left_folders, right_folders))
        depths = list(range(deepest, -1, -1))

    def elsewhere(a: Name, b: Name) -> bool:
        """Whether the two are in different folders, of which one is known to both sides."""
        x, y = a.folders[-1:], b.folders[-1:]
        return bool(x != y and x and y and (x in right_parents or y in left_parents))

    for left_key, right_key in _keys(wanted, known):
        if not waiting or not free:
            break
        for depth in depths:
            if not waiting or not free:
                break
            offers = _grouped(right, sorted(free), right_key, depth)
            for key, askers in _grouped(left, waiting, left_key, depth).items():
                offered = offers.get(key)
                if not offered:
                    continue
                if len(askers) == len(offered) == 1:
                    if depth or not elsewhere(left[askers[0]], right[offered[0]]):
                        result.found[askers[0]] = offered[0]
                        free.discard(offered[0])
                elif depth == 0:
                    for asker in askers:
                        if possible := [
                            each
                            for each in offered[:_MOST_OFFERED]
                            if not elsewhere(left[asker], right[each])
                        ]:
                            result.unclear[asker] = possible
            waiting = [each for each in waiting if result.found[each] < 0 and each not in result.unclear]
    _settle_by_case(result, free, wanted, known)
    _settle_last_offers(result, free)
    return result


def _settle_by_case(matches: Matches, free: set[int], wanted: Sequence[str], known: Sequence[str]) -> None:
    """`x/a` fits both `x/a` and `X/a`, and means the one that is spelled as it is."""
    askers = Counter(without_suffix(wanted[asker]) for asker in matches.unclear)
    for asker, offered in list(matches.unclear.items()):
        own, names = without_suffix(wanted[asker]), [without_suffix(known[each]) for each in offered]
        differ_by_case = len(set(map(_folded, names))) == 1 < len(names)
        if differ_by_case and askers[own] == names.count(own) == 1 and offered[names.index(own)] in free:
            matches.found[asker] = offered[names.index(own)]
            free.remove(matches.found[asker])
            del matches.unclear[asker]


def _settle_last_offers(matches: Matches, free: set[int]) -> None:
    """`a` fits both `a` and `x/a`, until `x_a` has taken the second."""
    offers = {asker: free.intersection(offered) for asker, offered in matches.unclear.items()}
    askers = Counter(each for offered in offers.values() for each in offered)
    for asker, offered in offers.items():
        if len(offered) == 1 < len(matches.unclear[asker]) < _MOST_OFFERED and askers[min(offered)] == 1:
            matches.found[asker] = min(offered)
            del matches.unclear[asker]


def _grouped(names: Sequence[Name], which: Sequence[int], key: Key, depth: int) -> dict[object, list[int]]:
    groups: dict[object, list[int]] = defaultdict(list)
    for index in which:
        name = names[index]
        groups[(name.folders[-depth:], key(name)) if depth else key(name)].append(index)
    return groups


def match_with_aliases(
    wanted: Sequence[str], known: Sequence[str], aliases: Sequence[str] | None, known_in: str = ""
) -> Matches:
    """`match_names`, where each known name has an alias to try if the name itself finds nothing."""
    result = match_names(wanted, known, known_in=known_in)
    missing = [each for each, found in enumerate(result.found) if found < 0 and each not in result.unclear]
    if aliases and missing:
        free = sorted(set(range(len(known))) - set(result.found))
        second = match_names([wanted[each] for each in missing], [tidy(aliases[each]) for each in free])
        for each, found in zip(missing, second.found, strict=True):
            result.found[each] = free[found] if found >= 0 else -1
    return result

"""Reading the labels of every split of a dataset, with no predictions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import Source
from reviewer.core.splits import Role, Split, Splits
from reviewer.formats.discovery.pictures import Pictures, find_pictures
from reviewer.formats.discovery.sibling_splits import folder_of_split, sibling_splits
from reviewer.formats.image_names import tidy, without_suffix
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.io.files import absolute, exists, is_folder, listing, suffix_of
from reviewer.formats.labels import Labels
from reviewer.formats.load import labels_alone
from reviewer.formats.splits import SPLIT_NAME, WHOLE, called, split_word
from reviewer.formats.truths import Truth, Truths

_ROLES: tuple[Role, ...] = ("train", "val", "test", "")
_ABSENT = "The files of {count:the split|the splits} {names} are not there."
_NO_LABELS = "There are no labels for {count:the split|the splits} {names}."
_UNLISTED = (
    "{count:# labelled image is in no split, and is|# labelled images are in no split, and are} left out: "
    "{names:3}."
)
_LEFT_OUT = {
    "path-not-found": _ABSENT,
    "no-images": _NO_LABELS,
    "no-labels": _NO_LABELS,
    "no-label-files": _NO_LABELS,
}  # by error code


class _Read(NamedTuple):
    source: Source
    truth: Truth | InputError


def load_splits(source: Source, progress: Progress = no_progress) -> Splits:
    """A split that cannot be read becomes a note. Raises `InputError` if none can.

    The source's `split` and `images` tell of one split, and hide or mislead none of the others.
    """
    source = replace(Truths.key(source), only_predicted=False)
    with text_encoding(source.encoding):
        truths = Truths(replace(source, split=None, images=None), progress, unlabelled=True)
        read, own = _read_each(source, truths, progress)
        read = _with_given_pictures(read, own, absolute(source.images)) if source.images else read
        results = {name: labels_alone(each.truth, each.source, progress) for name, each in read.items()}
        loaded = {name: data for name, data in results.items() if isinstance(data, Dataset)}
        errors = {name: error for name, error in results.items() if isinstance(error, InputError)}
        if not loaded or (source.split and own in errors):
            raise errors.get(own) or next(iter(errors.values()))
        order = sorted(loaded, key=lambda name: _ROLES.index(role_of(name)))
        readable = {name: truth for name in order if isinstance(truth := read[name].truth, Truth)}
        pictured = {path for data in loaded.values() for path in data.images.paths if path}
        strays = _stray_pictures(list(readable.values()), pictured)
        labels = [each.truth.labels for each in read.values() if isinstance(each.truth, Truth)]
        unlisted = _unlisted(truths, labels, strays)
    titles, splits = _short_names(order), list[Split]()
    labelled = {without_suffix(name.rpartition("/")[2]) for name in unlisted}
    for (name, truth), own_strays in zip(readable.items(), strays, strict=True):
        data = loaded[name]
        splits.append(
            Split(
                titles[name],
                role_of(name),
                data,
                next((each.name for each in splits if _are_same(each.data, data)), None),
                _without_label_file(data, truth),
                [path for path in own_strays if path.stem not in labelled],
                [truth.labels.path / f"{stem}.txt" for stem in data.load_info.without_pictures],
            )
        )
    note = Note("unlisted-images", _UNLISTED, count=len(unlisted), names=unlisted)
    return Splits(splits, [*_left_out(errors), *[note] * bool(unlisted)])


def role_of(name: str) -> Role:
    word = split_word(name)
    return next(role for role in _ROLES if word.startswith(role))


def _read_each(source: Source, truths: Truths, progress: Progress) -> tuple[dict[str, _Read], str]:
    """Each split by its name, with no pictures given; and the name of the one that the source is about."""
    plain = replace(source, split=None, images=None)
    is_one = isinstance(truths.first, Truth) and not truths.first.is_unlabelled and not truths.choices
    siblings = sibling_splits(source.gt) if is_one else {}
    needs_split = source.split and isinstance(truths.first, InputError)
    if not siblings and (truths.choices or truths.default or needs_split):
        declared = list(truths.choices or filter(None, [truths.default]))
        names, own = _distinct(declared) or declared, truths.default or ""
        if source.split:
            own = next(iter(called(source.split, declared)), source.split)
            names += [own] * (own not in declared)  # such as a list that is named after no split
        return {name: _Read(replace(plain, split=name), truths.split(name)) for name in names}, own
    own = next((name for name, path in siblings.items() if path == source.gt), WHOLE)
    sources = {name: replace(plain, gt=siblings[name]) for name in _distinct(list(siblings))} or {own: plain}
    return {
        name: _Read(each, truths.first if name == own else Truths(each, progress).first)
        for name, each in sources.items()
    }, own


def _distinct(names: list[str]) -> list[str]:
    """Without those that only join others: `all`, and `trainval` beside `train`."""
    words = [split_word(name).partition("/")[0] for name in names]
    return [
        name
        for name, word in zip(names, words, strict=True)
        if name != WHOLE and not (word == "trainval" and "train" in words)
    ]


def _with_given_pictures(read: dict[str, _Read], own: str, given: Path) -> dict[str, _Read]:
    """The folder is `own`'s, or holds that. Another split takes it only if it has its own pictures there.

    Splits often number their pictures alike, and would otherwise all be shown with those of one.
    """
    result, taken, own_labels = dict(read), set[Path](), None
    for name in sorted(read, key=lambda name: name != own):
        source, truth = read[name]
        if isinstance(truth, InputError):
            continue
        named = folder_of_split(given, name)
        folders = [named, None, given]
        if name == own:
            folders = [given, named] if named and named.parent == given else [given]
        found = {
            folder: find_pictures(truth.labels, source.gt, folder) if folder else truth.pictures
            for folder in folders
        }
        if name == own or not taken:
            best = max(found, key=lambda folder: found[folder].found)
            taken, own_labels = _paths(found[best]), truth.labels.path
        else:
            apart = truth.labels.path != own_labels
            fair = [each for each in found if not (each and apart and _are_mostly(found[each], taken))]
            best = max(fair, key=lambda folder: found[folder].found)
        result[name] = _Read(replace(source, images=best), Truth(truth.labels, found[best]))
    return result


def _paths(pictures: Pictures) -> set[Path]:
    folder = absolute(pictures.folder)
    return {folder / name for name in pictures.of_image if name}


def _are_mostly(pictures: Pictures, taken: set[Path]) -> bool:
    return 2 * len(_paths(pictures) & taken) > pictures.found


def _left_out(errors: dict[str, InputError]) -> Iterator[Note]:
    for template in (_ABSENT, _NO_LABELS):
        if names := [name for name, error in errors.items() if _LEFT_OUT.get(error.code) == template]:
            yield Note("absent-split", template, count=len(names), names=names)
    for name, error in errors.items():
        if error.code not in _LEFT_OUT:
            yield Note("unreadable-split", "The split {split} is left out: {error}", split=name, error=error)


def _unlisted(truths: Truths, splits: Sequence[Labels], strays: Sequence[Sequence[Path]]) -> list[str]:
    """Where lists or marks divide one set of labels, they need not name all of it."""
    if splits[0].family in ("voc", "yolo"):
        stems = {path.stem for each in strays for path in each}
        return _unlisted_label_files(splits, stems) if truths.choices or truths.default else []
    if WHOLE in truths.choices and isinstance(whole := truths.split(WHOLE), Truth):
        listed = {name.rpartition("/")[2] for labels in splits for name in labels.images}
        return [name for name in whole.labels.images if name.rpartition("/")[2] not in listed]
    return []


def _short_names(names: Sequence[str]) -> dict[str, str]:
    """`val2017` for the file `instances_val2017.json`, where that tells the splits apart."""
    short = [found[0] if "." in name and (found := SPLIT_NAME.search(name)) else name for name in names]
    return dict(zip(names, short if len(set(short)) == len(names) else names, strict=True))


def _are_same(one: Dataset, other: Dataset) -> bool:
    return one.load_info.gt_labels == other.load_info.gt_labels and one.images.names == other.images.names


def _without_label_file(data: Dataset, truth: Truth) -> list[int]:
    """An empty label file says that its picture shows nothing, which a missing one does not."""
    if truth.labels.family not in ("yolo", "text") or not is_folder(truth.labels.path):
        return []
    names, paths = data.images.names, data.images.paths
    return [
        row
        for row in np.flatnonzero(data.objects_by_image.counts == 0).tolist()
        if paths[row] and not exists(truth.labels.path / f"{without_suffix(names[row])}.txt")
    ]


def _stray_pictures(truths: Sequence[Truth], pictured: Collection[Path]) -> list[list[Path]]:
    """For each split, those beside its pictures that are not `pictured`. The first to have one keeps it.

    Pictures in other folders than a split's own may be of a split that has no labels here.
    """
    seen, strays = set(pictured), []
    for _, pictures in truths:
        folders = {name.rpartition("/")[0] for name in pictures.of_image if name}
        beside = (pictures.folder / name for name in pictures.others if name.rpartition("/")[0] in folders)
        strays.append([path for path in beside if path not in seen])
        seen.update(strays[-1])
    return strays


def _unlisted_label_files(splits: Sequence[Labels], stray_stems: Collection[str]) -> list[str]:
    """The stems of the label files that no split's list names, in the folders of those that one does.

    Many a text file holds no labels, so one counts only if a stray picture has its stem.
    """
    is_voc, listed = splits[0].family == "voc", defaultdict[Path, set[str]](set)
    for labels in splits if is_voc or stray_stems else ():
        for folder, stems in _stems_by_folder(labels).items():
            listed[absolute(labels.path / folder)].update(stems)
    unlisted = []
    for path, stems in listed.items():
        for name in listing(path)[0]:
            stem, suffix = name.rpartition(".")[0], suffix_of(name)
            holds_labels = suffix == ".xml" if is_voc else suffix == ".txt" and stem in stray_stems
            if holds_labels and stem not in stems and tidy(stem) not in stems:
                unlisted.append(stem)
    return unlisted


def _stems_by_folder(labels: Labels) -> dict[str, set[str]]:
    stems = defaultdict[str, set[str]](set)
    for name in labels.images if is_folder(labels.path) else ():
        folder, _, stem = name.rpartition("/")
        stems[folder].add(stem)
    return stems

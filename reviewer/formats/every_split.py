"""Reading the labels of every split of a dataset, with no predictions."""

from collections.abc import Iterator, Sequence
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
from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.encoding import text_encoding
from reviewer.formats.io.files import absolute, exists, is_folder
from reviewer.formats.load import labels_alone
from reviewer.formats.splits import SPLIT_NAME, WHOLE, called, split_word
from reviewer.formats.truths import Truth, Truths

_ROLES: tuple[Role, ...] = ("train", "val", "test", "")
_ABSENT = "The files of {count:the split|the splits} {names} are not there."
_NO_LABELS = "There are no labels for {count:the split|the splits} {names}."
_LEFT_OUT = {
    "path-not-found": _ABSENT,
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
        notes = [*_left_out(errors), *_unlisted(truths, read)]
    pictured = {path for data in loaded.values() for path in data.images.paths if path}
    titles, splits = _short_names(list(loaded)), list[Split]()
    for name in sorted(loaded, key=lambda name: _ROLES.index(role_of(name))):
        data, truth = loaded[name], read[name].truth
        assert isinstance(truth, Truth)
        splits.append(
            Split(
                titles[name],
                role_of(name),
                data,
                next((each.name for each in splits if _are_same(each.data, data)), None),
                _without_label_file(data, truth),
                _stray_pictures(truth.pictures, pictured),
                [truth.labels.path / f"{stem}.txt" for stem in data.load_info.without_pictures],
            )
        )
    return Splits(splits, notes)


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
    """The folder is `own`'s. Another split takes it only if that has pictures of its own there.

    Splits often number their pictures alike, and would otherwise all be shown with those of one.
    """
    result, taken, own_labels = dict(read), set[Path](), None
    for name in sorted(read, key=lambda name: name != own):
        source, truth = read[name]
        if isinstance(truth, InputError):
            continue
        folders = [given] if name == own else [folder_of_split(given, name), None, given]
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


def _unlisted(truths: Truths, read: dict[str, _Read]) -> Iterator[Note]:
    """Where lists divide one set of labels, they need not name all of it."""
    if WHOLE in truths.choices and isinstance(whole := truths.split(WHOLE), Truth):
        parts = [each.truth.labels for each in read.values() if isinstance(each.truth, Truth)]
        listed = {name.rpartition("/")[2] for labels in parts for name in labels.images}
        if names := [name for name in whole.labels.images if name.rpartition("/")[2] not in listed]:
            template = (
                "{count:# labelled image is in no split, and is|# labelled images are in no split, and are}"
            )
            yield Note("unlisted-images", template + " left out: {names:3}.", count=len(names), names=names)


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


def _stray_pictures(pictures: Pictures, pictured: set[Path]) -> list[Path]:
    """Pictures in other folders than the split's own may be of a split that has no labels here."""
    folders = {name.rpartition("/")[0] for name in pictures.of_image if name}
    beside = (pictures.folder / name for name in pictures.others if name.rpartition("/")[0] in folders)
    return [path for path in beside if path not in pictured]

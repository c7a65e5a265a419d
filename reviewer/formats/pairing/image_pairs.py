"""Deciding which image of the ground truth each prediction is on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError, Note
from reviewer.core.wording import examples
from reviewer.formats.discovery.pictures import label_folder
from reviewer.formats.image_names import (
    Matches,
    before_roboflow,
    match_names,
    match_with_aliases,
    tidy,
    without_suffix,
)
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import contenders
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.pairing.layouts import best_coverage
from reviewer.formats.spec import describe

_KEPT = (
    "The ground truth lacks {images:# image|# images} with {boxes:# prediction|# predictions} ({names:3}). "
    "{images:It counts|They count} as having no objects; {option} changes that."
)
_LEFT_OUT = (
    "The ground truth lacks {images:# image|# images} with {boxes:# prediction|# predictions} ({names:3}). "
    "{images:It is|They are} left out; {option} changes that."
)


def pair_images(truth: Labels, pred: Labels, catalog: Catalog) -> tuple[Sides, Bools, list[str]]:
    """Both sides on the catalog's images; which of those the predictions name; the images only they have."""
    if not pred.images:
        return Sides(truth, replace(pred, sizes=None), catalog), np.zeros(len(catalog), bool), []
    pred, matches = _join(truth, pred, catalog)
    for each, known in matches.unclear.items():
        raise InputError(
            "unclear-image",
            "cannot tell which image is meant: the predictions have {names:3} and the ground truth has "
            "{known:3}",
            pred.path,
            f"image {pred.images[each]}",
            remedy="Give each image a folder or a name of its own",
            names=[pred.images[other] for other, same in matches.unclear.items() if same == known],
            known=[catalog.names[image] for image in known],
        )
    target = np.array(matches.found, np.intp)
    unknown = np.flatnonzero(target < 0)
    is_scored = [all(each.score is not None for each in side.choices) for side in (truth, pred)]
    if 2 * len(unknown) > len(target) and pred.complete and is_scored == [True, False]:
        template = "this has scores, and the predictions are a dataset without any"
        raise InputError("swapped-sides", template, truth.path, remedy="Are the two paths swapped?")
    may_add = not truth.complete or pred.spec.get("unknown") == "keep-unknown"
    if len(unknown) == len(target) and not (may_add and _among_unlabelled(pred.images, catalog).any()):
        ids = f" (ids {examples(truth.ids)})" if truth.ids and pred.ids else ""
        raise InputError(
            "no-shared-images",
            "no image of the predictions is in the ground truth. The predictions have {names:3}; the ground "
            "truth has {known}",
            pred.path,
            remedy="Check that both are of the same split",
            names=list(pred.images),
            known=examples(catalog.names) + ids,
        )
    names = [pred.images[each] for each in unknown.tolist()]
    if names:
        pred = _place_unknown(truth, pred, catalog, target)
    pred = _on_catalog(pred, target, catalog)
    if pred.sizes is not None and not pred.spec.get("resize"):
        no_picture = np.array([[picture is None] for picture in catalog.pictures], bool)
        catalog.stated = np.where(np.isnan(catalog.stated) & no_picture, pred.sizes, catalog.stated)
    return Sides(truth, pred, catalog), np.isin(np.arange(len(catalog)), target), names


def shared_images(truth: Labels, pred: Labels, catalog: Catalog) -> tuple[Sides, Ints]:
    """Both sides on the images that they share. Nothing is refused or asked.

    Also gives, for each image of the predictions, the first of the catalog's that it may be, or -1.
    """
    pred, matches = _join(truth, pred, catalog)
    image_of = np.array(matches.found, np.intp)
    sides = Sides(truth, _on_catalog(pred, image_of, catalog), catalog)
    image_of[list(matches.unclear)] = [possible[0] for possible in matches.unclear.values()]
    return sides, image_of


def is_per_class(pred: Labels, truth: Labels) -> bool:
    """Whether text files are the VOC devkit's: it is their rows that name the images, and not the files."""
    if pred.spec.name or pred.columns.words != ("score-second",) or any(map(str.isdigit, pred.images)):
        return False
    starts = [tidy(each.text) for each in pred.classes]
    names_images = 2 * _paired(match_names(starts, truth.images)) >= min(len(starts), len(truth.images)) > 0
    return names_images and not _paired(match_names(pred.images, truth.images))


def _on_catalog(pred: Labels, target: Ints, catalog: Catalog) -> Labels:
    sizes = None
    if pred.sizes is not None:
        sizes = np.full((len(catalog), 2), np.nan)
        sizes[target[target >= 0]] = pred.sizes[target >= 0]
    moved = replace(pred, image=target[pred.image], sizes=sizes)
    return moved if (target >= 0).all() else moved.take(np.flatnonzero(moved.image >= 0))


def _join(truth: Labels, pred: Labels, catalog: Catalog) -> tuple[Labels, Matches]:
    """Pairs by id or by name. A bare number can be either: Ultralytics writes the file's stem as the id."""
    stated = pred.spec.get("join")
    nameless = pred.ids is not None and pred.ids == pred.images
    ids = {key: index for index, key in enumerate(truth.ids or ())}
    by_id = Matches([ids.get(key, -1) for key in pred.ids or pred.images], {})
    if stated == "by-id" or (
        nameless and not stated and -1 not in by_id.found and not _ids_clash_with_stems(truth, pred)
    ):
        return pred, by_id

    by_name = _by_name(truth, pred, catalog, nameless)
    with_id, with_name = _paired(by_id), _paired(by_name)
    if stated or by_id.found == by_name.found or not with_id or (with_name and not nameless):
        return pred, by_name
    if not nameless and pred.complete:  # a dataset of its own, whose ids mean nothing here
        return pred, by_name
    options = {"by-id": by_id, "by-name": by_name}
    word = "by-id" if with_id > with_name or by_name.unclear else "by-name"
    if with_id == with_name and not by_name.unclear:
        moved = {
            key: _on_catalog(pred, np.array(each.found, np.intp), catalog) for key, each in options.items()
        }
        # COCO's results give ids, so these stand unless the boxes rule them out.
        word = contenders({key: best_coverage(Sides(truth, each, catalog)) for key, each in moved.items()})[0]
    if with_name or not nameless:
        template = "In the predictions, {reading}; {option} changes that."
        other = pred.spec.asking(*options.keys() - {word})
        pred = pred.noting(Note("image-pairing", template, reading=describe(word), option=other))
    return pred, options[word]


def _paired(matches: Matches) -> int:
    return len(matches.found) - matches.found.count(-1) + len(matches.unclear)


def _ids_clash_with_stems(truth: Labels, pred: Labels) -> bool:
    """Whether any id of the predictions is also the stem of an image with another id."""
    keys = set(pred.images)
    for name, key in zip(truth.images, truth.ids or (), strict=False):
        stem = without_suffix(name[name.rfind("/") + 1 :])
        if (number := stem.lstrip("0") or "0") != key != stem and (number in keys or stem in keys):
            return True
    return False


def _by_name(truth: Labels, pred: Labels, catalog: Catalog, nameless: bool) -> Matches:
    aliases = truth.aliases and [*truth.aliases, *[""] * (len(catalog) - len(truth.aliases))]
    matches = match_with_aliases(pred.images, catalog.names, aliases, label_folder(truth).as_posix())
    if not _paired(matches) and pred.aliases:
        matches = match_names(pred.aliases, catalog.names)
    if -1 in matches.found and _are_other_export(pred.images, catalog.names):
        original = match_names([before_roboflow(name) for name in pred.images], catalog.names)
        matches = max(matches, original, key=_paired)
    if not _paired(matches) and nameless and not truth.ids:
        # COCO's own files end in their id: COCO_val2014_000000000042.jpg.
        numbers = [re.sub(r".*\D(?=\d{12}$)", "", without_suffix(name)) for name in catalog.names]
        matches = match_names(pred.images, numbers)
    return matches


def _are_other_export(names: Sequence[str], known: Sequence[str]) -> bool:
    """Each Roboflow export has new hashes. Where some names agree, other hashes mean other pictures."""
    stems = [{without_suffix(name.rpartition("/")[2]) for name in side} for side in (names, known)]
    return any(".rf." in stem for stem in stems[0]) and stems[0].isdisjoint(stems[1])


def _among_unlabelled(names: Sequence[str], catalog: Catalog) -> Ints:
    """For each name, one more than its place among the pictures without labels, or 0."""
    return np.array(match_names(names, catalog.unlabelled).found, np.intp) + 1


def _place_unknown(truth: Labels, pred: Labels, catalog: Catalog, target: Ints) -> Labels:
    """Adds to the catalog and to `target` those unknown images that count as having no objects."""
    unknown = np.flatnonzero(target < 0)
    names = [pred.images[each] for each in unknown.tolist()]
    picture = _among_unlabelled(names, catalog)
    stated = pred.spec.get("unknown")
    if stated or truth.complete:
        keep = np.full(len(unknown), stated == "keep-unknown")
    else:
        # The format has no record of an empty image. Where the pictures are at hand, they say which exist.
        keep = picture > 0 if any(catalog.pictures) else np.ones(len(unknown), bool)
        if keep.sum() > max(len(catalog), 2):
            template = (
                "most images of the predictions ({names:3}) are not in the ground truth: they may have no "
                "objects, or belong to another split"
            )
            raise pred.doubt("which-images", template, [("keep-unknown",), ("skip-unknown",)], names=names)
    kept = np.flatnonzero(keep).tolist()
    target[unknown[kept]] = catalog.add(
        [names[each] for each in kept],
        [catalog.unlabelled[picture[each] - 1] if picture[each] else None for each in kept],
    )

    boxes = np.bincount(pred.image, minlength=len(target))[unknown]
    for mask, code, template, other in (
        (keep, "background-images", _KEPT, "skip-unknown"),
        (~keep, "unknown-images", _LEFT_OUT, "keep-unknown"),
    ):
        if some := [names[each] for each in np.flatnonzero(mask)]:
            count, option = int(boxes[mask].sum()), pred.spec.asking(other)
            pred = pred.noting(Note(code, template, images=len(some), boxes=count, names=some, option=option))
    return pred

"""The last step of loading: a `Dataset` from two sides whose images and classes are paired."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Dataset, Federated, Images, Objects, Predictions
from reviewer.core.notes import Note
from reviewer.core.source import LoadInfo, Source
from reviewer.formats.checks.scores import scores
from reviewer.formats.io.files import absolute
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.class_pairs import PairedClasses
from reviewer.formats.pairing.frames import Sides

if TYPE_CHECKING:
    from reviewer.core.shapes.skeleton import Skeleton


def assemble(sides: Sides, classes: PairedClasses, sizes: Floats, relative: Bools, source: Source) -> Dataset:
    """`sizes` and `relative` are as in `Images`, but in the order of the catalog."""
    catalog, notes = sides.catalog, []
    order = list(range(len(catalog))) if sides.truth.ids is not None else catalog.order()
    in_order = order == list(range(len(order)))
    image_of: Ints = np.argsort(order)  # by the catalog's index

    def renumbered(side: Labels, class_of: Ints) -> Labels:
        """With the classes of the dataset, and without the boxes that the class map drops."""
        side = replace(side, label=class_of[side.label])
        if (class_of < 0).any() and (dropped := side.label < 0).any():
            template = "The class map drops {count:# box|# boxes} from {side}."
            notes.append(Note("dropped-classes", template, count=int(dropped.sum()), side=side.spec.side))
            return side.take(np.flatnonzero(~dropped))
        return side

    truth, pred = renumbered(sides.truth, classes.of_truth), renumbered(sides.pred, classes.of_pred)
    objects = _objects(truth, image_of[truth.image], sides.boxes(truth, sizes), source.count_difficult)
    objects = replace(objects, shapes=sides.shapes(truth, sizes))
    score, score_notes = scores(pred)
    predictions = Predictions(
        pred.image if in_order else image_of[pred.image],
        pred.label,
        sides.boxes(pred, sizes),
        np.ones(len(pred)) if score is None else np.ascontiguousarray(score),
        scored=score is not None or not len(pred),
        own_boxes=pred.columns.own_boxes,
        area=pred.area if not pred.columns.own_boxes and _keeps_areas(pred) else None,
        shapes=None if "boxes-only" in pred.spec.words else sides.shapes(pred, sizes),
        provenance=pred.provenance,
    )
    names, paths = catalog.shown_names(), [catalog.path(each) for each in order]
    images = Images([names[each] for each in order], paths, sizes[order], relative[order])
    notes = [*_side_notes(sides, source), *notes, *score_notes]
    federated = _federated(truth, classes, image_of)
    data = Dataset(images, classes.names, objects, predictions, notes, source, federated=federated)
    if not objects.shapes and not predictions.shapes:
        return data
    from reviewer.formats.checks.shapes import tidied

    return tidied(replace(data, skeletons=_skeletons(truth, classes)))


def load_info(
    sides: Sides, classes: PairedClasses, truth_images: Sequence[str], unpaired: Sequence[str]
) -> LoadInfo:
    truth, family = sides.truth, sides.truth.family
    if family == "text":
        family = "yolo" if truth.in_fractions and truth.layout == "cxcywh" else None
    return LoadInfo(
        _described(truth),
        _described(sides.pred),
        classes.pairs,
        tuple(unpaired),
        family,
        absolute(truth.path),
        classes.truth_names,
        tuple(truth_images),
        tuple(truth.without_pictures),
        class_numbers=classes.numbers,
        boxes_only="boxes-only" in truth.spec.words,
        split=truth.split,
    )


def _described(side: Labels) -> str:
    text = side.format[:1].upper() + side.format[1:]
    return f"{text} ({', '.join(side.spec.words)})" if side.format and side.spec.words else text


def _objects(truth: Labels, image: Ints, xywh: Floats, count_difficult: bool) -> Objects:
    area, stated = xywh[:, 2] * xywh[:, 3], None
    if truth.area is not None and _keeps_areas(truth):
        stated = truth.area >= 0
        area = np.where(stated, truth.area, area)
    never = np.zeros(len(truth), bool)
    crowd = never if truth.crowd is None else truth.crowd
    difficult = never if truth.difficult is None or count_difficult else truth.difficult
    return Objects(
        image,
        truth.label,
        xywh,
        area,
        crowd,
        difficult,
        stated,
        truth.keypoints_ignored,
        provenance=truth.provenance,
    )


def _keeps_areas(side: Labels) -> bool:
    """Whether the file's own areas are in the pixels of the dataset."""
    return not side.in_fractions and not side.spec.get("resize")


def _skeletons(truth: Labels, classes: PairedClasses) -> dict[str, "Skeleton"]:
    labels = zip(truth.classes, classes.of_truth.tolist(), strict=True)
    names = {each.text: classes.names[label] for each, label in labels if label >= 0} | {"": ""}
    return {names[text]: skeleton for text, skeleton in truth.skeletons.items() if text in names}


def _federated(truth: Labels, classes: PairedClasses, image_of: Ints) -> Federated | None:
    if (given := truth.federated) is None:
        return None

    def renumbered(pairs: Ints) -> Ints:
        pairs = np.column_stack([image_of[pairs[:, 0]], classes.of_truth[pairs[:, 1]]])
        return pairs.compress(pairs[:, 1] >= 0, axis=0)

    frequency = {
        classes.names[label]: given.frequency[each.text]
        for each, label in zip(truth.classes, classes.of_truth.tolist(), strict=True)
        if label >= 0 and each.text in given.frequency
    }
    return Federated(renumbered(given.negative), renumbered(given.not_exhaustive), frequency)


def _side_notes(sides: Sides, source: Source) -> Iterator[Note]:
    truth, pred, catalog = sides.truth, sides.pred, sides.catalog
    yield from (*truth.notes, *truth.columns.notes, *pred.notes, *pred.columns.notes)
    if truth.columns.score is not None and len(pred) and pred.columns.score is None:
        template = "The ground truth has scores and the predictions have none."
        yield Note("swapped-sides", template, remedy="Are the two paths swapped?")
    missing = [name for name, picture in zip(catalog.names, catalog.pictures, strict=True) if picture is None]
    if missing and (source.images or len(missing) < len(catalog)):
        template = "No picture was found in {folder} for {count:# image|# images}: {names:3}."
        folder = source.images or catalog.folder
        yield Note("missing-pictures", template, folder=folder, count=len(missing), names=missing)
    if catalog.namesakes:
        template = (
            "{count:# picture is|# pictures are} left out, since another has the same name with a "
            "different ending: {names:3}."
        )
        remedy = "If they differ, give each its own name and labels."
        yield Note(
            "namesakes", template, remedy=remedy, count=len(catalog.namesakes), names=catalog.namesakes
        )
    if pred.sizes is not None and not pred.spec.get("resize") and not pred.in_fractions:
        differing = np.flatnonzero((np.abs(pred.sizes - catalog.stated) > 1).any(axis=1))
        if len(differing):
            yield Note(
                "different-sizes",
                "The two sides state different sizes for {count:# image|# images}, the first being {first}.",
                remedy="If the predictions were made at theirs, use {option}.",
                count=len(differing),
                first=catalog.names[differing[0]],
                option=pred.spec.asking("own-sizes"),
            )

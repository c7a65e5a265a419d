"""From a `Source` to a `Dataset`: read each side, pair images, settle layouts, pair classes, check."""

from dataclasses import replace

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Dataset, Federated, Images, Objects, Predictions
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import LoadInfo, Source
from reviewer.core.wording import as_flag, counted, examples
from reviewer.formats.checks.boxes import check_numbers, dataset_notes
from reviewer.formats.checks.diagnosis import diagnose
from reviewer.formats.checks.scores import scores
from reviewer.formats.discovery.pictures import find_pictures
from reviewer.formats.image_names import tidy
from reviewer.formats.io.files import absolute
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import coverage, sample_of
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.class_pairs import PairedClasses, pair_classes
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.pairing.image_pairs import is_per_class, pair_images
from reviewer.formats.pairing.layouts import settle_layouts
from reviewer.formats.read import read_side
from reviewer.formats.read_ahead import read_ahead
from reviewer.formats.spec import Spec

Truths = dict[object, Labels]


def load_source(
    source: Source,
    progress: Progress = no_progress,
    truths: Truths | None = None,
    shared_format: bool = False,
) -> Dataset:
    """Reads and pairs the files. Raises `InputError`, with `readings` if several are plausible.

    Calls that share a dictionary of `truths` read each truth once. With `shared_format`, the source's
    `pred_format` was given for several models at once, and may have been meant for another.
    """
    truths, key = {} if truths is None else truths, (source.gt, source.gt_format, source.split)
    truth_spec, pred_spec = Spec.parse(source.gt_format, True), Spec.parse(source.pred_format, False)
    if shared_format:
        pred_spec = replace(pred_spec, given=())
    with read_ahead([source.pred] if source.pred else []):
        if key not in truths:
            truths[key] = _prepared(read_side(source.gt, truth_spec, source.split, progress))
        truth = truths[key]
        pred = _read_predictions(source, pred_spec, truth, progress)

    progress("Finding pictures", 0, 0)
    catalog = Catalog(truth, find_pictures(truth, source.gt, source.images), progress)
    if not len(catalog):
        raise InputError("uncoded", "the ground truth has no images", truth.path)

    listed = len(catalog)  # pairing adds the images that only the predictions have
    progress("Pairing images and classes", 0, 0)
    sides, unpaired = pair_images(truth, pred, catalog)
    sides = settle_layouts(sides)
    sizes = sides.sizes()
    relative = sides.relative(sizes)
    few = sample_of(sides)
    covered = coverage(few)
    diagnosis = diagnose(few, covered)  # first, since only boxes that match can settle the classes
    classes = pair_classes(sides, few, covered, source)

    data = _assemble(sides, classes, sizes, relative, source)
    notes = [
        *diagnosis,
        *classes.notes,
        *_side_notes(sides, source),
        *data.notes,
        *dataset_notes(data, pred.unused_columns),
    ]
    notes.sort(key=lambda note: (note.repair is None, not note.is_diagnosis))
    formats = _described(sides.truth), _described(sides.pred)
    load_info = LoadInfo(
        *formats,
        classes.pairs,
        tuple(unpaired),
        _family(sides.truth),
        absolute(truth.path),
        classes.truth_names,
        tuple(data.images.names if listed == len(catalog) else catalog.shown_names()[:listed]),
        boxes_only="boxes-only" in truth_spec.words,
    )
    return replace(data, notes=tuple(notes), load_info=load_info)


def _read_predictions(source: Source, spec: Spec, truth: Labels, progress: Progress) -> Labels:
    if not source.pred:
        return Labels.empty(truth.path, spec)
    pred = read_side(source.pred, spec, source.split, progress)
    if is_per_class(pred, truth):
        pred = read_side(source.pred, replace(spec, name="voc-results"), source.split, progress)
    return _prepared(pred)


def _prepared(side: Labels) -> Labels:
    """Checks a reader's result, and merges images whose names differ only in how their path is written."""
    check_numbers(side)
    if nameless := [index for index, each in enumerate(side.classes) if not each.text]:
        side.refuse(np.isin(side.label, nameless), "no-class", "the box has no class")
    names = [tidy(name) for name in side.images]
    if side.ids is not None or len(set(names)) == len(names):
        return replace(side, images=names)
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        first.setdefault(name, index)
    kept = list(first.values())
    place = np.searchsorted(kept, [first[name] for name in names])
    sizes = None if side.sizes is None else side.sizes[kept]
    return replace(side, images=list(first), image=place[side.image], sizes=sizes, aliases=None)


def _described(side: Labels) -> str:
    text = side.format[:1].upper() + side.format[1:]
    return f"{text} ({', '.join(side.spec.words)})" if side.format and side.spec.words else text


def _family(truth: Labels) -> str | None:
    if truth.family != "text":
        return truth.family
    return "yolo" if truth.in_fractions and truth.layout == "cxcywh" else None


def _assemble(
    sides: Sides, classes: PairedClasses, sizes: Floats, relative: Bools, source: Source
) -> Dataset:
    catalog, notes = sides.catalog, []
    order = list(range(len(catalog))) if sides.truth.ids is not None else catalog.order()
    in_order = order == list(range(len(order)))
    place: Ints = np.argsort(order)

    def kept(side: Labels, class_of: Ints) -> Labels:
        side = replace(side, label=class_of[side.label])
        if (class_of < 0).any() and (dropped := side.label < 0).any():
            boxes = counted(int(dropped.sum()), "box", "boxes")
            notes.append(
                Note("dropped-classes", "{text}", text=f"The class map drops {boxes} from {side.spec.side}.")
            )
            return side.take(np.flatnonzero(~dropped))
        return side

    truth, pred = kept(sides.truth, classes.of_truth), kept(sides.pred, classes.of_pred)
    xywh = sides.boxes(truth, sizes)
    area = xywh[:, 2] * xywh[:, 3]
    if truth.area is not None and not truth.in_fractions and not truth.spec.get("resize"):
        area = np.where(truth.area >= 0, truth.area, area)
    never = np.zeros(len(truth), bool)
    crowd = never if truth.crowd is None else truth.crowd
    difficult = never if truth.difficult is None or source.count_difficult else truth.difficult
    score, score_notes = scores(pred)

    names = catalog.shown_names()
    return Dataset(
        Images(
            [names[each] for each in order],
            [catalog.path(each) for each in order],
            sizes[order],
            relative[order],
        ),
        classes.names,
        Objects(
            place[truth.image],
            truth.label,
            xywh,
            area,
            crowd,
            difficult,
            truth.columns.shape,
            provenance=truth.provenance,
        ),
        Predictions(
            pred.image if in_order else place[pred.image],
            pred.label,
            sides.boxes(pred, sizes),
            np.ones(len(pred)) if score is None else np.ascontiguousarray(score),
            scored=score is not None or not len(pred),
            provenance=pred.provenance,
        ),
        notes + score_notes,
        source,
        federated=_federated(truth, classes, place),
    )


def _federated(truth: Labels, classes: PairedClasses, place: Ints) -> Federated | None:
    if truth.federated is None:
        return None

    def moved(pairs: Ints) -> Ints:
        pairs = np.column_stack([place[pairs[:, 0]], classes.of_truth[pairs[:, 1]]])
        return pairs.compress(pairs[:, 1] >= 0, axis=0)

    given = truth.federated
    frequency = {
        classes.names[label]: given.frequency[each.text]
        for each, label in zip(truth.classes, classes.of_truth.tolist(), strict=True)
        if label >= 0 and each.text in given.frequency
    }
    return Federated(moved(given.negative), moved(given.not_exhaustive), frequency)


def _side_notes(sides: Sides, source: Source) -> list[Note]:
    truth, pred, catalog = sides.truth, sides.pred, sides.catalog
    notes = [*truth.notes, *truth.columns.notes, *pred.notes, *pred.columns.notes]
    if truth.columns.score is not None and len(pred) and pred.columns.score is None:
        message = "The ground truth has scores and the predictions have none. Are the two paths swapped?"
        notes.append(Note("swapped-sides", "{text}", text=message))
    missing = [name for name, picture in zip(catalog.names, catalog.pictures, strict=True) if picture is None]
    if missing and (source.images or len(missing) < len(catalog)):
        place, count = source.images or catalog.folder, counted(len(missing), "image")
        message = f"No picture was found in {place} for {count}: {examples(missing)}."
        notes.append(Note("missing-pictures", "{text}", text=message))
    if pred.sizes is not None and not pred.spec.get("resize") and not pred.in_fractions:
        differing = np.flatnonzero((np.abs(pred.sizes - catalog.stated) > 1).any(axis=1))
        if len(differing):
            message = (
                f"The two sides state different sizes for {counted(len(differing), 'image')}, the first "
                f"being {catalog.names[differing[0]]}. If the predictions were made at theirs, use "
                f"{as_flag(pred.spec.asking('own-sizes'))}."
            )
            notes.append(Note("different-sizes", "{text}", text=message))
    return notes

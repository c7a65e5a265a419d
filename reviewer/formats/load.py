"""From a `Source` to a `Dataset`: find and read each side, pair the two, assemble, and check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.assemble import assemble, load_info
from reviewer.formats.checks.boxes import check_numbers, dataset_notes
from reviewer.formats.checks.diagnosis import diagnose
from reviewer.formats.discovery.pictures import find_pictures
from reviewer.formats.image_names import tidy
from reviewer.formats.labels import Helpers, Labels
from reviewer.formats.pairing.agreement import coverage, sample_of
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.class_pairs import pair_classes
from reviewer.formats.pairing.image_pairs import is_per_class, pair_images
from reviewer.formats.pairing.layouts import settle_layouts
from reviewer.formats.read import read_side
from reviewer.formats.spec import Spec


def load_each(
    sources: Sequence[Source], helpers: Sequence[Helpers], progress: Progress, shared_format: bool
) -> Iterator[Dataset | InputError]:
    """The work of `load_sources`, once the helpers have started on each source's predictions."""
    truths: dict[object, Labels] = {}
    for source, its_helpers in zip(sources, helpers, strict=True):
        try:
            truth_spec, pred_spec = Spec.parse(source.gt_format, True), Spec.parse(source.pred_format, False)
            if shared_format:
                pred_spec = replace(pred_spec, given=())
            if (key := (source.gt, source.gt_format, source.split, source.gt_columns)) not in truths:
                truths[key] = _checked(read_side(source, truth_spec, progress))
            pred = _read_predictions(source, pred_spec, truths[key], its_helpers, progress)
            yield _paired(truths[key], pred, source, progress)
        except InputError as error:
            yield error


def _read_predictions(
    source: Source, spec: Spec, truth: Labels, helpers: Helpers, progress: Progress
) -> Labels:
    pred = read_side(source, spec, progress, helpers)
    if is_per_class(pred, truth):
        pred = read_side(source, replace(spec, name="voc-results"), progress)
    return _checked(pred)


def _paired(truth: Labels, pred: Labels, source: Source, progress: Progress) -> Dataset:
    progress("Finding pictures", 0, 0)
    catalog = Catalog(truth, find_pictures(truth, source.gt, source.images), progress)
    listed = len(catalog)  # pairing adds the images that only the predictions have
    if not listed:
        raise InputError("no-images", "the ground truth has no images", truth.path)

    progress("Pairing images and classes", 0, 0)
    sides, unpaired = pair_images(truth, pred, catalog)
    sides = settle_layouts(sides)
    sizes = sides.sizes()
    relative = sides.relative(sizes)
    few = sample_of(sides)
    covered = coverage(few)
    diagnosis = diagnose(few, covered)  # first, since only boxes that match can settle the classes
    classes = pair_classes(sides, few, covered, source)

    data = assemble(sides, classes, sizes, relative, source)
    notes = [*diagnosis, *classes.notes, *data.notes, *dataset_notes(data, pred.unused_columns)]
    notes.sort(key=lambda note: (note.repair is None, not note.is_diagnosis))
    truth_images = data.images.names if listed == len(catalog) else catalog.shown_names()[:listed]
    return replace(data, notes=tuple(notes), load_info=load_info(sides, classes, truth_images, unpaired))


def _checked(side: Labels) -> Labels:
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

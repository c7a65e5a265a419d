"""From the truth and one model's predictions to a `Dataset`: pair the two, assemble, and diagnose."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.assemble import assemble, load_info
from reviewer.formats.checks.diagnosis import GOOD_QUALITY, diagnose
from reviewer.formats.checks.few_images import few_images
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import coverage, on_wrong_images, sample_of
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.class_pairs import pair_classes
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.pairing.image_pairs import pair_images
from reviewer.formats.pairing.layouts import settle_layouts
from reviewer.formats.pairing.model_classes import with_model_classes
from reviewer.formats.pairing.single_class import share_single_class
from reviewer.formats.truths import Truth


class Paired(NamedTuple):
    data: Dataset
    predicted: set[str]  # under `only_predicted`, the images that the predictions name
    share_predicted: float  # of the images that have objects
    matches_well: bool  # on a sample of those images, and far better than on the wrong images


def paired(truth: Truth, pred: Labels, source: Source, progress: Progress) -> Paired:
    catalog = Catalog(*truth, progress)
    listed = len(catalog)  # pairing adds the images that only the predictions have
    if not listed:
        raise InputError("no-images", "the ground truth has no images", truth.labels.path)

    progress("Pairing images and classes", 0, 0)
    sides, predicted, unpaired = pair_images(*share_single_class(truth.labels, pred), catalog)
    sides = settle_layouts(sides)
    if truth.is_unlabelled:
        sides = Sides(*with_model_classes(sides.truth, sides.pred, source), catalog)
    sizes = sides.sizes()
    relative = sides.relative(sizes)
    sample = sample_of(sides)
    covered = coverage(sample)
    diagnosis = diagnose(sample, covered)  # first, since only boxes that match can settle the classes
    classes = pair_classes(sides, sample, covered, source)
    if not source.only_predicted and all(note.code != "nothing-matches" for note in diagnosis):
        diagnosis = few_images(sides, predicted, classes, sample, covered) + diagnosis

    data = assemble(sides, classes, sizes, relative, source)
    names = catalog.shown_names() if source.only_predicted or listed < len(catalog) else []
    info = load_info(sides, classes, names[:listed] if listed < len(catalog) else data.images.names, unpaired)
    has_objects = np.bincount(sides.truth.image, minlength=len(predicted)) > 0
    return Paired(
        replace(data, notes=(*diagnosis, *classes.notes, *data.notes), load_info=info),
        {names[image] for image in np.flatnonzero(predicted).tolist()} if source.only_predicted else set(),
        float(predicted[has_objects].mean()) if has_objects.any() else 1.0,
        covered.quality >= max(GOOD_QUALITY, 2 * coverage(on_wrong_images(sample)).quality),
    )

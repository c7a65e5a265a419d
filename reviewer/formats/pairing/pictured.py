"""A YOLO split is its pictures, since those are what a trainer lists. It never sees other label files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from reviewer.core.notes import Note
from reviewer.formats.discovery.pictures import Pictures
from reviewer.formats.image_names import OTHER_PICTURE_SUFFIXES, match_names
from reviewer.formats.io.files import suffix_of, walk
from reviewer.formats.labels import Labels

_LEFT_OUT = (
    "A YOLO split is its pictures, so {count:# image without one is|# images without one are} left out, with "
    "{objects:# object|# objects}: {names:3}."
)
_ENOUGH_PREDICTED = 0.1  # of the absent pictures, to show that the model had them


def with_pictures_only(
    truth: Labels, pictures: Pictures, predictions: Sequence[Labels]
) -> tuple[Labels, Pictures]:
    """Leaves out the images of a YOLO truth whose pictures are not among its own."""
    numbered = truth.family == "text" and all(each.number is not None for each in truth.classes)
    is_yolo = truth.family == "yolo" or (numbered and truth.columns.numbers.max(initial=0) <= 1.5)
    if not is_yolo or not pictures.dedicated or pictures.found in (0, len(truth.images)):
        return truth, pictures
    present = np.array([picture is not None for picture in pictures.of_image])
    unshown = [name for name in walk(pictures.folder) if suffix_of(name) in OTHER_PICTURE_SUFFIXES]
    present[[image for image in match_names(unshown, truth.images).found if image >= 0]] = True
    if present.all():
        return truth, pictures
    if 2 * present.sum() < len(present) and _are_samples(present.tolist(), truth, predictions):
        return truth, pictures

    absent = list(compress(truth.images, ~present))
    kept = truth.take(np.flatnonzero(present[truth.image]))
    note = Note(
        "labels-without-pictures", _LEFT_OUT, count=len(absent), objects=len(truth) - len(kept), names=absent
    )
    kept = replace(
        kept.noting(note),
        images=list(compress(truth.images, present)),
        image=(np.cumsum(present) - 1)[kept.image],
        without_pictures=absent,
    )
    return kept, pictures._replace(of_image=list(compress(pictures.of_image, present)))


def _are_samples(present: Sequence[bool], truth: Labels, predictions: Sequence[Labels]) -> bool:
    """Whether a few pictures are only a sample of the split's, as in a repository that cannot hold all."""
    found = {image for pred in predictions for image in match_names(pred.images, truth.images).found}
    predicted = sum(image >= 0 and not present[image] for image in found)
    absent = present.count(False)
    return predicted >= _ENOUGH_PREDICTED * absent or not any(pred.images for pred in predictions)

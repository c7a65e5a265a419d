"""What the window shows of data that has no outcomes, and what lasts from one mode to the next."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reviewer.api.near_duplicates import near_duplicates
from reviewer.core.arrays import Bools
from reviewer.core.dataset import Dataset, Mode
from reviewer.core.tasks import Work, delayed
from reviewer.health.worth import Groups, Worth, worth_of
from reviewer.metrics.outcomes import Selection
from reviewer.reports.columns import Table
from reviewer.reports.without_outcomes import worth_columns
from reviewer.ui.state.derived import Background, derived, derived_by_value

State = Any  # which is made with these functions, and so cannot be imported here

FIRST_ORDER: dict[Mode, str] = {"scored": "errors", "labels": "objects", "unlabelled": "worth"}  # of images
NOUNS: dict[Mode, str] = {"scored": "error", "labels": "object", "unlabelled": "prediction"}  # on show
_FIRST_PAINT_SECONDS = 0.1
_IN_EVERY_MODE = ("picture", "gallery")


def every_box(state: State) -> Selection:
    """The labels, ignored ones too, or else the predictions that reach the confidence."""
    if state.mode == "labels":
        return Selection(objects=np.arange(len(state.data.objects)))
    return Selection(state.point.used)


@derived
def _first_model(state: State) -> Dataset:
    """It is the same for every model and NMS setting, so that the search does not start again."""
    data: Dataset = state.project.origin.models[0].data
    return data


@Background
def duplicates(state: State) -> Work[Groups] | None:
    data = _first_model(state)
    return (
        delayed(_FIRST_PAINT_SECONDS, partial(near_duplicates, data)) if data.mode == "unlabelled" else None
    )


@derived
def _by_predictions(state: State) -> Worth:
    return worth_of(state.project.models, state.model)


@derived_by_value
def _checked(state: State) -> bytes:
    return bytes(state.review.checked)


@derived
def worth(state: State) -> Worth:
    """Near-duplicates are skipped once they have been found."""
    own, groups = _by_predictions(state), duplicates(state)
    checked: Bools = np.frombuffer(_checked(state), bool) if groups else np.zeros(0, bool)
    return own.skipping(groups, checked) if groups else own


def image_columns(state: State) -> Table:
    """Those that the list of images has besides the counts."""
    if state.mode != "unlabelled":
        return {}
    return worth_columns(worth(state)) | {"boxes": state.image_counts.fp}


def carried_over(old: State, new: State) -> dict[str, Any]:
    """The user's place, where the same pictures are opened with other predictions or with none.

    Images and classes go by their names, since predictions may add some.
    """
    before, after = old.data, new.data
    same_path = before.source and after.source and before.source.gt == after.source.gt
    if not same_path or old.mode == new.mode == "scored":
        return {}
    if before.source and after.source and before.source.split != after.source.split:
        return {}  # another split, in which these filters may list nothing
    chosen = {before.classes[label] for label in old.labels}
    kept: dict[str, Any] = {
        "labels": tuple(label for label, name in enumerate(after.classes) if name in chosen),
        "orientation": old.orientation,
    }
    if (name := before.images.names[old.image]) in after.images.names:
        kept["image"] = after.images.names.index(name)
        if old.box and old.box.is_object and np.array_equal(before.objects.xywh, after.objects.xywh):
            kept["box"] = old.box
    if old.mode == new.mode:
        return kept
    # The filters, orders and layers of one mode have no controls in another.
    listing = replace(new.listing, search=old.listing.search, unreviewed=old.listing.unreviewed)
    pages = (old.page,) if old.page in _IN_EVERY_MODE else new.pages
    hidden = old.hidden & {"boxes", "labels", "shapes"}
    return kept | {"listing": listing, "pages": pages, "hidden": hidden, "focus": None, "orders": {}}

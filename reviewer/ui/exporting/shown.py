"""What is on show, as the subsets that an export can take. It uses no Qt."""

import numpy as np

from reviewer.core.wording import counted
from reviewer.metrics.box_refs import as_selection
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.subset import Subset
from reviewer.ui.state.snapshot import State


def is_filtered(state: State) -> bool:
    return bool(_filters(state))


def _filters(state: State) -> list[str]:
    listing, names = state.listing, [state.data.classes[label] for label in state.labels]
    titles = [
        ", ".join(names) if len(names) <= 3 else counted(len(names), "class", "classes"),
        state.focus.title if state.focus else "",
        f"search “{listing.search.strip()}”" * bool(listing.search.strip()),
        "has FP" * listing.has_fp,
        "has FN" * listing.has_fn,
        "unreviewed" * listing.unreviewed,
    ]
    return list(filter(None, titles))


def _every_box(state: State) -> Selection:
    """Of the chosen classes, at the confidence. A match is listed once, as its prediction."""
    objects = np.flatnonzero(state.point.object_outcome != Outcome.TP)
    return state.in_classes(Selection(state.point.used, objects))


def _within(state: State, title: str, images: np.ndarray, boxes: Selection) -> Subset:
    data = state.data
    inside = np.isin(boxes.column(data.objects.image, data.predictions.image), images)
    return Subset(title, np.sort(images), boxes.where(inside))


def on_show(state: State) -> Subset | None:
    """The listed images, with the boxes that the filters pick. None where that is everything."""
    titles, images = _filters(state), state.image_order
    if state.page == "gallery" and not state.focus and state.mode == "scored":
        titles, images = [*titles, "errors"], images[state.selected_per_image[images] > 0]
    elif not state.focus:
        return _within(state, " · ".join(titles), images, _every_box(state)) if titles else None
    return _within(state, " · ".join(titles), images, state.selection)


def reported(state: State) -> Subset:
    """What a report on the filters covers.

    Classes alone keep every image, as the window's figures do, since AP counts weak predictions too.
    """
    titles = _filters(state)
    only_classes = bool(state.labels) and len(titles) == 1
    images = np.arange(len(state.data.images)) if only_classes else state.image_order
    return _within(state, " · ".join(titles), images, state.selection if state.focus else _every_box(state))


def selected(state: State) -> Subset | None:
    """The selected boxes, and their images."""
    if not state.boxes:
        return None
    images = np.unique([state.image_of(box) for box in state.boxes])
    return Subset(
        "the selected boxes" if state.also else "the selected box", images, as_selection(state.boxes)
    )


def this_image(state: State) -> Subset:
    return _within(state, state.data.images.names[state.image], np.array([state.image]), _every_box(state))

"""Evaluation protocols, each a record of rules for the one matcher."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.notes import InputError

MIN_IOU, MAX_IOU = 0.05, 0.95
DEFAULT_IOU, DEFAULT_CONF = 0.5, 0.25

# linspace, as in pycocotools: its ninth value is one float step under 0.9.
COCO_IOUS: list[float] = np.linspace(0.5, 0.95, 10).tolist()


def _sampled(levels: Floats, recall: Floats) -> Floats:
    return np.searchsorted(levels, recall, "right") / len(levels)


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    description: str
    # The share of AP that a perfect precision has earned on reaching a recall above 0.
    earned: Callable[[Floats], Floats]
    # What TIDE uses in its place, where the two differ.
    earned_in_costs: Callable[[Floats], Floats] | None = None
    # Corners are inclusive pixel indices, so every box is one pixel wider and taller.
    plus_one: bool = False
    # A prediction whose best object is taken may have the next best.
    second_choice: bool = True
    # Between objects of equal IoU, the later one in the file wins.
    last_wins_ties: bool = False
    # A difficult object excuses any number of predictions, not just one.
    difficult_absorbs_all: bool = False


_voc = partial(Protocol, plus_one=True, second_choice=False, difficult_absorbs_all=True)

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "coco",
            "COCO",
            "As pycocotools: the best free object matches, and AP samples 101 recall levels.",
            partial(_sampled, np.linspace(0, 1, 101)),
            earned_in_costs=partial(_sampled, np.arange(101) / 100),
            last_wins_ties=True,
        ),
        _voc(
            "voc",
            "VOC",
            "PASCAL VOC from 2010: inclusive pixels, no second choice, and AP is the exact area.",
            lambda recall: recall,
        ),
        _voc(
            "voc07",
            "VOC 2007",
            "PASCAL VOC 2007: matches as VOC does, and AP samples 11 recall levels.",
            partial(_sampled, np.arange(11) / 10),
        ),
    )
}


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise InputError(f"unknown protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]

"""Settling which class each number in the predictions stands for."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.agreement import ENOUGH_BOXES

COCO_IDS = [number for number in range(1, 91) if number not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
_MAX_P_VALUE = 0.005

Table = Mapping[int, str]  # from a class number to its name
# Given a table, whether the classes agree, for each of a sample of objects that a prediction covers.
Agreement = Callable[[Table], Bools]


class Numbering(NamedTuple):
    word: str  # its qualifier
    table: Table
    better: str | None = None  # another qualifier, under which far more classes agree


def named_tables(declared: Table) -> dict[str, Table]:
    """The ways that numbers can refer to a list of classes, by qualifier."""
    names = list(declared.values())
    tables: dict[str, Table] = {
        "class-ids": declared,
        "classes-from-0": dict(enumerate(names)),
        "classes-from-1": dict(enumerate(names, 1)),
    }
    if len(names) == len(COCO_IDS):
        tables["coco-91"] = dict(zip(COCO_IDS, names, strict=True))
    if declared.get(1, "").lower() == "person" and set(declared) <= set(range(92)):
        tables["coco-80"] = {index: declared[key] for index, key in enumerate(COCO_IDS) if key in declared}
    tables["classes-plus-1"] = {number - 1: name for number, name in declared.items()}
    return tables


def bare_tables(truth: Table, used: Sequence[int]) -> dict[str, Table]:
    """The same where the ground truth has only numbers too, so that nobody knows how many classes exist."""
    shifts = {"class-ids": 0, "classes-from-0": 0, "classes-from-1": -1, "classes-plus-1": 1}
    tables: dict[str, Table] = {
        word: {
            number: truth.get(number + shift, str(number + shift)) for number in used if number + shift >= 0
        }
        for word, shift in shifts.items()
    }
    if max(used) > len(COCO_IDS):
        tables["coco-91"] = {key: truth.get(index, str(index)) for index, key in enumerate(COCO_IDS)}
    return tables


def is_significant(agrees: Bools, classes: int) -> bool:
    """Whether a model that guesses among so many classes would hardly ever be right this often.

    The chance of that is bounded as by Chernoff, which is exact where every box agrees.
    """
    guess, share = 1 / max(classes, 2), float(agrees.mean())
    divergence = sum(a * math.log(a / b) for a, b in ((share, guess), (1 - share, 1 - guess)) if a)
    return share > guess and math.exp(-len(agrees) * divergence) <= _MAX_P_VALUE


def settle_numbering(
    pred: Labels,
    used: Sequence[int],
    tables: dict[str, Table],
    usual: str | None,
    binding: bool,
    agreement: Agreement,
) -> Numbering:
    """Raises `InputError` if several numberings stay plausible.

    `usual` is the qualifier to expect. If `binding`, the files state it: it then stands as long as it
    has a name for every number, and a numbering that fits better is only offered. Otherwise it gives way
    to one that agrees on `ENOUGH_BOXES` more.
    """
    stated = pred.spec.get("numbering")
    first = stated or usual
    # A number that COCO does not have disproves its numberings, however many others fit.
    possible = {"coco-91": set(used) <= set(COCO_IDS), "coco-80": max(used) < len(COCO_IDS)}
    tables = {word: table for word, table in tables.items() if word == stated or possible.get(word, True)}
    distinct: dict[tuple[str | None, ...], str] = {}
    for each in sorted(tables, key=lambda word: word != first):
        distinct.setdefault(tuple(tables[each].get(number) for number in used), each)
    # No tool is known to write classes-plus-1, so only matching boxes can be evidence for it.
    valid = [word for names, word in distinct.items() if None not in names and word != "classes-plus-1"]
    # For each numbering, on which of the sample's objects the classes agree.
    hits = {word: agreement(tables[word]) for names, word in distinct.items() if any(names) or word == first}

    def winner(words: Sequence[str], margin: int) -> str | None:
        """The numbering that wins clearly on the objects where it differs from each other one."""
        for word in words:
            rivals = [hits[other] for other in words if other != word]
            if all(
                (hits[word] & ~rival).sum() >= 3 * (rival & ~hits[word]).sum() + margin for rival in rivals
            ):
                return word
        return None

    def as_expected(word: str) -> Numbering:
        """Keeps a numbering that the boxes did not choose, and offers any that they favour by far."""
        best = max(hits, key=lambda each: (hits[each].sum(), each in valid))
        far_better = hits[best].sum() >= 2 * hits[word].sum() and 2 * hits[best].sum() > len(hits[best])
        return Numbering(word, tables[word], best if far_better and winner([best, word], 2) == best else None)

    if first and (stated or (binding and first in valid)):
        return as_expected(first)

    word = winner(list(hits), ENOUGH_BOXES)
    if word is None and usual in hits:
        supported = hits[usual].any() and all(hits[usual].sum() >= np.sum(each) for each in hits.values())
        if usual in valid or supported or not valid:
            return as_expected(usual)
    plausible = valid or list(hits)
    word = word or winner(plausible, ENOUGH_BOXES)
    if word is None and plausible:
        template = (
            "the class numbers fit the classes in more than one way, and too few boxes match to show which"
        )
        raise pred.doubt("which-numbering", template, [(each,) for each in plausible])
    word = word or next(iter(tables))
    return Numbering(word, tables[word])

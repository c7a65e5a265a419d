"""Naming the classes of both sides, and bringing them onto one list."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError, Note, counted
from reviewer.core.source import Source
from reviewer.formats.class_files import ClassMap, Names, by_number, read_class_map, read_names
from reviewer.formats.frames import Sides
from reviewer.formats.image_pairs import examples
from reviewer.formats.labels import Category, Labels
from reviewer.formats.numbering import Table, bare_tables, named_tables, settle_numbering
from reviewer.formats.overlap import Overlap
from reviewer.formats.spec import describe


@dataclass(frozen=True)
class PairedClasses:
    names: list[str]
    of_truth: Ints  # for each class of the side, an index into `names`; -1 where the class map drops it
    of_pred: Ints
    pairs: tuple[tuple[str, str], ...]
    notes: list[Note]


def pair_classes(sides: Sides, few: Sides, covered: Overlap, source: Source) -> PairedClasses:
    """`covered` is the overlap within `few`, a sample of `sides`."""
    truth, pred = sides.truth, sides.pred
    given = read_names(source.names) if source.names else None
    pred_names = read_names(source.pred_names) if source.pred_names else pred.names
    mapping = read_class_map(source.class_map) if source.class_map else {}
    pairing = _Pairing(truth, pred, given or truth.names or pred_names, mapping)

    matched = covered.predictions >= 0
    pairing.evidence = list(
        zip(
            few.truth.label[covered.objects[matched]].tolist(),
            few.pred.label[covered.predictions[matched]].tolist(),
            strict=True,
        )
    )
    return pairing.finish(pairing.name_predictions(pred_names, given))


def _loosely(name: str) -> str:
    return re.sub(r"[-_\s]+", "", unicodedata.normalize("NFC", name).casefold())


def _used(side: Labels) -> list[int]:
    used: list[int] = np.flatnonzero(np.bincount(side.label, minlength=len(side.classes))).tolist()
    return used


class _Pairing:
    def __init__(self, truth: Labels, pred: Labels, names: Names | None, mapping: ClassMap) -> None:
        self.truth, self.pred, self.mapping = truth, pred, mapping
        self.notes: list[Note] = []
        self.evidence: list[tuple[int, int]] = []  # the classes of objects and of the predictions on them
        self.used = _used(pred)
        self.has_ids = any(each.number is not None and each.name for each in truth.classes)
        self.declared: dict[int, str] = {}  # the ground truth's classes by their numbers, in order
        self.truth_names = self._name_truth({} if self.has_ids else names or {})
        self.known = list(dict.fromkeys([*self.declared.values(), *sorted(self.truth_names)]))
        loose = Counter(map(_loosely, self.known))
        self.spellings = {_loosely(name): name for name in self.known if loose[_loosely(name)] == 1}
        self.spellings |= {name: name for name in self.known}

    def _name_truth(self, names: Names) -> list[str]:
        classes = self.truth.classes
        bare = {each.number for each in classes if each.name is None and each.number is not None}
        listed = by_number(names) if bare else {}
        word = self.truth.spec.get("numbering")
        if listed and not word and min(listed) == 0 and min(bare) > 0 and max(bare) == max(listed) + 1:
            word = "classes-from-1"
            self.notes.append(Note("class-numbering", f"In the ground truth, {describe(word)}."))
        if listed:
            listed = dict(named_tables(listed).get(word or "class-ids", listed))
        self.bare = bool(bare) and not listed and not self.has_ids

        def name(each: Category) -> str:
            if each.number is None or each.name:
                return names.get(each.text, each.name or each.text)
            return listed.get(each.number) or (each.text if each.text.isdigit() else str(each.number))

        numbered = {each.number: name(each) for each in classes if each.number is not None}
        self.declared = dict(sorted((numbered | listed).items()))
        if not self.bare and (undeclared := sorted(bare - set(listed))):
            self._undeclared("the ground truth", undeclared)
        repeated = [name for name, count in Counter(self.declared.values()).items() if count > 1]
        if repeated:
            self.notes.append(
                Note("shared-class-name", f"Classes that share a name count as one: {examples(repeated)}.")
            )
        return [name(each) for each in classes]

    def _undeclared(self, side: str, numbers: Sequence[int]) -> None:
        listed = examples([str(number) for number in numbers], 8)
        self.notes.append(
            Note(
                "undeclared-classes",
                f"In {side}, class numbers without a name count as classes of their own: {listed}.",
            )
        )

    def _spelt(self, name: str) -> str:
        """A name as the ground truth spells it."""
        if name in self.mapping:
            return name
        return self.spellings.get(name) or self.spellings.get(_loosely(name), name)

    def _final(self, name: str) -> str | None:
        return self.mapping.get(name, name)

    def name_predictions(self, own: Names | None, given: Names | None) -> list[str]:
        classes = self.pred.classes
        codes = {each.text: name for each, name in zip(self.truth.classes, self.truth_names, strict=True)}
        codes |= own or given or {}
        named = [
            each.name if each.number is not None else codes.get(each.text, each.name) for each in classes
        ]
        numbers = sorted(
            {
                number
                for each in self.used
                if classes[each].name is None and (number := classes[each].number) is not None
            }
        )
        if (
            self.bare
            and not numbers
            and self.used
            and not any(self._final(name) != name for name in self.known)
        ):
            if not any(named[each] in self.known or named[each] in self.mapping for each in self.used):
                raise InputError(
                    f"the ground truth numbers its classes ({examples(self.known)}) but the predictions name them "
                    f"({examples([named[each] or '' for each in self.used])}). Give the list of names with --names",
                    self.truth.path,
                )
        table = self._settle(numbers, own, given) if numbers else {}
        if missing := [number for number in numbers if number not in table]:
            self._undeclared("the predictions", missing)
        names = self._names_under(table, named)
        respelt = [
            f"{named[each]} = {names[each]}" for each in self.used if named[each] not in (None, names[each])
        ]
        if respelt:
            self.notes.append(
                Note("class-spelling", f"Class names paired despite their spelling: {examples(respelt)}.")
            )
        return names

    def _names_under(self, table: Table, named: Sequence[str | None]) -> list[str]:
        def name(each: Category, written: str | None) -> str:
            found = written or (None if each.number is None else table.get(each.number))
            if found:
                return self._spelt(found)
            return f"{each.number} (predicted)" if str(each.number) in self.spellings else str(each.number)

        return [name(each, written) for each, written in zip(self.pred.classes, named, strict=True)]

    def _agreement(self, table: Table) -> Bools:
        classes = self.pred.classes

        def agrees(actual: int, predicted: Category) -> bool:
            name = predicted.name or table.get(predicted.number or 0)
            return name is not None and self._final(self._spelt(name)) == self._final(
                self.truth_names[actual]
            )

        verdicts = {pair: agrees(pair[0], classes[pair[1]]) for pair in set(self.evidence)}
        return np.array([verdicts[pair] for pair in self.evidence], bool)

    def _tables(self, numbers: Sequence[int], own: Names | None, given: Names | None) -> dict[str, Table]:
        listed = by_number(own or given or {})
        if listed:
            tables = named_tables(listed)
            if self.declared and not own:
                tables["truth-ids"] = self.declared
        elif self.bare and len(self.declared) == len(self.known):
            tables = bare_tables(self.declared, numbers)
        elif self.declared and not self.bare:
            tables = named_tables(self.declared)
        elif len(self.known) == 1 and numbers in ([0], [1]):
            tables = {f"classes-from-{numbers[0]}": {numbers[0]: self.known[0]}}
        else:
            tables = {}
        literal = {each.number: each.text for each in self.pred.classes if each.number is not None}
        spoken = {
            number: text for number, text in literal.items() if text in self.spellings or text in self.mapping
        }
        mixed = any(self.pred.classes[each].name for each in self.used)
        if (
            not self.known
            or (not tables and (mixed or spoken))
            or self.pred.spec.get("numbering") == "class-names"
        ):
            return {"class-names": literal}
        return tables | {"class-names": spoken} if spoken else tables

    def _settle(self, numbers: Sequence[int], own: Names | None, given: Names | None) -> Table:
        pred, tables = self.pred, self._tables(numbers, own, given)
        stated = pred.spec.get("numbering")
        if not tables or (stated and stated not in tables):
            raise InputError(
                f"the predictions number their classes ({examples([str(number) for number in numbers])}) but the "
                f"ground truth names them ({examples(self.known)}). Give the model's list of names with --pred-names",
                pred.path,
            )
        usual, binding = self._expected(bool(own), bool(given))
        chosen = settle_numbering(
            pred, numbers, tables, usual if usual in tables else None, binding, self._agreement
        )
        if chosen.better:
            now, then = (self._agreement(tables[word]) for word in (chosen.word, chosen.better))
            message = (
                f"The predictions' class numbers seem shifted: on {counted(len(now), 'matching box', 'matching boxes')} "
                f"the class agrees {now.sum()} times, but {then.sum()} times if {describe(chosen.better)}. "
                f"To read them so, use {pred.spec.asking(chosen.better)}."
            )
            self.notes.append(Note("shifted-classes", message, pred.spec.reading(chosen.better)))
        elif not stated and not (binding and chosen.word == usual):
            first = next((number for number in numbers if number in chosen.table), None)
            example = "" if first is None else f" ({first} is {chosen.table[first]})"
            self.notes.append(
                Note("class-numbering", f"In the predictions, {describe(chosen.word)}{example}.")
            )
        return chosen.table

    def _expected(self, own: bool, given: bool) -> tuple[str | None, bool]:
        """The numbering to expect of the predictions, and whether the files state it."""
        hint = self.pred.numbering
        if hint == "classes-from-0":  # label files: numbers are places in a list of names, if there is one
            return (None, False) if self.has_ids and not (own or given) else ("class-ids", True)
        if hint == "classes-from-1":
            return hint, False
        if self.has_ids and not own:
            return ("truth-ids", False) if given else ("class-ids", True)
        return None, False

    def finish(self, pred_names: list[str]) -> PairedClasses:
        used = [pred_names[each] for each in self.used]
        finals = [self._final(name) for name in [*self.known, *sorted(used)]]
        names = [name for name in dict.fromkeys(finals) if name is not None]
        index: Mapping[str | None, int] = {name: place for place, name in enumerate(names)}
        of_truth, of_pred = (
            np.array([index.get(self._final(name), -1) for name in side], np.intp)
            for side in (self.truth_names, pred_names)
        )
        if idle := [name for name in self.mapping if name not in {*self.known, *pred_names}]:
            self.notes.append(
                Note(
                    "class-map-unused",
                    f"The class map names classes that neither side has: {examples(idle)}.",
                )
            )
        agreed = [of_truth[a] == of_pred[b] for a, b in self.evidence if min(of_truth[a], of_pred[b]) >= 0]
        if len(agreed) >= 5 and np.mean(agreed) < 0.25 and not any(note.repair for note in self.notes):
            message = (
                f"Boxes match but their classes do not: the class agrees on {sum(agreed)} of {len(agreed)} matching "
                "boxes in a sample. If the model has another list of classes, give it with --pred-names, or rename "
                "classes with --class-map."
            )
            self.notes.insert(0, Note("classes-disagree", message))
        classes = self.pred.classes
        pairs = tuple(
            (classes[each].name or classes[each].text, self._final(pred_names[each]) or "")
            for each in sorted(self.used, key=lambda each: (classes[each].number or 0, classes[each].text))
        )
        return PairedClasses(names, of_truth, of_pred, pairs, self.notes)

"""Naming the predictions' classes, and bringing both sides onto one list."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Bools, Ints
from reviewer.core.notes import InputError, Message, Note
from reviewer.core.source import Source
from reviewer.formats.labels import Category
from reviewer.formats.pairing.agreement import Coverage
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.pairing.numbering import (
    Numbering,
    Table,
    bare_tables,
    is_significant,
    named_tables,
    settle_numbering,
)
from reviewer.formats.pairing.repairs import propose_repair
from reviewer.formats.pairing.truth_classes import TruthClasses, undeclared_note
from reviewer.formats.side_files.classes import by_number, read_class_map, read_names
from reviewer.formats.spec import describe


@dataclass(frozen=True)
class PairedClasses:
    names: list[str]
    truth_names: tuple[str, ...]  # those that the ground truth has, with objects or without
    of_truth: Ints  # for each class of the side, an index into `names`; -1 where the class map drops it
    of_pred: Ints
    pairs: tuple[tuple[str, str], ...]
    notes: list[Note]
    numbers: tuple[tuple[int, str], ...]  # as in `LoadInfo`


def pair_classes(sides: Sides, sample: Sides, covered: Coverage, source: Source) -> PairedClasses:
    """`covered` is the coverage of `sample`, a part of `sides`."""
    matched = covered.predictions >= 0
    actual, predicted = (
        sample.truth.label[covered.objects[matched]],
        sample.pred.label[covered.predictions[matched]],
    )
    return _Pairing(sides, list(zip(actual.tolist(), predicted.tolist(), strict=True)), source).result()


def _misnamed(pairs: Counter[tuple[int, int]]) -> bool:
    """Whether counts of (true, predicted) classes look like a wrong list of names, not like a weak model.

    Two lists often share their commonest class, so it is enough that some classes are steadily mistaken.
    """
    actual: Counter[int] = Counter()
    predicted: Counter[int] = Counter()
    for (a, b), count in pairs.items():
        actual[a] += count
        predicted[b] += count
    wrong = {(a, b): count for (a, b), count in pairs.items() if a != b}
    steady = sum(
        count for (a, b), count in wrong.items() if count >= max(3, 0.6 * actual[a], 0.6 * predicted[b])
    )
    total = pairs.total()
    return total >= 5 and (sum(wrong.values()) > 0.75 * total or steady >= max(5, 0.15 * total))


class _Pairing:
    def __init__(self, sides: Sides, evidence: list[tuple[int, int]], source: Source) -> None:
        """`evidence` holds the classes of some objects and of the predictions that cover them."""
        self.sides, self.pred, self.evidence = sides, sides.pred, evidence
        # Names for class numbers: those that the user gave for the truth, and the model's own.
        self.given = read_names(source.names) if source.names else {}
        self.own = read_names(source.pred_names) if source.pred_names else self.pred.names or {}
        mapping = read_class_map(source.class_map) if source.class_map else {}
        self.truth = TruthClasses(sides.truth, self.given or sides.truth.names or self.own, mapping)
        self.notes = list(self.truth.notes)
        self.used: list[int] = np.flatnonzero(np.bincount(self.pred.label)).tolist()
        if self._ids_stand(names_given=source.pred_names is not None):
            self.pred = replace(self.pred, classes=[Category.of(each.text) for each in self.pred.classes])
        used = [self.pred.classes[each] for each in self.used]
        self.numbers = sorted({each.number for each in used if each.name is None and each.number is not None})

    def _ids_stand(self, names_given: bool) -> bool:
        """Whether results that give each class an id and a name are paired by id. Otherwise the name wins."""
        truth, pred = self.truth, self.pred
        named = [(each.number, each.name) for each in pred.classes if each.number is not None and each.name]
        if not named or pred.numbering is None:
            return False
        if names_given or pred.spec.get("numbering"):
            return True
        if any(truth.spelt(name) in truth for _, name in named):
            # If the names show that the ids are the truth's, so are those of the records without a name.
            some_unnamed = len(named) < len(pred.classes)
            return some_unnamed and all(truth.declared.get(key) == truth.spelt(name) for key, name in named)
        if truth.bare:
            return True
        # None of the names is the truth's. They may be a model's placeholders, such as LABEL_1.
        pairs = [(truth.names[actual], pred.classes[predicted].number) for actual, predicted in self.evidence]
        agreements = (
            np.array([number is not None and table.get(number) == name for name, number in pairs])
            for table in named_tables(truth.declared).values()
        )
        if not pairs or not any(is_significant(agrees, len(truth.known)) for agrees in agreements):
            return False
        template = (
            "The ground truth has none of the predictions' class names ({names:3}), but their ids fit it "
            "and are used. {@class_map} pairs classes by name."
        )
        self.notes.append(Note("class-names-unused", template, names=[name for _, name in named]))
        self.own = {}  # a model's own list holds the same names
        return True

    def result(self) -> PairedClasses:
        truth, classes = self.truth, self.pred.classes
        pred_names = self._name_predictions()
        finals = [
            truth.final(name) for name in [*truth.known, *sorted(pred_names[each] for each in self.used)]
        ]
        names = [name for name in dict.fromkeys(finals) if name is not None]
        index: dict[str | None, int] = {name: place for place, name in enumerate(names)}
        of_truth, of_pred = (
            np.array([index.get(truth.final(name), -1) for name in side], np.intp)
            for side in (truth.names, pred_names)
        )
        if unused := sorted(set(truth.mapping) - {*truth.known, *pred_names}):
            template = "Neither side has {count:this class|these classes} of the class map: {classes:3}."
            self.notes.append(Note("class-map-unused", template, count=len(unused), classes=unused))
        self._check_agreement(of_truth, of_pred, names)
        pairs = tuple(
            (classes[each].name or classes[each].text, truth.final(pred_names[each]) or "")
            for each in sorted(self.used, key=lambda each: (classes[each].number or 0, classes[each].text))
        )
        own = tuple(name for name in dict.fromkeys(map(truth.final, truth.known)) if name is not None)
        return PairedClasses(names, own, of_truth, of_pred, pairs, self.notes, tuple(truth.declared.items()))

    def _name_predictions(self) -> list[str]:
        truth, classes = self.truth, self.pred.classes
        # A class may be a code, such as Open Images' /m/0k4j, that a file of names or the truth explains.
        codes = {each.text: name for each, name in zip(self.sides.truth.classes, truth.names, strict=True)}
        codes |= self.own or self.given
        written = [
            each.name if each.number is not None else codes.get(each.text, each.name) for each in classes
        ]
        named = [name for each in self.used if (name := written[each])]
        only_numbers = truth.bare and len(truth.declared) == len(truth.known) and not truth.mapping
        if only_numbers and named and not self.numbers and not any(name in truth for name in named):
            raise InputError(
                "unnamed-truth",
                "the ground truth numbers its classes ({known:3}) but the predictions name them ({named:3})",
                self.sides.truth.path,
                remedy="Give the list of names with {@names}",
                known=truth.known,
                named=named,
            )
        table = self._settle() if self.numbers else {}
        if missing := [number for number in self.numbers if number not in table]:
            self.notes.append(undeclared_note(self.pred, missing))
        if respelt := [f"{name} = {truth.spelt(name)}" for name in named if truth.spelt(name) != name]:
            template = "Classes paired despite their spelling: {pairs:3}."
            self.notes.append(Note("class-spelling", template, pairs=respelt))

        def resolved(each: Category, given: str | None) -> str:
            if found := given or table.get(each.number or 0):
                return truth.spelt(found)
            return f"{each.number} (predicted)" if str(each.number) in truth.known else str(each.number)

        return [resolved(each, given) for each, given in zip(classes, written, strict=True)]

    def _agreement(self, table: Table) -> Bools:
        """For each pair of the evidence, whether its classes agree if `table` names the predicted numbers."""
        truth = self.truth

        def agrees(actual: int, predicted: Category) -> bool:
            name = predicted.name or table.get(predicted.number or 0)
            return name is not None and truth.final(truth.spelt(name)) == truth.final(truth.names[actual])

        agreed = {pair: agrees(pair[0], self.pred.classes[pair[1]]) for pair in set(self.evidence)}
        return np.array([agreed[pair] for pair in self.evidence], bool)

    def _tables(self) -> dict[str, Table]:
        """The numberings to consider, by qualifier."""
        truth, numbers = self.truth, self.numbers
        tables: dict[str, Table] = {}
        if any(each.number is not None and each.name for each in self.pred.classes):
            # The file has ids of its own, so one that it does not name says nothing about the truth's.
            return {"class-ids": {key: name for key, name in truth.declared.items() if name == str(key)}}
        if listed := by_number(self.own or self.given):
            tables = named_tables(listed)
            if truth.has_ids and not self.own:
                tables["truth-ids"] = truth.declared
        elif truth.bare and len(truth.declared) == len(truth.known):
            tables = bare_tables(truth.declared, numbers)
        elif truth.declared and not truth.bare:
            tables = named_tables(truth.declared)
        elif len(truth.known) == 1 and numbers in ([0], [1]):
            tables = {f"classes-from-{numbers[0]}": {numbers[0]: truth.known[0]}}
        literal = {each.number: each.text for each in self.pred.classes if each.number is not None}
        as_names = {number: text for number, text in literal.items() if text in truth}
        among_names = any(self.pred.classes[each].name for each in self.used)
        stated = self.pred.spec.get("numbering") == "class-names"
        if stated or not truth.known or (not tables and (among_names or as_names)):
            return {"class-names": literal}
        return tables | {"class-names": as_names} if as_names else tables

    def _expected(self, tables: dict[str, Table]) -> tuple[str | None, bool]:
        """The numbering to expect of the predictions, and whether the files state it."""
        truth, hint, listed = self.truth, self.pred.numbering, bool(self.own or self.given)
        if hint == "classes-from-0":  # label files: a number is a place in a list of names, if there is one
            return (hint, False) if truth.has_ids and not listed else ("class-ids", True)
        if hint is None and not listed and set(self.numbers) <= set(tables.get("class-names", ())):
            return "class-names", True
        if truth.has_ids and not self.own:
            return "truth-ids" if listed else "class-ids", hint == "class-ids" and not listed
        if hint == "classes-from-1":
            return hint, False
        # COCO results count from 0 or from 1, whatever YOLO labels do. A table counts as the truth does.
        alike = not self.own and (hint is None or self.sides.truth.numbering != "classes-from-0")
        return ("class-ids" if alike else None), False

    def _settle(self) -> Table:
        pred, tables = self.pred, self._tables()
        stated = pred.spec.get("numbering")
        if not tables or (stated and stated not in tables):
            raise InputError(
                "unnamed-predictions",
                "nothing says which of the ground truth's classes ({known:3}) the predictions' class numbers "
                "({numbers:3}) stand for",
                pred.path,
                remedy="Give the model's list of names with {@pred_names}",
                known=self.truth.known,
                numbers=self.numbers,
            )
        usual, binding = self._expected(tables)
        usual = usual if usual in tables else None
        chosen = settle_numbering(pred, self.numbers, tables, usual, binding, self._agreement)
        if chosen.better:
            self._diagnose(chosen, chosen.better, tables[chosen.better])
        elif not stated and not (binding and chosen.word == usual):
            example = next(((key, chosen.table[key]) for key in self.numbers if key in chosen.table), None)
            template = "In the predictions, {reading}."
            if example:
                template = "In the predictions, {reading} ({example[0]} is {example[1]})."
            self.notes.append(
                Note("class-numbering", template, reading=describe(chosen.word), example=example)
            )
        return chosen.table

    def _diagnose(self, chosen: Numbering, word: str, table: Table) -> None:
        now, then = self._agreement(chosen.table), self._agreement(table)
        finding = Message(
            "shifted-classes",
            "The predictions' class numbers seem shifted: on {count:# matching box|# matching boxes} the "
            "class agrees {now:once|# times}, but {then:once|# times} if {reading}",
            count=len(now),
            now=int(now.sum()),
            then=int(then.sum()),
            reading=describe(word),
        )
        significant = is_significant(then, max(len(self.used), len(np.unique(self.sides.truth.label))))
        self.notes.append(propose_repair(finding, self.sides, self.pred, (word,), significant))

    def _check_agreement(self, of_truth: Ints, of_pred: Ints, names: Sequence[str]) -> None:
        """Notes classes that a different list of names, or different words for them, would explain."""
        pairs = Counter((int(of_truth[a]), int(of_pred[b])) for a, b in self.evidence)
        pairs = Counter({pair: count for pair, count in pairs.items() if min(pair) >= 0})
        agreed = sum(count for (a, b), count in pairs.items() if a == b)
        unknown = sorted({names[each] for each in set(of_pred[self.used]) - set(of_truth) if each >= 0})
        unknown = [name for name in unknown if name not in self.truth and not name.isdigit()]
        disjoint = bool(pairs) and not set(of_pred[self.used]) & set(of_truth)
        if (disjoint or _misnamed(pairs)) and not any(note.repair for note in self.notes):
            a, b = next(pair for pair, _ in pairs.most_common() if pair[0] != pair[1])
            note = Note(
                "classes-disagree",
                "Boxes match but classes do not: the class agrees on {agreed:,} of "
                "{total:# matching box|# matching boxes} in a sample, and {actual} is predicted as "
                "{predicted}.",
                remedy="If the model has another list of classes, give it with {@pred_names}, or rename "
                "classes with {@class_map}.",
                agreed=agreed,
                total=pairs.total(),
                actual=names[a],
                predicted=names[b],
            )
            self.notes.append(note)
        elif unknown:
            template = (
                "The ground truth lacks {count:# predicted class|# predicted classes} ({classes:3}). "
                "{count:Its|Their} predictions count as false; {@class_map} renames or drops classes."
            )
            self.notes.append(Note("unknown-classes", template, count=len(unknown), classes=unknown))

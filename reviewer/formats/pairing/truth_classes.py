"""The ground truth's classes by name and by number."""

from collections import Counter
from collections.abc import Sequence

from reviewer.core.notes import Note
from reviewer.formats.labels import Category, Labels
from reviewer.formats.pairing.numbering import named_tables
from reviewer.formats.pairing.spelling import Spellings
from reviewer.formats.side_files.classes import ClassMap, Names, by_number
from reviewer.formats.spec import describe


def undeclared_note(side: Labels, numbers: Sequence[int]) -> Note:
    template = "In {side}, class numbers without a name count as classes of their own: {numbers:8}."
    return Note("undeclared-classes", template, side=side.spec.side, numbers=numbers)


class TruthClasses:
    """`names` comes from a file of names, and `mapping` is the user's class map."""

    def __init__(self, truth: Labels, names: Names, mapping: ClassMap) -> None:
        self.mapping = mapping
        self.notes: list[Note] = []
        # The file itself pairs numbers with names, as COCO does.
        self.has_ids = any(each.number is not None and each.name for each in truth.classes)
        numbers = {each.number for each in truth.classes if each.name is None and each.number is not None}
        listed = self._listed(truth, numbers, names) if numbers and not self.has_ids else {}
        self.bare = bool(numbers) and not listed and not self.has_ids  # numbers, and no names for them

        def name(each: Category) -> str:
            if each.number is None:
                return names.get(each.text, each.name or each.text)
            as_number = each.text if each.text.isdigit() else str(each.number)
            return each.name or listed.get(each.number) or as_number

        self.names = [name(each) for each in truth.classes]  # for each class of the labels
        numbered = {each.number: name(each) for each in truth.classes if each.number is not None}
        self.declared = dict(sorted((numbered | listed).items()))  # by number, those without objects too
        self.known = list(dict.fromkeys([*self.declared.values(), *sorted(self.names)]))
        self._exact, self._spellings = {*self.known, *mapping}, Spellings(self.known)

        if alike := [name for name in self.known if self._spellings.alike(name)[1:] and name not in mapping]:
            template = "Classes with almost one name count apart; {@class_map} merges them: {classes:6}."
            self.notes.append(Note("similar-classes", template, classes=alike))
        if not self.bare and (undeclared := sorted(numbers - set(listed))):
            self.notes.append(undeclared_note(truth, undeclared))
        if shared := [name for name, count in Counter(self.declared.values()).items() if count > 1]:
            template = "Classes of one name count as one: {classes:3}."
            self.notes.append(Note("shared-class-name", template, classes=shared))

    def _listed(self, truth: Labels, numbers: set[int], names: Names) -> dict[int, str]:
        listed, word = by_number(names), truth.spec.get("numbering")
        if listed and not word:
            from_1 = list(listed) == list(range(1, len(listed) + 1))  # the list numbers its lines from 1
            if min(listed) == 0 < min(numbers) and max(numbers) == max(listed) + 1:
                word = "classes-from-1"
            elif from_1 and min(numbers) == 0 and max(numbers) < len(listed):
                word = "classes-from-0"
            if word:
                template = "In the ground truth, {reading}."
                self.notes.append(Note("class-numbering", template, reading=describe(word)))
        return dict(named_tables(listed).get(word or "class-ids", listed))

    def __contains__(self, name: object) -> bool:
        """Whether the ground truth or the class map has this very name."""
        return name in self._exact

    def spelt(self, name: str) -> str:
        """A name as the ground truth spells it, if only case, spaces, `-`, `_` or a full stop differ."""
        return name if name in self._exact else self._spellings.spelt(name)

    def final(self, name: str) -> str | None:
        """A name after the class map; None if that drops it."""
        return self.mapping.get(name, name)

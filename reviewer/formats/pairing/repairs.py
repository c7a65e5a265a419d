"""Another reading that matches far better than the files as they stand: a question, or else a note."""

from dataclasses import dataclass

from reviewer.core.notes import Note
from reviewer.core.wording import as_flag
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.spec import AS_STATED


@dataclass(frozen=True)
class Repair:
    code: str
    finding: str  # a sentence without its full stop
    side: Labels
    words: tuple[str, ...]  # the qualifiers that select the better reading
    beyond_luck: bool  # a model that is merely bad would hardly ever give this evidence

    def note_or_question(self, sides: Sides) -> Note:
        """Raises the question as an `InputError`, unless it is answered or luck could explain it."""
        spec = self.side.spec
        as_stated = AS_STATED in sides.truth.spec.words + sides.pred.spec.words
        if self.beyond_luck and not as_stated and not spec.was_given_otherwise(*self.words):
            raise self.side.doubt(
                self.code,
                "{text}",
                [self.words, (AS_STATED,)],
                text=self.finding[0].lower() + self.finding[1:],
            )
        spec = spec.without(AS_STATED)
        message = f"{self.finding}. To read them so, use {as_flag(spec.asking(*self.words))}."
        return Note(self.code, "{text}", repair=spec.reading(*self.words), text=message)

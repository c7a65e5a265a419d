"""Proposing another reading that matches far better than the files as they stand."""

from reviewer.core.notes import Message, Note
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import Sides
from reviewer.formats.spec import AS_STATED


def propose_repair(
    finding: Message, sides: Sides, side: Labels, words: tuple[str, ...], significant: bool
) -> Note:
    """A note that `side` fits better under the qualifiers `words`. `finding` has no full stop.

    `significant` evidence, which a merely bad model would hardly ever give, is raised as a question
    instead, unless the user has answered it.
    """
    code, template, values = finding.code, finding.template, finding.values
    as_stated = AS_STATED in sides.truth.spec.words + sides.pred.spec.words
    if significant and not as_stated and not side.spec.was_given_otherwise(*words):
        raise side.doubt(code, template[0].lower() + template[1:], [words, (AS_STATED,)], **values)
    spec, remedy = side.spec.without(AS_STATED), "To read them so, use {option}."
    return Note(
        code, template, remedy=remedy, repair=spec.reading(*words), option=spec.asking(*words), **values
    )

"""The boxes behind each kind of number."""

from dataclasses import replace

from reviewer.metrics.errors.causes import Cause
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.metrics.selections import by_reason, of_outcome, with_cause, with_reason
from reviewer.reports.figures import words
from reviewer.ui.state.snapshot import Focus, State

_TITLES = {Outcome.TP: "true positives", Outcome.FP: "false positives", Outcome.FN: "false negatives"}
_COUNTED: dict[str, tuple[Outcome, ...]] = {
    "tp": (Outcome.TP,),
    "fp": (Outcome.FP,),
    "fn": (Outcome.FN,),
    "objects": (Outcome.TP, Outcome.FN),
    "errors": (Outcome.FP, Outcome.FN),
}

EVERYTHING = Focus("TP, FP and FN", lambda state: state.point.boxes(*_TITLES), lasting=True)


def reason(which: Outcome, why: Reason) -> Focus:
    return Focus(
        f"{which.name}: {words(why.key)}", lambda state: with_reason(state.point, which, why), lasting=True
    )


def cause(which: Outcome, why: Reason, behind: Cause) -> Focus:
    """A part of a reason's boxes."""

    def pick(state: State) -> Selection:
        return by_reason(state.point, with_cause(state.point, which, behind)).get(why, Selection())

    return Focus(f"{reason(which, why).title}, {words(behind.key)}", pick, lasting=True)


def column(key: str, row: Focus = EVERYTHING) -> Focus:
    """One cell of a table whose row stands for `row`. Columns that are not counts give the whole row."""
    if key not in _COUNTED:
        return row
    kinds = _COUNTED[key]
    title = _TITLES[kinds[0]] if len(kinds) == 1 else key
    title = title if row is EVERYTHING else f"{row.title}: {title}"
    return replace(row, title=title, pick=lambda state: of_outcome(state.point, row.pick(state), *kinds))


def in_image(name: str, image: int, among: Focus | None) -> Focus:
    whole, title = among or EVERYTHING, f"{among.title} in {name}" if among else name
    return replace(whole, title=title, pick=lambda state: state.in_image(whole.pick(state), image))

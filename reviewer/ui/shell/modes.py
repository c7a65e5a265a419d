"""Which commands are offered for labels alone and for unlabelled pictures, and what they are called there.

Pages and docks say for themselves where they apply, and their commands follow them.
"""

from reviewer.core.dataset import Mode
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.ui.shell.centre import PAGES
from reviewer.ui.shell.docks import DOCKS
from reviewer.ui.state.commands import Command
from reviewer.ui.state.snapshot import State

_NEED_OUTCOMES = (
    *("export_csv", "export_html", "export_comparison", "protocols", "raise_iou", "lower_iou"),
    *("show_tp", "show_fp", "show_fn", "show_found", "show_low_score", "see_tp", "see_fp", "see_fn"),
    *("choose_thresholds", "thresholds_", "tune_nms", "nms_", "slices_", "match_"),
)
_NEED_PREDICTIONS = (
    *("raise_conf", "lower_conf", "next_model", "load_thresholds", "show_suppressed", "missing_label"),
)
_NEED_LABELS = (
    *("next_suspect", "previous_suspect", "see_suspects", "show_ignored", "anchors_"),
    *("dataset_classes", "dataset_plots"),
)
# By their names. One that ends in `_` stands for all that start so.
LEFT_OUT: dict[Mode, tuple[str, ...]] = {
    "scored": (),
    "labels": (*_NEED_OUTCOMES, *_NEED_PREDICTIONS),
    "unlabelled": (*_NEED_OUTCOMES, *_NEED_LABELS),
}
_IN_BOTH = {"go_review": "Labelling", "draw_object": "&Draw an object"}
TITLES: dict[Mode, dict[str, str]] = {
    "scored": {},
    "labels": _IN_BOTH
    | {
        "next_error": "Next obj&ect",
        "previous_error": "P&revious object",
        "show_ignored": "Show crowds and difficult objects",
        "model_error": "The label is right",
    },
    "unlabelled": _IN_BOTH
    | {
        "next_error": "Next pr&ediction",
        "previous_error": "P&revious prediction",
        "model_error": "Reject",
        "missing_label": "Accept",
        "wrong_class": "Accept as another class…",
        "bad_box": "Adjust and accept",
        "not_an_object": "Reject, or remove a drawn box",
    }
    | {f"export_{kind}": f"Checked images' labels as {title}…" for kind, title in LABEL_FORMATS.items()},
}
# The panel that stands in for Review has that one's key.
_OF_DOCKS = {f"{name}_dock": name for name in DOCKS} | {
    f"go_{name}": name for name in DOCKS if name != "review"
}


def is_offered(command: Command, state: State | None) -> bool:
    """`state` is None while nothing is open."""
    name, mode = command.name, state.mode if state else "scored"
    if name == "go_labelling" or (name in _OF_DOCKS and mode not in DOCKS[_OF_DOCKS[name]].modes):
        return False
    if state and mode != "scored" and name in PAGES:
        return PAGES[name].applies(state)
    if any(name.startswith(each) if each.endswith("_") else name == each for each in LEFT_OUT[mode]):
        return False
    return command.applies is None or (state is not None and command.applies(state))


def title_of(command: Command, state: State | None) -> str:
    if state is None:
        return command.title
    return TITLES[state.mode].get(command.name) or (
        command.retitled(state) if command.retitled else command.title
    )

"""The dock that stands in for Review where there are no outcomes: the progress, and the keys of the job."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from reviewer.core.notes import InputError
from reviewer.core.wording import counted, sentence
from reviewer.health.worth import Groups
from reviewer.review.judging.labelled import passed_over
from reviewer.ui.nms.changer import NmsChanger, NmsSetting
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.review.keys import Keys, key_grid
from reviewer.ui.review.progress import ReviewProgress
from reviewer.ui.state import modes
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Choice, Line, column, configured, label, row, tip, tool_button
from reviewer.ui.widgets.wording import capitalized

_PASSED_OVER = Focus("no verdict, on checked images", lambda state: passed_over(state.review, state.point))
_DRAW = ("X  Draw new", "Draw an object that has no box.")
_TAKE_BACK = ("0  Take back", "Remove the box's verdict.")
_CHECK = ("Space  Checked", "Every object here has a label, so the image can be exported.")
_EXPORT = ("Export…", "Write the checked images as a dataset that trains.")
_USUAL_NMS = [NmsSetting(iou, any_class) for any_class in (False, True) for iou in (0.7, 0.5, 0.3)]
_KEYS: dict[str, Keys] = {
    "labels": {
        "model_error": ("1  Label is right", "Keep the label as it is."),
        "wrong_class": ("3  Wrong class…", "Choose another class."),
        "bad_box": ("4  Bad box", "Drag the edges of the box, or the points of its shape."),
        "not_an_object": ("5  Not an object", "Remove the label."),
        "ignore": ("6  Ignore", "Count this as neither right nor wrong."),
        "draw_object": _DRAW,
        "clear_verdict": _TAKE_BACK,
        "check_image": ("Space  Checked", "Every label of this image is now right. Go on to the next."),
    },
    "unlabelled": {
        "model_error": ("1  Reject", "The prediction is no object."),
        "missing_label": ("2  Accept", "Make the prediction a label."),
        "reject_rest": ("Shift+X  Reject the rest", "All in this image that have no verdict."),
        "accept_rest": ("Shift+A  Accept the rest", "All in this image that have no verdict."),
        "choose_class": ("C  Other class…", "Accept it as another class."),
        "edit_box": ("B  Adjust box", "Drag its edges or points, and accept it."),
        "draw_object": _DRAW,
        "clear_verdict": _TAKE_BACK,
        "check_image": _CHECK,
        "export_dataset": _EXPORT,
    },
    "pictures": {"draw_object": _DRAW, "check_image": _CHECK, "export_dataset": _EXPORT},  # no predictions
}


def _nms_options(in_force: NmsSetting) -> Iterator[tuple[NmsSetting, str]]:
    for each in dict.fromkeys([NmsSetting(), *_USUAL_NMS, in_force]):
        yield each, f"NMS {each.iou:g}{', any class' * each.any_class}" if each.iou else "Keep them all"


class LabellingPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._images, self._boxes, self._twins = Line(), Line(quiet=True), Line(quiet=True)
        self._why = label(wrap=True)
        self._why.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self._why.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._progress = shared = ReviewProgress(store, self._images, "Images checked")
        hint = "They are not exported. Click to see them."
        self._passed = tool_button("Predictions without a verdict", self._see_passed_over, hint, chip=True)
        named = {"checked": self._images, "boxes": self._boxes, "duplicates": self._twins, "why": self._why}
        for name, widget in (named | {"passed_over": self._passed, "unfit": shared.unfit}).items():
            widget.setObjectName(f"labelling_{name}")
        self._nms = Choice("Overlapping predictions", NmsChanger(self, store).choose)
        self._nms.setToolTip(tip("Hides a prediction that overlaps a better one by more than this IoU."))
        overlaps = row(label("Overlaps", quiet=True), self._nms, grow=self._nms)
        self._overlaps = configured(QWidget(), layout=overlaps)
        self._keys = {mode: QWidget() for mode in _KEYS}
        for mode, holder in self._keys.items():
            holder.setLayout(column(key_grid(store, _KEYS[mode], f"{mode}_")))
        progress = (row(self._images, shared.only, grow=self._images), shared.bar, self._boxes, self._twins)
        chips = (self._passed, shared.unfit)
        self.setLayout(column(*progress, *chips, self._why, self._overlaps, *self._keys.values(), margin=4))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def _see_passed_over(self) -> None:
        self.store.drill(_PASSED_OVER)

    def show_failure(self, error: InputError) -> None:
        self._twins.setText("Near-duplicates could not be looked for")

    @shows()
    def _show_keys(self, state: State) -> None:
        is_bare = state.mode == "unlabelled" and not len(state.data.predictions)
        for name, holder in self._keys.items():
            holder.setVisible(name == ("pictures" if is_bare else state.mode))

    @shows()
    def _show_progress(self, state: State) -> None:
        review, checked = state.review, state.review.checked
        self._progress.show_state(state)
        self._progress.show_done(checked)
        on_checked = checked[[effect.image for effect in review.corrections]]
        text = "{count:# correction|# corrections}"
        if state.mode == "unlabelled":
            text = "{count:# label|# labels}" + ", {left:,} of them on unchecked images" * (
                not on_checked.all()
            )
        self._boxes.setText(sentence(text, count=len(on_checked), left=int((~on_checked).sum())))

    @shows()
    def _show_passed_over(self, state: State) -> None:
        count = len(passed_over(state.review, state.point))
        self._passed.setVisible(bool(count))
        self._passed.setText(f"{count:,} on checked images without a verdict")

    @shows(modes.duplicates)
    def _show_duplicates(self, state: State, groups: Groups | None) -> None:
        is_unlabelled = state.mode == "unlabelled"
        self._twins.setVisible(is_unlabelled and groups != [])
        if is_unlabelled:
            count = int((modes.worth(state).duplicate_of >= 0).sum())
            skipped = f"{counted(count, 'near-duplicate is', 'near-duplicates are')} skipped"
            self._twins.setText("Looking for near-duplicates…" if groups is None else skipped)

    @shows()
    def _show_nms(self, state: State) -> None:
        self._overlaps.setVisible(state.mode == "unlabelled" and len(state.data.predictions) > 0)
        setting = NmsSetting.of(state) if state.evaluation.nms else NmsSetting()
        self._nms.set_options(_nms_options(setting))
        self._nms.show_value(setting)

    @shows()
    def _show_why(self, state: State) -> None:
        self._why.setVisible(applies := state.mode == "unlabelled" and len(state.data.predictions) > 0)
        if applies:
            self._why.setText(capitalized(f"this image: {modes.worth(state).why(state.image)}."))

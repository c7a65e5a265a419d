"""The NMS slider, what it suppresses, and F1 and mAP against it."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QLabel

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.setup import MIN_NMS, NMS_OFF
from reviewer.core.tasks import Work
from reviewer.metrics.decisions.nms_sweep import Sweep, sweep
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.nms.suppressor import ONLY_FURTHER
from reviewer.metrics.outcomes import Selection
from reviewer.reports.nms_sweep import SCOPES, advice, limit_text
from reviewer.ui.nms.changer import NmsChanger, NmsSetting
from reviewer.ui.nms.plot import SweepPlot
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Background, derived_by_value
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets import theme
from reviewer.ui.widgets.basics import (
    STRETCH,
    Choice,
    button,
    column,
    configured,
    label,
    row,
    scaled,
    tip,
    tool_button,
)
from reviewer.ui.widgets.threshold import Threshold
from reviewer.ui.widgets.wording import worded

SUPPRESSED = Focus("suppressed by NMS", lambda state: Selection(state.point.suppressed()), lasting=True)
_FIRST_IOU, _STEP = 0.5, 0.05


@derived_by_value
def _plain_models(state: State) -> list[Evaluation]:
    """They stay the same while the slider moves, and so does all that follows from them alone."""
    return [model.without_nms for model in state.project.models]


@Background
def _limits(state: State) -> Work[dict[bool, float]]:
    """It also makes every model ready for the slider."""
    models, shown = _plain_models(state), _plain_models(state)[state.model]

    def find(progress: Progress) -> dict[bool, float]:
        for any_class in SCOPES:
            for model in models:
                model.suppressor.prepare(any_class, progress)
        return {any_class: shown.suppressor.no_effect_from(any_class, progress) for any_class in SCOPES}

    return find


@Background
def _sweep(state: State) -> Work[Sweep] | None:
    return (
        partial(sweep, _plain_models(state)[state.model], state.iou, state.goal) if _limits(state) else None
    )


def _key() -> Iterator[QLabel]:
    """To the lines of both plots, which have no room for one."""
    for i, title in enumerate(SCOPES.values()):
        yield configured(label("━"), styleSheet=f"color: {theme.series(i).name()}")
        yield label(f"{title}  ", quiet=True)


class NmsPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.changer = NmsChanger(self, store)
        self.changer.refused.connect(self.show_again)
        self._suggested: NmsSetting | None = None
        hint = "A prediction is suppressed if a better one overlaps it by more than this. At 1, NMS is off."
        self._iou = Threshold("nms", "NMS", hint, 100, self._choose_iou)
        scopes: dict[object, str] = {key: title.capitalize() for key, title in SCOPES.items()}
        self._scope = Choice("NMS scope", self._choose_scope, {None: "Off"} | scopes, letters=12)
        self._scope.setToolTip(tip("Whether a prediction can suppress those of other classes too"))
        hint = "The suppressed predictions that reach the confidence. Click to see them."
        self._count = tool_button("", self.see_suppressed, hint, chip=True)
        self._count.setObjectName("suppressed")
        self._count.setAccessibleName("See the suppressed boxes")
        self._limit, self._advice = label(quiet=True, wrap=True), label(wrap=True)
        self._limit.setObjectName("nms_limit")
        self._limit.setFont(scaled(self.font(), 0.88))
        self._advice.setObjectName("nms_advice")
        self._use = button("Use", self.use_suggested, "Use the suggested setting")
        self._use.setObjectName("use_nms")
        self._use.setMaximumWidth(self.fontMetrics().horizontalAdvance("Use") + 24)

        self.plots = [SweepPlot(store, "f1", "F1"), SweepPlot(store, "map", "mAP")]
        hint = (
            "Click or drag to set NMS. It is of all classes, with F1 at the confidence that suits the goal."
        )
        for plot in self.plots:
            plot.setToolTip(tip(hint))
            plot.pointed.connect(lambda x, y: self._choose_iou(round(x, 2)))
        self.setLayout(
            column(
                row(self._iou, self._scope, grow=self._iou),
                self._limit,
                plots := row(*self.plots, spacing=0),
                row(*_key(), STRETCH, self._count, spacing=4),
                row(self._advice, self._use, grow=self._advice),
                grow=plots,
                margin=4,
            )
        )
        self.setMinimumHeight(self.plots[0].minimumHeight() + 11 * self.fontMetrics().height())
        self.setFocusProxy(self._iou.slider)

    def _choose(self, setting: NmsSetting) -> None:
        self.changer.choose(setting)
        self._show_setting(self.store.state)

    def _choose_iou(self, iou: float) -> None:
        iou, any_class = max(round(iou, 6), MIN_NMS), self.changer.wanted.any_class
        self._choose(NmsSetting(iou, any_class) if iou < NMS_OFF else NmsSetting())

    def _choose_scope(self, any_class: bool | None) -> None:
        iou = self.changer.wanted.iou or _FIRST_IOU
        self._choose(NmsSetting() if any_class is None else NmsSetting(iou, any_class))

    def suppress_more(self) -> None:
        self._choose_iou((self.changer.wanted.iou or NMS_OFF) - _STEP)

    def suppress_less(self) -> None:
        self._choose_iou((self.changer.wanted.iou or NMS_OFF) + _STEP)

    def turn_off(self) -> None:
        self._choose(NmsSetting())

    def use_suggested(self) -> None:
        if self._suggested is None:
            self.store.said.emit("The NMS settings are still being tried")
        else:
            self._choose(self._suggested)

    def see_suppressed(self) -> None:
        self.store.drill(SUPPRESSED, self.store.state.labels)

    def show_failure(self, error: InputError) -> None:
        self._advice.setText(f"No setting can be suggested: {worded(error)}.")

    def forget(self) -> None:
        super().forget()
        self._suggested = None

    @shows()
    def _show_setting(self, state: State) -> None:
        """The one that is wanted, even while the figures are behind."""
        iou, any_class = self.changer.wanted
        self._iou.show_value(iou or NMS_OFF, MIN_NMS, NMS_OFF)
        self._scope.show_value(None if iou is None else any_class)
        self._count.setText(f"{len(state.in_classes(SUPPRESSED.pick(state))):,} suppressed")
        self._count.setEnabled(state.evaluation.nms is not None)

    @shows(_limits)
    def _show_limit(self, state: State, limits: dict[bool, float] | None) -> None:
        any_class = state.evaluation.nms_any_class
        self._limit.setText(f"{ONLY_FURTHER} {limit_text(limits[any_class], any_class) if limits else ''}")

    @shows(_sweep)
    def _show_sweep(self, state: State, swept: Sweep | None) -> None:
        setting = NmsSetting.of(state)
        for plot in self.plots:
            plot.show_sweep(swept, setting)
        self._suggested = NmsSetting(swept.best.nms, swept.best.nms_any_class) if swept else None
        self._advice.setText(advice(swept) if swept else "Trying every setting…")
        self._use.setEnabled(self._suggested not in (None, setting))

"""How good the model on show is, and the few things that most hold it back."""

from functools import partial

from reviewer.api.findings import findings_of
from reviewer.core.notes import InputError
from reviewer.core.tasks import Work, delayed
from reviewer.core.wording import counted
from reviewer.health.findings.finding import GAIN_SCALE, Finding
from reviewer.metrics.box_refs import BoxRef, as_selection
from reviewer.metrics.outcomes import Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.figures import confidence_text, decimal, five_places, percent
from reviewer.reports.labels_used import CAVEAT
from reviewer.reports.summary import headline
from reviewer.reports.tables import BoxRows
from reviewer.ui.canvas.tone import TONE
from reviewer.ui.dataset.audits import measured
from reviewer.ui.dataset.cards import Cards, Entry
from reviewer.ui.dataset.measuring import Measuring
from reviewer.ui.dataset.sections import twins_action
from reviewer.ui.dataset.tiles import Tile
from reviewer.ui.nms.changer import NmsChanger, NmsSetting
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Background
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import STRETCH, column, configured, label, row, shortened
from reviewer.ui.widgets.wording import worded

_REST_SECONDS = 0.2  # for which a slider must be still


def _finding(state: State, pictures: bool) -> Work[list[Finding]]:
    subject = (state.project, state.model, state.point)
    work = partial(findings_of, *subject, pictures=pictures, goal=state.goal, review=state.review)
    return delayed(_REST_SECONDS, work)


_quick = Background(lambda state: _finding(state, False), is_wanted=lambda state: measured(state) is None)
_whole = Background(lambda state: _finding(state, True) if measured(state) else None)


def _headline(state: State) -> tuple[str, str]:
    point, figures = state.point, headline(state.evaluation, state.point)
    who = shortened(state.project.names[state.model], 30) if state.comparing else "The model"
    found = f"{who} finds {point.tp:,} of {counted(point.tp + point.fn, 'object')}"
    corrected = f" These are against the corrected labels. {CAVEAT}" * (
        state.project.labels_used == "corrected"
    )
    return (
        f"{found}, with {counted(point.fp, 'false alarm')}.",
        f"Recall {percent(figures['recall'])}, precision {percent(figures['precision'])} and "
        f"mAP {decimal(figures['map'])} over all classes, at {state.similarity} {state.iou:.2f} and "
        f"confidence {confidence_text(point.conf, five_places)}.{corrected}",
    )


def focus_on(finding: Finding, then: OperatingPoint) -> Focus:
    """As the thresholds move, it keeps those of the finding's boxes whose outcome stays the same."""

    def pick(state: State) -> Selection:
        now, rows, objects = state.point, finding.boxes.predictions, finding.boxes.objects
        if now.data.objects.xywh is not then.data.objects.xywh:
            return Selection()
        if now.data.predictions.score is not then.data.predictions.score:  # another model is on show
            rows = rows[:0]
        return Selection(
            rows[now.prediction_outcome[rows] == then.prediction_outcome[rows]],
            objects[now.object_outcome[objects] == then.object_outcome[objects]],
        )

    return Focus(finding.subset.title, pick, of_geometry=True)


def _crop(state: State, finding: Finding, box: BoxRef) -> Tile:
    """With the finding's boxes on the other side, or else the box's near miss."""
    image = state.image_of(box)
    here = state.in_image(finding.boxes, image)
    rows = here.predictions if box.is_object else here.objects
    partner = BoxRows(state.point, as_selection([box])).partner_of(0)
    beside = [BoxRef(not box.is_object, row) for row in rows.tolist()] or list(filter(None, [partner]))
    return Tile(state.point, image, box, beside=beside)


def _behind(finding: Finding) -> str:
    """A sentence may count only the objects, so the button tells them from their predictions."""
    boxes = finding.boxes
    if len(boxes.objects) and len(boxes.predictions) and finding.gain is not None:
        return f"{len(boxes.objects):,} FN and {len(boxes.predictions):,} FP"
    return counted(len(boxes), "box", "boxes") if len(boxes) else ""


class SummaryPage(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._headline = configured(label(wrap=True, size=1.45), objectName="headline")
        self._figures = label(quiet=True, wrap=True)
        self.cards = Cards("findings")
        self._nms = NmsChanger(self, store)
        measuring = row(STRETCH, Measuring(store, "measure_for_findings"))
        parts = (column(self._headline, self._figures, spacing=2), self.cards, measuring)
        self.setLayout(column(*parts, grow=self.cards, margin=10, spacing=8))
        self.setFocusProxy(self.cards)

    def forget(self) -> None:
        super().forget()
        self.cards.clear()

    def show_failure(self, error: InputError) -> None:
        self.cards.show_entries([], worded(error))

    @shows()
    def _show_headline(self, state: State) -> None:
        for line, text in zip((self._headline, self._figures), _headline(state), strict=True):
            line.setText(text)

    @shows(_quick, _whole)
    def _show_findings(self, state: State, quick: list[Finding] | None, whole: list[Finding] | None) -> None:
        findings = quick if whole is None else whole
        if findings is None:
            self.cards.show_entries([], "Looking for weaknesses…")
            return
        said = [
            *["Nothing stands out beyond chance."] * (not findings),
            *[GAIN_SCALE] * any(each.gain is not None for each in findings),
            *["Leaks, and slices by brightness and sharpness, need the pictures measured."] * (whole is None),
        ]
        entries = [self._entry(state, finding) for finding in findings]
        self.cards.show_entries(entries, " ".join(said), state.orientation)
        self.cards.set_tone(TONE(state))

    def _entry(self, state: State, finding: Finding) -> Entry:
        store, point = self.store, state.point
        crops = [_crop(state, finding, box) for box in finding.examples]
        crops = [tile for tile in crops if tile.request(state.orientation).path]
        behind = _behind(finding)
        entry = partial(Entry, finding, crops, behind, partial(store.drill, focus_on(finding, point)))
        if finding.conf is not None:
            use = partial(store.use_confidence, state.model, finding.conf)
            return entry((f"Use confidence {five_places(finding.conf)}", use))
        if finding.nms is not None:
            use = partial(self._nms.choose, NmsSetting(*finding.nms))
            return entry((f"Use NMS {five_places(finding.nms[0])}", use))
        if finding.kind == "leak" and (audit := measured(state)):
            return entry(
                twins_action(store, audit, audit.leaked.in_split(audit.splits.position_of(state.data)))
            )
        if finding.kind == "suspect-labels":
            return entry(("Start the review", partial(store.command_wanted.emit, "next_suspect")))
        return entry(None)

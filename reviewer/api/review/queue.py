"""The queue of suspect labels, and why each is in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.spreadsheet import BOX_COLUMNS
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.outcomes import Selection
from reviewer.reports.columns import Table, Text
from reviewer.review.judging.review import Review
from reviewer.review.suspects import SuspectKind, Suspects, find_suspects
from reviewer.review.verdicts import BoxKey, Entry, Verdict

RANKING = "Ranking the suspect labels"
_REPORT_SECONDS = 0.05
_CHECKED = Entry(BoxKey("", "image"), "checked")

# The verdict that confirms each kind of suspicion.
CONFIRMED_BY: dict[SuspectKind, Verdict] = {
    SuspectKind.MISSING_LABEL: "missing_label",
    SuspectKind.WRONG_CLASS: "wrong_class",
    SuspectKind.BAD_BOX: "bad_box",
    SuspectKind.DUPLICATE: "not_an_object",
    SuspectKind.UNSEEN: "not_an_object",
}
_WHY = {
    SuspectKind.MISSING_LABEL: "predicted with score {score:.2f}, but not labelled",
    SuspectKind.WRONG_CLASS: "predicted as {predicted} with score {score:.2f}",
    SuspectKind.BAD_BOX: "predicted with score {score:.2f}, but {measure} {overlap:.2f}",
    SuspectKind.DUPLICATE: "another label overlaps it by {overlap:.2f}",
    SuspectKind.UNSEEN: "no model predicts it at any score",
}
_MEASURES = {"mask": "mask overlap", "keypoints": "OKS"}  # by geometry
_SAME_POSE = "another label has the same pose, with OKS {overlap:.2f}"
_WHY_WITHOUT_SCORES = _WHY | {
    SuspectKind.MISSING_LABEL: "predicted, but not labelled",
    SuspectKind.WRONG_CLASS: "predicted as {predicted}",
    SuspectKind.BAD_BOX: "predicted, but {measure} {overlap:.2f}",
}


class Queues:
    """Each model's suspects. They are ranked once, by whichever thread asks first."""

    def __init__(self, models: Sequence[Evaluation]) -> None:
        self._models, self._ranking = models, Lock()
        self._suspects: dict[int, Suspects] = {}

    def is_ranked(self, model: int) -> bool:
        return model in self._suspects

    def ranked(self, model: int, progress: Progress = no_progress) -> Suspects:
        while not self.is_ranked(model):
            progress(RANKING, 0, 0)
            if self._ranking.acquire(timeout=_REPORT_SECONDS):  # another thread may be half way through
                try:
                    if not self.is_ranked(model):
                        self._suspects[model] = self._find(model)
                finally:
                    self._ranking.release()
        return self._suspects[model]

    def _find(self, model: int) -> Suspects:
        """From the predictions before NMS, so that the queue keeps its order at every setting."""
        plain = [each.without_nms for each in self._models]
        try:
            return find_suspects(plain[model], plain)
        except InputError:  # raw output may be too much to match before it is suppressed
            return find_suspects(self._models[model], self._models)

    def rank_all(self, progress: Progress = no_progress) -> None:
        for model in range(len(self._models)):
            self.ranked(model, progress)


@dataclass(frozen=True, eq=False)
class Suspect:
    """One box of the queue, with the reason in words."""

    kind: SuspectKind
    kind_title: str
    label: str
    why: str
    partner_xywh: Floats | None  # the prediction that speaks against it, or the label that it repeats
    partner: BoxRef | None = None

    @property
    def title(self) -> str:
        return f"{self.kind_title}?  {self.label}"

    def with_partner(self, xywh: Floats) -> Floats:
        """The box around its own, `xywh`, and its partner's."""
        boxes = np.array([xywh, xywh if self.partner_xywh is None else self.partner_xywh])
        low = boxes[:, :2].min(axis=0)
        return np.concatenate([low, (boxes[:, :2] + boxes[:, 2:]).max(axis=0) - low])

    def scene(self, xywh: Floats, frame: tuple[float, float]) -> Floats:
        """The part of the picture to judge it by: both boxes, and enough around a small one."""
        corner, size = self.with_partner(xywh).reshape(2, 2)
        wider = np.maximum(size, np.minimum(3 * size.max(), np.array(frame) / 6))
        return np.concatenate([corner - (wider - size) / 2, wider])


def suspect_at(suspects: Suspects, position: int, geometry: Geometry) -> Suspect:
    """`geometry` is that of the model whose suspects they are."""
    kind, data = SuspectKind(suspects.kind[position]), geometry.data
    row, partner = suspects.row[position], suspects.partner[position]
    found, is_prediction = data.predictions, kind == SuspectKind.MISSING_LABEL
    own, other = found if is_prediction else data.objects, None
    values = {"overlap": suspects.overlap[position], "measure": _MEASURES.get(geometry.name, "overlap")}
    if partner >= 0:
        other = (data.objects if kind == SuspectKind.DUPLICATE else found).xywh[partner]
    if kind not in (SuspectKind.DUPLICATE, SuspectKind.UNSEEN):
        prediction = row if is_prediction else partner
        values |= {"score": found.score[prediction], "predicted": data.classes[found.label[prediction]]}
    why = (_WHY if found.scored else _WHY_WITHOUT_SCORES)[kind]
    why = _SAME_POSE if (kind, geometry.name) == (SuspectKind.DUPLICATE, "keypoints") else why
    against = None if partner < 0 else BoxRef(kind == SuspectKind.DUPLICATE, int(partner))
    name = data.classes[own.label[row]]
    return Suspect(kind, kind.title(geometry.name), name, why.format(**values), other, against)


def suspicion_of(suspects: Suspects, boxes: Selection, data: Dataset) -> Floats:
    """Of the predictions, then the objects; NaN for a box that is no suspect."""
    of_objects, of_predictions = np.full(len(data.objects), np.nan), np.full(len(data.predictions), np.nan)
    for values, own in ((of_objects, suspects.is_object), (of_predictions, ~suspects.is_object)):
        values[suspects.row[own]] = suspects.suspicion[own]
    return boxes.column(of_objects, of_predictions)


def verdicts_given(suspects: Suspects, review: Review) -> dict[int, Entry]:
    """By its position, what settled each suspect: its own entry, its twin's, or else its image's."""
    given, done = {}, np.flatnonzero(suspects.reviewed(review))
    columns = (each[done].tolist() for each in (suspects.is_object, suspects.row, suspects.kind))
    for position, is_object, row, kind in zip(done.tolist(), *columns, strict=True):
        entry = review.on_box(is_object, row)
        if kind == SuspectKind.DUPLICATE and not (entry and entry.verdict):
            entry = review.on_box(True, int(suspects.partner[position]))
        given[position] = entry if entry and entry.verdict else _CHECKED
    return given


def suspect_table(suspects: Suspects, review: Review, geometry: Geometry) -> Table:
    data = review.data
    objects, found, given = data.objects, data.predictions, verdicts_given(suspects, review)
    return {
        "image": Text(data.images.names, suspects.column(objects.image, found.image)),
        "class": Text(data.classes, suspects.column(objects.label, found.label)),
        **{name: suspects.column(objects.xywh[:, i], found.xywh[:, i]) for i, name in enumerate(BOX_COLUMNS)},
        "kind": Text([kind.name.lower() for kind in SuspectKind], suspects.kind),
        "why": Text.of([suspect_at(suspects, i, geometry).why for i in range(len(suspects))]),
        "suspicion": suspects.suspicion,
        "suggested": Text([CONFIRMED_BY[kind] for kind in SuspectKind], suspects.kind),
        "reviewed": suspects.reviewed(review),
        "verdict": Text.of([given[i].verdict if i in given else "" for i in range(len(suspects))]),
    }

"""One dataset under one protocol and geometry, ready to answer at any IoU and confidence."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats
from reviewer.core.cached import cached_method, cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.parallel import together
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU, NMS_OFF
from reviewer.metrics.choices import MAX_IOU, MIN_IOU, check_count, check_nms, check_number
from reviewer.metrics.coco_summary import COCO_IOUS, coco_cap, coco_summary
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.curves import Curve, PooledCurve
from reviewer.metrics.engine.matcher import Matcher, preferences
from reviewer.metrics.engine.matching import Matching
from reviewer.metrics.engine.neighbours import Neighbours
from reviewer.metrics.engine.ranking import Ranking
from reviewer.metrics.engine.scope import Scope, present_objects, protocol_scope
from reviewer.metrics.evaluation_notes import evaluation_notes
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.geometries.choice import geometry_for
from reviewer.metrics.outcomes import BACKGROUND_IOU
from reviewer.metrics.overlaps.search import Pairs, find_overlaps
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.protocols import PROTOCOLS, protocol_for

if TYPE_CHECKING:
    from reviewer.metrics.errors.shapes.measures import ShapeMeasures
    from reviewer.metrics.nms.suppressor import Suppression, Suppressor

# Most uses never go under this IoU, and the pairs below it are the many.
_USUAL_IOU = 0.5


class Sizes(NamedTuple):
    """How much is evaluated, at any confidence."""

    images: int
    objects: int
    ignored_objects: int
    predictions: int
    suppressed: int


class Evaluation:
    """Ranks the predictions and finds their overlaps once, so that each `at` takes milliseconds.

    >>> evaluation = Evaluation(reviewer.load("truth.json", "predictions.json"))
    >>> evaluation.map50, evaluation.at(iou=0.5, conf=0.25).recall

    Work is done when first needed and then kept, so questions may come in any order.
    `protocol` is by default the truth's own: "lvis" for LVIS truth, and "coco" for any other.
    `max_dets` keeps the best so many predictions of each image and class; by default all are kept.
    `geometry` is what is matched: "box", "rotated", "mask" or "keypoints"; by default the data's own.
    For keypoints, OKS stands wherever IoU does, and `oks_sigmas` has a sigma for each point.
    `nms` suppresses each prediction that a better, kept one overlaps by more than this IoU.
    That one is of its own class, unless `nms_any_class`. It comes before `max_dets`.
    """

    def __init__(
        self,
        data: Dataset,
        protocol: str | None = None,
        max_dets: int | None = None,
        *,
        geometry: str | None = None,
        oks_sigmas: Sequence[float] | None = None,
        nms: float | None = None,
        nms_any_class: bool = False,
        _plain: "Evaluation | None" = None,  # the same without NMS, whose work every setting shares
    ) -> None:
        if not isinstance(data, Dataset):
            template = "{@data} must be a Dataset, from reviewer.load or reviewer.from_arrays, not a {kind}"
            raise InputError("not-a-dataset", template, kind=type(data).__name__)
        if max_dets is not None:
            check_count("max_dets", max_dets, 1)
        self.data, self.protocol, self.max_dets = data, protocol_for(data, protocol), max_dets
        self.oks_sigmas = () if oks_sigmas is None else tuple(np.ravel(np.array(oks_sigmas, object)))
        check_nms(nms, nms_any_class)
        self.nms = None if nms is None or nms >= NMS_OFF else float(nms)
        self.nms_any_class = bool(nms_any_class) and self.nms is not None
        if self.nms is not None and _plain is None:
            _plain = Evaluation(data, protocol, max_dets, geometry=geometry, oks_sigmas=oks_sigmas)
        self._plain = _plain
        self.geometry: Geometry = (
            _plain.geometry if _plain else geometry_for(data, geometry, self.protocol, self.oks_sigmas)
        )
        self._present: Bools = _plain._present if _plain else present_objects(self.geometry, self.protocol)
        self._latest: Matching | None = None
        self._latest_curve: tuple[float, Curve] | None = None
        self._neighbours: dict[float, Neighbours] = {}
        self._wide = (math.inf, Pairs.concat([]))  # the least IoU and the pairs of a search across classes

    def but(
        self, *, data: Dataset | None = None, protocol: str | None = None, geometry: str | None = None
    ) -> "Evaluation":
        """A new evaluation with the same settings, apart from those that are given."""
        other = Evaluation(
            data or self.data,
            protocol or self.protocol.name,
            self.max_dets,
            geometry=geometry or self.geometry.name,
            oks_sigmas=self.oks_sigmas,
            nms=self.nms,
            nms_any_class=self.nms_any_class,
        )
        same = other.data.predictions is self.data.predictions and other.geometry.name == self.geometry.name
        if same and self.nms is not None:
            other.without_nms.suppressor = self.suppressor
        return other

    def with_nms(self, nms: float | None, any_class: bool = False) -> "Evaluation":
        """The same with another NMS setting, or none. It reuses the work that does not depend on that."""
        other = Evaluation(
            self.data,
            self.protocol.name,
            self.max_dets,
            oks_sigmas=self.oks_sigmas,
            nms=nms,
            nms_any_class=any_class,
            _plain=self.without_nms,
        )
        return self.without_nms if other.nms is None else other

    @property
    def without_nms(self) -> "Evaluation":
        return self._plain or self

    @cached_property
    def suppressor(self) -> "Suppressor":
        """It measures by the exact IoU, so that every protocol is given the same predictions."""
        from reviewer.metrics.nms.suppressor import Suppressor

        if self._plain:
            return self._plain.suppressor
        return Suppressor(geometry_for(self.data, self.geometry.name, PROTOCOLS["coco"], self.oks_sigmas))

    @cached_property
    def suppression(self) -> "Suppression | None":
        """Which predictions NMS suppresses, if it is on."""
        return None if self.nms is None else self.suppressor(self.nms, self.nms_any_class)

    @cached_property
    def ranking(self) -> Ranking:
        if self.suppression:
            return self.without_nms.ranking.after(self.suppression)
        return Ranking(self.data, self.max_dets, self.protocol.image_cap)

    @cached_property
    def scope(self) -> Scope:
        return protocol_scope(self.geometry, self.ranking, self.protocol, self._present)

    @property
    def sizes(self) -> Sizes:
        data, suppressed = self.data, self.suppression.count if self.suppression else 0
        ignored = int(self.scope.ignored.sum())
        return Sizes(len(data.images), len(data.objects), ignored, len(data.predictions), suppressed)

    def _search(self, least_iou: float, predictions: Bools | None = None, any_class: bool = False) -> Pairs:
        data = self.data
        if self.suppression and predictions is None:
            predictions = ~self.suppression.mask
        search = partial(
            find_overlaps,
            data.predictions,
            data.objects,
            self.geometry,
            least_iou,
            any_class=any_class,
            crowd=data.objects.crowd,
            among=(predictions, self._present),
            by_image=(data.predictions_by_image, data.objects_by_image),
        )
        return together(search, lambda: self.scope.ranking.rank_of, len(data.predictions))[0]

    def _preferences(self, least_iou: float, predictions: Bools | None = None) -> Pairs:
        """The pairs to match, from this IoU up. They may be limited to some `predictions`, to save time."""
        searched_from, wide = min(self._wide, self.without_nms._wide, key=lambda search: search[0])
        if searched_from > least_iou:
            overlaps = self._search(least_iou, predictions)  # before `scope`, which it builds in parallel
            return preferences(self.scope, overlaps)
        close = wide[wide.iou >= least_iou]
        same = self.data.predictions.label.take(close.pred) == self.data.objects.label.take(close.obj)
        return preferences(self.scope, close[same])

    @cached_property
    def _usual_pairs(self) -> Pairs:
        return self._preferences(_USUAL_IOU)

    @cached_property
    def _usual_matcher(self) -> Matcher:
        return Matcher(self._usual_pairs, [self.scope])

    @cached_property
    def _low_matcher(self) -> Matcher:
        pairs = self._preferences(MIN_IOU)
        self._usual_pairs = pairs[pairs.iou >= _USUAL_IOU]  # which saves their search
        return Matcher(pairs, [self.scope])

    def neighbours(self, iou: float) -> Neighbours:
        """The overlaps across classes that explain the errors at this IoU."""
        check_number("iou", iou, MIN_IOU, MAX_IOU)
        least_iou = BACKGROUND_IOU if iou >= BACKGROUND_IOU else MIN_IOU
        if self._plain and self._plain._wide[0] <= least_iou:
            return self._plain.neighbours(iou)
        if least_iou not in self._neighbours:
            if (wide := self._wide)[0] > least_iou:
                wide = self._wide = (least_iou, self._search(least_iou, any_class=True))
            self._neighbours[least_iou] = Neighbours(self.scope, least_iou, wide[1])
        return self._neighbours[least_iou]

    @cached_method
    def _shape_measures(self) -> "ShapeMeasures | None":
        if self._plain:
            return self._plain._shape_measures()
        if self.data.objects.shapes is None and self.data.predictions.shapes is None:
            return None
        from reviewer.metrics.errors.shapes.measures import measures_for

        return measures_for(self.scope, self.oks_sigmas)

    def prepare(self) -> None:
        """Do now all the slow work that a later `at` could need."""
        if self._plain:
            self.prepare_overlaps(MIN_IOU)
        for iou in (MIN_IOU, DEFAULT_IOU):
            point = self.at(iou, explain=True)
            point.fn_reasons, point.images  # noqa: B018
        self.class_ap, self.notes, self.pooled_curve(point.matching, 2)

    def prepare_overlaps(self, iou: float) -> None:
        """Finds the overlaps with the truth that every NMS setting can share, from this IoU up."""
        with suppress(InputError):  # where they are too many, each setting searches among what it keeps
            self.without_nms.neighbours(iou)

    @property
    def has_overlaps(self) -> bool:
        """Whether another NMS setting, or none, can be matched at any IoU without a search."""
        return self.without_nms._wide[0] <= MIN_IOU

    def matching(self, iou: float) -> Matching:
        """Which prediction takes which object at this IoU, whatever the confidence."""
        check_number("iou", iou, MIN_IOU, MAX_IOU)
        latest = self._latest
        if latest is None or latest.iou != iou:
            matcher = self._usual_matcher if iou >= _USUAL_IOU else self._low_matcher
            latest = self._latest = matcher.match([iou])[0][0]
        return latest

    def at(
        self, iou: float = DEFAULT_IOU, conf: float | Floats = DEFAULT_CONF, *, explain: bool = False
    ) -> OperatingPoint:
        """The outcomes where a match needs an IoU of at least `iou`, and a prediction a score of `conf`.

        `conf` is one number, or one for each of `data.classes`, as from `class_confidences`.
        `explain` changes no result. It says that errors will be wanted, so one search can serve for both.
        """
        given, classes = np.array(conf, object), len(self.data.classes)
        if given.shape not in ((), (classes,)):
            template = "{@conf} must be one number, or one for each class ({classes}), but has shape {shape}"
            raise InputError("wrong-length", template, classes=classes, shape=str(given.shape))
        numbers = _confidences(given.ravel().tolist())
        if explain:
            self.neighbours(iou)
        conf = numbers if given.ndim else numbers.item()
        return OperatingPoint(self.matching(iou), conf, self.neighbours, self._shape_measures)

    def class_confidences(self, by_name: Mapping[str, float], default: float = DEFAULT_CONF) -> Floats:
        """One for each of `data.classes`. Names that are not among them are passed over."""
        return _confidences([by_name.get(name, default) for name in self.data.classes])

    @cached_property
    def pooled_curve(self) -> PooledCurve:
        return PooledCurve(self.scope)

    def curve(self, iou: float = DEFAULT_IOU) -> Curve:
        """The precision-recall curve of all classes pooled."""
        latest = self._latest_curve
        if latest is None or latest[0] != iou:
            latest = self._latest_curve = (iou, self.pooled_curve(self.matching(iou)))
        return latest[1]

    @cached_property
    def standard_matchings(self) -> list[Matching]:
        """At COCO's ten IoUs, from 0.5 to 0.95."""
        return self._usual_matcher.match(COCO_IOUS)[0]

    @cached_property
    def class_ap(self) -> dict[str, Floats]:
        """Each class's `ap50`, `ap75` and `ap50_95`, NaN where undefined."""
        table = np.array([matching.ap for matching in self.standard_matchings])
        return {"ap50": table[0], "ap75": table[5], "ap50_95": table.mean(axis=0)}

    @property
    def map50(self) -> float | None:
        return defined_mean(self.class_ap["ap50"])

    @property
    def map75(self) -> float | None:
        return defined_mean(self.class_ap["ap75"])

    @property
    def map50_95(self) -> float | None:
        return defined_mean(self.class_ap["ap50_95"])

    @cached_property
    def _coco(self) -> dict[str, float | None]:
        if self.protocol.name != "coco":
            return self.but(protocol="coco").coco_summary()
        over_cap = self._over_cap
        if over_cap is None or "_usual_pairs" in vars(self):
            pairs = self._usual_pairs
        else:  # with nothing to reuse, the predictions beyond the cap need not be searched
            pairs = self._preferences(_USUAL_IOU, ~over_cap[self.ranking.rank_of])
        return coco_summary(self.scope, pairs, over_cap, lambda: self.standard_matchings)

    @cached_property
    def _over_cap(self) -> Bools | None:
        """For each rank, whether COCO's cap leaves it out. None when it leaves out nothing."""
        if self.data.predictions_by_image.counts.max(initial=0) <= (cap := coco_cap(self.geometry)):
            return None
        over = self.ranking.place >= cap
        return over if over.any() else None

    def coco_summary(self) -> dict[str, float | None]:
        """The official figures, with COCO's rules and cap (100, or 20 for keypoints). Undefined is None."""
        return dict(self._coco)

    def lvis_summary(self) -> dict[str, float | None]:
        """AP@[.50:.95] over all classes, and over the rare, common and frequent ones."""
        known = self.data.federated.frequency if self.data.federated else {}
        frequency = np.array([known.get(name, "") for name in self.data.classes], str)
        groups = {f"AP{letter}": self.class_ap["ap50_95"][frequency == letter] for letter in "rcf"}
        return {"AP": self.map50_95} | {name: defined_mean(ap) for name, ap in groups.items()}

    @cached_property
    def notes(self) -> list[Note]:
        """The dataset's notes, then those about this evaluation."""
        return evaluation_notes(
            self.scope, self.max_dets, self.protocol.name == "coco" and self._cap_matters()
        )

    def _cap_matters(self) -> bool:
        if self._over_cap is None or self.map50_95 is None:
            return False
        return not math.isclose(self._coco["AP"] or 0, self.map50_95, abs_tol=1e-9)


def _confidences(values: Sequence[object]) -> Floats:
    for value in values:
        check_number("conf", value)
    return np.array(values, float)

"""`--where KEY=VALUE`: the images that hold a certain kind of box."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from reviewer.core.arrays import Bools
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import COCO_SIDES
from reviewer.metrics.outcomes import Outcome, Reason, Selection
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.slices import Slicing
from reviewer.metrics.slices import slicings as plain_slicings
from reviewer.metrics.subset import Subset
from reviewer.review.judging.review import Review
from reviewer.review.tags import tagged

if TYPE_CHECKING:
    from reviewer.api.project import Project

Conditions = str | Iterable[str] | Mapping[str, str | Iterable[str]]
T = TypeVar("T")
_Masks = tuple[Bools, Bools]  # of the objects, and of the predictions
_SIZE = "object size"
_OWN_KEYS = ("class", "outcome", "reason", "tag")
_OUTCOMES = {each.name: each for each in (Outcome.TP, Outcome.FP, Outcome.FN, Outcome.IGNORED)}


def subset_where(
    project: "Project", model: int, point: OperatingPoint, where: Conditions, progress: Progress = no_progress
) -> Subset:
    """Raises `InputError` for a key or a value that the data lacks."""
    query = Where(where)
    needs_review = "tag" in query.values
    subset = query.subset(project, model, point, project.review_of(model) if needs_review else None, progress)
    query.check()
    return subset


class Where:
    """A box must have one of the values of every key. It can be asked of one split after another."""

    def __init__(self, where: Conditions) -> None:
        if isinstance(where, Mapping):
            where = [
                f"{key}={v}"
                for key, each in where.items()
                for v in ([each] if isinstance(each, str) or not isinstance(each, Iterable) else each)
            ]
        self.values: dict[str, list[str]] = defaultdict(list)
        for text in [where] if isinstance(where, str) else where:
            key, _, value = (part.strip() for part in str(text).partition("="))
            if not (key and value):
                template = "{@where} takes KEY=VALUE, such as class=person, not {text!r}"
                raise InputError("bad-where", template, text=text)
            self.values[key.casefold()].append(value)
        self.title = ", ".join(f"{key}={' or '.join(values)}" for key, values in self.values.items())
        self._keys: dict[str, None] = dict.fromkeys(_OWN_KEYS)  # all that some split has, and their values
        self._offered: dict[str, dict[str, None]] = {}
        self._unanswered: dict[str, None] = {}  # the keys that some split cannot be searched by

    def check(self) -> None:
        """Raises for a key or a value that none of the splits had."""
        for key, values in self.values.items():
            if key not in self._offered:
                template = "{@where} has no key '{key}'; there are {keys}"
                raise InputError("bad-where", template, key=key, keys=list(self._keys))
            for value in (each for each in values if not _called(each, self._offered[key], key)):
                template = "there is no {key} '{value}'" + "; there are {known:20}" * bool(self._offered[key])
                raise InputError("bad-where", template, key=key, value=value, known=list(self._offered[key]))
        for key in self._unanswered:
            template = "not every split can be searched for {key}={values}"
            remedy = "Export one {@split} at a time"
            raise InputError("bad-where", template, remedy=remedy, key=key, values=self.values[key])

    def _chosen(self, key: str, offered: Mapping[str, T]) -> list[T]:
        self._offered.setdefault(key, {}).update(dict.fromkeys(offered))
        return [offered[name] for value in self.values[key] for name in _called(value, offered, key)]

    def labels(self, data: Dataset) -> list[int]:
        """The classes that `class` names."""
        return self._chosen("class", {name: label for label, name in enumerate(data.classes)})

    def subset(
        self, project: "Project", model: int, point: OperatingPoint, review: Review | None, progress: Progress
    ) -> Subset:
        """`review` gives the tags, and has the rows of the point's data."""
        data = point.data
        objects, predictions = np.ones(len(data.objects), bool), point.prediction_outcome != Outcome.UNUSED
        holders: list[int] = []  # tagged images, which need hold no box
        for key in self.values:
            if key == "tag":
                tags = self._chosen(key, tagged(review) if review else {})
                holders = [image for tag in tags for image in tag.holders] if len(self.values) == 1 else []
                slicings = [tag.slicing(point) for tag in tags]
                masks = [(each.objects == 0, each.predictions == 0) for each in slicings]
            else:
                masks = self._masks(key, project, model, point, progress)
            objects &= np.any([np.zeros_like(objects), *(mask for mask, _ in masks)], axis=0)
            predictions &= np.any([np.zeros_like(predictions), *(mask for _, mask in masks)], axis=0)
        # A match is listed as its prediction, and goes by its object.
        predictions[point.hits.pred], objects[point.hits.obj] = objects[point.hits.obj], False
        boxes = Selection(np.flatnonzero(predictions), np.flatnonzero(objects))
        images = np.union1d(boxes.column(data.objects.image, data.predictions.image), np.array(holders, int))
        return Subset(self.title, images, boxes)

    def _masks(
        self, key: str, project: "Project", model: int, point: OperatingPoint, progress: Progress
    ) -> list[_Masks]:
        data = point.data
        if key == "class":
            labels = self.labels(data)
            return [(np.isin(data.objects.label, labels), np.isin(data.predictions.label, labels))]
        if key in ("outcome", "reason") and project.mode != "scored":
            template = "{@where} can ask for the {key} only where predictions are scored against labels"
            raise InputError("bad-where", template, key=key)
        if key == "outcome":
            outcomes = self._chosen(key, _OUTCOMES)
            return [(np.isin(point.object_outcome, outcomes), np.isin(point.prediction_outcome, outcomes))]
        if key == "reason":
            reasons = self._chosen(key, {each.key: each for each in Reason if each})
            objects, predictions = np.zeros(len(data.objects), bool), np.zeros(len(data.predictions), bool)
            objects[point.false_negatives] = np.isin(point.fn_reasons, reasons)
            predictions[point.false_positives] = np.isin(point.fp_reasons, reasons)
            return [(objects, predictions)]
        slicings = project.slicings(model, pictures=True, progress=progress)
        self._keys |= dict.fromkeys(slicings)
        if not (titles := _called(key, slicings) or _called(f"object {key}", slicings)):
            self._unanswered[key] = None
            return []
        slicing = slicings[titles[0]]()
        if titles[0] == _SIZE and not self._has_every_value(key, slicing):
            # Splits are cut into sizes of their own, but `small` is COCO's in all of them.
            by_coco = plain_slicings(data, COCO_SIDES, geometry=project.models[model].geometry)[_SIZE]()
            if self._has_every_value(key, by_coco):
                slicing = by_coco
            else:
                self._unanswered[key] = None
        slices = self._chosen(key, {name: place for place, name in enumerate(slicing.names)})
        return [(np.isin(slicing.objects, slices), np.isin(slicing.predictions, slices))]

    def _has_every_value(self, key: str, slicing: Slicing) -> bool:
        return all(_called(value, slicing.names, key) for value in self.values[key])


def _called(wanted: str, names: Iterable[str], key: str = "") -> Sequence[str]:
    """The name itself, or else in any case. A slice's may go without its brackets, as `small` does."""

    def plain(name: str) -> str:
        return name.casefold().replace("_", " ").replace("–", "-")

    names = list(names)
    return (
        [name for name in names if name == wanted]
        or [name for name in names if plain(name) == plain(wanted)]
        or [
            name for name in names if key not in _OWN_KEYS and plain(name).partition(" (")[0] == plain(wanted)
        ]
    )

"""The mAP in each geometry that both sides have, beside that of the one that is matched."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.choices import GEOMETRIES
from reviewer.metrics.counts import defined_mean
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.geometries.choice import shared_geometries


@dataclass(frozen=True, eq=False)
class GeometryMap:
    """Each class's AP, and what is worth knowing about it. All are NaN if a shape cannot be measured."""

    ap50: Floats
    ap50_95: Floats
    notes: Sequence[Note] = ()

    def figures(self, labels: Ints | None = None) -> dict[str, float | None]:
        chosen = slice(None) if labels is None else labels
        return {"map50": defined_mean(self.ap50[chosen]), "map50_95": defined_mean(self.ap50_95[chosen])}


def geometry_choices(models: Sequence[Evaluation]) -> list[str]:
    """The geometry that is matched, and any other that the truth and all these models have."""
    names = {models[0].geometry.name, *shared_geometries([model.data for model in models])}
    return [name for name in GEOMETRIES if name in names]


def geometry_maps(
    evaluation: Evaluation, names: Sequence[str], progress: Progress = no_progress
) -> dict[str, GeometryMap]:
    maps = {}
    for name in names:
        progress(f"Matching {GEOMETRIES[name].lower()}", 0, 0)
        maps[name] = _map(evaluation) if name == evaluation.geometry.name else _other_map(evaluation, name)
    return maps


def unmeasured(name: str, error: InputError) -> Note:
    """A fault in a shape that is not matched stops nothing."""
    template = "The {shapes} cannot be measured, so their figures are left out. {error}"
    return Note("unmeasured-shapes", template, shapes=GEOMETRIES[name].lower(), error=error)


def _map(evaluation: Evaluation, notes: Sequence[Note] = ()) -> GeometryMap:
    return GeometryMap(evaluation.class_ap["ap50"], evaluation.class_ap["ap50_95"], notes)


def _other_map(evaluation: Evaluation, name: str) -> GeometryMap:
    try:
        other = evaluation.but(geometry=name)
        other.without_nms.ranking = evaluation.without_nms.ranking
        template, shapes = "About the figures for {shapes}: {note}", GEOMETRIES[name].lower()
        return _map(other, [Note(n.code, template, shapes=shapes, note=n) for n in other.geometry.notes])
    except InputError as error:
        undefined = np.full(len(evaluation.data.classes), np.nan)
        return GeometryMap(undefined, undefined, [unmeasured(name, error)])

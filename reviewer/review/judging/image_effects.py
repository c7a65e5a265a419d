"""The entries of one image, taken together."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.cached import cached_property
from reviewer.core.notes import Note
from reviewer.metrics.overlaps.box_tree import BoxTree
from reviewer.review.judging.effects import ALREADY_THERE, Effect
from reviewer.review.judging.overlapping import box_floor, narrowed, overlapping
from reviewer.review.recognition.lookup import BoxLookup
from reviewer.review.verdicts import BoxKey, Entry

_SUPERSEDED = Note("superseded", "a later verdict is on the same object")
_REPEATED = Note("labelled-already", "that object has a label already")


@dataclass(frozen=True, eq=False)
class ImageEffects:
    """Both mappings are oldest first."""

    alone: Mapping[BoxKey, Effect]  # as each would be without the others
    effects: Mapping[BoxKey, Effect]

    def updated(self, news: Sequence[Effect], lookup: BoxLookup) -> "ImageEffects":
        alone = dict(self.alone)
        for effect in news:
            alone.pop(effect.entry.key, None)
            if effect.entry:
                alone[effect.entry.key] = effect
        latest = {effect.obj: effect for effect in alone.values() if effect.obj >= 0}
        superseded = (key for key, each in alone.items() if each.obj >= 0 and latest[each.obj] is not each)
        effects = alone | {key: replace(alone[key], problem=_SUPERSEDED) for key in superseded}
        # An added box gives way to labels and to older additions, so it stays as it was unless one changes.
        kept = {key: self.effects[key] for key, effect in self.alone.items() if alone.get(key) is effect}
        objects = {effect.obj for effect in news if effect.obj >= 0}
        changed = [effect for key, effect in self.alone.items() if key not in kept or effect.obj in objects]
        changed += [effect for effect in news if effect.obj >= 0]
        settled = {key: effect for key, effect in kept.items() if effect.entry.adds}
        if _any_overlap(changed, settled.values(), lookup):
            settled = {}
        return ImageEffects(alone, effects | settled | _repeats(effects.values(), settled, lookup))

    @cached_property
    def on_boxes(self) -> Mapping[tuple[bool, int], list[Entry]]:
        """The entries that have effect, by whether a box is an object and by its row."""
        entries = defaultdict(list)
        for effect in self.effects.values():
            for is_object, row in ((True, effect.obj), (False, effect.pred)):
                if row >= 0 and not effect.problem:
                    entries[is_object, row].append(effect.entry)
        return entries

    @cached_property
    def _by_row(self) -> dict[tuple[str, int], Entry]:
        return {(key.side, each.row): each.entry for key, each in self.effects.items() if each.row >= 0}

    @cached_property
    def _rowless(self) -> tuple[list[Entry], BoxTree]:
        entries = [each.entry for each in self.effects.values() if each.row < 0 and not each.set_aside]
        return entries, BoxTree(np.reshape([entry.key.xywh for entry in entries], (-1, 4)))

    def entry_at(self, key: BoxKey, row: int, tolerance: float) -> Entry | None:
        """`row` is that of the key's box, or -1."""
        if row >= 0:
            return self._by_row.get((key.side, row))
        entries, index = self._rowless
        near = (entries[nth] for nth in index.equal_to(key.xywh, tolerance)[0][::-1])
        kind = (key.side, key.label, key.copy)
        return next((e for e in near if (e.key.side, e.key.label, e.key.copy) == kind), None)


def _any_overlap(changed: Sequence[Effect], added: Collection[Effect], lookup: BoxLookup) -> bool:
    """Whether a label, as it was or as it is corrected, lies on an added box."""
    boxes = {box for each in changed if each.entry.corrects for box in (each.entry.key.xywh, each.box) if box}
    if not boxes or not added:
        return False
    index = BoxTree(np.array([effect.box or effect.entry.xywh for effect in added]))
    floor = box_floor(ALREADY_THERE * 0.9, bool(lookup.data.objects.shapes))  # a key may be rounded
    return any(len(index.overlapping(box, floor)[0]) for box in boxes)


def _repeats(
    effects: Collection[Effect], settled: Mapping[BoxKey, Effect], lookup: BoxLookup
) -> dict[BoxKey, Effect]:
    """Two models may find one missing object, or the truth may have gained it since. It counts once.

    The result holds the additions that repeat a label. Those in `settled` are not looked at again.
    """
    added = [effect for effect in effects if effect.entry.verdict == "missing_label" and not effect.problem]
    if all(effect.entry.key in settled for effect in added):
        return {}
    crowd = lookup.data.objects.crowd
    corrected = {effect.obj: effect for effect in effects if effect.obj >= 0 and effect.corrects}
    labels = [*added, *(each for each in corrected.values() if not (each.entry.removes or crowd[each.obj]))]
    boxes = [effect.label_in(lookup) for effect in labels]
    index, counts = BoxTree(np.array([box.xywh for box in boxes])), np.arange(len(labels)) >= len(added)
    repeats = {}
    for nth, effect in enumerate(added):
        key, label = effect.entry.key, effect.entry.label
        if key in settled:
            counts[nth] = not settled[key].problem
            continue
        box, image = boxes[nth], effect.image
        rows, _ = overlapping(lookup, True, image, box, ALREADY_THERE, label)
        near, ious = index.overlapping(box.xywh, box_floor(ALREADY_THERE, box.has_region))
        rivals = [at for at, other in enumerate(near) if counts[other] and labels[other].entry.label == label]
        near, _ = narrowed(lookup, image, box, (near[rivals], ious[rivals]), boxes.__getitem__, ALREADY_THERE)
        if len(near) or any(row not in corrected for row in rows[~crowd[rows]].tolist()):
            repeats[key] = replace(effect, problem=_REPEATED)
        else:
            counts[nth] = True
    return repeats

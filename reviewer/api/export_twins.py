"""Leaving the duplicate pictures that an audit finds out of an export."""

from collections import Counter
from collections.abc import Collection, Mapping

from reviewer.api.corrected_splits import ReviewedSplit
from reviewer.core.notes import InputError, Note
from reviewer.exporting.dataset.twins import LEAKED, REPEATED, twins_to_leave_out
from reviewer.formats.pairing.catalog import GIVE_PICTURES
from reviewer.health.audit.audit import Audit

_NOTES = {
    LEAKED: "Left out, for having a twin in another split: {count:# image|# images} ({names:3}).",
    REPEATED: "Left out, for repeating another picture: {count:# image|# images} ({names:3}).",
}
_HOLDERS = {LEAKED: "another split", REPEATED: "the same split"}


def left_out_twins(
    audit: Audit, wanted: Mapping[ReviewedSplit, Collection[str]], leaked: bool, repeated: bool
) -> tuple[dict[ReviewedSplit, dict[str, str]], list[Note]]:
    """`wanted` has the names of each split's images. Gives why some are left out, by name, and notes."""
    if not audit.has_pixels:
        template = "duplicates are found by their pictures, and there are none"
        raise InputError("no-pictures", template, remedy=GIVE_PICTURES)
    by_position = {
        position: each
        for each in wanted
        for position in (audit.splits.distinct if each.position is None else [each.position])
    }
    labels = {}
    for position, each in by_position.items():
        data = each.corrected.revision.data
        counts = Counter(data.images.names[image] for image in data.objects.image.tolist())
        labels[position] = {name: counts[name] for name in wanted[each]}
    left_out: dict[ReviewedSplit, dict[str, str]] = {each: {} for each in wanted}
    names: dict[str, list[str]] = {why: [] for why in _NOTES}
    for (position, name), (why, twin) in twins_to_leave_out(audit, labels, leaked, repeated).items():
        split = by_position[position]
        left_out[split][name] = f"{_HOLDERS[why]} has its twin, {twin}"
        names[why].append(f"{split.corrected.name}/{name}")
    notes = [note for note in audit.notes if note.code == "no-pictures"]
    notes += (Note(why, _NOTES[why], count=len(each), names=each) for why, each in names.items() if each)
    return left_out, notes

"""Which of the duplicate pictures that an audit found are left out of an export."""

from collections import defaultdict
from collections.abc import Mapping

from reviewer.health.audit.audit import Audit
from reviewer.health.audit.twins import Twin, leaks_into

LEAKED, REPEATED = "leaked", "repeated"


def twins_to_leave_out(
    audit: Audit, labels: Mapping[int, Mapping[str, int]], leaked: bool, repeated: bool
) -> dict[tuple[int, str], tuple[str, str]]:
    """By the position of a split and the name of an image: why it goes, and its twin.

    `labels` has the splits that are exported, and for each image that is, how many labels it has.
    Of a leak the later split's picture stays, so that figures remain comparable with earlier ones; but
    where one split is exported alone, its picture goes. Of repeats, the one with the most labels stays.
    """
    splits, gone = audit.splits, dict[tuple[int, str], tuple[str, str]]()

    def name(twin: Twin) -> str:
        return splits[twin.split].data.images.names[twin.image]

    def leave_out(twin: Twin, why: str, other: Twin) -> None:
        gone[twin.split, name(twin)] = why, f"{splits[other.split].name}/{name(other)}"

    def leaks(one: Twin, other: Twin) -> bool:
        return one.split < other.split and leaks_into(splits[one.split], splits[other.split])

    for group in audit.duplicates:
        of_each_split = {twin.split: twin for twin in reversed(group.members)}.values()
        staying: dict[str | int, list[Twin]] = defaultdict(list)
        for twin in (each for each in group.members if name(each) in labels.get(each.split, ())):
            others = [o for o in of_each_split if leaks(twin, o) or (len(labels) == 1 and leaks(o, twin))]
            if leaked and others:
                leave_out(twin, LEAKED, others[0])
            else:
                staying["train" if splits[twin.split].role == "train" else twin.split].append(twin)
        for twins in staying.values() if repeated else ():
            kept = max(twins, key=lambda twin: labels[twin.split][name(twin)])
            for twin in (each for each in twins if each is not kept):
                leave_out(twin, REPEATED, kept)
    return gone

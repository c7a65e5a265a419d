"""What a class's keypoints are: their names, the bones between them, and how exactly each can be placed."""

import re
from dataclasses import dataclass, field

MOST_KEYPOINTS = 1_000  # of one object
BOX_SHARE = 0.53  # of its box that a person fills, on average. Ultralytics takes it for every class

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_COCO_NAMES = ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right")))
# pycocotools holds them as tenths, and the division decides their last bit.
_COCO_TENTHS = (0.26, *(each for each in (0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89) for _ in range(2)))
_COCO_BONES = (
    *((0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (3, 5), (4, 6)),
    *((5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12), (11, 12)),
    *((11, 13), (13, 15), (12, 14), (14, 16)),
)
_LEFT = re.compile(r"left|(?<![a-z])l(?![a-z])")


@dataclass(frozen=True)
class Skeleton:
    """As a truth states it, so any part may be missing. Points are numbered from 0."""

    names: tuple[str, ...] = ()
    bones: tuple[tuple[int, int], ...] = ()
    sigmas: tuple[float, ...] = ()  # of OKS
    mirror: tuple[int, ...] = ()  # each point's twin on the other side, or itself: Ultralytics' `flip_idx`
    has_flags: bool = field(default=True, compare=False)  # False where the files give only x and y

    def completed(self, count: int) -> "Skeleton":
        """For so many points, with every part filled in. Seventeen are taken to be COCO's person."""
        is_coco = count == len(_COCO_NAMES)
        names, sigmas, mirror = self.names, self.sigmas, self.mirror
        if len(names) != count:
            names = _COCO_NAMES if is_coco else tuple(f"point {number + 1}" for number in range(count))
        if len(sigmas) != count:
            sigmas = tuple(each / 10 for each in _COCO_TENTHS) if is_coco else (1 / max(count, 1),) * count
        if sorted(mirror) != list(range(count)):
            mirror = _twins(names)
        bones = self.bones or (_COCO_BONES if names == _COCO_NAMES else ())
        bones = tuple(bone for bone in bones if min(bone) >= 0 and max(bone) < count)
        return Skeleton(names, bones, sigmas, mirror)


def _twins(names: tuple[str, ...]) -> tuple[int, ...]:
    """`left_eye` goes with `right_eye`, and `L_Paw` with `R_Paw`."""
    places, twins = {name.lower(): place for place, name in enumerate(names)}, list(range(len(names)))
    for name, place in places.items():
        twin = places.get(_LEFT.sub(lambda found: "right" if found[0] == "left" else "r", name), place)
        if twin != place:
            twins[place], twins[twin] = twin, place
    return tuple(twins)

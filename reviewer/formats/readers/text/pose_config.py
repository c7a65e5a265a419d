"""What a YOLO `data.yaml` says of its keypoints."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reviewer.core.notes import InputError
from reviewer.core.shapes.skeleton import MOST_KEYPOINTS, Skeleton
from reviewer.formats.io.documents import read_yaml
from reviewer.formats.labels import Category

_BAD_SHAPE = "kpt_shape must be the number of keypoints (at most {most:,}), and then 2 or 3"
_BAD_SIGMAS = "kpt_oks_sigmas must be {count:# positive number|# positive numbers}, one for each keypoint"


class PoseConfig(NamedTuple):
    keypoints: int
    size: int  # how many numbers each has
    sigmas: tuple[float, ...]
    mirror: tuple[int, ...]
    names: Mapping[int | None, tuple[str, ...]]  # by the number of a class; None stands for all

    def skeletons(self, classes: Sequence[Category]) -> dict[str, Skeleton]:
        """As `Labels` holds them."""
        shared = next(iter(self.names.values())) if len(set(self.names.values())) == 1 else ()
        names = {"": shared} | {each.text: self.names.get(each.number, shared) for each in classes}
        return {
            text: Skeleton(each, (), self.sigmas, self.mirror, self.size == 3) for text, each in names.items()
        }


def read_pose_config(path: Path) -> PoseConfig | None:
    config = read_yaml(path)
    if not isinstance(config, dict) or config.get("kpt_shape") in (None, "", "null", "~", []):
        return None
    shape = _numbers(config["kpt_shape"])
    if len(shape) != 2 or shape[0] not in range(1, MOST_KEYPOINTS + 1) or shape[1] not in (2, 3):
        raise InputError("bad-config", _BAD_SHAPE, path, "at kpt_shape", most=MOST_KEYPOINTS)
    count, size = map(int, shape)
    sigmas = _numbers(config.get("kpt_oks_sigmas"))
    if sigmas and (len(sigmas) != count or min(sigmas) <= 0):
        raise InputError("bad-config", _BAD_SIGMAS, path, "at kpt_oks_sigmas", count=count)
    given = config.get("kpt_names")
    names = {
        Category.of(key).number: tuple(map(str, each))
        for key, each in (given if isinstance(given, dict) else {"": given}).items()
        if isinstance(each, list)
    }
    return PoseConfig(count, size, sigmas, tuple(map(int, _numbers(config.get("flip_idx")))), names)


def _numbers(value: Any) -> tuple[float, ...]:
    """Empty unless it is a list of finite numbers, or of lists of them."""
    try:
        numbers = np.array(value, float).ravel()
    except (TypeError, ValueError):
        return ()
    return tuple(numbers.tolist()) if np.isfinite(numbers).all() else ()

"""The files of a YOLO export: the labels, the list of classes, and for poses a data.yaml."""

from collections.abc import Mapping
from typing import Any

import yaml

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.core.shapes.skeleton import Skeleton
from reviewer.formats.writers.common import USE_COCO
from reviewer.formats.writers.source_classes import MAX_LISTED_CLASSES
from reviewer.formats.writers.yolo_shapes import PoseShape

_SPLITS = "train: # the pictures to train on\nval: images # the pictures of these labels go here\n"


def folder(
    files: Mapping[str, str], names: Mapping[int, str], data: Dataset, pose: PoseShape | None
) -> dict[str, bytes]:
    texts = {f"labels/{name}": text for name, text in files.items()}
    if lines := class_list(names):
        texts["classes.txt"] = "".join(f"{line}\n" for line in lines)
        if pose:
            config = {"names": dict(enumerate(lines)), **pose_config(data, lines, pose)}
            texts["data.yaml"] = _SPLITS + yaml.safe_dump(
                config, sort_keys=False, allow_unicode=True, default_flow_style=None
            )
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def class_list(names: Mapping[int, str], remedy: str = USE_COCO) -> list[str]:
    """A class's number is its line in the list, so gaps are filled."""
    if (last := max(names, default=-1)) > MAX_LISTED_CLASSES:
        template = "class number {number} is too large for a list of classes"
        raise InputError("class-number-too-large", template, remedy=remedy, number=last)
    return [" ".join(names.get(number, f"unused-{number}").splitlines()) for number in range(last + 1)]


def pose_config(data: Dataset, classes: list[str], pose: PoseShape) -> dict[str, Any]:
    """YOLO has one `flip_idx` and one list of sigmas, so they are written only where all classes agree."""
    count, config = pose.keypoints, dict[str, Any](kpt_shape=list(pose))
    stated = {
        number: data.skeletons.get(name) or data.skeletons.get("") for number, name in enumerate(classes)
    }
    known = [each for each in stated.values() if each] or list(data.skeletons.values()) or [Skeleton()]
    if all(len(each.names) in (0, count) for each in known):
        mirrors = {each.completed(count).mirror for each in known}
        # Without a `flip_idx` Ultralytics flips no picture, which is safe where the twins are not known.
        if len(mirrors) == 1 and (known[0].mirror or (known[0].names and mirrors != {tuple(range(count))})):
            config["flip_idx"] = list(mirrors.pop())
    if len({each.sigmas for each in known}) == 1 and len(known[0].sigmas) == count:
        config["kpt_oks_sigmas"] = list(known[0].sigmas)
    if any(each and each.names for each in stated.values()):
        names = {number: each.names if each else () for number, each in stated.items()}
        config["kpt_names"] = {
            number: [*each[:count], *(f"unused-{nth}" for nth in range(len(each), count))]
            for number, each in names.items()
        }
    return config

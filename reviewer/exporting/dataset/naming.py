"""The names that splits and pictures get in an exported dataset."""

from collections.abc import Sequence

from reviewer.core.dataset import Dataset
from reviewer.core.splits import Split
from reviewer.exporting.names import UniqueNames, without_common_folder
from reviewer.formats.every_split import role_of
from reviewer.formats.image_names import without_suffix
from reviewer.formats.splits import WHOLE

# A split's name is a key of data.yaml, and a folder beside `annotations`.
_RESERVED = ("annotations", "download", "kpt_shape", "names", "nc", "path")
_YOLO_FOLDERS = ("images", "labels")  # a trainer swaps the last of these in a path for the other
_SUFFIXES = {".jfif": ".jpg"}  # Ultralytics passes over a .jfif, which is a JPEG


def split_names(splits: Sequence[Split]) -> list[str]:
    """The first split of each role is `train`, `val` or `test`. Any other keeps its name, unless alone."""
    unique, names = UniqueNames(), list[str]()
    unique.take_all([[name] for name in _RESERVED])
    for split in splits:
        role = split.role or (_role_in_path(split.data) if split.name == WHOLE else "")
        role = role or ("train" if len(splits) == 1 else "")
        names.append(unique.take(role if role and role not in names else split.name))
    return names


def _role_in_path(data: Dataset) -> str:
    """A truth without splits may be one itself, as `instances_val.json` or `test/labels` is."""
    labels = None if data.load_info.unlabelled else data.load_info.gt_labels
    names = labels.parts[:-3:-1] if labels else ()
    return next(filter(None, map(role_of, names)), "train")


def wanted_names(data: Dataset, keeps_subfolders: bool, copied: bool) -> tuple[list[list[str]], list[str]]:
    """For each image: its folders and its stem, which may yet be unsafe or another's; and its suffix.

    Unless the pictures are `copied`, the stem is the picture's own, since a trainer finds the labels by that.
    """
    stems, suffixes = [], []
    for name, path in zip(data.images.names, data.images.paths, strict=True):
        folder, slash, file = name.rpartition("/")
        if path and (not copied or file.startswith(path.name)):  # a picture's second record is `a.jpg (2)`
            file = path.name
        stems.append(folder + slash + (stem := without_suffix(file)))
        suffixes.append(_SUFFIXES.get(path.suffix.lower(), path.suffix) if path else file[len(stem) :])
    parts = [
        [part for part in each[:-1] if part not in _YOLO_FOLDERS] + each[-1:]
        for each in without_common_folder(stems)
    ]
    return parts if keeps_subfolders else [["_".join(each)] for each in parts], suffixes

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
_SUFFIXES = {".jfif": ".jpg"}  # Ultralytics passes over a .jfif, which is a JPEG


def split_names(splits: Sequence[Split]) -> list[str]:
    """The first split of each role is `train`, `val` or `test`. Any other keeps its own name."""
    unique, names = UniqueNames(), list[str]()
    unique.take_all([[name] for name in _RESERVED])
    for split in splits:
        role = split.role or (_role_in_path(split.data) if split.name == WHOLE else "")
        names.append(unique.take(role if role and role not in names else split.name))
    return names


def _role_in_path(data: Dataset) -> str:
    """A truth without splits may be one itself, as `instances_val.json` or `test/labels` is."""
    labels = None if data.load_info.unlabelled else data.load_info.gt_labels
    names = labels.parts[:-3:-1] if labels else ()
    return next(filter(None, map(role_of, names)), "train")


def wanted_names(data: Dataset, keeps_subfolders: bool) -> tuple[list[list[str]], list[str]]:
    """For each image: its folders and its stem, which may yet be unsafe or another's; and its suffix."""
    stems, suffixes = [], []
    for name, path in zip(data.images.names, data.images.paths, strict=True):
        stems.append(stem := without_suffix(name))
        suffixes.append(_SUFFIXES.get(path.suffix.lower(), path.suffix) if path else name[len(stem) :])
    # Ultralytics finds a picture's labels by the last `images` in its path.
    parts = [
        [part for part in each[:-1] if part != "images"] + each[-1:] for each in without_common_folder(stems)
    ]
    return parts if keeps_subfolders else [["_".join(each)] for each in parts], suffixes

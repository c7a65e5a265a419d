"""From the path that the user gave to a format and the files to read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewer.core.notes import InputError, Reading
from reviewer.core.wording import Option
from reviewer.formats.discovery.companions import is_companion, label_files, prediction_files
from reviewer.formats.discovery.runs import SIGNS_OF_TRAINING
from reviewer.formats.discovery.voc_lists import root_of_list
from reviewer.formats.image_names import tidy, without_suffix
from reviewer.formats.io.files import (
    absolute,
    check_file,
    exists,
    is_folder,
    listing,
    not_utf8,
    read_head,
    real,
    suffix_of,
    walk,
)
from reviewer.formats.io.packed import refuse_by_ending
from reviewer.formats.registry import BOX_ROWS, BY_NAME, FORMATS, YOLO_CONFIG, Format
from reviewer.formats.side_files.classes import is_config
from reviewer.formats.spec import Spec
from reviewer.formats.splits import SPLIT_NAME, WHOLE, SplitChoice, split_word

_DEVKIT_NAME = re.compile(
    r"(^|/)(comp\d_[^/]*det_[^/_]+|det_(test|val|trainval))_[^/]*[^\d/]\.txt$|(^|/)comp\d_det_"
)
_RESULT_ROW = re.compile(r"\s*\S+([ \t]+[-+.\de]+){5}[ \t]*(\r|\n|$)")  # an image, a score and a box
_LABEL_FOLDERS = ("labels", "annotations", "label_2")
_DOTA_FOLDERS = ("labeltxt", "annfiles")  # the devkit's, and MMRotate's
# Where Cartucho's and Padilla's tools keep the truth and the predictions, side by side.
_SIDE_BY_SIDE = (("ground-truth", "detection-results"), ("groundtruths", "detections"))
# In an import for CVAT or Label Studio: the labels, and the settings that lie beside them.
_WITH_SETTINGS = (("annotations.xml", "labels.json"), ("tasks.json", "config.xml"))
_HOW_TO_SAVE = "Validate the model with save_json=True, and give the folder that this makes"
_CONFIGS = (".yaml", ".yml", ".data")
_SUFFIXES = {suffix for each in FORMATS for suffix in each.suffixes}


def locate(path: Path, spec: Spec, split: SplitChoice) -> tuple[Path, Path, list[str], Format]:
    """The file or folder that a path comes down to; a folder; the files to read below it; their format."""
    if spec.truth and (root := root_of_list(path)) and exists(root / "Annotations"):
        check_file(path)
        path, split.wanted = root / "Annotations", path.stem
    if is_folder(path):
        path, files = _search(path, spec, split)
    else:
        check_file(path)
        files = []
    if spec.truth and not files and suffix_of(path.name) == ".txt" and _listed_pictures(path):
        return path, path.parent, [path.name], BY_NAME["yolo-yaml"]
    folder = path if files or path.is_dir() else path.parent
    files = files or ([] if folder == path else [path.name])
    return path, folder, files, _format_of(folder, files, spec)


def _listed_pictures(path: Path) -> list[str]:
    """The first lines of a text file that has the path of a picture on each. Empty for any other file."""
    lines = [line.strip() for line in read_head(path).splitlines()[:20] if line.strip()]
    return lines if all(without_suffix(line) != line for line in lines) else []


def _format_of(folder: Path, files: Sequence[str], spec: Spec) -> Format:
    if spec.name:
        named = BY_NAME[spec.name]
        # `yolo` covers its data.yaml, and `darknet` its label files.
        if named.reader not in (BOX_ROWS, YOLO_CONFIG) or not files:
            return named
        config = [each for each in FORMATS if each.reader == YOLO_CONFIG]
        return next((each for each in config if suffix_of(files[0]) in each.suffixes), BY_NAME["text"])
    if not files:
        return BY_NAME["text"]
    suffix = suffix_of(files[0])
    if suffix == ".txt" and not spec.truth and all(map(_DEVKIT_NAME.search, files)):
        return BY_NAME["voc-results"]
    head = next((text for name in files[:200] if len((text := read_head(folder / name)).strip()) > 2), "")
    fitting = [each for each in FORMATS if suffix in each.suffixes and each.signature is not None]
    if not fitting:
        refuse_by_ending(folder / files[0])
        template = "the format is not known by this file's ending"
        remedy = "Give a folder, or a file ending in {endings}, or name the format with {option}"
        raise InputError(
            "unknown-format",
            template,
            folder / files[0],
            remedy=remedy,
            endings=sorted(_SUFFIXES),
            option=spec.option,
        )
    if "\0" in head[:4]:
        raise not_utf8(folder / files[0])
    return next((each for each in fitting if re.match(each.signature or "", head, re.DOTALL)), fitting[-1])


def _search(
    folder: Path, spec: Spec, split: SplitChoice, tried: Sequence[Path] = ()
) -> tuple[Path, list[str]]:
    """The file that a folder comes down to, or else a folder and its files of one format.

    `tried` holds the real folders that led here, to which links may lead back.
    """
    tried = [*tried, real(folder)]
    files, folders = listing(folder, strict=True)
    wanted = set(BY_NAME[spec.name].suffixes) if spec.name else _SUFFIXES
    if spec.truth and spec.name in ("", "yolo", "yolo-yaml", "darknet"):
        configs = [name for name in files if name.endswith(_CONFIGS) and is_config(folder / name)]
        if len(configs) == 1 or "data.yaml" in configs:
            return folder / ("data.yaml" if "data.yaml" in configs else configs[0]), []
        wanted = wanted | {".txt"}
        if chosen := _chosen_list(folder, split):
            return chosen, []
    if not spec.truth and "predictions.json" in files and ".json" in wanted:
        return folder / "predictions.json", []
    for labels, settings in _WITH_SETTINGS:
        if not spec.name and {labels, settings, "README.txt"} == set(files):
            return folder / labels, []
    if not spec.truth and spec.name in ("", "voc-results") and (per_class := _devkit_results(folder, files)):
        return folder, per_class  # and not the reports and older results that gather around them

    wanted = wanted - set(_CONFIGS)
    by_suffix = label_files if spec.truth else prediction_files
    if not by_suffix(folder, files, wanted):
        onward = [name for name in folders if real(folder / name) not in tried]
        if inner := _inner_folder(folder, onward, spec, split):
            return _search(folder / inner, spec, split, tried)
    everything = walk(folder, strict=True)
    groups = by_suffix(folder, everything, wanted)
    if spec.truth and (inner := _nested_dataset(max(groups.values(), key=len, default=[]))):
        return _search(folder / inner, spec, split, tried)
    if groups:
        return _largest_group(folder, groups, spec, split)
    if spec.truth and (beside := labels_beside(folder)) and exists(beside) and real(beside) not in tried:
        return _search(beside, spec, split, tried)
    if not spec.truth and all(name.endswith(".txt") and is_companion(folder, name) for name in everything):
        return folder, []  # a detector that found nothing writes no files
    if not spec.truth and any(name.rpartition("/")[2] in SIGNS_OF_TRAINING for name in everything):
        template = "the folder holds what training left, but no saved predictions"
        raise InputError("no-saved-predictions", template, folder, remedy=_HOW_TO_SAVE)
    refuse_by_ending(*(folder / name for name in everything if not is_companion(folder, name)))
    template = "the folder holds no label files ({endings})"
    raise InputError("no-label-files", template, folder, endings=sorted(wanted))


def _devkit_results(folder: Path, files: Sequence[str]) -> list[str]:
    """The VOC devkit's files, with any beside them that have rows of boxes too. Empty if it has none here."""
    texts = [name for name in files if name.endswith(".txt")]
    if not any(re.match(r"comp\d_.*det_", name) for name in texts):
        return []
    return [
        name for name in texts if _DEVKIT_NAME.search(name) or _RESULT_ROW.match(read_head(folder / name))
    ]


def _chosen_list(folder: Path, split: SplitChoice) -> Path | None:
    """One of the lists of pictures that divide a folder of YOLO labels, or None for all of it."""
    if split.chosen:
        return None
    if lists := _picture_lists(folder):
        return lists.get(split.choose_list(list(lists), folder))
    if absolute(folder).name == "labels" and (lists := _picture_lists(absolute(folder).parent)):
        return lists.get(split.choose([*lists, WHOLE], folder, WHOLE))
    return None


def _picture_lists(folder: Path) -> dict[str, Path]:
    """By their names, lists such as val.txt, if the label files lie together in a subfolder."""
    files, folders = listing(folder)
    if not folders:
        return {}
    if "annotations" in map(str.lower, folders) or any(
        map(SPLIT_NAME.fullmatch, listing(folder / "labels")[1])
    ):
        return {}
    paths = [folder / name for name in files if name.endswith(".txt") and split_word(name)]
    lists = {path.stem: path for path in paths if _listed_pictures(path)}
    stems = [
        without_suffix(Path(tidy(line)).name) for path in lists.values() for line in _listed_pictures(path)
    ]
    holders = [name for name in folders if any(exists(folder / name / f"{stem}.txt") for stem in stems)]
    return lists if "labels" in folders or (len(holders) == 1 and not split_word(holders[0])) else {}


def _inner_folder(folder: Path, folders: Sequence[str], spec: Spec, split: SplitChoice) -> str | None:
    """The folder to go on into, where a dataset is laid out in a usual way."""
    for usual in (_LABEL_FOLDERS, _DOTA_FOLDERS):
        for name in folders:
            if name.lower() in usual:
                return name
    for truth, predictions in _SIDE_BY_SIDE:
        if truth in folders and predictions in folders:
            return truth if spec.truth else predictions
    splits = [name for name in folders if SPLIT_NAME.fullmatch(name)]
    if not spec.truth and any(exists(folder / name / sign) for name in splits for sign in SIGNS_OF_TRAINING):
        return None  # `train` and `train2` are runs
    if splits and (spec.truth or len(splits) > 1) and len(splits) * 2 >= len(folders):
        return split.choose(splits, folder)
    years = [name for name in folders if spec.truth and name.startswith("VOC")]
    if len(years) > 1 and all(exists(folder / name / "ImageSets") for name in years):
        raise _which_dataset(folder, years, spec)  # each has splits of its own
    return years[0] if len(years) == len(folders) == 1 else None


def _nested_dataset(files: Sequence[str]) -> str | None:
    """The subfolder that holds all the label files, if they are divided into splits further down."""
    folders = {tuple(name.split("/")[:-1]) for name in files}
    if len({parts[:1] for parts in folders}) != 1:
        return None
    below = {part for parts in folders for part in parts[1:]}
    is_divided = "Annotations" in below or len(list(filter(SPLIT_NAME.fullmatch, below))) > 1
    return min(folders)[0] if is_divided else None


def _largest_group(
    folder: Path, groups: dict[str, list[str]], spec: Spec, split: SplitChoice
) -> tuple[Path, list[str]]:
    ranked = sorted(groups.values(), key=len, reverse=True)
    files = ranked[0]
    if len(ranked) > 1 and len(ranked[1]) * 2 > len(files):
        kinds = [_format_of(folder, group, spec) for group in ranked[:2]]
        raise InputError(
            "several-formats",
            "the folder holds both {files[0]} and {files[1]}",
            folder,
            remedy="Give one file, or choose with {options[0]} or {options[1]}",
            readings=[
                Reading(kind.description, replace(spec, name=kind.name).as_options()) for kind in kinds
            ],
            files=[files[0], ranked[1][0]],
            options=[Option(spec.option.keyword, kind.name) for kind in kinds],
        )
    # Files such as instances_train.json and instances_val.json are splits, not images.
    kind = _format_of(folder, files, spec)
    splits = all(map(split_word, files)) and len(set(map(split_word, files))) > 1 and len(files) <= 12
    if splits and suffix_of(files[0]) != ".txt" and kind.name not in ("voc", "labelme"):
        boxes = [name for name in files if "instances" in name] or files
        return folder / split.choose(boxes, folder), []
    if kind.per_image:
        return folder, files
    if len(files) > 1:
        raise _which_dataset(folder, files[:8], spec)
    return folder / files[0], []


def _which_dataset(folder: Path, names: list[str], spec: Spec) -> InputError:
    template, remedy = "the folder holds several datasets", "Give one of them: {files}"
    readings = [Reading(name, {"gt" if spec.truth else "pred": folder / name}) for name in names]
    return InputError("several-datasets", template, folder, remedy=remedy, readings=readings, files=names)


def labels_beside(pictures: Path) -> Path | None:
    """Where YOLO keeps the labels of a folder of pictures: the last `images` becomes `labels`."""
    return swap_folder(pictures, {"images": "labels", "JPEGImages": "labels"})


def swap_folder(path: Path, swaps: dict[str, str]) -> Path | None:
    """The path with the last folder that is named in `swaps` replaced."""
    parts = list(absolute(path).parts)
    for index in reversed(range(len(parts))):
        if parts[index] in swaps:
            parts[index] = swaps[parts[index]]
            return Path(*parts)
    return None

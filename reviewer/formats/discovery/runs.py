"""Finding the runs in a folder such as `runs/detect`, each of which holds one model's predictions."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from reviewer.core.notes import InputError, Reading
from reviewer.formats.discovery.companions import prediction_files
from reviewer.formats.io.files import exists, is_folder, listing, real, walk
from reviewer.formats.registry import FORMATS, YOLO_CONFIG
from reviewer.formats.splits import SPLIT_NAME, split_word

PREDICTION_SUFFIXES = {suffix for each in FORMATS if each.reader != YOLO_CONFIG for suffix in each.suffixes}
_RUN_NAME = re.compile(r"(?i)(train|val|predict|track|exp|run)[-_]?\d{0,3}")
_RESULTS_NAME = re.compile(r"(?i)(.*[-_.])?(predictions?|preds|results?|detections?|bbox)\.(?!txt|xml)\w+")
SIGNS_OF_TRAINING = ("weights", "args.yaml", "opt.yaml")
_LEVELS = 2  # `runs` holds `detect`, which holds `val`


def runs_in(folder: Path, truth: Path) -> list[Path]:
    """The folders below `folder` that are runs with predictions. Empty if it is one model's own folder."""
    runs = _runs_below(folder, _LEVELS)
    if len(runs) == 1:
        way = runs[0].relative_to(folder).parts[0]
        others = (folder / name for name in listing(folder)[1] if name != way)
        return (
            [] if any(prediction_files(other, walk(other), PREDICTION_SUFFIXES) for other in others) else runs
        )
    return [] if _are_splits(runs, folder) or _are_parts(runs, truth) else runs


def which_run(folder: Path, runs: Sequence[Path], kind: Literal["run", "model"] = "run") -> InputError:
    names = [run.relative_to(folder).as_posix() for run in runs]
    return InputError(
        "which-run",
        "the folder holds {count} models"
        if kind == "model"
        else "the folder holds the predictions of {count} runs",
        folder,
        remedy="Give one of them: {names}. `reviewer rank` and the window open them all",
        readings=[Reading(f"The {kind} {name}", {"pred": folder / name}) for name in names],
        count=len(runs),
        names=names,
    )


def _runs_below(folder: Path, levels: int) -> list[Path]:
    files, folders = listing(folder)
    if not folders or "labels" in folders or prediction_files(folder, files, PREDICTION_SUFFIXES):
        return []
    runs = []
    for name in sorted(folders, key=by_number):
        if _is_run(folder / name):
            runs.append(folder / name)
        elif levels > 1:
            runs += _runs_below(folder / name, levels - 1)
    return runs


def by_number(name: str) -> str:
    """Puts `val2` before `val10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _is_run(folder: Path) -> bool:
    if any(listing(folder / "labels")):
        return True
    files = [
        name
        for group in prediction_files(folder, listing(folder)[0], PREDICTION_SUFFIXES).values()
        for name in group
    ]
    if _RUN_NAME.fullmatch(folder.name):
        return bool(files)
    return sum(bool(_RESULTS_NAME.fullmatch(name)) for name in files) == 1


def _are_splits(runs: Sequence[Path], folder: Path) -> bool:
    """Whether they are one model's `train`, `val` and `test`. Runs repeat a name, as in `val` and `val2`."""
    names = [run.relative_to(folder).as_posix() for run in runs]
    found = [SPLIT_NAME.fullmatch(name) for name in names]
    return (
        all(each and len(each[2]) in (0, 4) for each in found)  # with a year, or no number
        and len(set(map(split_word, names))) == len(names)
        and not any(exists(run / sign) for run in runs for sign in SIGNS_OF_TRAINING)
    )


def _are_parts(runs: Sequence[Path], truth: Path) -> bool:
    """Whether they are one model's label files, in folders such as `day/labels` and `night/labels`."""
    if all(_is_in_truth_too(run, truth) for run in runs):
        return True
    if any(_RUN_NAME.fullmatch(run.name) or not is_folder(run / "labels") for run in runs):
        return False
    files = [name for run in runs for name in walk(run / "labels")]
    return len(set(files)) == len(files)


def _is_in_truth_too(run: Path, truth: Path) -> bool:
    """Whether the truth has a folder of this name. That says nothing for `val`, which is a run's name too."""
    places = (truth / run.name, truth / "labels" / run.name, truth.parent / run.name / "images")
    found = any(is_folder(place) and real(place) != real(run) for place in places)
    return found and not SPLIT_NAME.fullmatch(run.name)

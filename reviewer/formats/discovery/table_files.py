"""The files of a table whose columns the user has named. Their ending may be anything."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from reviewer.formats.discovery.companions import is_companion
from reviewer.formats.discovery.locate import locate
from reviewer.formats.io.files import check_file, is_folder, suffix_of, walk
from reviewer.formats.registry import BY_NAME, Format
from reviewer.formats.spec import Spec
from reviewer.formats.splits import SplitChoice
from reviewer.imaging.header import PICTURE_SUFFIXES


def locate_table(path: Path, spec: Spec, split: SplitChoice) -> tuple[Path, Path, list[str], Format]:
    """As `locate`. A folder stands for its text files, or else for those with its commonest ending."""
    if not is_folder(path):
        check_file(path)
        return path, path.parent, [path.name], _format_of(path, spec)
    files = [name for name in walk(path, strict=True) if suffix_of(name) not in PICTURE_SUFFIXES]
    files = [name for name in files if not is_companion(path, name)]
    endings = Counter(map(suffix_of, files))
    if not files or ".txt" in endings:
        found, folder, files, _ = locate(path, replace(spec, name="text"), split)
        return found, folder, files, BY_NAME["text"]
    ending = endings.most_common(1)[0][0]
    files = [name for name in files if suffix_of(name) == ending]
    if len(files) == 1:
        return locate_table(path / files[0], spec, split)
    return path, path, files, BY_NAME["jsonl" if ending == ".json" else "text"]


def _format_of(path: Path, spec: Spec) -> Format:
    ending, kinds = suffix_of(path.name), (BY_NAME["parquet"], BY_NAME["jsonl"], BY_NAME["csv"])
    return next(
        (each for each in kinds if spec.name == each.name or ending in each.suffixes), BY_NAME["text"]
    )

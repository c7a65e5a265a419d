"""Telling label files from the files that tools leave among them: lists of classes, notes, logs."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from reviewer.formats.io.files import read_head, suffix_of
from reviewer.formats.side_files.classes import holds_rows

_COMPANION = re.compile(
    r"(?i)(_?readme.*|licen[cs]e.*|notes|args|hyp|opt|meta(data)?|dataset_meta|results|label_?(map|config).*"
    r"|_?(predefined_)?(class(es)?|labels?)?[-_]?(names|list|descriptions.*)?"
    r"|(train|val|valid|trainval|test)([-_]list)?)\.\w+"
)
_SIGNS_OF_BOXES = re.compile(
    r'(?i)<annotation|"(shapes|images|coordinates|result|data|regions|detections|\w*box(es)?)"|bbox|x_?min|x1'
    r"|width|([,;\t]\d+){4}[,;\t]"
)

_MOST_LOGS = 200  # more files of one kind than this are one for each image, and are not opened to check
_LOG_NAME = re.compile(
    r"(?i)(.*[-_.])?(logs?|metrics|scalars|config|cfg|h?params|results|eval|stats|summary)([-_.].*)?\.\w+"
    r"|\d{8}_\d{6}\.json"
)
_LOGGED = re.compile(r'(?i)(^|[",;])\s*(epoch|iter|iteration|lr|[\w/]*loss[\w/]*|(coco|bbox)/\w+)\s*[",;]')
_BOX_FIELD = re.compile(
    r'(?i)"(image_id|file_?name|b?box|\w*boxes|points|shapes|objects|instances|detections|predictions'
    r'|annotations)"\s*:\s*[\[{"\d]'
    r"|x_?min|\bx1\b|x_?cent|\bleft\b|\bx\b|<annotation"
)
_BOX_ROW = re.compile(
    r"(?!\s*\d+/\d+\s).*?\S([ \t,;]+-?\.?\d[-+\d.eE%]*){4}"
)  # but not an epoch's `3/299 ...`


def label_files(folder: Path, files: Sequence[str], suffixes: Collection[str]) -> dict[str, list[str]]:
    """Those of `files` that may hold labels, by their suffix."""
    groups = defaultdict(list)
    for name in files:
        suffix = suffix_of(name)
        if suffix in suffixes and not is_companion(folder, name):
            groups[suffix].append(name)
    return groups


def prediction_files(folder: Path, files: Sequence[str], suffixes: Collection[str]) -> dict[str, list[str]]:
    """As `label_files`, without what else a trainer writes into its output folder."""
    groups = {}
    for suffix, names in label_files(folder, files, suffixes).items():
        if len(names) <= _MOST_LOGS or suffix == ".txt":
            names = [
                name for name in names if not _is_copy(folder, name, names) and not _is_log(folder, name)
            ]
        if names:
            groups[suffix] = names
    return groups


def is_companion(folder: Path, name: str) -> bool:
    """Whether a file is a list of classes, a note or the like."""
    if not _COMPANION.fullmatch(name.rpartition("/")[2]):
        return False
    if suffix_of(name) == ".txt":
        return not holds_rows(folder / name)
    return not _SIGNS_OF_BOXES.search(read_head(folder / name))


def _is_copy(folder: Path, name: str, names: Collection[str]) -> bool:
    """Detectron2 saves the truth beside its results, and MMDetection the boxes again with their masks."""
    if name.endswith("_coco_format.json"):
        return any(other.endswith("_results.json") for other in names)
    if not (found := re.fullmatch(r"(.*)\.(bbox|segm|keypoints)\.json", name)):
        return False
    boxes, *shaped = (f"{found[1]}.{kind}.json" for kind in ("bbox", "segm", "keypoints"))
    if boxes not in names:
        return False
    # A model that scores its masks apart from its boxes has other results in each file.
    start = _first_result(folder / boxes)
    same = (each for each in shaped if each in names and _first_result(folder / each) == start)
    return name != next(same, boxes)


def _first_result(path: Path) -> dict[str, str]:
    """Its box and its score, as they are written."""
    return dict(reversed(re.findall(r'"(bbox|score)"\s*:\s*(\[[^\]]*\]|[^\s,}]+)', read_head(path))))


def _is_log(folder: Path, name: str) -> bool:
    """Whether a file holds a trainer's losses, metrics or settings."""
    suffix, named_so = suffix_of(name), bool(_LOG_NAME.fullmatch(name.rpartition("/")[2]))
    if suffix not in (".txt", ".csv", ".json", ".jsonl") or (suffix == ".txt" and not named_so):
        return False
    head = read_head(folder / name).strip()
    if suffix == ".txt":
        rows = [line for line in head.splitlines() if line.strip() and line[0] != "#"][:20]
        return 2 * sum(bool(_BOX_ROW.match(row)) for row in rows) < len(rows)
    if suffix == ".csv":
        head, named_so = head.partition("\n")[0], False  # `results.csv` is as likely to hold boxes
    return bool(_LOGGED.search(head) or (named_so and head[:1] == "{")) and not _BOX_FIELD.search(head)

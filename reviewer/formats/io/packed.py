"""Files that hold labels in a form that is not read, such as archives, and what to do with each."""

import re
from pathlib import Path
from typing import NamedTuple

from reviewer.core.notes import InputError


class _Kind(NamedTuple):
    endings: str
    signature: bytes  # a pattern that the start of such a file matches
    code: str
    template: str
    remedy: str


# Workbooks and PyTorch's files are ZIP archives too, so archives come last.
_KINDS = (
    _Kind(
        ".xlsx .xlsm .xlsb .xls .ods .numbers",
        rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types]|_rels/|docProps/|xl/|mimetype|Index/)",
        "workbook",
        "this is a spreadsheet's workbook",
        "Save the sheet as “CSV UTF-8”, and give that file",
    ),
    _Kind(
        ".pt .pth .onnx .safetensors .weights .engine .tflite .torchscript .h5 .keras .pb",
        rb"PK\x03\x04.{26}[\w.-]+/data\.pkl",
        "model-file",
        "this is a model, or tensors that were saved like one",
        "An .onnx or .pt model goes after the ground truth. Export another kind to ONNX, or save the "
        "model's predictions as JSON, CSV or text files",
    ),
    _Kind(
        ".pkl .pickle .npy .npz",
        rb"\x80[\x02-\x05]|\x93NUMPY",
        "python-objects",
        "this holds Python objects or arrays, which are not loaded from a file",
        "Save the boxes as JSON or CSV, or pass them to reviewer.from_arrays",
    ),
    _Kind(
        ".zip .tar .tgz .gz .7z .rar .bz2 .xz .zst",
        rb"PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar *\0",
        "archive",
        "this is an archive",
        "Unpack it, and give the folder or file that it holds",
    ),
)
_BY_ENDING = {ending: kind for kind in _KINDS for ending in kind.endings.split()}
_SIGNATURES = re.compile(
    b"|".join(b"(?P<k%d>%s)" % (i, k.signature) for i, k in enumerate(_KINDS)), re.DOTALL
)


def refuse_by_ending(*paths: Path) -> None:
    """Raises if the files are all of these kinds."""
    kinds = [_BY_ENDING.get(path.suffix.lower()) for path in paths]
    if all(kinds) and kinds and (kind := kinds[0]):
        raise InputError(kind.code, kind.template, paths[0], remedy=kind.remedy)


def refuse_by_content(path: Path, start: bytes) -> None:
    """`start` is the file's first few hundred bytes. Its ending may mislead."""
    if found := _SIGNATURES.match(start):
        refuse_by_ending(path)
        kind = _KINDS[int(str(found.lastgroup)[1:])]
        raise InputError(kind.code, kind.template, path, remedy=kind.remedy)

"""What must hold before a model is run or downloaded: the user's word, and the libraries that it needs."""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress
from reviewer.core.source import HUB, Source
from reviewer.core.tasks import Task

_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>\w[\w.-]*))?", re.ASCII)
_NAME_IT = "To allow it, give it as the predictions, by its own name"


def check_may_run(kind: str, path: Path, source: Source, allowed: bool) -> None:
    if kind == "huggingface":
        _need_transformers(path)
    if kind != "pytorch":
        return
    if not find_spec("ultralytics"):
        data = source.gt if source.gt.suffix in (".yaml", ".yml") else "data.yaml"
        raise InputError(
            "no-ultralytics",
            "a .pt model runs only through your own ultralytics package, which this Python does not have",
            path,
            remedy="Where you trained it, export it and give the .onnx file:\n  {export}\n"
            "Or save the model's predictions, and give the folder that this makes:\n  {validate}",
            export=_command("yolo", "export", f"model={path}", "format=onnx"),
            validate=_command("yolo", "val", f"model={path}", f"data={data}", "save_json=True"),
        )
    if not allowed:
        template = "a .pt file can run any code as it loads, so it is run only when you ask"
        raise InputError("may-run-code", template, path, remedy=_NAME_IT)


def _command(*words: str) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _need_transformers(path: Path) -> None:
    if missing := [name for name in ("transformers", "torch", "huggingface_hub") if not find_spec(name)]:
        raise InputError(
            "no-transformers",
            "a Hugging Face model needs packages that this Python does not have: {missing}",
            path,
            remedy='In the folder of Detection Reviewer, install them with: pip install ".[huggingface]"',
            missing=missing,
        )


def hub_folder(path: Path, allowed: bool, progress: Progress) -> Path:
    """The folder of `hf:NAME`. Unless it is `allowed`, that must be on this computer already."""
    if not (found := _HUB_NAME.fullmatch(path.as_posix().removeprefix(HUB))) or ".." in found[0]:
        template = "a Hugging Face model is named like hf:facebook/detr-resnet-50, with an optional @revision"
        raise InputError("bad-hub-name", template, path)
    _need_transformers(path)
    work = partial(_fetch, path, found["name"], found["revision"], allowed)
    stage = f"{'Downloading' if allowed else 'Finding'} {found['name']}"
    return Task(work, process=True, stage=stage).start().result(progress)


def _fetch(path: Path, name: str, revision: str | None, allowed: bool, progress: Progress) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    download = import_module("huggingface_hub").snapshot_download
    wanted = ["config.json", "*processor_config.json", "model*.safetensors", "model.safetensors.index.json"]
    try:
        folder = Path(download(name, revision=revision, allow_patterns=wanted, local_files_only=not allowed))
    except Exception as error:
        if allowed:
            cause = " ".join(str(error).split())[:400]
            raise InputError(
                "no-download", "the model cannot be downloaded: {cause}", path, cause=cause
            ) from error
    else:
        if allowed or any(folder.glob("*.safetensors")):
            return folder
    template = "this model is not on this computer, and is downloaded only when you ask"
    raise InputError("may-download", template, path, remedy=_NAME_IT)

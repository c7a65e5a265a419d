"""Where a reviewer stopped, as JSON whose paths survive a move of the folder."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from reviewer.core.setup import Setup, upgraded
from reviewer.formats.io.files import absolute, written_exists
from reviewer.review.verdicts import BoxKey


@dataclass(frozen=True)
class Bookmark:
    setup: Setup  # without sources if the data did not come from files
    place: BoxKey | None = None  # the selected box, or else the image
    model: int = 0
    class_conf: dict[str, float] | None = None
    in_queue: bool = False
    labels: Path | None = None  # the file or folder of the labels that the review belongs to

    def to_json(self, folder: Path) -> str:
        """Each path is written twice: from the root, and from the review file's `folder`."""

        def both_ways(path: Path) -> dict[str, str]:
            whole = absolute(path)
            near = Path(os.path.relpath(whole, folder)) if whole.anchor == folder.anchor else whole
            return {"absolute": str(whole), "relative": near.as_posix()}

        own = replace(self, setup=replace(self.setup, review=None, verdicts=(), model=0, class_conf=None))
        return json.dumps(msgspec.to_builtins(own, enc_hook=both_ways))

    @staticmethod
    def from_json(text: str, folder: Path) -> "Bookmark":
        """Files that came along with the review win over those that stayed behind. Raises `ValueError`."""

        def found(kind: type, written: Any) -> Path:
            paths = msgspec.convert(written, dict[str, str])
            near = absolute(folder / paths.get("relative", ""))
            return near if written_exists(near, folder) else Path(paths.get("absolute", near))

        return msgspec.convert(json.loads(text, object_hook=upgraded), Bookmark, dec_hook=found)

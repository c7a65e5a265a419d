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
    selected: BoxKey | None = None  # a box, or else the image on show
    in_queue: bool = False
    labels: Path | None = None  # the file or folder of the labels that the review belongs to

    def to_json(self, folder: Path) -> str:
        """Each path is written twice: from the root, and from the review file's `folder`."""

        def both_ways(path: Path) -> dict[str, str]:
            whole = absolute(path)
            near = Path(os.path.relpath(whole, folder)) if whole.anchor == folder.anchor else whole
            return {"absolute": str(whole), "relative": near.as_posix()}

        stored = {
            "setup": replace(self.setup, review=None, verdicts=(), model=0, class_conf=None),
            "place": self.selected,
            "model": self.setup.model,
            "class_conf": self.setup.class_conf,
            "in_queue": self.in_queue,
            "labels": self.labels,
        }
        return json.dumps(msgspec.to_builtins(stored, enc_hook=both_ways))

    @staticmethod
    def from_json(text: str, folder: Path) -> "Bookmark":
        """Files that came along with the review win over those that stayed behind. Raises `ValueError`."""

        def found(kind: type, written: Any) -> Path:
            paths = msgspec.convert(written, dict[str, str])
            near = absolute(folder / paths.get("relative", ""))
            return near if written_exists(near, folder) else Path(paths.get("absolute", near))

        stored = msgspec.convert(json.loads(text, object_hook=upgraded), dict[str, Any])
        setup = msgspec.convert(stored.get("setup"), dict[str, Any])
        setup |= {name: stored[name] for name in ("model", "class_conf") if name in stored}
        fields = stored | {"setup": setup, "selected": stored.get("place")}
        return msgspec.convert(fields, Bookmark, dec_hook=found)

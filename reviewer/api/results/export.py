"""What `export` has written, or would write."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reviewer.core.notes import Note
from reviewer.core.wording import as_flag, sentence
from reviewer.exporting.destination import size_text
from reviewer.exporting.plan import ExportPlan

_DATASET = "{images:# image|# images} and {objects:# object|# objects} as {format}"
_BOXES = "{objects:# box|# boxes} on {images:# image|# images} as {format}"  # labels and predictions alike
_CROPS = "{objects:# crop|# crops} from {images:# image|# images}"


class ExportResult:
    """It is also a path to the folder, so `reviewer.load(result)` reads an exported dataset."""

    def __init__(self, folder: Path, plan: ExportPlan, notes: Sequence[Note], dry_run: bool) -> None:
        self.folder, self.format, self.notes, self.dry_run = folder, plan.format, list(notes), dry_run
        self.images, self.objects, self.pictures = plan.images, plan.objects, len(plan.pictures)
        self.size = plan.size  # in bytes, with any pictures that are only linked
        self.splits, self.classes = list(plan.splits), dict(plan.classes)
        self.reviews, self.renamed = list(plan.reviews), dict(plan.renamed)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __str__(self) -> str:
        what = _CROPS if self.format.startswith("crops") else _DATASET if self.splits else _BOXES
        return sentence(
            ("Would write " if self.dry_run else "Wrote ") + what + " to {folder} ({size}).",
            images=self.images,
            objects=self.objects,
            format=self.format,
            folder=self.folder,
            size=size_text(self.size),
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return {
            "to": str(self.folder),
            "format": self.format,
            "dry_run": self.dry_run,
            "images": self.images,
            "objects": self.objects,
            "pictures": self.pictures,
            "bytes": self.size,
            "splits": [split._asdict() for split in self.splits],
            "classes": [{"number": number, "name": name} for number, name in self.classes.items()],
            "reviews": [each._asdict() | {"path": str(each.path)} for each in self.reviews],
            "renamed": [{"from": old, "to": new} for new, old in self.renamed.items()],
            "notes": [{"code": note.code, "message": note.worded(as_flag)} for note in self.notes],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)

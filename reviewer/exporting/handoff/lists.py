"""A list of the pictures' files, and a table of the boxes."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewer.core.notes import Note
from reviewer.core.progress import Progress, reported
from reviewer.core.spreadsheet import BOX_COLUMNS, guarded
from reviewer.exporting.handoff.share import Share
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.io.files import absolute
from reviewer.formats.writers.common import digits, note_any
from reviewer.metrics.outcomes import Reason
from reviewer.reports.columns import cells
from reviewer.reports.tables import OUTCOME_NAMES, box_columns

COLUMNS = ("split", "image", "class", "side", "outcome", "reason", "score", *BOX_COLUMNS)
_BY_NAME = "Listed by name, for having no picture: {count:# image|# images}."
_BROKEN_LINE = "Left out of images.txt, for a line break in the name: {count:# image|# images}."


class ListedBox(NamedTuple):
    share: Share
    image: int
    name: str  # of its class
    is_label: bool
    outcome: str
    reason: str
    score: float | None
    xywh: list[float]

    def cells(self) -> list[str]:
        """For `COLUMNS`."""
        texts = self.share.split, self.share.data.images.names[self.image], self.name
        side, score = (
            "label" if self.is_label else "prediction",
            "" if self.score is None else repr(self.score),
        )
        return [*map(guarded, texts), side, self.outcome, self.reason, score, *map(digits, self.xywh)]


def listed_boxes(share: Share, progress: Progress) -> Iterator[ListedBox]:
    """Image by image."""
    data, boxes = share.data, share.boxes
    image, label, score, xywh = box_columns(data, boxes)
    scores = cells(score, slice(None))
    for i in reported(image.argsort(kind="stable").tolist(), "Listing the boxes", progress):
        outcome = "" if share.outcomes is None else OUTCOME_NAMES[share.outcomes[i]]
        reason = "" if share.reasons is None else Reason(share.reasons[i]).key
        name, is_label = data.classes[label[i]], i >= len(boxes.predictions)
        yield ListedBox(share, int(image[i]), name, is_label, outcome, reason, scores[i], xywh[i].tolist())


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def plan_list(shares: Sequence[Share], progress: Progress) -> ExportPlan:
    """images.txt has a full path on each line, as Ultralytics takes for a split."""
    lines, unfound = [], 0
    for share in shares:
        images = share.data.images
        for image in reported(share.images.tolist(), "Listing the files", progress):
            path = images.paths[image]
            lines.append(os.fspath(absolute(path)) if path else images.names[image])
            unfound += path is None
    whole = [line for line in lines if "\n" not in line and "\r" not in line]
    files = {
        "images.txt": "".join(f"{line}\n" for line in whole).encode(errors="surrogateescape"),
        "boxes.csv": as_csv(
            COLUMNS, (box.cells() for each in shares for box in listed_boxes(each, progress))
        ),
    }
    notes: list[Note] = note_any(_BY_NAME, unfound) + note_any(_BROKEN_LINE, len(lines) - len(whole))
    return ExportPlan("list", len(lines), sum(len(share.boxes) for share in shares), files, notes=notes)

"""Writing the labels of one split as a review has corrected them, with no pictures."""

from functools import partial
from pathlib import Path

from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.tasks import Task, Work
from reviewer.exporting.destination import check_folder, source_folders
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.writers import export
from reviewer.formats.writers.common import Written
from reviewer.review.judging.corrected import Corrected


def write_labels(
    fixed: Corrected,
    folder: Path,
    kind: str | None = None,
    progress: Progress = no_progress,
    process: bool = False,
) -> list[Note]:
    """Writes into a new folder. `kind` is by default the source's own format, or else COCO.

    With `process`, the files are made in a process that can be stopped.
    """
    check_folder(folder, source_folders(fixed.original))
    kind = kind or fixed.original.load_info.gt_family or "coco"
    work: Work[Written] = partial(label_files, fixed.labels_alone(), kind)
    if process:
        work = Task(work, process=True, stage="Correcting the labels").start().result
    files, notes = work(progress)
    ExportPlan(kind, len(fixed.data.images), len(fixed.data.objects), files).write(folder, progress)
    return notes


def label_files(fixed: Corrected, kind: str, progress: Progress) -> Written:
    progress("Correcting the labels", 0, 0)
    return export.label_files(fixed, kind)

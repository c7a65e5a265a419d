"""Writing the truth as a review has corrected it."""

from functools import partial
from pathlib import Path

from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.tasks import Task, Work
from reviewer.formats.writers import export
from reviewer.formats.writers.common import Written
from reviewer.formats.writers.folder import check_folder, write_folder
from reviewer.review.judging.corrected import Corrected


def write_labels(
    fixed: Corrected,
    folder: Path,
    kind: str | None = None,
    progress: Progress = no_progress,
    process: bool = False,
) -> list[Note]:
    """Writes into a new folder. With `process`, the files are made in a process that can be stopped."""
    check_folder(folder, fixed.original)
    work: Work[Written] = partial(label_files, fixed.labels_alone(), kind)
    if process:
        work = Task(work, process=True, stage="Correcting the labels").start().result
    files, notes = work(progress)
    write_folder(folder, files, progress)
    return notes


def label_files(fixed: Corrected, kind: str | None, progress: Progress) -> Written:
    """`kind` is by default the source's own format, or else COCO."""
    kind = kind or fixed.original.load_info.gt_family or "coco"
    progress("Correcting the labels", 0, 0)
    return export.label_files(fixed, kind)

"""What a project knows of its whole dataset and its pictures. Each part is worked out once, on demand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from reviewer.core.dataset import Dataset
from reviewer.core.progress import Progress, no_progress
from reviewer.core.tasks import Task, Work
from reviewer.formats.splits import WHOLE
from reviewer.metrics.slices import Slicing

if TYPE_CHECKING:
    from reviewer.core.splits import Splits
    from reviewer.health.audit.audit import Audit
    from reviewer.health.pictures.measures import PictureMeasures

T = TypeVar("T")
PICTURE_SLICINGS = ("brightness", "contrast", "sharpness")
_WAIT_SECONDS = 0.05
_FEW_OBJECTS = 1000  # in the open split. The others are then read in less time than a process takes to start


def _in_process(work: Work[T], progress: Progress) -> T:
    with Task(work, process=True, stage="Reading every split").start() as task:
        return task.result(progress)


class _Kept:
    """A value that one thread works out. Others wait, report its progress, and can still be cancelled."""

    def __init__(self) -> None:
        self.value: Any = None
        self._lock, self._latest = Lock(), ("Waiting", 0, 0)

    def get(self, work: Callable[[Progress], T], progress: Progress) -> T:
        def shared(stage: str, done: int, total: int) -> None:
            self._latest = (stage, done, total)
            progress(stage, done, total)

        while not self._lock.acquire(timeout=_WAIT_SECONDS):
            progress(*self._latest)
        try:
            if self.value is None:
                self.value = work(shared)
        finally:
            self._lock.release()
        value: T = self.value
        return value


class Auditor:
    """`data` is the evaluated dataset. Any thread may ask."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self.beside_window = False  # parsing holds the GIL, so large splits are then read in a process
        self._splits, self._pictures, self._measures = _Kept(), _Kept(), _Kept()
        self._labels: dict[int, _Kept] = {}  # by the training size
        self._whole: dict[int, Audit] = {}

    def __reduce__(self) -> tuple[type["Auditor"], tuple[Dataset]]:
        """Locks cannot go to another process."""
        return Auditor, (self._data,)

    def use(self, splits: "Splits") -> None:
        """For splits that have been read already."""
        self._splits.value = splits

    def splits(self, progress: Progress = no_progress) -> "Splits":
        from reviewer.core.splits import Split, Splits
        from reviewer.formats.every_split import load_splits

        data = self._data
        if data.source and self.beside_window and len(data.objects) > _FEW_OBJECTS:
            return self._splits.get(partial(_in_process, partial(load_splits, data.source)), progress)
        if data.source:
            return self._splits.get(partial(load_splits, data.source), progress)
        alone = Split(WHOLE, "", replace(data, predictions=data.predictions.take(slice(0))))
        return self._splits.get(lambda progress: Splits([alone]), progress)

    def audit(self, progress: Progress, train_size: int, pictures: bool) -> "Audit":
        from reviewer.health.audit.audit import audit_splits

        splits = self.splits(progress)
        of_labels = partial(audit_splits, splits, train_size=train_size, pictures=False)
        audit = self._labels.setdefault(train_size, _Kept()).get(of_labels, progress)
        if not pictures:
            return audit
        found = self._pictures.get(audit.measure, progress)
        self.measures(progress)
        return self._whole.setdefault(train_size, replace(audit, pictures=found))

    def known(self, train_size: int) -> "Audit | None":
        """The whole audit, if it has been made."""
        return self._whole.get(train_size)

    def measures(self, progress: Progress = no_progress) -> "PictureMeasures":
        """Of the evaluated images alone."""
        from reviewer.health.pictures.measures import measure_pictures

        return self._measures.get(partial(measure_pictures, self._data.images.paths), progress)

    def slicings(
        self, data: Dataset, unmeasured: bool, progress: Progress
    ) -> dict[str, Callable[[], Slicing]]:
        """Of one model's dataset. There are none until the pictures are measured, unless `unmeasured`."""

        def cut(title: str) -> Slicing:
            from reviewer.health.audit.picture_slices import picture_slicing

            return picture_slicing(title, data, self.measures(progress))

        applies = (unmeasured or self._measures.value is not None) and any(data.images.paths)
        return {title: partial(cut, title) for title in PICTURE_SLICINGS if applies}

"""The audit of a dataset as its reviews have corrected it."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from reviewer.api.auditing import Auditor
from reviewer.api.project import Project
from reviewer.core.notes import Note
from reviewer.core.progress import Progress, no_progress
from reviewer.core.splits import Splits
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.corrected_labels import CorrectedLabels
from reviewer.review.judging.review import Review

_AUDITORS: WeakKeyDictionary[CorrectedLabels, Auditor] = WeakKeyDictionary()


def auditor_of(project: Project) -> Auditor:
    """Of the corrected labels where those are the truth. `project.auditor` is always of the original ones."""
    if (labels := project.corrections) is None:
        return project.auditor
    return _AUDITORS.setdefault(labels, _CorrectedAuditor(project.origin, labels.review))


class _CorrectedAuditor(Auditor):
    """`review` is the open split's. The others have their stored ones applied, as in an export."""

    def __init__(self, project: Project, review: Review) -> None:
        super().__init__(project.models[0].data)
        self._project, self._review = project, review

    def splits(self, progress: Progress = no_progress) -> Splits:
        return self._splits.get(self._corrected_splits, progress)

    def _corrected_splits(self, progress: Progress) -> Splits:
        from reviewer.api.corrected_splits import ReviewChoice, reviewed_splits

        original, choice = self._project.splits(progress), ReviewChoice(self._review, True, ())
        by_name, counts = {}, []
        reviewed = reviewed_splits(self._project, choice, False, True, progress)
        for position, each in zip(original.distinct, reviewed, strict=True):
            # The open split's own data may have more images and classes, which its predictions brought.
            split = original[position]
            review = Review(split.data).updated(each.review.entries.values(), progress)
            load_info = replace(split.data.load_info, labels_used="corrected")
            by_name[split.name] = replace(corrected(review).data, load_info=load_info)
            counts.append(f"{len(review.corrections):,}" + f" in {split.name}" * (len(reviewed) > 1))
        note = Note("corrected-splits", "Corrections applied to these labels: {counts}.", counts=counts)
        splits = [replace(split, data=by_name[split.same_as or split.name]) for split in original]
        return Splits(splits, [note, *original.notes])

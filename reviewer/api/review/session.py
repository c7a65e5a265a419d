"""The review of some models' labels."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.evaluation import Evaluation
from reviewer.review.evidence import UNKNOWN
from reviewer.review.judging.review import Review
from reviewer.review.recognition.missing_evidence import trust_in, with_inferred_evidence
from reviewer.review.storage.file import ReviewFile
from reviewer.review.storage.index import ReviewIndex
from reviewer.review.suspects import Suspects, find_suspects

RANKING = "Ranking the suspect labels"
_REPORT_SECONDS = 0.05


class ReviewSession:
    def __init__(
        self, models: Sequence[Evaluation], path: Path | None, progress: Progress = no_progress
    ) -> None:
        """Opens the file at `path`, or else the truth's own review. Nothing is written."""
        datasets = [model.data for model in models]
        self.models, self.home = models, ReviewIndex(datasets[0])
        self._suspects: dict[int, Suspects] = {}
        self._ranking = Lock()
        self.reviews = reviews = tuple(Review.of_models(datasets))
        self.file, self.notes = (ReviewFile(path), []) if path else self.home.find(reviews)
        self.error: InputError | None = None  # why the file was refused
        try:
            self.file.catch_up()
        except InputError as error:
            self.error = error
            return

        old = [entry for entry in self.file.entries.values() if entry.lacks_evidence]
        old = with_inferred_evidence(
            old, reviews, trust_in(old, reviews, self.home.was_saved_on_these_labels(self.file))
        )
        # A doubt is not saved, since other data or another model may yet settle it.
        self.file.start_with(
            [each for each in old if each.evidence != UNKNOWN and not reviews[0].sets_aside(each)]
        )
        entries = (self.file.entries | {entry.key: entry for entry in old}).values()
        self.reviews = tuple(review.updated(entries, progress) for review in reviews)

    def is_ranked(self, model: int) -> bool:
        return model in self._suspects

    def suspects(self, model: int, progress: Progress = no_progress) -> Suspects:
        while not self.is_ranked(model):
            progress(RANKING, 0, 0)
            if self._ranking.acquire(timeout=_REPORT_SECONDS):  # another thread may be half way through
                try:
                    if not self.is_ranked(model):
                        self._suspects[model] = find_suspects(self.models[model], self.models)
                finally:
                    self._ranking.release()
        return self._suspects[model]

    def rank_all(self, progress: Progress) -> None:
        for model in range(len(self.models)):
            self.suspects(model, progress)

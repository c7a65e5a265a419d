"""A review kept in step with its file, with undo. Nothing shows as given until the file holds it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.api.class_thresholds import remembered, to_remember
from reviewer.core.dataset import Dataset
from reviewer.core.files import replacing
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.setup import REVIEW_SUFFIX, Setup
from reviewer.core.source import StrPath
from reviewer.core.wording import examples
from reviewer.review.evidence import UNKNOWN
from reviewer.review.judging.review import Review
from reviewer.review.storage.bookmark import Bookmark
from reviewer.review.storage.file import ReviewFile
from reviewer.review.storage.index import ReviewIndex
from reviewer.review.verdicts import Entry


class NotSaved(InputError):
    """The review file did not take a change, so it was not made. `values["reason"]` says why."""


@dataclass(frozen=True, repr=False)
class Change:
    """What one step did: the entries that it wrote, and those that they replaced, in the same order."""

    before: list[Entry]
    after: list[Entry]

    def reversed(self) -> "Change":
        return Change(self.after, self.before)

    @property
    def last(self) -> Entry:
        """The entry that stands for it: the last verdict given, or else what it last wrote or removed."""
        given = (entry for entry in reversed(self.after) if entry.verdict)
        return next(given, None) or self.after[-1] or self.before[-1]

    def __repr__(self) -> str:
        said = [f"{entry.key}: {entry.summary if entry.verdict else 'no verdict'}" for entry in self.after]
        return f"Change({examples(said)})"


class ReviewHistory:
    """Every change is all or nothing. An exception from its `progress` cancels it, with nothing changed.

    One thread at a time may use it. Others may read `reviews`, which is replaced and never altered.
    """

    def __init__(
        self, datasets: Sequence[Dataset], setup: Setup, also_read: list[Path], progress: Progress
    ) -> None:
        """Opens `setup.review`, or else the truth's own review. Nothing is written.

        `also_read` is the project's list of files that no export may overwrite. The review's files join it.
        """
        first = Review(datasets[0])
        # The same entries, laid over each model's data.
        self.reviews = (first, *(Review(data, first.recogniser) for data in datasets[1:]))
        self._index, self._is_registered = ReviewIndex(datasets[0]), False
        path = setup.review
        self.file, self.notes = (ReviewFile(path), []) if path else self._index.find(self.reviews)
        self._also_read = also_read
        also_read.append(self.path)
        self.error: InputError | None = None  # why the file was refused
        self._undoable: list[Change] = []
        self._redoable: list[Change] = []
        try:
            self.file.catch_up()
        except InputError as error:
            self.error = error
        else:
            self._apply_file(progress)
        saved = self.file.bookmark or Bookmark(setup)
        # Files that are opened by their own paths, or at another confidence, keep their own settings.
        self.resumes_settings = bool(setup.review) and setup.conf == saved.setup.conf
        if self.resumes_settings:
            given = remembered(setup, datasets)
            resumed = {k: each for k, each in remembered(saved.setup, datasets).items() if k not in given}
            setup = replace(setup, model_thresholds=setup.model_thresholds + to_remember(resumed, datasets))
        labels = datasets[0].load_info.gt_labels
        self.bookmark = replace(saved, setup=setup, labels=labels)  # it is saved with every change

    def _apply_file(self, progress: Progress) -> None:
        entries, review = self._index.with_evidence(self.file, self.reviews), self.reviews[0]
        # Inferred evidence is saved only where it holds, since other data or another model may yet settle it.
        inferred = (each for each in entries if self.file.entries[each.key].lacks_evidence)
        self.file.start_with([e for e in inferred if e.evidence != UNKNOWN and not review.sets_aside(e)])
        self.reviews = self._updated(entries, progress)

    @property
    def path(self) -> Path:
        """Of the review file, which the first change creates."""
        return self.file.path

    def _updated(self, entries: Sequence[Entry], progress: Progress = no_progress) -> tuple[Review, ...]:
        return tuple(review.updated(entries, progress) for review in self.reviews)

    def _held_for(self, entries: Sequence[Entry]) -> list[Entry]:
        return [self.reviews[0].entries.get(entry.key) or Entry(entry.key) for entry in entries]

    def catch_up(self, progress: Progress = no_progress, patient: bool = True) -> None:
        """Takes in what other windows have saved. If `patient`, it waits for one that is writing."""
        try:
            news = self.file.catch_up(patient)
        except InputError:  # the next change will say what is wrong
            return
        self.error = None
        try:
            self.reviews = self._updated(news, progress)
        except BaseException:  # the file gives them only once, so even a cancelled call must apply them
            self.reviews = self._updated(news)
            raise

    def commit(
        self, entries: Iterable[Entry], progress: Progress = no_progress, ready: Review | None = None
    ) -> Change:
        """Saves entries as they are, as one step that can be undone. Raises `NotSaved`.

        `ready` is one of `reviews` with the entries applied already, which saves doing that again.
        """
        after = self.reviews[0].recogniser.with_evidence({entry.key: entry for entry in entries}.values())
        change = Change(self._held_for(after), after)
        if change.before != change.after:
            self._write(change.after, progress, ready)
            self._undoable.append(change)
            self._redoable.clear()
        return change

    def _write(self, entries: Sequence[Entry], progress: Progress, ready: Review | None = None) -> None:
        ours = tuple(
            ready if ready and ready.lookup is review.lookup else review.updated(entries, progress)
            for review in self.reviews
        )
        progress("Saving", 0, 0)  # the last chance to cancel
        try:
            news = self.file.write(entries, self.bookmark)
        except InputError as error:
            self.catch_up(patient=False)
            raise NotSaved("not-saved", "That was not saved. {reason}", reason=error) from error
        self.reviews = ours if len(news) == len(entries) else self._updated(news)
        self._register()

    def _register(self) -> None:
        """A file that was named, which may be a colleague's, does not become the truth's own review."""
        if not self._is_registered and self.bookmark.setup.review is None:
            self._index.register(self.path)
            self._is_registered = True

    def undo(self, progress: Progress = no_progress) -> Change:
        """Reverses this session's last change, and returns that change."""
        if not self._undoable:
            raise InputError("nothing-to-undo", "there is nothing to undo")
        self._reverse_last(self._undoable, self._redoable, progress)
        return self._redoable[-1].reversed()

    def redo(self, progress: Progress = no_progress) -> Change:
        """Makes the last change that was undone again, and returns it."""
        if not self._redoable:
            raise InputError("nothing-to-redo", "there is nothing to redo")
        self._reverse_last(self._redoable, self._undoable, progress)
        return self._undoable[-1]

    def _reverse_last(self, source: list[Change], target: list[Change], progress: Progress) -> None:
        self.catch_up(progress, patient=False)
        if self._held_for(source[-1].after) != source[-1].after:
            source.pop()
            raise InputError("changed-since", "another window has changed that since, so it is left as it is")
        self._write(source[-1].before, progress)
        target.append(source.pop().reversed())

    def take_history_from(self, earlier: "ReviewHistory") -> None:
        """So that undo still works after the same review has been opened again."""
        self._undoable, self._redoable = earlier._undoable, earlier._redoable

    def keep_in(self, path: StrPath, progress: Progress = no_progress) -> Path:
        """Carries on in a new file, which starts with every entry. Returns its path, ending in `.review`."""
        self.catch_up(progress, patient=False)
        path = Path(path)
        file = ReviewFile(path if path.suffix.lower() == REVIEW_SUFFIX else Path(f"{path}{REVIEW_SUFFIX}"))
        if file.path.exists():
            if file.path == self.path:
                return self.path
            cause = "a review is never written over a file; choose a new name"
            raise InputError("review-exists", cause, file.path)
        with replacing([file.path]) as (draft,):
            ReviewFile(draft).write(list(self.reviews[0].entries.values()), self.bookmark)
            progress("Saving", 0, 0)
        file.catch_up()
        self.file, self.error = file, None
        self._also_read.append(file.path)
        self.bookmark = replace(self.bookmark, setup=replace(self.bookmark.setup, review=file.path))
        self._index.register(file.path)
        return file.path

    def save_bookmark(self) -> None:
        """Notes where the user stopped, if it can. A review that was never begun leaves no file."""
        if self.file.started or self.file.entries:
            with suppress(InputError):
                self.reviews = self._updated(self.file.write([], self.bookmark))
                self._register()

"""An export that is ready to be written: all that it will hold, and what it cannot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reviewer.core.cached import cached_property
from reviewer.core.notes import InputError, Note
from reviewer.core.parallel import parallel_map
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.exporting.destination import (
    Draft,
    check_folder,
    check_space,
    nearest_existing,
    new_folder,
    on_disk,
)

_FILES_AT_ONCE = 250
_BOXES_IN_A_FILES_TIME = 500  # `parallel_map` weighs work in boxes
_NOT_LINKED = "Copied, since no hard link could be made from this folder: {count:# picture|# pictures}."


class SplitCount(NamedTuple):
    name: str
    images: int
    objects: int


class AppliedFile(NamedTuple):
    """A review, or a table of verdicts, that an export applies."""

    split: str
    path: Path
    corrections: int


@dataclass(frozen=True, eq=False)
class ExportPlan:
    """Nothing is written before `write`. Files are named by their path within the folder."""

    format: str
    images: int
    objects: int  # or the predictions or crops, in a format that holds those
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    pictures: Mapping[str, Path] = field(default_factory=dict, repr=False)
    notes: Sequence[Note] = ()  # on what is left out or changed
    link: bool = False  # the pictures are hard-linked, where the disk can do that
    sources: Sequence[Path] = ()  # the folders that it must not be written into; see `source_folders`
    folders: Sequence[str] = ()  # to make even if they stay empty
    # Adds the files that are too many to hold in memory, such as crops, and gives any notes on them.
    write_more: Callable[[Draft, Progress], Sequence[Note]] | None = None
    more_bytes: int = 0  # about how much those take
    # Of a dataset.
    splits: Sequence[SplitCount] = ()
    classes: Mapping[int, str] = field(default_factory=dict)  # by their numbers
    reviews: Sequence[AppliedFile] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)  # new names of pictures, and their old ones

    @cached_property
    def _picture_files(self) -> list[tuple[int, int]]:
        """The disk and the size of each."""
        try:
            return [(status.st_dev, status.st_size) for status in map(Path.stat, self.pictures.values())]
        except OSError as error:
            template, path = "this picture cannot be read: {problem}", Path(error.filename)
            raise InputError("unreadable-picture", template, path, problem=error.strerror) from error

    @property
    def size(self) -> int:
        """The bytes of all its files, including any pictures that are only linked."""
        pictures = sum(size for _, size in self._picture_files)
        return sum(map(len, self.files.values())) + pictures + self.more_bytes

    def space_needed(self, folder: StrPath) -> int:
        """In bytes. A picture on the folder's own disk takes none if it is linked."""
        disk = nearest_existing(Path(folder)).stat().st_dev if self.link else None
        copied = (size for its_disk, size in self._picture_files if its_disk != disk)
        return on_disk([*map(len, self.files.values()), *copied, self.more_bytes])

    def check(self, folder: StrPath) -> None:
        """Raises the `InputError` that `write` would start with."""
        check_folder(Path(folder), self.sources)
        check_space(Path(folder), self.space_needed(folder))

    def write(self, folder: StrPath, progress: Progress = no_progress) -> list[Note]:
        """Into a new or empty folder, whole or not at all. Returns the notes that only writing could give."""
        notes, linked = list[Note](), 0
        check_folder(Path(folder), self.sources)
        with new_folder(Path(folder), self.space_needed(folder)) as draft:
            for name in self.folders:
                draft.add_folder(name)
            self._write_files(draft, progress)
            for done, (name, picture) in enumerate(self.pictures.items()):
                progress("Linking pictures" if self.link else "Copying pictures", done, len(self.pictures))
                linked += draft.add_picture(name, picture, self.link)
            if self.write_more:
                notes += self.write_more(draft, progress)
            progress("Saving", 0, 0)  # the last chance to cancel
        if self.link and linked < len(self.pictures):
            notes.append(Note("not-linked", _NOT_LINKED, count=len(self.pictures) - linked))
        return notes

    def _write_files(self, draft: Draft, progress: Progress) -> None:
        """On several threads, since a small file takes its time in the system, without the GIL."""
        files = list(self.files.items())
        for first in range(0, len(files), _FILES_AT_ONCE):
            progress("Writing the labels", first, len(files))
            batch = files[first : first + _FILES_AT_ONCE]
            parallel_map(lambda file: draft.write(*file), batch, len(batch) * _BOXES_IN_A_FILES_TIME)

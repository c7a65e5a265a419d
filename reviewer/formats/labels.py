"""What a reader is given, and what it returns: one side's boxes, before any pairing."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from reviewer.core.arrays import Bools, Floats, Ints
from reviewer.core.dataset import Federated
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.provenance import Provenance
from reviewer.core.wording import Sentence
from reviewer.formats.io.helpers import Helpers
from reviewer.formats.spec import Spec, describe
from reviewer.formats.splits import SplitChoice

if TYPE_CHECKING:  # plain boxes never load these
    from reviewer.core.shapes.skeleton import Skeleton
    from reviewer.core.shapes.table import Shapes

_WHOLE_NUMBER = re.compile(r"-?\d{1,18}(\.0*)?|\d\.\d{1,20}[eE]\+0\d", re.ASCII)
# The arrays of `Labels`.
_PER_BOX = ("image", "label", "area", "crowd", "difficult", "keypoints_ignored", "percent_signs")


@dataclass(frozen=True)
class Request:
    """The files to read."""

    path: Path  # the one file, or the folder that holds them
    folder: Path
    files: Sequence[str]  # below `folder`, with `/` between folders
    spec: Spec
    split: SplitChoice
    columns: str | None  # a table's, as the user names them
    progress: Progress
    helpers: Helpers

    def each(self) -> Iterator[tuple[str, Path]]:
        """Each file's name without its suffix, and its path."""
        for done, name in enumerate(self.files):
            if done % 200 == 0:
                self.progress(f"Reading {self.spec.side}", done, len(self.files))
            yield name.rpartition(".")[0] or name, self.folder / name


def clean_name(written: object) -> str:
    """A class's name without outer spaces, and with accents composed however they were typed."""
    return unicodedata.normalize("NFC", str(written)).strip()


class Category(NamedTuple):
    """A class as a file writes it."""

    text: str
    number: int | None  # None unless the text is a whole number
    name: str | None  # None for a bare number

    @classmethod
    def of(cls, written: object, name: str | None = None) -> "Category":
        text, name = clean_name(written), name and clean_name(name)
        if not _WHOLE_NUMBER.fullmatch(text):
            return cls(text, None, name or text)
        value = float(text) if "." in text else int(text)
        return cls(text, int(value), name) if value == int(value) else cls(text, None, name or text)


@dataclass(frozen=True, eq=False)
class Columns:
    """One way to take a box and a score from each row."""

    numbers: Floats  # (n, 4)
    score: Floats | None = None
    layout: str | None = None  # the qualifier that the format prescribes; None where it is open
    units: str | None = None  # likewise
    words: tuple[str, ...] = ()  # the qualifiers that tell this way from the others
    layouts: tuple[str, ...] = ("xyxy", "xywh", "cxcywh")  # to consider where it is open; commonest first
    likely: bool = True  # False for a way that only agreement with the other side can speak for
    notes: Sequence[Note] = ()  # to give if this way is chosen
    shapes: "Shapes | None" = None  # in the units of `numbers`; None where all are plain boxes
    own_boxes: bool = True  # False where the file states only shapes, and `numbers` are the boxes around them

    def take(self, rows: Ints) -> "Columns":
        score = None if self.score is None else self.score[rows]
        return replace(
            self,
            numbers=self.numbers[rows],
            score=score,
            shapes=self.shapes and self.shapes.take(rows),
        )


@dataclass(frozen=True, eq=False)
class Labels:
    """The ground truth or the predictions, as their files give them."""

    path: Path
    spec: Spec
    images: Sequence[str]
    classes: Sequence[Category]
    image: Ints  # per box, an index into `images`
    label: Ints  # per box, an index into `classes`
    choices: Sequence[Columns]
    provenance: Provenance  # per box, its file and its record

    sizes: Floats | None = None  # per image, the stated width and height; NaN where there is none
    ids: Sequence[str] | None = None  # per image, where the format numbers them; they then set the order
    aliases: Sequence[str] | None = None  # per image, a second name to try
    complete: bool = False  # images without objects are listed too
    picture_folders: Sequence[Path] = ()  # where the files say that the pictures are
    pictures_are_images: bool = False  # a picture that has no label file has no objects
    without_pictures: Sequence[str] = ()  # images that were left out of `images` for having no picture

    area: Floats | None = None  # per box; NaN where there is none
    crowd: Bools | None = None
    difficult: Bools | None = None
    keypoints_ignored: Bools | None = None
    percent_signs: Bools | None = None  # the score was written as 45%, and is 0.45 by now

    federated: Federated | None = None  # by `images` and `classes`; frequencies by a class's text
    skeletons: Mapping[str, "Skeleton"] = field(default_factory=dict)  # by a class's text; "" for any other
    omits_keypoints: bool = False  # points under a confidence are left out, so the last may be missing
    names: dict[str, str] | None = None  # for numbered classes, from a file that came with the labels
    numbering: str | None = None  # the qualifier that the format's class numbers usually follow
    unused_columns: Sequence[str] = ()  # the headers of a table's numbers that were passed over
    split: str | None = None  # of a truth that has splits, the one that this is
    format: str = ""  # for people
    family: str | None = None  # "coco", "voc", "yolo", "dota", or "text" for rows that may be YOLO's
    notes: Sequence[Note] = ()

    @classmethod
    def empty(cls, path: Path, spec: Spec) -> "Labels":
        none, columns = np.zeros(0, np.intp), Columns(np.zeros((0, 4)), None, "xywh", "pixels")
        return cls(path, spec, [], [], none, none, [columns], Provenance.in_order(path, "", 0))

    def __len__(self) -> int:
        return len(self.image)

    @property
    def columns(self) -> Columns:
        return next((each for each in self.choices if self.spec.allows(*each.words)), self.choices[0])

    @property
    def layout(self) -> str:
        return self.spec.get("layout") or self.columns.layout or "xywh"

    @property
    def in_fractions(self) -> bool:
        return (self.spec.get("units") or self.columns.units) == "fractions"

    def stating(self, *words: str) -> "Labels":
        return replace(self, spec=self.spec.stating(*words))

    def noting(self, *notes: Note) -> "Labels":
        return replace(self, notes=(*self.notes, *notes))

    def take(self, rows: Ints) -> "Labels":
        """Some of the boxes."""
        columns = {name: column[rows] for name in _PER_BOX if (column := getattr(self, name)) is not None}
        choices = [each.take(rows) for each in self.choices]
        return replace(self, choices=choices, provenance=self.provenance.take(rows), **columns)

    def refuse(self, faulty: Bools | np.bool_, code: str, template: str, /, **values: Any) -> None:
        """Raises an `InputError` at the first faulty box, if there is one. `values` may hold a `remedy`."""
        if faulty.any():
            raise InputError(code, template, *self.provenance.where(int(faulty.argmax())), **values)

    def doubt(
        self, code: str, template: str, readings: Sequence[tuple[str, ...]], /, **values: Any
    ) -> InputError:
        """The error for files that can be read in several ways, each given by its qualifiers."""
        options = [
            Sentence("{option} ({meaning})", option=self.spec.asking(*words), meaning=describe(*words))
            for words in readings
        ]
        values["choices"] = reduce(
            lambda one, other: Sentence("{one} or {other}", one=one, other=other), options
        )
        offered = [self.spec.reading(*words) for words in readings]
        return InputError(
            code, template, self.path, remedy="Choose with {choices}", readings=offered, **values
        )

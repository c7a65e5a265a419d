"""The source's own record of each object, and what the review does to it.

The truth is read again for this, and is used only if it still holds the very boxes that were reviewed.
"""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.formats.image_names import tidy, without_suffix
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import as_xywh
from reviewer.formats.pairing.truth_classes import TruthClasses
from reviewer.formats.read import read_side
from reviewer.formats.side_files.classes import read_class_map, read_names
from reviewer.formats.spec import Spec
from reviewer.review.judging.corrected import Corrected
from reviewer.review.recognition.lookup import as_tuple
from reviewer.review.shapes import BOUND_TO_BOX
from reviewer.review.verdicts import Xywh

MAX_LISTED_CLASSES = 1_000_000


@dataclass(frozen=True)
class Edit:
    """What becomes of one record. Whatever stays as it is, is None."""

    image: int
    removed: bool = False
    label: int | None = None
    xywh: Xywh | None = None
    area: float = 0
    ignored: bool = False


class Origin:
    def __init__(self, fixed: Corrected, labels: Labels, classes: TruthClasses, rows: Ints) -> None:
        """`rows` gives the row in `labels` of each of the original objects."""
        self.fixed, self.data, self.labels, self.classes, self._rows = (
            fixed,
            fixed.data,
            labels,
            classes,
            rows,
        )
        self.folder = labels.path if labels.path.is_dir() else labels.path.parent
        self.drops_shapes = fixed.data.load_info.boxes_only and bool(
            (fixed.original.shapes & BOUND_TO_BOX).any()
        )
        self._images = {tidy(name): index for index, name in enumerate(labels.images)}

    def source_image(self, image: int) -> int | None:
        """Its index in `labels.images`; None if the truth has no record of it."""
        if self.labels.ids is not None:
            return image if image < len(self.labels.ids) else None
        name = self.data.images.names[image]
        return self._images.get(name, self._images.get(without_suffix(name)))

    def source_row(self, obj: int) -> int:
        """The row in `labels` of a corrected object that was not added."""
        return int(self._rows[self.fixed.origin[obj]])

    def written(self, label: int) -> str | None:
        """A class as the source writes it: its name, number or id. None if the source has no such class."""
        name, classes = self.data.classes[label], self.classes
        known = [(each.text, own) for each, own in zip(self.labels.classes, classes.names, strict=True)]
        known += [(str(number), own) for number, own in classes.declared.items()]
        fitting = [(own != name, text) for text, own in known if classes.final(own) == name]
        if fitting:
            return min(fitting, key=lambda each: each[0])[1]
        # Numbers may have taken their names from the predictions.
        rows = self._rows[self.fixed.original.objects.label == label]
        return self.labels.classes[self.labels.label[rows[0]]].text if len(rows) else None

    def declare(self, label: int, names: dict[int, str]) -> int:
        """Gives a number to a class that the source lacks, and adds it to `names`, the source's classes.

        The numbers that only the predictions use are added too, so that they keep their meaning.
        """
        for number, name in self._predicted_only().items():
            names.setdefault(number, name)
        name = self.data.classes[label]
        own = (number for number, each in names.items() if self.classes.final(each) == name)
        number = next(own, max(names, default=-1) + 1)
        names.setdefault(number, name)
        return number

    def _predicted_only(self) -> dict[int, str]:
        """The predictions' class numbers that have no name, counted as the source counts."""
        strays: dict[int, str] = {}
        paired: dict[int, int] = {}  # the source's number for each of the others
        for text, name in self.fixed.original.load_info.class_pairs:
            if not text.isdecimal():
                continue
            if written := name and self.written(self.data.classes.index(name)):
                paired |= {int(text): int(written)} if written.isdecimal() else {}
            elif text in self.classes.mapping or name.partition(" ")[0] == text:
                strays[int(text)] = text if text in self.classes.mapping else name

        # Predictions may count places in the list of classes, and then it must reach as far as they do.
        declared = list(self.classes.declared)
        places = {key: place if self.classes.has_ids else key for place, key in enumerate(declared)}
        firsts = {number - places.get(key, key) for number, key in paired.items()}
        by_id = all(number == key for number, key in paired.items()) and firsts != {0}
        if by_id or len(firsts) > 1 or not declared or max(strays, default=0) > MAX_LISTED_CLASSES:
            return strays
        shift = declared[-1] - places[declared[-1]] - firsts.pop()
        keys = range(0 if self.classes.bare else declared[-1] + 1, max(strays, default=0) + shift + 1)
        return {
            key: strays.get(key - shift, str(key) if self.classes.bare else f"unused-{key}") for key in keys
        }

    def edits(self) -> dict[int, Edit]:
        """By row of `labels`."""
        before, after, origin = self.fixed.original.objects, self.data.objects, self.fixed.origin
        gone = np.setdiff1d(np.arange(len(before)), origin)
        edits = {int(self._rows[row]): Edit(int(before.image[row]), removed=True) for row in gone}
        old = origin[origin >= 0]
        new = slice(len(old))
        relabelled, moved = (
            before.label[old] != after.label[new],
            (before.xywh[old] != after.xywh[new]).any(axis=1),
        )
        if self.drops_shapes:
            moved |= (self.fixed.original.shapes[old] & BOUND_TO_BOX) > 0
        ignored = (before.crowd[old] != after.crowd[new]) | (before.difficult[old] != after.difficult[new])
        for row in np.flatnonzero(relabelled | moved | ignored).tolist():
            edits[self.source_row(row)] = self._edit(row, relabelled[row], moved[row], ignored[row])
        return edits

    def additions(self) -> list[Edit]:
        ignored = self.data.objects.crowd | self.data.objects.difficult
        return [
            self._edit(row, True, True, ignored[row])
            for row in np.flatnonzero(self.fixed.origin < 0).tolist()
        ]

    def _edit(self, row: int, relabelled: bool, moved: bool, ignored: bool) -> Edit:
        objects = self.data.objects
        label, xywh = (
            int(objects.label[row]) if relabelled else None,
            as_tuple(objects.xywh[row]) if moved else None,
        )
        return Edit(int(objects.image[row]), False, label, xywh, float(objects.area[row]), bool(ignored))


def read_origin(fixed: Corrected) -> Origin | None:
    data, source = fixed.original, fixed.original.source
    assert source is not None
    try:
        labels = read_side(source.gt, Spec.parse(source.gt_format, True), source.split, no_progress)
        given = source.names or (None if labels.names else source.pred_names)
        names = read_names(given) if given else labels.names or {}
        classes = TruthClasses(labels, names, read_class_map(source.class_map) if source.class_map else {})
    except InputError:
        return None
    rows = np.flatnonzero(
        np.array([classes.final(name) is not None for name in classes.names], bool)[labels.label]
    )
    if len(rows) != len(data.objects):
        return None
    yolo = data.load_info.gt_family == "yolo"
    if yolo and (np.any(labels.difficult) or any(" " in each.text for each in labels.classes)):
        return None  # a row with further words cannot be edited cell by cell
    frame = np.tile(np.nan_to_num(data.images.sizes, nan=1), 2)[data.objects.image] if yolo else 1
    # Where rows can be read in several ways, the one that gives the reviewed boxes is the one in use.
    for columns in labels.choices:
        boxes = as_xywh(columns.numbers, "cxcywh" if yolo else labels.layout)[rows] * frame
        if np.allclose(boxes, data.objects.xywh, 1e-9, 1e-9) and not (yolo and columns.score is not None):
            return Origin(fixed, replace(labels, choices=[columns]), classes, rows)
    return None

"""Changing the lines of YOLO label files, and keeping the others as they are."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from reviewer.core.cached import cached_method
from reviewer.core.shapes.shape import Shape
from reviewer.formats.io.files import read_text
from reviewer.formats.writers.common import digits, end_last_line
from reviewer.formats.writers.revision import Edit, Revision
from reviewer.formats.writers.shapes import kinds
from reviewer.formats.writers.source import FilePerImage, SourceLabels
from reviewer.formats.writers.yolo_rows import beyond, cells_of, has_empty_row, is_mixed, repaired, widths_of
from reviewer.formats.writers.yolo_shapes import ImageRows, PoseShape

_SKIPPED = (
    "Ultralytics skips an image whose labels mix boxes and polygons, or have a number beyond 0 to 1 or a "
    "class alone. Copied with such a fault, as "
    "{count:it has no corrections: # file|they have no corrections: # files}."
)


class YoloEditor:
    def __init__(self, revision: Revision, source: SourceLabels) -> None:
        self._data, self._source, self._drops_shapes = revision.data, source, revision.drops_shapes
        self._file_names = names = FilePerImage(revision, source.labels, ".txt")
        self.files: dict[str, list[str]] = {names.of_stem(stem): [] for stem in names.new_stems.values()}
        for name in names.existing.values():
            self.files[name] = read_text(names.folder / name).splitlines(keepends=True)
        self.names = dict(source.classes.truth.declared)
        self.counts: Counter[str] = Counter()  # by the template of a note
        self._touched: set[str] = set()
        self._crlf = {name for name, lines in self.files.items() if lines and lines[0].endswith("\r\n")}

        objects = revision.original.objects
        self._polygons = "polygons" in source.labels.columns.words
        self._rotated, self._has_outlines = bool(kinds.rotated(objects).any()), kinds.outlined(objects).any()
        self._all_outlined = bool((kinds.masked(objects) | kinds.rotated(objects)).all())
        # How many numbers follow the box: its keypoints, or a tool's own.
        some_lines = next((lines for lines in self.files.values() if widths_of(lines)), [])
        self._after_box = 0 if self._polygons else max(widths_of(some_lines), default=4) - 4
        count = int(kinds.keypoint_counts(objects).max(initial=0))
        self.pose = PoseShape(count, self._after_box // count) if count else None

    def apply(self, edit: Edit, at: int) -> None:
        lines = self._lines_of(edit.image)
        label, *cells = cells_of(lines[at])
        if edit.removed or edit.ignored:
            cells = []
        elif edit.xywh is not None:
            cells = self._cells(edit, edit.xywh, cells)
        label = label if edit.name is None else self._number_of(edit.name)
        lines[at] = " ".join([label, *cells]) + "\n" if cells else ""

    def add(self, edit: Edit) -> None:
        lines = self._lines_of(edit.image)
        if edit.name is not None and edit.xywh is not None and (cells := self._cells(edit, edit.xywh, [])):
            end_last_line(lines, "\n")
            lines.append(" ".join([self._number_of(edit.name), *cells]) + "\n")

    def repair(self) -> None:
        """Mends the changed files that Ultralytics would skip, and counts the others."""
        labels = self._source.labels
        overhanging = labels.image[beyond(labels.columns.numbers)].tolist()
        faulty = {self._file_names.of_stem(labels.images[image]) for image in overhanging}
        mixed = {name for name, lines in self.files.items() if self._polygons and is_mixed(lines)}
        faulty |= mixed | {name for name, lines in self.files.items() if has_empty_row(lines)}
        for name in faulty & self._touched:
            if name in mixed:
                self.counts[kinds.RECTANGLES] += sum(len(cells_of(line)) == 5 for line in self.files[name])
            self.files[name] = repaired(self.files[name], self._polygons)
        self.counts[_SKIPPED] = len(faulty - self._touched)

    def texts(self) -> dict[str, str]:
        """In a changed file that has Windows' line ends, new lines get them too."""
        texts = {name: "".join(lines) for name, lines in self.files.items()}
        return texts | {name: re.sub(r"\r?\n", "\r\n", texts[name]) for name in self._touched & self._crlf}

    def _cells(self, edit: Edit, xywh: list[float], old: Sequence[str]) -> list[str]:
        """What follows the class, in place of the `old` cells. Empty for an object outside the picture."""
        make, shape = ImageRows(self._data, edit.image, self.counts, turn=False), edit.shape or Shape()
        is_outlined = bool(shape.corners or shape.has_mask)
        wants_outline = len(old) > 4 if old else self._all_outlined
        if self._polygons and not self._drops_shapes and (is_outlined or wants_outline):
            self.counts[kinds.RECTANGLES] += bool(not is_outlined and self._has_outlines)
            return [*map(digits, make.outline(shape, xywh, self._rotated) or ())]
        if (box := make.boxes(np.array([xywh]))[0]) is None:
            return []
        rest = [] if self._polygons else list(old[4:]) or ["0"] * self._after_box
        before = edit.old_shape.keypoints if edit.old_shape else ()
        if self.pose and not (before and before == shape.keypoints):
            size = self.pose.size
            for nth, numbers in enumerate(make.keypoints(shape.keypoints, self.pose)):
                if not before or before[nth : nth + 1] != shape.keypoints[nth : nth + 1]:
                    rest[nth * size : (nth + 1) * size] = map(digits, numbers)
        return [*(old[:4] if xywh == edit.old_xywh and not self._polygons else map(digits, box)), *rest]

    def _lines_of(self, image: int) -> list[str]:
        self._touched.add(name := self._file_names.of_image(image))
        return self.files.setdefault(name, [])

    @cached_method
    def _number_of(self, name: str) -> str:
        classes = self._source.classes
        if name in classes.written:
            return classes.written[name]
        if classes.truth.bare and name.isdecimal():
            self.names[int(name)] = name
            return str(int(name))
        return str(classes.declare(name, self.names))

"""The files that a dataset's truth was loaded from, for a writer that edits their records.

They are read again, and are used only if each object's record still holds that object's box.
"""

from dataclasses import dataclass, replace

import numpy as np

from reviewer.core.cached import cached_property
from reviewer.core.notes import InputError
from reviewer.core.progress import no_progress
from reviewer.core.provenance import Provenance
from reviewer.formats.image_names import tidy, without_suffix
from reviewer.formats.io.files import suffix_of, walk
from reviewer.formats.labels import Labels
from reviewer.formats.pairing.frames import as_xywh
from reviewer.formats.pairing.truth_classes import TruthClasses
from reviewer.formats.read import read_side
from reviewer.formats.side_files.classes import read_class_map, read_names
from reviewer.formats.spec import Spec
from reviewer.formats.writers.common import file_stems
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.source_classes import SourceClasses


@dataclass(frozen=True)
class SourceLabels:
    labels: Labels
    classes: SourceClasses
    records: Provenance  # of the original's objects


def unchanged_source(revision: Revision) -> SourceLabels | None:
    """None if the files have changed, or do not hold the boxes in a form that can be edited."""
    data, source, records = revision.original, revision.original.source, revision.original.objects.provenance
    if source is None or records is None:
        return None
    try:
        labels = read_side(source, Spec.parse(source.gt_format, True), no_progress)
        given = source.names or (None if labels.names else source.pred_names)
        names = read_names(given) if given else labels.names or {}
        classes = TruthClasses(labels, names, read_class_map(source.class_map) if source.class_map else {})
    except InputError:
        return None
    yolo = data.load_info.gt_family == "yolo"
    if yolo and (np.any(labels.difficult) or any(" " in each.text for each in labels.classes)):
        return None  # a row with further words cannot be edited cell by cell
    is_kept = np.array([classes.final(name) is not None for name in classes.names], bool)
    left_out = set(data.load_info.without_pictures)
    is_evaluated = np.array([tidy(name) not in left_out for name in labels.images], bool)
    rows = np.flatnonzero(is_kept[labels.label] & is_evaluated[labels.image])
    if not _same_records(labels.provenance.take(rows), records):
        return None
    frame = np.tile(np.nan_to_num(data.images.sizes, nan=1), 2)[data.objects.image] if yolo else 1
    # Where rows can be read in several ways, the one that gives the loaded boxes is the one in use.
    # Only the format's own layout counts, since that is how a trainer reads them and an editor writes them.
    for columns in labels.choices:
        boxes = as_xywh(columns.numbers, "cxcywh" if yolo else columns.layout or "xywh")[rows] * frame
        if np.allclose(boxes, data.objects.xywh, 1e-9, 1e-9) and not (yolo and columns.score is not None):
            own = SourceClasses(data, classes, labels.classes, labels.label[rows])
            return SourceLabels(replace(labels, choices=[columns]), own, records)
    return None


def _same_records(a: Provenance, b: Provenance) -> bool:
    codes = {each.file: code for code, each in enumerate([*a.lists, *b.lists])}
    in_a, in_b = (np.array([codes[each.file] for each in p.lists])[p.list_column()] for p in (a, b))
    return np.array_equal(in_a, in_b) and np.array_equal(a.position_column(), b.position_column())


class FilePerImage:
    """The names of the label files below `folder`, for a source that has one for each image."""

    def __init__(self, revision: Revision, labels: Labels, suffix: str) -> None:
        self.folder = labels.path if labels.path.is_dir() else labels.path.parent
        there = {name.rpartition(".")[0]: name for name in walk(self.folder) if suffix_of(name) == suffix}
        self.existing = {stem: there[stem] for stem in labels.images if stem in there}  # by stem
        self._data, self._suffix = revision.data, suffix
        self._source_stems = {tidy(stem): stem for stem in labels.images}

    @cached_property
    def new_stems(self) -> dict[int, str]:
        return file_stems(self._data)

    def of_stem(self, stem: str) -> str:
        return self.existing.get(stem, stem + self._suffix)

    def of_image(self, image: int) -> str:
        name, stems = self._data.images.names[image], self._source_stems
        return self.of_stem(stems.get(name) or stems.get(without_suffix(name)) or self.new_stems[image])

"""A split as it is to be written: which of its images, and under which names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Ints
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset, Images, Objects
from reviewer.core.notes import Note
from reviewer.core.source import LoadInfo
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.formats.writers.export import NOT_EDITED
from reviewer.formats.writers.revision import Revision
from reviewer.formats.writers.source import SourceLabels, unchanged_source


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # of its folder or list, such as `train`
    revision: Revision  # of the whole split
    images: Ints  # the rows to write, in order. The next three have an entry for each
    stems: Sequence[str]  # its path below the split's folder, without a suffix
    suffixes: Sequence[str]  # of its picture, or "" where that is not known
    pictures: Sequence[Path]  # empty where only the labels are written
    moved: Collection[int] = ()  # the images whose labels were scaled or turned to fit their picture

    @cached_property
    def file_names(self) -> list[str]:
        return [stem + suffix for stem, suffix in zip(self.stems, self.suffixes, strict=True)]

    @cached_property
    def rows(self) -> Ints:
        """Of the objects on `images`."""
        return np.flatnonzero(np.isin(self.revision.data.objects.image, self.images))


def joined(parts: Sequence[Part], classes: Iterable[str]) -> Revision:
    """What is to be written of all parts, one after another, as one dataset with these classes."""
    places = {name: place for place, name in enumerate(classes)}
    datasets = [part.revision.data for part in parts]
    images = Images(
        [name for part in parts for name in part.file_names],
        [None] * sum(len(part.images) for part in parts),
        np.concatenate([part.revision.data.images.sizes[part.images] for part in parts]),
        np.concatenate([part.revision.data.images.relative[part.images] for part in parts]),
    )

    def objects(of_parts: Sequence[Dataset]) -> Objects:
        tables, first = [], 0
        for part, data in zip(parts, of_parts, strict=True):
            kept = data.objects.take(np.isin(data.objects.image, part.images))
            label = np.array([places.get(name, -1) for name in data.classes], np.intp)[kept.label]
            tables.append(replace(kept, image=first + np.searchsorted(part.images, kept.image), label=label))
            first += len(part.images)
        return reduce(Objects.concat, tables)

    skeletons = {name: each for data in reversed(datasets) for name, each in data.skeletons.items()}
    data = replace(
        datasets[0],
        images=images,
        classes=list(places),
        objects=objects(datasets),
        load_info=LoadInfo(),
        skeletons=skeletons,
        federated=None,
    )
    original = replace(data, objects=objects([part.revision.original for part in parts]))
    return Revision(original, data, np.full(len(data.objects), -1))


def own_sources(parts: Sequence[Part], kind: str) -> tuple[list[SourceLabels], list[Note]]:
    """Each part's files, if all are in this format and can be edited. Otherwise none, and perhaps a note."""
    infos = [part.revision.original.load_info for part in parts]
    if any(info.gt_family != kind or info.boxes_only for info in infos):
        return [], []
    sources = [source for part in parts if (source := unchanged_source(part.revision))]
    if any(source.labels.spec.get("classes") for source in sources):  # all classes were read as one
        return [], []
    if len(sources) == len(parts):
        return sources, []
    return [], [Note("not-edited", NOT_EDITED, format=LABEL_FORMATS[kind])]


def renamed_classes(source: SourceLabels) -> dict[str, str | None]:
    """By a class as the files write it, its other name in the export, or None if it is dropped."""
    truth = source.classes.truth
    finals = zip(source.labels.classes, map(truth.final, truth.names), strict=True)
    return {each.text: final for each, final in finals if final != each.text}

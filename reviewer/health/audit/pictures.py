"""The half of an audit that needs the pixels: poor pictures, and duplicates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.core.arrays import Floats, offsets, owners
from reviewer.core.progress import Progress, no_progress, reported
from reviewer.core.splits import Splits
from reviewer.health.audit.classes import ClassCounts
from reviewer.health.audit.frames import Framed
from reviewer.health.audit.problems import Problem
from reviewer.health.audit.twin_labels import Labelled, label_difference
from reviewer.health.audit.twins import Twin, TwinGroup
from reviewer.health.pictures.duplicates import find_duplicates
from reviewer.health.pictures.measures import measure_pictures


@dataclass(frozen=True, eq=False)
class PictureAudit:
    problems: Sequence[Problem]  # none where there is no picture to check
    duplicates: Sequence[TwinGroup]  # those across splits first, and then those labelled differently
    faults: Mapping[tuple[int, int], str]  # by split and image, why a picture cannot be read
    figures: Mapping[str, Floats]  # such as brightness, for the images of the distinct splits in turn


def audit_pictures(
    splits: Splits, framed: Sequence[Framed], classes: ClassCounts, progress: Progress = no_progress
) -> PictureAudit:
    positions = splits.distinct
    tables = [splits[position].data.images for position in positions]
    bounds = offsets(np.array([len(images) for images in tables]))
    nth = owners(bounds)
    # The split and the image of each row of the measures.
    places = list(
        zip(np.array(positions)[nth].tolist(), (np.arange(len(nth)) - bounds[nth]).tolist(), strict=True)
    )
    paths = [path for images in tables for path in images.paths]
    measures = measure_pictures(paths, progress)
    problems = [
        Problem.where(
            kind, splits, dict(zip(positions, np.split(getattr(measures, kind), bounds[1:-1]), strict=True))
        )
        for kind in ("unreadable", "dark", "blown_out", "blurred")
        if any(paths)
    ]

    def labelled(row: int) -> Labelled:
        split, image = places[row]
        objects = splits[split].data.objects_by_image.rows(image)
        return Labelled(classes.labels[split][objects], framed[split].fractions(image))

    groups = []
    found = find_duplicates(measures, [name for images in tables for name in images.names], progress)
    for group in reported(found, "Comparing the labels of duplicates", progress):
        first, members = labelled(group.rows[0]), [Twin(*places[group.rows[0]])]
        for row, mirrored, transform in list(zip(group.rows, group.mirrored, group.transforms, strict=True))[
            1:
        ]:
            difference = label_difference(first, labelled(row), transform, classes.names)
            members.append(Twin(*places[row], mirrored, difference))
        groups.append(TwinGroup(members, group.why))
    groups.sort(key=lambda group: (not group.across_splits, not group.labelled_differently))
    faults = {place: fault for place, fault in zip(places, measures.problems, strict=True) if fault}
    figures = {name: getattr(measures, name) for name in ("brightness", "contrast", "sharpness")}
    return PictureAudit(problems, groups, faults, figures)

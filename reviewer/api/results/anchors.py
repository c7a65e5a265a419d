"""Which objects a set of anchors can learn."""

from pathlib import Path

import msgspec
import numpy as np

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.custom import set_file
from reviewer.anchors.sets import AnchorSet
from reviewer.anchors.suggest import suggest
from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.core.files import write_file
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.core.source import StrPath
from reviewer.core.wording import sentence
from reviewer.metrics.choices import MAX_IOU, MIN_IOU, check_count, check_number
from reviewer.metrics.point import OperatingPoint
from reviewer.reports import anchors as tables
from reviewer.reports.columns import ResultTable, Table, from_records, public, records
from reviewer.reports.csv_files import write_table
from reviewer.reports.figures import exact
from reviewer.reports.summary import Summary, nms_notes, note_records


class AnchorsResult(Result):
    """An anchor is positive from `iou`. With a `point`, the tables also give the model's recall there."""

    def __init__(
        self,
        project: Project,
        coverage: Coverage,
        iou: float,
        point: OperatingPoint | None = None,
        suggested: Coverage | None = None,
    ) -> None:
        remarks = tables.suggestion_notes(suggested) if suggested else []
        super().__init__(
            project, [*coverage.data.notes, *coverage.notes, *remarks, *nms_notes(project.models[0])]
        )
        self._coverage, self._suggested, self.iou, self.point = coverage, suggested, iou, point
        self.anchors: AnchorSet = coverage.anchors
        self.suggested: AnchorSet | None = suggested.anchors if suggested else None

    @classmethod
    def of(
        cls,
        project: Project,
        anchors: AnchorSet,
        iou: float | None,
        image_size: tuple[float, float] | None,
        shapes: int | None,
        progress: Progress,
    ) -> "AnchorsResult":
        """`iou` is by default the set's own, and `shapes` is 0 for no suggestion."""
        model, iou = project.models[0], anchors.iou if iou is None else iou
        check_number("iou", iou, MIN_IOU, MAX_IOU)
        check_count("shapes", shapes or 0)
        has_predictions = model.data.source.pred if model.data.source else len(model.data.predictions)
        coverage = Coverage(model.scope, anchors, image_size, progress)
        suggested = None if shapes == 0 else suggest(coverage, iou, shapes, progress)
        return cls(project, coverage, iou, project.point() if has_predictions else None, suggested)

    def __str__(self) -> str:
        return sentence(
            "{name}: about {count:# anchor|# anchors} an image, positive from IoU {iou}",
            name=self.anchors.name,
            count=_anchors_per_image(self._coverage),
            iou=exact(self.iou),
        )

    @property
    def classes(self) -> ResultTable:
        return public(self._groups("classes"))

    @property
    def sizes(self) -> ResultTable:
        return public(self._groups("sizes"))

    @property
    def best_iou(self) -> ResultTable:
        return public(self._groups("best_iou"))

    @property
    def objects(self) -> ResultTable:
        return public(tables.object_table(self._coverage, self.iou))

    def save(self, path: StrPath) -> None:
        """Writes the suggested set, which `anchors=` reads."""
        if self.suggested is None:
            raise InputError("nothing-to-save", "{@save} writes the suggestion, which {@shapes:0} turns off")
        write_file(Path(path), set_file(self.suggested), self.project.inputs)

    def write_targets(self, path: StrPath, progress: Progress = no_progress) -> None:
        """Writes each positive anchor's training target as CSV."""
        write_table(
            Path(path), tables.target_table(self._coverage, self.iou, progress), self.project.inputs, progress
        )

    def _groups(self, by: str, side: Coverage | None = None) -> Table:
        """Of the current set unless another is given. Only the current one has a recall."""
        side = side or self._coverage
        groups = tables.GROUPINGS[by](side)
        return tables.group_table(side, groups, self.iou, self.point if side is self._coverage else None)

    def _set_figures(self, side: Coverage) -> Summary:
        groups = {by: records(self._groups(by, side)) for by in tables.GROUPINGS}
        overall = {key: value for key, value in groups["overall"][0].items() if key != "name"}
        head = {"anchors": msgspec.to_builtins(side.anchors), "anchors_per_image": _anchors_per_image(side)}
        return head | groups | {"overall": overall}

    def _figures(self) -> Summary:
        return {
            "iou": self.iou,
            "recall_at": self.point and {"iou": self.point.iou, "conf": self.point.conf},
            **self._set_figures(self._coverage),
            "suggested": self._suggested and self._set_figures(self._suggested),
            "notes": note_records(self.notes),
        }

    def _main_table(self) -> ResultTable:
        return self.classes

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        sides = {"current": self._coverage} | ({"suggested": self._suggested} if self._suggested else {})
        groups = [
            {"anchors": name, "threshold": self.iou, "by": by} | row | {"recall": row.get("recall")}
            for name, side in sides.items()
            for by in tables.GROUPINGS
            for row in records(self._groups(by, side))
        ]
        shapes = [
            {"anchors": name, "stride": level.stride, "width": width, "height": height}
            for name, side in sides.items()
            for level, sizes in zip(side.anchors.levels, side.anchors.shapes, strict=True)
            for width, height in sizes
        ]
        return {
            "anchor_coverage.csv": from_records(groups),
            "anchor_objects.csv": tables.object_table(self._coverage, self.iou),
            "anchor_shapes.csv": from_records(shapes),
        }


def _anchors_per_image(coverage: Coverage) -> int:
    return round(float(coverage.grid.counts[np.unique(coverage.image)].mean()))

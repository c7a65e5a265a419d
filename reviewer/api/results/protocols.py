"""The same boxes at the same operating point, under each protocol that applies to them."""

from reviewer.api.project import Project
from reviewer.api.results.base import Result
from reviewer.core.progress import Progress, no_progress
from reviewer.metrics.point import OperatingPoint
from reviewer.metrics.protocols import PROTOCOLS
from reviewer.reports.columns import ResultTable, Table, from_records, public
from reviewer.reports.protocols import protocols_lead, shape_explanations
from reviewer.reports.summary import STANDARD_MAPS, Summary, headline, input_notes, nms_figures, note_records


class ProtocolsResult(Result):
    """`explanations` are notes on what else sets tools apart, where there are shapes."""

    def __init__(
        self, project: Project, model: int, point: OperatingPoint, progress: Progress = no_progress
    ) -> None:
        self._point, own = point, project.models[model]
        super().__init__(project, input_notes(own))
        self._nms = nms_figures(own)
        self._rows: list[Summary] = []
        for name, protocol in PROTOCOLS.items():
            if protocol.applies_to(point.data):
                progress(f"Matching as {protocol.title} does", len(self._rows), len(PROTOCOLS))
                other = own if protocol is own.protocol else own.but(protocol=name)
                figures = headline(other, other.at(point.iou, point.conf))
                shown = {key: figures[key] for key in ("map", *STANDARD_MAPS, "tp", "fp", "fn")}
                self._rows.append({"protocol": name, **shown, "rules": protocol.description})
        self.explanations = shape_explanations(own, {row["protocol"]: row["map50_95"] for row in self._rows})

    def __str__(self) -> str:
        return protocols_lead(self._point)

    @property
    def protocols(self) -> ResultTable:
        return public(from_records(self._rows))

    def _figures(self) -> Summary:
        return {
            "iou": self._point.iou,
            "geometry": self._point.scope.geometry.name,
            **self._nms,
            "protocols": self._rows,
            "explanations": note_records(self.explanations),
        }

    def _main_table(self) -> ResultTable:
        return self.protocols

    def _csv_tables(self, progress: Progress) -> dict[str, Table]:
        return {"protocols.csv": from_records(self._rows)}

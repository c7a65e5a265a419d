"""Findings as a table, and as the HTML report shows them."""

from collections.abc import Sequence
from typing import Any

from reviewer.core.progress import Progress
from reviewer.core.wording import as_flag
from reviewer.health.findings.finding import Finding
from reviewer.metrics.box_refs import as_selection
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import Table, from_records
from reviewer.reports.worst_errors import crops_of

_COLUMNS = ("kind", "message", "count", "gain", "advice", "slicing", "slice")
_CROP_SIDE = 200


def findings_table(findings: Sequence[Finding]) -> Table:
    rows = [{"slicing": "", "slice": ""} | each.to_dict(as_flag) for each in findings]
    return from_records(rows, _COLUMNS)


def illustrated(
    findings: Sequence[Finding], point: OperatingPoint, progress: Progress
) -> list[dict[str, Any]]:
    """Each one's words, and the crops of its examples that have a picture."""
    shown = []
    for each in findings:
        crops = crops_of(point, as_selection(each.examples), _CROP_SIDE, progress)
        more = {"gain": each.gain_text, "heading": each.heading}
        shown.append(each.to_dict(as_flag) | more | {"crops": [crop for crop in crops if crop["jpeg"]]})
    return shown

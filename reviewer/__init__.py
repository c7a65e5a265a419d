"""Detection Reviewer: see which boxes an object detector gets right, wrong and misses.

>>> result = reviewer.evaluate("truth.json", "predictions.json", iou=0.5, conf=0.25)
>>> result.recall, result.classes
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewer.anchors.rule import assign_anchors as assign_anchors
    from reviewer.api.commands import anchor_coverage as anchor_coverage
    from reviewer.api.commands import audit as audit
    from reviewer.api.commands import compare as compare
    from reviewer.api.commands import evaluate as evaluate
    from reviewer.api.commands import predict as predict
    from reviewer.api.commands import protocols as protocols
    from reviewer.api.commands import rank as rank
    from reviewer.api.commands import thresholds as thresholds
    from reviewer.api.export_command import export as export
    from reviewer.api.opening import load as load
    from reviewer.api.opening import open_project as open_project
    from reviewer.api.project import Project as Project
    from reviewer.api.results.anchors import AnchorsResult as AnchorsResult
    from reviewer.api.results.audit import AuditResult as AuditResult
    from reviewer.api.results.comparison import ComparisonResult as ComparisonResult
    from reviewer.api.results.evaluation import EvaluationResult as EvaluationResult
    from reviewer.api.results.export import ExportResult as ExportResult
    from reviewer.api.results.predictions import PredictionsResult as PredictionsResult
    from reviewer.api.results.protocols import ProtocolsResult as ProtocolsResult
    from reviewer.api.results.ranking import RankResult as RankResult
    from reviewer.api.results.thresholds import ThresholdsResult as ThresholdsResult
    from reviewer.api.review.session import ReviewSession as ReviewSession
    from reviewer.core.dataset import Dataset as Dataset
    from reviewer.core.notes import InputError as InputError
    from reviewer.core.notes import Note as Note
    from reviewer.formats.memory import from_arrays as from_arrays
    from reviewer.metrics.evaluation import Evaluation as Evaluation
    from reviewer.metrics.outcomes import Outcome as Outcome
    from reviewer.metrics.point import OperatingPoint as OperatingPoint
    from reviewer.ui.launch import show as show

# The public names, by their module. Each is imported on first use, so that a command starts quickly.
_NAMES = {
    "anchors.rule": ["assign_anchors"],
    "api.commands": [
        "anchor_coverage",
        "audit",
        "compare",
        "evaluate",
        "predict",
        "protocols",
        "rank",
        "thresholds",
    ],
    "api.export_command": ["export"],
    "api.opening": ["load", "open_project"],
    "api.project": ["Project"],
    "api.results.anchors": ["AnchorsResult"],
    "api.results.audit": ["AuditResult"],
    "api.results.comparison": ["ComparisonResult"],
    "api.results.evaluation": ["EvaluationResult"],
    "api.results.export": ["ExportResult"],
    "api.results.predictions": ["PredictionsResult"],
    "api.results.protocols": ["ProtocolsResult"],
    "api.results.ranking": ["RankResult"],
    "api.results.thresholds": ["ThresholdsResult"],
    "api.review.session": ["ReviewSession"],
    "core.dataset": ["Dataset"],
    "core.notes": ["InputError", "Note"],
    "formats.memory": ["from_arrays"],
    "metrics.evaluation": ["Evaluation"],
    "metrics.outcomes": ["Outcome"],
    "metrics.point": ["OperatingPoint"],
    "ui.launch": ["show"],
}

if not TYPE_CHECKING:  # or any name at all would pass for an attribute
    __all__ = sorted(name for names in _NAMES.values() for name in names)

    def __getattr__(name):
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__

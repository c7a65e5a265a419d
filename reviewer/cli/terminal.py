"""Results as text for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from reviewer.cli.grid import grid_lines
from reviewer.cli.steps import printable
from reviewer.core.wording import as_flag
from reviewer.metrics.choices import EQUAL_TITLES, GEOMETRIES
from reviewer.reports.columns import ResultTable, public
from reviewer.reports.comparison import CHANGE_TITLES, FOUND_BY
from reviewer.reports.figures import (
    FIGURES,
    confidence_text,
    decimal,
    distinct_figures,
    exact,
    figure,
    percent,
    words,
)
from reviewer.reports.labels_used import labels_sentence
from reviewer.reports.summary import (
    SIDE_BY_SIDE,
    STANDARD_MAPS,
    Summary,
    matched_text,
    similarity_text,
    sizes_text,
)
from reviewer.reports.tables import COUNT_COLUMNS, RATES, classes_in_use
from reviewer.reports.thresholds import rate_text, threshold_remark

if TYPE_CHECKING:
    from reviewer.api.results.anchors import AnchorsResult
    from reviewer.api.results.comparison import ComparisonResult
    from reviewer.api.results.evaluation import EvaluationResult
    from reviewer.api.results.protocols import ProtocolsResult
    from reviewer.api.results.ranking import RankResult
    from reviewer.api.results.thresholds import ThresholdsResult
    from reviewer.health.findings.finding import Finding

_TEXT_COLUMNS = {"By mAP", "Goal", "Remark", "Rules", "Slice", "Verdict", "Keypoint"}  # besides the first


def say(text: str = "") -> None:
    print(printable(text))


def print_grid(titles: Sequence[str], rows: Iterable[Sequence[str]], footer: Sequence[str] = ()) -> None:
    print("", *grid_lines(titles, [*rows, footer] if footer else rows, _TEXT_COLUMNS), "", sep="\n")


def print_records(
    rows: Iterable[Summary], keys: Sequence[str], footer: Summary | None = None, first_title: str = ""
) -> None:
    def cells(row: Summary) -> list[str]:
        return [figure(key).write(row[key]) for key in keys]

    titles = [first_title or figure(keys[0]).title, *(figure(key).title for key in keys[1:])]
    print_grid(titles, map(cells, rows), cells(footer) if footer else ())


def print_table(table: ResultTable) -> None:
    print_records(table.rows(), list(table))


def _listed(figures: Mapping[str, float | None], write: Callable[[float | None], str] = decimal) -> str:
    return "  ".join(f"{words(name)} {write(value)}" for name, value in figures.items())


def print_evaluation(result: "EvaluationResult") -> None:
    evaluation, point, figures = result.evaluation, result.point, result.to_dict()
    say(sizes_text(evaluation))
    conf = confidence_text(point.conf)
    least = f"{similarity_text(evaluation)} {exact(point.iou)}"
    say(f"Protocol {evaluation.protocol.name}, {least}, confidence {conf}")
    total = figures | {"name": "all", "objects": point.tp + point.fn}
    total |= {name[1:]: figures[name] for name in ("map", *STANDARD_MAPS)}
    rows = [figures["classes"][label] for label in classes_in_use(evaluation)]
    keys = ("name", *COUNT_COLUMNS, "ap", "ap50", "ap75", "ap50_95")
    print_records(rows, distinct_figures(keys, point.iou), total)
    say(f"Miss rate {percent(result.miss_rate)}, false-alarm rate {percent(result.false_alarm_rate)}")
    say(f"FP        {_listed(result.errors['fp'], str)}")
    say(f"FN        {_listed(result.errors['fn'], str)}")
    say(f"mAP cost  {_listed(result.errors['map_cost'])}")
    for name in ("coco", "lvis"):
        official = list(figures.get(name, {}).items())
        half = 5 if len(official) == 10 else 6  # precisions on one line, and recalls on the next
        for start in range(0, len(official), half):
            say(f"{name.upper() if not start else '':10}{_listed(dict(official[start : start + half]))}")
    _print_shapes(result)
    if "reviewed" in figures:
        _print_reviewed(figures)
    else:
        say(labels_sentence(point.data))
    if result.project.setup.slice_by or result.project.setup.sizes:
        print_table(result.slices)


def print_findings(findings: "Sequence[Finding]") -> None:
    from reviewer.health.findings.finding import GAIN_SCALE

    def paragraph(text: str, first: str = "", indent: str = "") -> None:
        """In a file or a pipe, each sentence stays on one line."""
        width = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
        say(textwrap.fill(printable(text), width, initial_indent=first, subsequent_indent=indent))

    say("\nFindings" if findings else "\nThere are no findings.")
    for place, each in enumerate(findings, 1):
        if each.heading:
            say(f"\n{each.heading}")
        paragraph(each.sentence.worded(as_flag), f"{place}. ", "   ")
        gain = f"Gain: {each.gain_text}. " if each.gain_text else ""
        if details := gain + each.worded_advice(as_flag):
            paragraph(details, "   ", "   ")
    if any(each.gain_text for each in findings):
        paragraph(GAIN_SCALE)


def _print_shapes(result: "EvaluationResult") -> None:
    if len(result.geometries) > 1:
        remarks = {name: f"--geometry {name}" for name in GEOMETRIES} | {result.geometry: "matched above"}
        rows = [
            [GEOMETRIES[name], *map(decimal, maps.values()), remarks[name]]
            for name, maps in result.geometries.items()
        ]
        print_grid(["Geometry", "mAP50", "mAP50–95", "Remark"], rows)
    elif result.shape_report:
        say()
    if report := result.shape_report:
        for title, predictions in report.counts.values():
            say(f"{title}: {len(predictions):,}")
        say(report.lead)
        if result.shapes.rows():
            print_table(result.shapes)


def _print_reviewed(figures: Summary) -> None:
    reviewed = figures["reviewed"]
    rows = [
        [FIGURES[key].title, *(FIGURES[key].write(side[key]) for side in (figures, reviewed))]
        for key in SIDE_BY_SIDE
    ]
    print_grid(["Figure", "Original", "Reviewed"], rows)
    say(f"Verdicts  {_listed(reviewed['verdicts'], str)}")
    say(reviewed["caveat"])


def print_protocols(result: "ProtocolsResult") -> None:
    if result.explanations:
        say(str(result))
    print_records(result.protocols.rows(), distinct_figures(result.protocols, result.to_dict()["iou"]))
    for note in result.explanations:
        say(note.worded(as_flag))


def print_thresholds(result: "ThresholdsResult") -> None:
    def cells(row: Summary) -> list[str]:
        rates = [rate_text(row, name) for name in RATES]
        return [row["name"], f"{row['objects']:,}", exact(row["conf"]), *rates, threshold_remark(row)]

    figures = result.to_dict()
    say(str(result))
    titles = ["Class", "Objects", "Confidence", "Precision", "Recall", "F1", "Remark"]
    rows = [cells(row) for row in figures["classes"] if row["objects"]]
    print_grid(titles, rows, cells(figures["overall"] | {"name": "all at one confidence"}))
    similarity = similarity_text(result.project.models[0])
    say(f"{similarity[0].upper()}{similarity[1:]} {exact(figures['iou'])}. Brackets hold 95% intervals.")
    say(f"At the overall confidence, the calibration error is {decimal(result.calibration_error)}.")
    say(labels_sentence(result.project.models[0].data))


def print_ranking(result: "RankResult") -> None:
    ranking, keys = result.ranking, result.ranking.columns
    # A star is beyond many a console's code page.
    cells = [ranking.cells(i, star="") for i in range(len(ranking.rows))]
    print_grid([figure(key).title for key in keys], ([row[key] for key in keys] for row in cells))
    say("\n".join(filter(None, [ranking.on_map, ranking.on_goal, ranking.warning, ranking.legend])))
    say(labels_sentence(result.project.models[0].data))


def print_comparison(result: "ComparisonResult") -> None:
    say(str(result))
    for letter, side in (("A", result.a), ("B", result.b)):
        say(f"{letter}: {side.name}, at confidence {confidence_text(side.point.conf)}")
    if (equal_in := result.comparison.baseline.equal_in) != "confidence":
        say(f"These confidences are for {EQUAL_TITLES[equal_in]}")
    if matched := matched_text(result.a.evaluation):
        say(f"Matched as {matched}, at {result.a.evaluation.geometry.similarity} {exact(result.a.point.iou)}")
    print_table(public(result.comparison.distinct_deltas()))
    say(FOUND_BY.format(**result.objects))
    for kind, reasons in result.comparison.change_counts().items():
        say(f"{CHANGE_TITLES[kind].capitalize():18}{sum(reasons.values()):>7,}  {_listed(reasons, str)}")
    classes = [row for row in result.classes.rows() if row["objects"]]
    print_records(classes, ("name", "objects", "ap50_95_a", "ap50_95_b", "ap50_95_delta"))
    say(labels_sentence(result.a.point.data))


def print_anchors(result: "AnchorsResult") -> None:
    from reviewer.reports.anchors import shape_lines

    def grid(title: str, rows: list[Summary], keys: list[str], footer: Summary | None = None) -> None:
        print_records([row for row in rows if row["objects"]], ["name", *keys], footer, title)

    figures, point = result.to_dict(), result.point
    say(str(result))
    if point:
        similarity = similarity_text(result.project.models[0])
        say(f"Recall is at {similarity} {exact(point.iou)} and confidence {confidence_text(point.conf)}")
    keys = ["objects", "mean_best_iou", "matched", "no_anchor", "forced_only", "forced_share"]
    with_recall = [*keys, "recall"] if point else keys
    grid("Class", figures["classes"], with_recall, figures["overall"] | {"name": "all"})
    grid("Size at input", figures["sizes"], with_recall)
    grid("Best IoU", figures["best_iou"], [key for key in with_recall if key != "mean_best_iou"])
    if result.suggested:
        say("\n".join(["Suggested shapes, as width×height at the input:", *shape_lines(result.suggested)]))
        sides = {"current": figures, "suggested": figures["suggested"]}
        grid("Anchors", [side["overall"] | {"name": name} for name, side in sides.items()], keys)

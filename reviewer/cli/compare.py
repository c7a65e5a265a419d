"""Say whether model B is better than model A, with 95% intervals from a paired bootstrap."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.cli import options, steps
from reviewer.core.files import write_file
from reviewer.core.model_names import model_names
from reviewer.metrics.choices import EQUAL_TITLES
from reviewer.metrics.decisions.comparison import Baseline, Changes, deltas
from reviewer.reports.comparison import Compared


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gt", metavar="GT", type=Path, help=options.GT_HELP)
    parser.add_argument("a", metavar="PRED_A", type=Path, help="the predictions of the model that you have")
    parser.add_argument("b", metavar="PRED_B", type=Path, help="those of the model to compare with it")
    text = "what the models have in common; A at --conf sets the baseline (default: %(default)s)"
    parser.add_argument("--equal", choices=EQUAL_TITLES, default="confidence", help=text)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_resampling(parser)
    options.add_slices(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    a, b = steps.evaluations(arguments, arguments.a, arguments.b)
    baseline = Baseline(a.at(arguments.iou, steps.confidence(arguments, a)), arguments.equal)
    points = (baseline.point_of(a), baseline.point_of(b))
    cuts = steps.cuts(arguments, b.data)
    with steps.progress_line() as progress:
        differences = deltas((a, b), points, arguments.resamples, arguments.seed, progress)
    name_a, name_b = model_names([a.data, b.data])
    compared = Compared((a, b), (name_a, name_b), baseline, Changes(*points), differences)
    result = compared.summary()
    failures = steps.unmet(arguments, result | result["b"])
    if arguments.csv:
        steps.write_csv(arguments, (a, b), compared.files())
    if arguments.html:
        from reviewer.reports.html_report import html_report

        write_file(
            arguments.html, html_report(name_b, b, points[1], cuts, compared), steps.inputs(arguments, (a, b))
        )

    steps.tell_notes([*a.notes, *b.notes])
    if arguments.json:
        steps.print_json(result)
    else:
        from reviewer.reports import terminal

        terminal.print_comparison(compared)
    return steps.finish(failures)

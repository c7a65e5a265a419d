"""Print precision, recall, AP and the reasons for the errors. Needs no display."""

from argparse import ArgumentParser, Namespace

from reviewer.cli import options, steps
from reviewer.core.align import model_names
from reviewer.core.files import write_file
from reviewer.reports.csv_files import report_tables
from reviewer.reports.summary import summary


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    (evaluation,) = models = steps.evaluations(arguments, arguments.pred)
    point = evaluation.at(arguments.iou, steps.confidence(arguments, evaluation))
    cuts = steps.cuts(arguments, evaluation.data)
    figures = summary(evaluation, point)
    failures = steps.unmet(arguments, figures)
    if arguments.csv:
        steps.write_csv(arguments, models, report_tables(evaluation, point, figures, cuts))
    if arguments.html:
        from reviewer.reports.html_report import html_report

        page = html_report(model_names([point.data])[0], evaluation, point, cuts)
        write_file(arguments.html, page, steps.inputs(arguments, models))

    steps.tell_notes(evaluation.notes)
    if arguments.json:
        steps.print_json(figures)
    else:
        from reviewer.reports import terminal

        terminal.print_summary(evaluation, point, figures)
        if arguments.slice_by or arguments.sizes:
            terminal.print_slices(point, cuts)
    return steps.finish(failures)

"""Print precision, recall, AP and the reasons for the errors. Needs no display."""

from argparse import ArgumentParser, Namespace

from reviewer.cli import options, steps
from reviewer.core.files import write_file
from reviewer.core.model_names import model_names
from reviewer.core.notes import InputError
from reviewer.reports.summary import note_records, summary


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)
    options.add_review(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    """What an option needs is imported only when it is given, since a plain run is over in a moment."""
    if arguments.fixed_labels and not arguments.verdicts:
        raise InputError("uncoded", "--fixed-labels needs the --verdicts that say what to fix")
    if arguments.fixed_format and not arguments.fixed_labels:
        raise InputError("uncoded", "--fixed-format needs a folder, given with --fixed-labels")
    (evaluation,) = models = steps.evaluations(arguments, arguments.pred)
    point = evaluation.at(arguments.iou, steps.confidence(arguments, evaluation), explain=True)
    cuts = steps.cuts(arguments, evaluation.data)
    figures = summary(evaluation, point)
    verdicts, notes = None, []
    if arguments.verdicts:
        from reviewer.cli.verdicts import Verdicts

        verdicts = Verdicts(arguments, evaluation, point)
        figures["reviewed"] = verdicts.figures
    failures = steps.unmet(arguments, figures)
    if verdicts:
        verdicts.write_labels()
        notes = verdicts.notes
        figures["notes"] += note_records(notes)
    if arguments.csv:
        from reviewer.reports.csv_report import report_tables

        review = verdicts.review if verdicts else None
        steps.write_csv(arguments, models, report_tables(evaluation, point, figures, cuts, review))
    if arguments.html:
        from reviewer.reports.html_report import html_report

        page = html_report(model_names([point.data])[0], evaluation, point, cuts)
        write_file(arguments.html, page, steps.inputs(arguments, models))

    steps.tell_notes([*evaluation.notes, *notes])
    if arguments.json:
        steps.print_json(figures)
    else:
        from reviewer.reports import terminal

        terminal.print_summary(evaluation, point, figures)
        if verdicts:
            terminal.print_reviewed(figures)
        if arguments.slice_by or arguments.sizes:
            terminal.print_slices(point, cuts)
    return steps.finish(failures)

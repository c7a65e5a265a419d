"""Print precision, recall, AP and the reasons for the errors. Needs no display."""

from argparse import ArgumentParser, Namespace

from reviewer.cli import options, steps
from reviewer.core.align import model_names
from reviewer.core.files import write_file
from reviewer.core.notes import InputError
from reviewer.reports.csv_files import report_tables
from reviewer.reports.summary import reviewed_summary, summary
from reviewer.review.corrected import corrected


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)
    options.add_review(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    if arguments.fixed_labels and not arguments.verdicts:
        raise InputError("--fixed-labels needs the --verdicts that say what to fix")
    if arguments.fixed_format and not arguments.fixed_labels:
        raise InputError("--fixed-format needs a folder, given with --fixed-labels")
    (evaluation,) = models = steps.evaluations(arguments, arguments.pred)
    point = evaluation.at(arguments.iou, steps.confidence(arguments, evaluation))
    cuts = steps.cuts(arguments, evaluation.data)
    figures = summary(evaluation, point)
    review, notes = steps.review(arguments, evaluation.data) if arguments.verdicts else (None, [])
    if review:
        figures["reviewed"] = reviewed_summary(review, evaluation, point, arguments.conf)
    failures = steps.unmet(arguments, figures)
    if review and arguments.fixed_labels:
        from reviewer.review.export import write_labels

        with steps.progress_line() as progress:
            notes += write_labels(corrected(review), arguments.fixed_labels, arguments.fixed_format, progress)
    figures["notes"] += [{"code": note.code, "message": note.message} for note in notes]
    if arguments.csv:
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
        if review:
            terminal.print_reviewed(figures)
        if arguments.slice_by or arguments.sizes:
            terminal.print_slices(point, cuts)
    return steps.finish(failures)

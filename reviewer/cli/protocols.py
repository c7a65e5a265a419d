"""Show the same files under each protocol that applies, to see why two tools report different mAPs."""

from argparse import ArgumentParser, Namespace

from reviewer.cli import options, steps
from reviewer.reports.columns import records
from reviewer.reports.summary import protocol_table


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_output(parser, gate=False)


def run(arguments: Namespace) -> int:
    (evaluation,) = models = steps.evaluations(arguments, arguments.pred)
    table = protocol_table(evaluation, evaluation.at(arguments.iou, steps.confidence(arguments, evaluation)))
    if arguments.csv:
        steps.write_csv(arguments, models, {"protocols.csv": table})
    steps.tell_notes(evaluation.data.notes)
    if arguments.json:
        steps.print_json({"iou": arguments.iou, "protocols": records(table)})
    else:
        from reviewer.reports import terminal

        terminal.print_records(records(table), list(table))
    return 0

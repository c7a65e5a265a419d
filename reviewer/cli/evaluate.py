"""Print precision, recall, AP and the reasons for the errors. Needs no display."""

from argparse import ArgumentParser, Namespace

from reviewer.api.commands import evaluate
from reviewer.cli import options, steps


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT PRED [options]"
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)
    text = "keep the images with such a box, as in class=cat, outcome=FN, tag=glare or size=small; repeatable"
    selection = parser.add_argument_group("selection")
    selection.add_argument("--where", metavar="KEY=VALUE", action="append", default=[], help=text)
    options.add_review(parser)
    options.add_resampling(parser)
    options.add_output(parser, html=True)
    text = (
        "say why the model is weak, in a ranked list; this reads the other splits and measures the pictures"
    )
    parser.add_argument_group("findings").add_argument("--findings", action="store_true", help=text)


def run(arguments: Namespace) -> int:
    result = steps.call(evaluate, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_evaluation, print_findings

        print_evaluation(result)
        if arguments.findings:
            print_findings(result.findings)
    return steps.exit_status(result)

"""Say whether model B is better than model A, with 95% intervals from a paired bootstrap."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.commands import compare
from reviewer.cli import options, steps
from reviewer.metrics.choices import EQUAL_TITLES


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT PRED_A PRED_B [options]"
    parser.add_argument("gt", metavar="GT", type=Path, help=options.GT_HELP)
    parser.add_argument(
        "pred_a", metavar="PRED_A", type=Path, help="the predictions of the model that you have"
    )
    parser.add_argument("pred_b", metavar="PRED_B", type=Path, help="the predictions of the new model")
    text = "compare both models at A's value of this figure at --conf (default: %(default)s)"
    parser.add_argument("--equal", choices=EQUAL_TITLES, default="confidence", help=text)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_verdicts(parser)
    options.add_resampling(parser)
    options.add_slices(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    result = steps.call(compare, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_comparison

        print_comparison(result)
    return steps.exit_status(result)

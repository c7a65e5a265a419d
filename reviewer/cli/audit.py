"""Check every split of a dataset: its classes, duplicates and leaks, poor pictures and faulty boxes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.commands import audit
from reviewer.cli import options, steps
from reviewer.core.setup import DEFAULT_TRAIN_SIZE


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s DATASET [PRED] [options]"
    parser.add_argument("gt", metavar="DATASET", type=Path, help="its labels: all of them, or any one split")
    text = "predictions or a model, for the figures with and without the leaked images"
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="?", help=text)
    text = "the longer side that pictures are resized to in training (default: %(default)s)"
    parser.add_argument("--train-size", metavar="N", type=int, default=DEFAULT_TRAIN_SIZE, help=text)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_output(parser, html=True, gate_examples="'leaked==0' or 'problems.unreadable==0'")


def run(arguments: Namespace) -> int:
    result = steps.call(audit, arguments)
    if not arguments.json:
        from reviewer.cli.audit_terminal import print_audit

        print_audit(result)
    return steps.exit_status(result)

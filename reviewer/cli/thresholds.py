"""Choose the confidence that meets a goal, overall and for each class. With no goal, it maximises F1."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.commands import thresholds
from reviewer.cli import options, steps


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT PRED [options]"
    options.add_paths(parser)
    options.add_goals(parser)
    text = "try every NMS setting, by class and across classes, and use the best"
    parser.add_argument("--tune-nms", action="store_true", help=text)
    parser.add_argument(
        "--save", metavar="FILE", type=Path, help="write the JSON file that --thresholds reads"
    )
    options.add_input(parser)
    options.add_matching(parser, confidence=False)
    options.add_verdicts(parser)
    options.add_resampling(parser)
    options.add_output(parser, html=True)


def run(arguments: Namespace) -> int:
    result = steps.call(thresholds, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_thresholds

        if result.sweep:
            from reviewer.cli.nms_sweep import print_sweep

            print_sweep(result.sweep)
        print_thresholds(result)
    return steps.exit_status(result)

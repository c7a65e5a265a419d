"""Choose the confidence that meets a goal, overall and for each class. With no goal, it maximises F1."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.commands import thresholds
from reviewer.cli import options, steps
from reviewer.metrics.choices import GoalKind

_GOALS: dict[GoalKind, tuple[str, str]] = {
    "min_recall": ("R", "the highest confidence with at least this recall"),
    "min_precision": ("P", "the most recall with at least this precision"),
    "max_fp_per_image": ("N", "the most recall with at most so many false positives per image"),
}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    goals = parser.add_argument_group("goal").add_mutually_exclusive_group()
    for kind, (letter, text) in _GOALS.items():
        goals.add_argument(f"--{kind.replace('_', '-')}", metavar=letter, type=options.number, help=text)
    parser.add_argument(
        "--save", metavar="FILE", type=Path, help="write the JSON file that --thresholds reads"
    )
    options.add_input(parser)
    options.add_matching(parser, confidence=False)
    options.add_resampling(parser)
    options.add_output(parser)


def run(arguments: Namespace) -> int:
    result = steps.call(thresholds, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_thresholds

        print_thresholds(result)
    return steps.exit_status(result)

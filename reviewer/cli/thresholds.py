"""Choose the confidence that meets a goal, overall and for each class. With no goal, it maximises F1."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.cli import options, steps
from reviewer.core.files import write_file
from reviewer.metrics.choices import GoalKind
from reviewer.metrics.decisions.thresholds import Goal
from reviewer.reports.thresholds import threshold_file, threshold_summary, threshold_table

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
    given = ((kind, getattr(arguments, kind)) for kind in _GOALS)
    goal = next((Goal(kind, value) for kind, value in given if value is not None), Goal())
    (evaluation,) = models = steps.evaluations(arguments, arguments.pred)
    with steps.progress_line() as progress:
        result = threshold_summary(
            evaluation, arguments.iou, goal, arguments.resamples, arguments.seed, progress
        )
    failures = steps.unmet(arguments, result | result["overall"])
    if arguments.csv:
        steps.write_csv(arguments, models, {"thresholds.csv": threshold_table(result)})
    if arguments.save:
        write_file(arguments.save, threshold_file(result), steps.inputs(arguments, models))

    steps.tell_notes(evaluation.data.notes)
    if arguments.json:
        steps.print_json(result)
    else:
        from reviewer.reports import terminal

        terminal.print_thresholds(result)
    return steps.finish(failures)

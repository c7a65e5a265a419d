"""List any number of models by mAP, best first, each at its own confidence for a goal (default: best F1)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewer.api.commands import rank
from reviewer.cli import options, steps

if TYPE_CHECKING:
    from reviewer.api.results.ranking import RankResult


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT PRED [PRED ...] [options]"
    parser.add_argument("gt", metavar="GT", type=Path, help=options.GT_HELP)
    text = "each model's predictions; a folder of runs stands for all of them"
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="+", help=text)
    options.add_goals(parser)
    options.add_input(parser)
    options.add_matching(parser, confidence=False)
    options.add_verdicts(parser)
    options.add_resampling(parser)
    options.add_output(parser, html=True)


def _rank(gt: Path, pred: list[Path], **keywords: Any) -> "RankResult":
    return rank(gt, *pred, **keywords)


def run(arguments: Namespace) -> int:
    result = steps.call(_rank, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_ranking

        print_ranking(result)
    return steps.exit_status(result)

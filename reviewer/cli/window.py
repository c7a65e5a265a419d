"""See which boxes an object detector gets right, wrong and missed.

With no arguments the window opens on its welcome page. Several PRED are compared.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from reviewer.cli import COMMANDS, options
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gt", metavar="GT", type=Path, nargs="?", help=options.GT_HELP)
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="*", help=options.PRED_HELP)
    parser.add_argument("--version", action="store_true", help="print the version")
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)


def run(arguments: Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(f"reviewer {version('detection-reviewer')}")
        return 0
    for path in (arguments.gt, *arguments.pred):
        if path is not None and not path.exists():
            commands = (
                f", and it is none of the commands {', '.join(COMMANDS)}" if str(path).isalpha() else ""
            )
            raise InputError(f"there is no such file or folder{commands}", path)
    return open_window(arguments, options.sources(arguments, *arguments.pred) if arguments.gt else ())


def open_window(arguments: Namespace, sources: Sequence[Source]) -> int:
    from reviewer.ui.launch import launch

    chosen = {
        name: getattr(arguments, name)
        for name in ("iou", "conf", "protocol", "max_dets", "thresholds", "slice_by")
    }
    launch(Setup(tuple(sources), sizes=tuple(arguments.sizes or ()), **chosen))
    return 0

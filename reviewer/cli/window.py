"""See which boxes an object detector gets right, wrong and missed.

With no arguments the window opens on its welcome page. Give several PRED to compare models.
In place of GT, give a folder of pictures to label them, or a FILE.review to resume that review.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.opening import setup_of, with_options
from reviewer.cli import COMMANDS, options
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import is_model_name
from reviewer.formats.discovery.weights import model_kind
from reviewer.formats.io.files import check_readable, exists
from reviewer.review.storage.file import ReviewFile


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [GT [PRED ...]] [options]\n       %(prog)s COMMAND --help"
    parser.add_argument("gt", metavar="GT", type=Path, nargs="?", help=options.GT_HELP)
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="*", help=options.PRED_HELP)
    parser.add_argument("--version", action="store_true", help="print the version")
    options.add_input(parser)
    add_settings(parser)


def add_settings(parser: ArgumentParser) -> None:
    options.add_matching(parser)
    options.add_slices(parser)
    options.add_review(parser, window=True)
    parser.set_defaults(iou=None, conf=None)  # so that a review's own hold unless given


def run(arguments: Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(f"reviewer {version('detection-reviewer')}")
        return 0
    gt, pred = arguments.gt, arguments.pred
    if gt is None:
        if arguments.review or arguments.verdicts:
            raise InputError(
                "needs-truth", "--review and --verdicts need the ground truth that they are about"
            )
        return open_window(arguments, Setup())
    if str(gt).isalpha() and not exists(gt):
        template = "there is no such file or folder, and it is none of the commands {commands}"
        raise InputError("no-such-file", template, gt, commands=list(COMMANDS))
    return open_window(arguments, setup_of(gt, pred, {"review": arguments.review}))


def open_window(arguments: Namespace, setup: Setup) -> int:
    """The options that were given replace those of `setup`."""
    from reviewer.ui.launch import launch

    _check_inputs(arguments)
    if arguments.review:
        ReviewFile(arguments.review).catch_up()  # refuses a file that is newer, damaged or something else
    given = {name: value for name, value in vars(arguments).items() if name not in ("gt", "pred", "version")}
    # The window asks before it runs a .pt, even one that is named here.
    launch(with_options(setup, given), frozenset(filter(is_model_name, getattr(arguments, "pred", ()))))
    return 0


def _check_inputs(arguments: Namespace) -> None:
    """Every path is an input that must be there, except the review, which may be new."""
    for name, value in vars(arguments).items():
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and name != "review" and not is_model_name(path):
                check_readable(path, text=name != "pred" or not model_kind(path))

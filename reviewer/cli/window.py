"""See which boxes an object detector gets right, wrong and missed.

With no arguments the window opens on its welcome page. Several PRED are compared.
With a FILE.review in place of GT, that review is resumed where it stopped.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from reviewer.cli import COMMANDS, options
from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.formats.io.files import check_readable, exists
from reviewer.review.storage.file import SUFFIX, ReviewFile, saved_setup


def add_arguments(parser: ArgumentParser) -> None:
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
    if arguments.gt and str(arguments.gt).isalpha() and not exists(arguments.gt):
        cause = f"there is no such file or folder, and it is none of the commands {', '.join(COMMANDS)}"
        raise InputError("uncoded", "{text}", arguments.gt, text=cause)
    if arguments.gt is None:
        if arguments.review or arguments.verdicts:
            raise InputError("uncoded", "--review and --verdicts need the ground truth that they are about")
        return open_window(arguments, Setup())
    if arguments.gt.suffix.lower() != SUFFIX:
        return open_window(arguments, Setup(tuple(options.sources(arguments, *arguments.pred))))
    if arguments.review:
        raise InputError("uncoded", "give the review file once: in place of GT, or with --review")
    saved = saved_setup(arguments.gt)
    given = {
        name: value for name, value in vars(options.sources(arguments)[0]).items() if value and name != "gt"
    }
    sources = [
        replace(saved.sources[0], pred=path, pred_format=None) for path in arguments.pred
    ] or saved.sources
    return open_window(arguments, replace(saved, sources=tuple(replace(each, **given) for each in sources)))


def open_window(arguments: Namespace, setup: Setup) -> int:
    """The options that were given replace those of `setup`."""
    from reviewer.ui.launch import launch

    _check_inputs(arguments)
    if arguments.review:
        ReviewFile(arguments.review).catch_up()  # refuses a file that is newer, damaged or something else
    names = ("iou", "conf", "protocol", "max_dets", "thresholds", "slice_by", "review")
    chosen = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    launch(
        replace(
            setup, sizes=tuple(arguments.sizes or setup.sizes), verdicts=tuple(arguments.verdicts), **chosen
        )
    )
    return 0


def _check_inputs(arguments: Namespace) -> None:
    """Every path is an input that must be there, except the review, which may be new."""
    for name, value in vars(arguments).items():
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and name != "review":
                check_readable(path)

"""Open the window on the built-in example: synthetic parts on a belt, and two simple OpenCV detectors."""

from argparse import ArgumentParser, Namespace

from reviewer.cli.window import add_settings, open_window
from reviewer.core.bundled import demo_setup


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    add_settings(parser)


def run(arguments: Namespace) -> int:
    return open_window(arguments, demo_setup())

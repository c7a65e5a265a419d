"""Open the window on the built-in example: synthetic parts on a belt, and two simple OpenCV detectors."""

from argparse import ArgumentParser, Namespace

from reviewer.cli import options
from reviewer.cli.window import open_window
from reviewer.core.bundled import demo_setup


def add_arguments(parser: ArgumentParser) -> None:
    options.add_matching(parser)
    options.add_slices(parser)


def run(arguments: Namespace) -> int:
    demo = demo_setup()
    arguments.slice_by = arguments.slice_by or demo.slice_by
    return open_window(arguments, demo.sources)

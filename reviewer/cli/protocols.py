"""Show the same files under each protocol that applies, to see why two tools report different mAPs."""

from argparse import ArgumentParser, Namespace

from reviewer.api.commands import protocols
from reviewer.cli import options, steps


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT PRED [options]"
    options.add_paths(parser)
    options.add_input(parser)
    options.add_matching(parser)
    options.add_output(parser, gate=False)


def run(arguments: Namespace) -> int:
    result = steps.call(protocols, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_protocols

        print_protocols(result)
    return steps.exit_status(result)

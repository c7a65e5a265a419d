"""The `reviewer` command. Each command is one module here, with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from reviewer.cli import tuning
from reviewer.cli.failures import OutputFailed, checked_output, complain, explanation
from reviewer.core.notes import InputError
from reviewer.core.wording import as_flag

COMMANDS = {
    "demo": "open the window on the built-in synthetic example",
    "evaluate": "print the metrics, and write reports",
    "thresholds": "choose the confidence that meets a goal",
    "rank": "list any number of models, best first",
    "compare": "say whether one model is better than another",
    "audit": "check every split of a dataset for leaks and faults",
    "predict": "run a model on pictures, and save its predictions",
    "export": "write a dataset that trains: whole or part, corrected or not",
    "protocols": "show the same files under each protocol",
    "anchors": "show which objects a set of anchors can learn",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 done, 1 a `--require` failed, 2 bad input or usage, 3 any other failure."""
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    # Nothing multiplies large matrices, and OpenBLAS's idle threads would spin on the cores that we need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if argv is None:
            tune = tuning.for_window if name in ("", "demo") else tuning.for_one_job
            tune()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # class names need not fit the console's code page
        with checked_output():
            return _run(name, words)
    except InputError as error:
        complain(error.worded(as_flag))
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, OutputFailed) and isinstance(error.__cause__, BrokenPipeError):
            return 141  # the reader, such as `head`, has had enough
        complain(explanation(error))
        return 3


def _run(name: str, words: list[str]) -> int:
    command = import_module(f"reviewer.cli.{name or 'window'}")
    commands = "\n".join(f"  {each:12}{text}" for each, text in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"reviewer {name}".strip(),
        description=command.__doc__ if name else f"{command.__doc__}\ncommands:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    status: int = command.run(parser.parse_intermixed_args(words))
    return status

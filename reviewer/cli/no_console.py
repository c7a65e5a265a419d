"""`reviewer-gui`: the same program, for a shortcut. Windows gives it no console, so it speaks in a dialog."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout

from reviewer import cli


def main() -> int:
    if sys.stderr is not None:
        return cli.main()
    said = io.StringIO()
    with redirect_stdout(said), redirect_stderr(said):
        try:
            status = cli.main()
        except SystemExit as stop:  # from the parser, after its help or a wrong option
            status = int(stop.code or 0)
    if status:
        from reviewer.ui.launch import show_failure

        show_failure(said.getvalue().strip())
    return status

"""The ``evenhand`` command. Commands import the library when they run, so that help is instant."""

import os
import signal
import sys

from evenhand.errors import EvenhandError


def main() -> None:
    # Ending by an exception lets half-written outputs be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Our matrices are small, and idle BLAS threads spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from evenhand.cli.streams import standard_streams
    from evenhand.terminal import as_flag, say

    try:
        with standard_streams():
            from evenhand.cli.app import app

            app(prog_name="evenhand")
    except EvenhandError as error:
        say(f"Error: {error.worded(as_flag)}")
        sys.exit(2)

"""The ``evenhand`` command. Commands import the library when they run, so that help is instant."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evenhand.errors import EvenhandError
from evenhand.files.disk import Blaming, is_full
from evenhand.terminal import as_flag, say


def main() -> None:
    # Ending by an exception lets half-written outputs be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Our matrices are small, and idle BLAS threads spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with _standard_streams():
            from evenhand.cli.app import app

            app(prog_name="evenhand")
    except EvenhandError as error:
        say(f"Error: {error.worded(as_flag)}")
        sys.exit(2)


@contextmanager
def _standard_streams() -> Iterator[None]:
    """A file or a pipe gets UTF-8, and a failed write of results is an error like any other."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.stdout is not sys.__stdout__ or sys.stdout is None or sys.stdout.isatty():
        yield
        return
    raw = Blaming(sys.stdout.fileno(), "wb", blame=_cut_short)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace")
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except BrokenPipeError:
            _drop_output()


def _cut_short(error: OSError) -> EvenhandError:
    _drop_output()
    cure = " Free some room, or write to another disk." * is_full(error)
    return EvenhandError(f"Cannot write to standard output: {error.strerror}.{cure}")


def _drop_output() -> None:
    """Or Python would try the rest again as it exits, and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

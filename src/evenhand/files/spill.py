"""Room on disk for joins and rankings that would not fit in memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from evenhand.errors import EvenhandError


@contextmanager
def spill() -> Iterator[sqlite3.Connection]:
    """A private database that moves to disk past 16 MB, and vanishes even if we are killed."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000"
        )
        try:
            yield database
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise EvenhandError(
                    "The folder for temporary files is full. Free some room, or set TMPDIR."
                ) from error
            raise

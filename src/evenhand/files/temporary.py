"""Room on disk for the copies, joins and rankings that would not fit in memory."""

import io
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from evenhand.errors import NoRoom
from evenhand.files.room import TEMPORARY_FULL, Blaming, is_full


@contextmanager
def temporary_file() -> Iterator[BinaryIO]:
    """As ``tempfile.TemporaryFile``, but a write that finds no room says which folder is full."""
    with ExitStack() as stack:
        with temporary_room():
            held = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        raw = Blaming(held.fileno(), "r+b", blame=lambda _: NoRoom(TEMPORARY_FULL))
        yield stack.enter_context(io.BufferedRandom(raw))


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with temporary_room():
        folder = tempfile.TemporaryDirectory(prefix="evenhand-")
    with folder as name:
        yield Path(name)


@contextmanager
def temporary_room() -> Iterator[None]:
    """For a block that writes to temporary files alone."""
    try:
        yield
    except OSError as error:
        raise NoRoom(TEMPORARY_FULL) from error


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    """A private database that moves to disk past 16 MB, and vanishes even if we are killed."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000"
        )
        try:
            yield database
        except sqlite3.OperationalError as error:
            # It cannot open its file where the folder has no room for one more.
            if is_full(error) or error.sqlite_errorname == "SQLITE_CANTOPEN":
                raise NoRoom(TEMPORARY_FULL) from error
            raise

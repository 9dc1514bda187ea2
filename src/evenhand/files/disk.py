"""Room on disk: temporary files for what would not fit in memory, and knowing a full disk."""

import errno
import io
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from evenhand.errors import EvenhandError, NoRoom

TEMPORARY_FULL = "The folder for temporary files is full. Free some room, or set TMPDIR."
# A quota, or a limit on a file's size, has the same cure. SQLite calls those failed writes.
_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_CODES = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")


def sqlite_code(error: BaseException) -> str:
    """SQLite's name for the error, which SQLAlchemy may have wrapped, or else nothing."""
    return getattr(getattr(error, "orig", error), "sqlite_errorname", "")


def is_full(error: BaseException | None) -> bool:
    """Whether the error, or what caused it, is a lack of room on a disk."""
    if error is None:
        return False
    full = getattr(error, "errno", None) in _ERRNOS or sqlite_code(error) in _SQLITE_CODES
    return full or is_full(error.__cause__)


class Blaming(io.FileIO):
    """An open file whose failed write raises what ``blame`` makes of it.

    Reading, scoring and writing are interleaved, so no ``except`` around them could tell which
    file had failed.
    """

    def __init__(
        self,
        descriptor: int,
        mode: str,
        *,
        blame: Callable[[OSError], EvenhandError],
        closefd: bool = False,
    ) -> None:
        super().__init__(descriptor, mode, closefd)
        self._blame = blame
        self.fault: EvenhandError | None = None
        """Kept, as some libraries put an error of their own in its place."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            self.fault = self._blame(error)
            raise self.fault from error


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

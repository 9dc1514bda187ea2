"""Tell a full disk from other faults, and say which file met it."""

import errno
import io
from collections.abc import Callable
from typing import Any

from evenhand.errors import EvenhandError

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

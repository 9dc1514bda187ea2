"""Open the database, bring its schema up to date, and hand out transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from sqlalchemy import URL, Connection, ExceptionContext, create_engine, event
from sqlalchemy.exc import DatabaseError

from evenhand import __version__
from evenhand.errors import InputError
from evenhand.files.disk import is_full, sqlite_code
from evenhand.service.refusals import Busy, is_damage

DATABASE, MODELS = "evenhand.sqlite", "models"
_WRITER_WAITS_SECONDS = 900
"""A huge import is stored in one transaction."""
_GLANCE_SECONDS = 0.05
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # An acknowledged verdict outlives a power cut too.
    "fullfsync = ON",  # Or on macOS it would not.
    "foreign_keys = ON",
    "secure_delete = ON",
    "journal_size_limit = 67108864",
)


class TooNew(InputError):
    """The database has a schema that this release does not know."""


class Store:
    """One SQLite file, shared by the service and its jobs' processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path, self.models_folder = folder / DATABASE, folder / MODELS
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": 30, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=msgspec.json.decode,
        )
        event.listen(self.engine, "connect", _set_up)
        event.listen(self.engine, "handle_error", self._note_fault)
        self.damaged = False
        """A statement has met damage. Whoever finds the file sound clears it."""
        self._full = False
        # SQLite makes a waiting writer sleep and retry; our own threads can simply take turns.
        self._writing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.folder,)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which no writer holds up."""
        with self.engine.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Others wait for it. Do not nest it."""
        deadline = time.monotonic() + _WRITER_WAITS_SECONDS
        with self._writing, self.engine.begin() as db:
            while not _began(db):
                if time.monotonic() > deadline:
                    raise Busy("Other work has held the database for a long time. Try again later.")
            yield db

    def migrate(self) -> None:
        """All steps are one transaction, so a crash leaves the old schema whole."""
        from alembic import command, config, util

        setup = config.Config()
        steps = str(Path(__file__).parent / "migrations").replace("%", "%%")
        setup.set_main_option("script_location", steps)
        self.path.touch(mode=0o600)
        try:
            with self.write() as db:
                setup.attributes["connection"] = db
                command.upgrade(setup, "head")
        except util.CommandError as error:
            raise TooNew(
                f"{self.path} was written by a newer Evenhand than this one ({__version__}). "
                "Upgrade to open it."
            ) from error
        except DatabaseError as error:
            cure = "Use evenhand restore" if is_damage(error) else "Check its permissions"
            raise InputError(
                f"Cannot open {self.path}: {error.orig}. "
                f"{'Free some room' if is_full(error) else cure}, or give another --data folder."
            ) from error

    def empty_log(self) -> bool:
        """Move the log into the database, and give its room back. False if it is in use."""
        # Waiting for a reader would hold up every writer.
        with closing(connected(self.path, timeout=_GLANCE_SECONDS)) as db:
            return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def still_full(self) -> bool:
        """Whether a write has failed for lack of room, and the least of writes does so again."""
        if self._full:
            try:
                with closing(connected(self.path, timeout=_GLANCE_SECONDS)) as db:
                    db.execute("PRAGMA user_version = 0")
                self._full = False
            except sqlite3.Error as error:
                return is_full(error)
        return False

    def _note_fault(self, context: ExceptionContext) -> None:
        self._full |= is_full(context.original_exception)
        self.damaged |= is_damage(context.original_exception)

    def close(self) -> None:
        self.engine.dispose()


def connected(path: Path, timeout: float = 30) -> sqlite3.Connection:
    """A plain connection of its own, to a database that exists."""
    return sqlite3.connect(f"file:{quote(str(path.resolve()))}?mode=rw", timeout, uri=True)


def is_sound(path: Path) -> bool:
    """Whether the file is a database of ours, with every page and index in order."""
    try:
        with closing(connected(path)) as db:
            db.execute("SELECT version_num FROM alembic_version")
            return bool(db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        # Neither says anything about the file.
        return is_full(error) or sqlite_code(error).startswith("SQLITE_BUSY")


def _began(db: Connection) -> bool:
    try:
        db.exec_driver_sql("BEGIN IMMEDIATE")
    except DatabaseError as error:
        if sqlite_code(error).startswith("SQLITE_BUSY"):
            return False
        raise
    return True


def _set_up(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")

"""Open the database, bring its schema up to date, and hand out transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError

from evenhand import __version__
from evenhand.errors import InputError
from evenhand.files.room import sqlite_code
from evenhand.service.refusals import Busy

DATABASE, MODELS = "evenhand.sqlite", "models"
_WRITER_WAITS_SECONDS = 900
"""A huge import is stored in one transaction."""
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # An acknowledged verdict outlives a power cut too.
    "foreign_keys = ON",
    "secure_delete = ON",
    "journal_size_limit = 67108864",
)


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
            raise InputError(
                f"{self.path} was written by a newer Evenhand than this one ({__version__}). "
                "Upgrade to open it."
            ) from error
        except DatabaseError as error:
            raise InputError(
                f"Cannot open {self.path}: {error.orig}. Restore it, or give another --data folder."
            ) from error

    def close(self) -> None:
        self.engine.dispose()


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

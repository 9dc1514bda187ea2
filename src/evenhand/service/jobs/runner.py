"""Long work, each piece in its own low-priority process, so that scoring never waits behind it."""

import contextlib
import os
import pickle
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.exc import DatabaseError

from evenhand.errors import EvenhandError, InputError, NoRoom, Note
from evenhand.files.atomic import clear_drafts
from evenhand.files.disk import TEMPORARY_FULL
from evenhand.service.jobs.worker import Progress
from evenhand.service.models import Models
from evenhand.service.refusals import DISK_FULL, Busy, NotFound, TooMany, notes_on
from evenhand.service.store import Store
from evenhand.service.store.tables import jobs
from evenhand.service.wording import details, worded

AT_ONCE = 2
MOST_WAITING = 16
_REMEMBERED = 1000
_UNFINISHED = jobs.c.status.in_(["waiting", "running"])
_STOPPED = [Note("The service stopped before this finished. Start it again.")]
_KILLED = [Note("Its process was stopped, perhaps for lack of memory. Start it again.")]


class Job(Struct, frozen=True):
    id: int
    name: str
    source: str | None
    status: Literal["waiting", "running", "done", "failed", "cancelled"]
    progress: float | None
    """From 0 to 1, or null where the length is not known."""
    message: str
    """What it is doing, or why it failed."""
    result: Any
    """If it failed with a hint, its ``details``."""
    created: float

    @property
    def unfinished(self) -> bool:
        return self.status in ("waiting", "running")

    def failure(self) -> EvenhandError:
        """What to raise to a client that waited for a job that failed or was cancelled."""
        if self.result:
            first, *causes = msgspec.convert(self.result["details"], list[Note])
            return InputError(first.text, first.hint, causes)
        full = self.message.startswith((DISK_FULL, TEMPORARY_FULL))
        return NoRoom(self.message) if full else InputError(self.message)


@dataclass
class _Pending:
    name: str
    source: str | None
    order: bytes
    folder: Path | None
    started: bool = False
    process: subprocess.Popen[bytes] | None = None
    report: Progress = field(default_factory=Progress)
    heard: float = 0
    """When its process last reported."""


class Jobs:
    """A job's process marks it done. Its progress, and any other end, are known here first.

    So neither waits for the database, which another job may hold and a full disk may close.
    """

    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._pending: dict[int, _Pending] = {}
        self._ends: dict[int, dict[str, Any]] = {}
        """The status and message of jobs that have ended, until they are saved."""
        self._lock = threading.RLock()
        """Never held during a write to the database."""
        self._starting = threading.Lock()
        self.since = time.time()
        with store.read() as db:
            for job in db.execute(select(jobs.c.id, jobs.c.name).where(_UNFINISHED)):
                self._ends[job.id] = _end(job.name, "failed", _STOPPED)

    def start(
        self,
        name: str,
        source: str | None,
        function: Callable[..., Any],
        /,
        *,
        uploads: Path | None = None,
        **arguments: Any,
    ) -> Job:
        """Run ``function(work, **arguments)``, and keep what it returns as the job's result.

        The function is pickled, and gets a ``JobContext``. Jobs with one name and source
        run in turn. The folder ``uploads`` is removed when the job ends.
        """
        with self._starting:
            self.check_room()
            self.save_ends()
            row = insert(jobs).values(name=name, source=source, status="waiting", message="")
            with self._store.write() as db:
                job = db.execute(row.returning(jobs.c.id)).scalar_one()
                db.execute(delete(jobs).where(jobs.c.id < job - _REMEMBERED, ~_UNFINISHED))
            order = job, self._models, name, function, arguments
            with self._lock:
                self._pending[job] = _Pending(name, source, pickle.dumps(order), uploads)
                self._advance()
        return self.get(job)

    def check_room(self) -> None:
        if len(self._pending) >= AT_ONCE + MOST_WAITING:
            raise TooMany(f"{MOST_WAITING} jobs are waiting already. Try again when some are done.")

    def unfinished(self) -> list[Job]:
        return [job for job in self._read(select(jobs).where(_UNFINISHED)) if job.unfinished]

    def has(self, source: str, name: str | None = None) -> bool:
        """Whether the source has a job waiting or running."""
        return any(job.source == source and name in (None, job.name) for job in self.unfinished())

    def get(self, job: int) -> Job:
        for found in self._read(select(jobs).where(jobs.c.id == job)):
            return found
        raise NotFound(f"There is no job {job}.")

    def recent(
        self, *, source: str | None = None, name: str | None = None, limit: int = 50
    ) -> list[Job]:
        rows = select(jobs).order_by(jobs.c.id.desc()).limit(limit)
        rows = rows.where(jobs.c.source == source) if source else rows
        return self._read(rows.where(jobs.c.name == name) if name else rows)

    def _read(self, rows: Select[*tuple[Any, ...]]) -> list[Job]:
        # Taken first, since an end leaves memory once it is saved.
        with self._lock:
            known: dict[int, dict[str, Any]] = {
                job: {"message": each.report.message, "progress": each.report.progress}
                for job, each in self._pending.items()
            }
            known |= self._ends
        with self._store.read() as db:
            found = [Job(*row) for row in db.execute(rows)]
        return [replace(job, **known.get(job.id, {})) if job.unfinished else job for job in found]

    def silent_seconds(self) -> float:
        """The longest that a job's process has gone without a word. A live one often reports."""
        with self._lock:
            heard = [each.heard for each in self._pending.values() if each.process]
        return time.monotonic() - min(heard) if heard else 0

    def cancel(self, job: int) -> None:
        """It takes effect at once, unless the job has just become done."""
        self._stop(job, "cancelled", [Note("Cancelled.")])

    def close(self) -> None:
        with self._lock:
            # Those that wait go first, so that none starts in the place of another.
            for job in sorted(self._pending, key=lambda job: self._pending[job].started):
                self._stop(job, "failed", _STOPPED)

    def save_ends(self) -> None:
        """If it fails, they are kept for the next time."""
        for job, end in self._ends.copy().items():
            with self._store.write() as db:
                db.execute(update(jobs).where(jobs.c.id == job, _UNFINISHED).values(end))
            self._ends.pop(job, None)

    def _advance(self) -> None:
        for job, pending in self._pending.items():
            running = [(each.name, each.source) for each in self._pending.values() if each.started]
            behind = pending.source and (pending.name, pending.source) in running
            if len(running) < AT_ONCE and not pending.started and not behind:
                pending.started = True
                threading.Thread(target=self._run, args=(job, pending), daemon=True).start()

    def _run(self, job: int, pending: _Pending) -> None:
        try:
            waiting = update(jobs).where(jobs.c.id == job, _UNFINISHED)
            with self._store.write() as db:
                db.execute(waiting.values(status="running"))
            with self._lock:
                if job not in self._pending:
                    return
                pending.process, pending.heard = _worker(), time.monotonic()
            notes = _follow(pending)
        except Exception as error:
            notes = notes_on(error, f"The {pending.name} job")
        self._stop(job, "failed", notes)
        with contextlib.suppress(sqlite3.Error):
            # An import that filled the disk has done so with the log.
            self._store.empty_log()
        with contextlib.suppress(DatabaseError, Busy):
            self.save_ends()

    def _stop(self, job: int, status: str, notes: Sequence[Note]) -> None:
        """The status holds only if the job's process did not mark it done."""
        with self._lock:
            if not (pending := self._pending.pop(job, None)):
                return
            if pending.process:
                _kill(pending.process)
                clear_drafts(self._store.models_folder, process=pending.process.pid)
            if pending.folder:
                shutil.rmtree(pending.folder, ignore_errors=True)
            self._ends[job] = _end(pending.name, status, notes)
            self._advance()


def _end(name: str, status: str, notes: Sequence[Note]) -> dict[str, Any]:
    message = worded(notes) + " Nothing was imported." * (name == "import")
    return {"status": status, "message": message, "result": details(notes) or None}


def _worker() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "evenhand.service.jobs.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Spinning OpenMP threads would take the cores that scoring needs.
        env=os.environ | {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1"},
        # Windows sets a priority here. Elsewhere the process lowers its own.
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        process_group=None if sys.platform == "win32" else 0,
    )


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Its own workers go with it. One that was only starting would otherwise log a traceback."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGTERM)
    process.kill()
    process.wait()


def _follow(pending: _Pending) -> Sequence[Note]:
    """Hand the process its job, and take its reports to the end. Returns why it may have failed."""
    assert pending.process and pending.process.stdin and pending.process.stdout
    with contextlib.suppress(OSError), pending.process.stdin as orders:
        orders.write(pending.order)
    with pending.process.stdout as reports:
        for line in reports:
            report = msgspec.json.decode(line, type=Progress)
            if report.failure:
                return report.failure
            pending.report, pending.heard = report, time.monotonic()
    return _KILLED

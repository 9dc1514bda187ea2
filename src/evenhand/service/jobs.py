"""Long work, each piece in its own low-priority process, so that scoring never waits behind it."""

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import delete, insert, select, update

from evenhand.service.models import Models
from evenhand.service.refusals import NotFound, TooMany, explain
from evenhand.service.store import Store
from evenhand.service.store.tables import jobs

AT_ONCE = 2
MOST_WAITING = 16
_REMEMBERED = 1000
_UNFINISHED = jobs.c.status.in_(["waiting", "running"])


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
    created: float


@dataclass
class _Pending:
    name: str
    source: str | None
    order: bytes
    folder: Path | None
    started: bool = False
    process: subprocess.Popen[bytes] | None = None


class Jobs:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._pending: dict[int, _Pending] = {}
        self._lock = threading.RLock()
        self.since = time.time()
        with store.write() as db:
            stopped = "The service stopped before this finished. Start it again."
            db.execute(update(jobs).where(_UNFINISHED).values(status="failed", message=stopped))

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

        The function stands at the top of a module, and gets a ``worker.Work``. Jobs with one name
        and source run in turn. The folder ``uploads`` is removed when the job ends.
        """
        with self._lock:
            self.check_room()
            row = insert(jobs).values(name=name, source=source, status="waiting", message="")
            with self._store.write() as db:
                job = db.execute(row.returning(jobs.c.id)).scalar_one()
                db.execute(delete(jobs).where(jobs.c.id < job - _REMEMBERED, ~_UNFINISHED))
            order = job, self._models, name, function, arguments
            self._pending[job] = _Pending(name, source, pickle.dumps(order), uploads)
            self._advance()
        return self.get(job)

    def check_room(self) -> None:
        if len(self._pending) >= AT_ONCE + MOST_WAITING:
            raise TooMany(f"{MOST_WAITING} jobs are waiting already. Try again when some are done.")

    def has(self, source: str, name: str | None = None) -> bool:
        """Whether the source has a job waiting or running."""
        unfinished = select(jobs.c.name).where(jobs.c.source == source, _UNFINISHED)
        with self._store.read() as db:
            return any(name in (None, each) for each in db.scalars(unfinished).all())

    def get(self, job: int) -> Job:
        with self._store.read() as db:
            if row := db.execute(select(jobs).where(jobs.c.id == job)).first():
                return Job(*row)
        raise NotFound(f"There is no job {job}.")

    def recent(
        self, *, source: str | None = None, name: str | None = None, limit: int = 50
    ) -> list[Job]:
        rows = select(jobs).order_by(jobs.c.id.desc()).limit(limit)
        rows = rows.where(jobs.c.source == source) if source else rows
        rows = rows.where(jobs.c.name == name) if name else rows
        with self._store.read() as db:
            return [Job(*row) for row in db.execute(rows)]

    def cancel(self, job: int) -> None:
        """What an import has stored so far stays."""
        with self._lock:
            self._end(job, "cancelled", "Cancelled.")
            if (pending := self._pending.get(job)) and pending.process:
                pending.process.kill()
            elif pending:
                self._forget(job)

    def close(self) -> None:
        with self._lock:
            pending, self._pending = self._pending, {}
        for each in pending.values():
            if each.process:
                each.process.kill()
                each.process.wait()

    def _advance(self) -> None:
        for job, pending in self._pending.items():
            running = [(each.name, each.source) for each in self._pending.values() if each.started]
            behind = pending.source and (pending.name, pending.source) in running
            if len(running) < AT_ONCE and not pending.started and not behind:
                pending.started = True
                threading.Thread(target=self._run, args=(job, pending), daemon=True).start()

    def _run(self, job: int, pending: _Pending) -> None:
        message = "Its process was stopped, perhaps for lack of memory. Start it again."
        try:
            with self._lock:
                if job not in self._pending:
                    return
                with self._store.write() as db:
                    db.execute(update(jobs).where(jobs.c.id == job).values(status="running"))
                command = [sys.executable, "-P", "-m", "evenhand.service.worker"]
                # Spinning OpenMP threads would take the cores that scoring needs.
                quiet = os.environ | {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1"}
                pending.process = subprocess.Popen(command, stdin=subprocess.PIPE, env=quiet)
            assert pending.process.stdin
            with contextlib.suppress(BrokenPipeError), pending.process.stdin as pipe:
                pipe.write(pending.order)
                pipe.flush()
                pending.process.wait()
            pending.process.wait()
        except Exception as error:
            message = explain(error, f"The {pending.name} job")
        with self._lock:
            if job in self._pending:
                self._forget(job)
                self._end(job, "failed", message)

    def _end(self, job: int, status: str, message: str) -> None:
        unfinished = update(jobs).where(jobs.c.id == job, _UNFINISHED)
        with self._store.write() as db:
            db.execute(unfinished.values(status=status, message=message))

    def _forget(self, job: int) -> None:
        if folder := self._pending.pop(job).folder:
            shutil.rmtree(folder, ignore_errors=True)
        self._advance()

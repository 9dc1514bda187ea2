"""The process that runs one job: ``python -m evenhand.service.jobs.worker``.

The job comes on stdin, and reports go back on stdout, one JSON object a line. They do not go
through the database, which may be locked or full.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, update

from evenhand.errors import Note
from evenhand.learning.metrics import to_json
from evenhand.service.models import Models
from evenhand.service.refusals import Conflict, notes_on
from evenhand.service.store.tables import jobs

_NICENESS = 10
_REPORT_SECONDS = 0.25


class Progress(msgspec.Struct, frozen=True):
    message: str = ""
    progress: float | None = None
    failure: Sequence[Note] = ()


class JobContext:
    """What a job's function is handed. With no ``job``, it does the work and records nothing."""

    def __init__(
        self, job: int | None, models: Models, send: Callable[[Progress], None] = lambda _: None
    ) -> None:
        self.job, self.models, self.store = job, models, models.store
        self._send, self._latest = send, Progress()
        self._finished = False

    def progress(self, message: str, share: float | None = None, *, force: bool = False) -> None:
        """Call it as often as you like. It is passed on a few times a second, or now if forced."""
        self._latest = Progress(message, share)
        if force:
            self.report()

    def report(self) -> None:
        self._send(self._latest)

    def finish(self, db: Connection, result: Any) -> None:
        """Mark the job done in the caller's transaction, which fails if the job was stopped."""
        running = update(jobs).where(jobs.c.id == self.job, jobs.c.status == "running")
        done = running.values(status="done", progress=1.0, message="", result=to_json(result))
        if self.job is not None and not db.execute(done).rowcount:
            raise Conflict("The job was stopped before it finished.")
        self._finished = True

    def run(self, name: str, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        try:
            result = function(self, **arguments)
            if not self._finished:
                with self.store.write() as db:
                    self.finish(db, result)
        except Exception as error:
            self._latest = Progress(failure=notes_on(error, f"The {name} job"))
            self.report()


def _line_to_service() -> Callable[[Progress], None]:
    """Keep stdout for reports: whatever a library prints goes to the log."""
    pipe, sending = os.dup(sys.stdout.fileno()), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(report: Progress) -> None:
        try:
            with sending:
                os.write(pipe, msgspec.json.encode(report) + b"\n")
        except OSError:
            os._exit(1)

    return send


def _keep_reporting(work: JobContext) -> None:
    """This also ends us with the service. Waiting on stdin for that hangs imports on Windows."""
    while True:
        time.sleep(_REPORT_SECONDS)
        work.report()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    send = _line_to_service()
    # Only the service that started us writes to this pipe.
    job, models, name, function, arguments = pickle.load(sys.stdin.buffer)
    work = JobContext(job, models, send)
    threading.Thread(target=_keep_reporting, args=(work,), daemon=True).start()
    work.run(name, function, arguments)


if __name__ == "__main__":
    main()

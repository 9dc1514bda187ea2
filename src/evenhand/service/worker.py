"""The process that runs one job: ``python -m evenhand.service.worker``, with the job on stdin."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import update

from evenhand.learning.metrics import to_json
from evenhand.service.models import Models
from evenhand.service.refusals import explain
from evenhand.service.store.tables import jobs

_NICENESS = 10
_REPORT_SECONDS = 0.25


class Work:
    """What a job's function is handed."""

    def __init__(self, job: int, models: Models) -> None:
        self.job, self.models, self.store = job, models, models.store
        self._reported = 0.0

    def progress(self, message: str, share: float | None = None, *, force: bool = False) -> None:
        """Call it as often as you like: it writes a few times a second, unless forced."""
        if force or time.monotonic() - self._reported > _REPORT_SECONDS:
            self._set(message=message, progress=share)
            self._reported = time.monotonic()

    def run(self, name: str, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        try:
            result = to_json(function(self, **arguments))
            self._set(status="done", progress=1.0, message="", result=result)
        except Exception as error:
            self._set(status="failed", message=explain(error, f"The {name} job"))

    def _set(self, **columns: Any) -> None:
        running = update(jobs).where(jobs.c.id == self.job, jobs.c.status == "running")
        with self.store.write() as db:
            db.execute(running.values(columns))


def _end_with_service() -> None:
    """The service holds our stdin open for as long as it lives."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # Only the service that started us writes to this pipe.
    job, models, name, function, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_service, daemon=True).start()
    Work(job, models).run(name, function, arguments)


if __name__ == "__main__":
    main()

"""How the service is doing: what keeps it from its work, and the figures for Prometheus."""

import os
import tempfile
import threading
import time
from pathlib import Path
from typing import Literal

from msgspec import Struct
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from evenhand.files.disk import TEMPORARY_FULL, is_full
from evenhand.files.limits import MEGABYTE
from evenhand.service.jobs.runner import Jobs
from evenhand.service.refusals import DAMAGED, DISK_FULL
from evenhand.service.scoring import Scoring
from evenhand.service.store import Store
from evenhand.service.store.database import is_sound

STUCK_SECONDS = 30
_LEAST_ROOM_BYTES = MEGABYTE
_CHECK_WAIT_SECONDS = 1
_REST_PER_CHECK_SECOND = 100


class Problem(Struct, frozen=True):
    cause: Literal["disk", "database", "scoring"]
    message: str


class Health:
    def __init__(self, store: Store, scoring: Scoring, jobs: Jobs) -> None:
        self._store, self._scoring, self._jobs = store, scoring, jobs
        self._starting = threading.Lock()
        self._check: threading.Thread | None = None
        self._check_due = 0.0

    def problems(self) -> list[Problem]:
        """It takes no write lock, and waits for a second at most."""
        return [each for each in (self.disk(), self._database(), self._stuck()) if each]

    def disk(self) -> Problem | None:
        fault = _write_fault(self._store.folder)
        if is_full(fault) or self._store.still_full():
            return Problem("disk", DISK_FULL)
        if fault:
            return Problem("disk", f"The data folder cannot be written: {fault.strerror}.")
        # Uploads and imports wait there.
        if is_full(_write_fault(os.environ.get("TMPDIR") or None)):
            return Problem("disk", TEMPORARY_FULL)
        return None

    def _database(self) -> Problem | None:
        with self._starting:
            if time.monotonic() > self._check_due and not (self._check and self._check.is_alive()):
                self._check = threading.Thread(target=self._check_database, daemon=True)
                self._check.start()
                self._check.join(_CHECK_WAIT_SECONDS)
        return Problem("database", DAMAGED) if self._store.damaged else None

    def _check_database(self) -> None:
        """It reads every page, so the larger the database, the longer it rests."""
        started = time.thread_time()
        self._store.damaged = not is_sound(self._store.path)
        self._check_due = time.monotonic() + _REST_PER_CHECK_SECOND * (time.thread_time() - started)

    def _stuck(self) -> Problem | None:
        for what, part, cure in (
            ("Scoring", self._scoring, "restart the service"),
            ("A job", self._jobs, "cancel it"),
        ):
            if (seconds := part.silent_seconds()) > STUCK_SECONDS:
                stuck = f"{what} has been stuck for {seconds:.0f} seconds. If it stays so, {cure}."
                return Problem("scoring", stuck)
        return None


def _write_fault(folder: Path | str | None) -> OSError | None:
    """A trial tells of a quota or a read-only disk too, which a count of free bytes does not."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(_LEAST_ROOM_BYTES))
    except OSError as error:
        return error
    return None


class Metrics:
    """No label holds contributed text or a client's address."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "evenhand_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "evenhand_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        self.scores = Counter(
            "evenhand_scores", "Records scored on request.", ["kind"], registry=registry
        )
        self.items = Gauge(
            "evenhand_items", "Stored items.", ["source", "status"], registry=registry
        )
        self.behind = Gauge(
            "evenhand_site_behind_seconds",
            "Time since a followed site was last read to its end.",
            ["source"],
            registry=registry,
        )

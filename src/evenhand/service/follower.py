"""The loop that every follower runs."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from typing import Any

from msgspec import Struct

from evenhand.service.models import Models
from evenhand.service.refusals import explain
from evenhand.service.settings import Settings
from evenhand.service.store import Store, notes
from evenhand.service.store.sources import Source

LONGEST_BACKOFF = 20
"""In polls."""
_LEAST_REST_SECONDS = 1.0
logger = logging.getLogger("evenhand.service")


class SiteHealth(Struct, frozen=True):
    caught_up: bool
    """False until the site has been read to its end once."""
    behind_seconds: float
    error: str | None


class Follower(ABC):
    def __init__(self, source: Source, store: Store, models: Models, settings: Settings) -> None:
        self.source, self.store, self.models, self.settings = source, store, models, settings
        self.stopping, self._woken = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=source.id, daemon=True)
        self._started = time.monotonic()
        self._read_at: float | None = None
        self._error: str | None = None

    @abstractmethod
    def poll(self) -> str | None:
        """Take in what has happened. It may be killed at any point, and is then run again.

        It raises if the site is out of reach, and returns any trouble with only a part of it.
        """

    def waiting(self) -> str | None:
        """Why the site keeps us waiting, while it does."""
        return None

    def recall(self, name: str) -> Any:
        with self.store.read() as db:
            return notes.get(db, f"{self.source.id}:{name}")

    def remember(self, **cursors: Any) -> None:
        """Store how far the site has been read, all or nothing."""
        with self.store.write() as db:
            for name, value in cursors.items():
                notes.put(db, f"{self.source.id}:{name}", value)

    def health(self) -> SiteHealth:
        behind = time.monotonic() - (self._read_at or self._started)
        return SiteHealth(
            self._read_at is not None, round(behind, 1), self._error or self.waiting()
        )

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.stopping.set()
        self._woken.set()
        self._thread.join(1)

    def _run(self) -> None:
        polls = 1
        while not self.stopping.is_set():
            self._woken.clear()
            try:
                error = self.poll()
                self._read_at, polls = time.monotonic(), 1
            except Exception as fault:
                if self.stopping.is_set():
                    return
                error = explain(fault, f"Following {self.source.id}")
                polls = min(polls * 2, LONGEST_BACKOFF)
            if error and error != self._error:
                logger.warning("%s: %s We will keep trying.", self.source.id, error)
            elif self._error and not error:
                logger.info("%s: caught up again.", self.source.id)
            self._error = error
            # However many webhooks come, the site gets a rest.
            least = min(_LEAST_REST_SECONDS, self.settings.poll_seconds)
            self.stopping.wait(least)
            self._woken.wait(self.settings.poll_seconds * polls - least)

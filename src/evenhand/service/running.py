"""The parts of a running service, and its housekeeping."""

import logging
import shutil
import threading
import time
from typing import Annotated

from fastapi import Depends, Request
from filelock import FileLock, Timeout

from evenhand.errors import InputError
from evenhand.files.atomic import clear_drafts
from evenhand.files.remote import site_url
from evenhand.service import importing
from evenhand.service.follow.follower import Follower
from evenhand.service.follow.forum import ForumFollower
from evenhand.service.follow.wiki import WikiFollower
from evenhand.service.jobs import Job, Jobs
from evenhand.service.metrics import Metrics
from evenhand.service.models import Models
from evenhand.service.names import normalised
from evenhand.service.refusals import explain
from evenhand.service.scoring import Scoring
from evenhand.service.settings import Settings
from evenhand.service.store import Store, items, scrub, sources
from evenhand.service.store.sources import Source
from evenhand.threads import Rules
from evenhand.threads.live import parse_address

_HOUSEKEEPING_SECONDS = 2.0
_REST_PER_SCRUB_SECOND = 20
logger = logging.getLogger("evenhand.service")


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._lock = _claim(settings)
        # It is emptied here, so its name must be one that no folder of the operator's has.
        self.uploads = settings.data / "evenhand-uploads"
        shutil.rmtree(self.uploads, ignore_errors=True)
        self.uploads.mkdir()
        self.store = Store(settings.data)
        self.store.migrate()
        clear_drafts(self.store.models_folder)
        self.metrics = Metrics()
        self.models = Models(self.store, Rules.load(settings.rules))
        self.scoring = Scoring()
        self.jobs = Jobs(self.store, self.models)
        self.followers: dict[str, Follower] = {}
        for name, url in settings.wikis.items():
            self._follow(WikiFollower, Source(name, "edits", "wiki", site_url(url)))
        for name, urls in settings.forums.items():
            self._follow(ForumFollower, Source(name, "threads", "forum", parse_address(urls[0])[0]))
        self.models.give(settings.models)
        self.models.sweep()
        self._stopping = threading.Event()

    def _follow(self, follower: type[Follower], source: Source) -> None:
        self.followers[source.id] = follower(source, self.store, self.models, self.settings)
        with self.store.write() as db:
            sources.ensure(db, source)

    def start(self) -> None:
        for follower in self.followers.values():
            follower.start()
        threading.Thread(target=self._keep_house, daemon=True).start()

    def close(self) -> None:
        self._stopping.set()
        for follower in self.followers.values():
            follower.stop()
        self.jobs.close()
        self.scoring.close()
        self.store.close()
        self._lock.release()

    def source(self, name: str) -> Source:
        with self.store.read() as db:
            return sources.get(db, normalised(name))

    def rescore(self, source: Source) -> Job | None:
        """Start scoring the source's items again, if any has another model's score."""
        model = self.models.history(source)[-1]
        with self.store.read() as db:
            if not items.scored_by_others(db, source.id, model):
                return None
        return self.jobs.start("rescore", source.id, importing.rescore, source=source)

    def _keep_house(self) -> None:
        rest = 0.0
        while not self._stopping.wait(rest):
            started = time.thread_time()
            try:
                self.jobs.save_ends()
                self._rescore_stale()
                for _ in scrub.steps(self.store):
                    if self._stopping.wait(0.05):
                        return
            except Exception as error:
                logger.warning(explain(error, "Housekeeping"))
            rest = max(
                _HOUSEKEEPING_SECONDS, _REST_PER_SCRUB_SECOND * (time.thread_time() - started)
            )

    def _rescore_stale(self) -> None:
        with self.store.read() as db:
            every = sources.every(db)
        for source in every:
            latest = self.jobs.recent(source=source.id, name="rescore", limit=1)
            # One that failed or was cancelled waits for the next adoption or the next start.
            given_up = latest and latest[0].status != "done" and latest[0].created > self.jobs.since
            if not given_up and not self.jobs.has(source.id):
                self.rescore(source)


def _claim(settings: Settings) -> FileLock:
    """Two services on one folder would each post the same nudge."""
    lock = FileLock(settings.data / "evenhand.lock", thread_local=False)
    try:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another Evenhand is serving from {settings.data}. Stop it, or give another --data."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot keep data in {settings.data}: {error.strerror}. Give another --data folder."
        ) from error
    return lock


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]
"""A route's parameter of this type gets the service."""

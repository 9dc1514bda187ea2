"""The parts of a running service, and its housekeeping."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Annotated

from fastapi import Depends, Request

from evenhand.errors import InputError, NoRoom
from evenhand.files.atomic import clear_drafts
from evenhand.service import data_folder, item_rows
from evenhand.service.access import SIGN_IN, STEWARDS
from evenhand.service.feature import Feature, Follow
from evenhand.service.follower import Follower
from evenhand.service.jobs import importing
from evenhand.service.jobs.runner import Job, Jobs
from evenhand.service.models import Models
from evenhand.service.monitoring import Health, Metrics
from evenhand.service.names import normalised
from evenhand.service.refusals import explain
from evenhand.service.scoring import Scoring
from evenhand.service.sessions import Sessions
from evenhand.service.settings import Settings
from evenhand.service.store import Store, scrub, sources
from evenhand.service.store.sources import Source

_HOUSEKEEPING_SECONDS = 2.0
_REST_PER_SCRUB_SECOND = 20
# A disk can have room for the health check, and none for a job.
_RETRY_SECONDS = 30
logger = logging.getLogger("evenhand.service")


class Service:
    def __init__(self, settings: Settings, features: Sequence[Feature] = ()) -> None:
        self.settings, self.features, sites = settings, features, _sites(features)
        self.doors = [*(door for each in features for door in each.doors), SIGN_IN, STEWARDS]
        self._lock = data_folder.claim(settings.data)
        data_folder.check_whole(settings.data)
        self.uploads = settings.data / data_folder.UPLOADS
        self.store = Store(settings.data)
        shutil.rmtree(self.uploads, ignore_errors=True)
        clear_drafts(self.store.models_folder)
        try:
            self.uploads.mkdir()
            self.store.migrate()
        except OSError as error:
            raise data_folder.unusable(settings.data, error) from error
        self.sessions = Sessions(self.store, settings.token)
        self.metrics = Metrics()
        self.models = Models(
            self.store,
            tunes={kind: tune for each in features for kind, tune in each.tunes.items()},
            teaches={kind: teach for each in features for kind, teach in each.teaches.items()},
        )
        self.scoring = Scoring()
        self.jobs = Jobs(self.store, self.models)
        self.health = Health(self.store, self.scoring, self.jobs)
        self.followers: dict[str, Follower] = {}
        for source, follow in sites.items():
            self.followers[source.id] = follow(source, self.store, self.models, settings)
            with self.store.write() as db:
                sources.ensure(db, source)
        self.models.give(settings.models)
        self._stopping = threading.Event()

    def announcement(self, url: str) -> Iterator[str]:
        """What the operator should know at the start."""
        for feature in self.features:
            yield from feature.announce(self, url)
        with self.store.read() as db:
            names = {source.id for source in sources.every(db)}
        for name, model in self.settings.models:
            if name and name not in names:
                yield f'No source is named "{name}" yet. An import of that name will use {model}.'
        yield f"Serving on {url}, with data in {self.settings.data}. Ctrl-C stops it."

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
        """Start scoring the source's items again, if its model or its settings have changed."""
        model = self.models.in_use(source)
        with self.store.read() as db:
            if not item_rows.out_of_date(db, source, model):
                return None
        return self.jobs.start("rescore", source.id, importing.rescore, source=source)

    def _keep_house(self) -> None:
        rest, trouble = 0.0, None
        while not self._stopping.wait(rest):
            started = time.thread_time()
            try:
                self.jobs.save_ends()
                self._rescore_stale()
                for _ in scrub.steps(self.store):
                    if self._stopping.wait(0.05):
                        return
                trouble = None
            except Exception as error:
                if trouble != (trouble := explain(error, "Housekeeping")):
                    logger.warning(trouble)
            rest = max(
                _HOUSEKEEPING_SECONDS, _REST_PER_SCRUB_SECOND * (time.thread_time() - started)
            )

    def _rescore_stale(self) -> None:
        with self.store.read() as db:
            usable = sources.usable(db)
        for source in usable:
            latest = self.jobs.recent(source=source.id, name="rescore", limit=1)
            if all(map(self._may_follow, latest)) and not self.jobs.has(source.id):
                self.rescore(source)

    def _may_follow(self, rescore: Job) -> bool:
        """One that lacked room waits for some. Any other failure waits for an adoption or start."""
        if rescore.status == "done" or rescore.created <= self.jobs.since:
            return True
        rested = time.time() - rescore.created > _RETRY_SECONDS
        return isinstance(rescore.failure(), NoRoom) and rested and not self.health.disk()


def _sites(features: Sequence[Feature]) -> dict[Source, Follow]:
    sites = {source: follow for each in features for source, follow in each.sites.items()}
    for one, other in combinations(sites, 2):
        if one.id == other.id:
            raise InputError(
                f'A {one.type} and a {other.type} are both named "{one.id}". Rename one.'
            )
    return sites


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
"""A route's parameter of this type gets the service."""

"""Put the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

from anyio import to_thread
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from evenhand import __version__
from evenhand.files.disk import TEMPORARY_FULL, is_full
from evenhand.service import sessions
from evenhand.service.api import (
    jobs,
    models,
    pages,
    queues,
    reports,
    scores,
    status,
    verbs,
)
from evenhand.service.api import settings as queue_settings
from evenhand.service.aspects import routes as aspects
from evenhand.service.bot import routes as bot
from evenhand.service.guard import Guard, failure
from evenhand.service.names import normalised
from evenhand.service.ores import routes as ores
from evenhand.service.refusals import bad_parameter
from evenhand.service.service import Service
from evenhand.service.settings import Settings
from evenhand.service.staff import routes as staff
from evenhand.service.studies import routes as studies
from evenhand.service.writing import routes as writing

FEATURES = [
    ores.feature,
    bot.feature,
    staff.feature,
    aspects.feature,
    studies.feature,
    writing.feature,
]
ROUTES = [scores, verbs, queues, queue_settings, jobs, models, status, sessions, reports, pages]


def create_app(settings: Settings) -> FastAPI:
    """Opens the data folder at once, and follows sites from when the app starts until it stops."""
    service = Service(settings, [feature(settings) for feature in FEATURES])

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Verdicts that wait for an import must leave a thread for every other request.
        threads = to_thread.current_default_thread_limiter()
        threads.total_tokens = sum(door.at_once for door in service.doors)
        service.start()
        yield
        service.close()

    app = FastAPI(
        title="Evenhand",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _unrouted, RequestValidationError: _bad_parameters},
    )
    app.state.service = service
    app.openapi = cache(partial(status.openapi, app))  # type: ignore[method-assign]
    app.add_middleware(Guard, service=service)
    for router in [each.router for each in ROUTES] + [each.router for each in service.features]:
        # Scoring has no source in its path, and counts its microseconds.
        named = [] if router is scores.router else [Depends(_normalise_source)]
        app.include_router(router, dependencies=named)
    return app


async def _normalise_source(request: Request) -> None:
    """Every route finds a source however its name's accents were typed."""
    if "source" in request.path_params:
        request.path_params["source"] = normalised(request.path_params["source"])


async def _unrouted(_: Request, error: Any) -> Response:
    # FastAPI calls a form that it cannot spool to disk one that it cannot parse.
    if is_full(error):
        return failure(507, TEMPORARY_FULL)
    return failure(
        error.status_code, f"{error.detail.rstrip('.')}. The routes are listed at /docs."
    )


async def _bad_parameters(_: Request, error: Any) -> Response:
    return failure(400, " ".join(dict.fromkeys(map(bad_parameter, error.errors()))))

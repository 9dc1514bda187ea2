"""Put the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from evenhand import __version__
from evenhand.service import sessions
from evenhand.service.api import jobs, models, nudges, queues, scores, status, verbs
from evenhand.service.guard import Guard, failure
from evenhand.service.ores import routes as ores
from evenhand.service.running import Service
from evenhand.service.settings import Settings
from evenhand.service.web import routes as web

ROUTERS = [
    scores.router,
    verbs.router,
    queues.router,
    jobs.router,
    models.router,
    nudges.router,
    ores.router,
    status.router,
    sessions.router,
    *web.ROUTERS,
]


def create_app(settings: Settings) -> FastAPI:
    """Opens the data folder at once, and follows sites from when the app starts until it stops."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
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
        exception_handlers={HTTPException: _unrouted, RequestValidationError: _misshapen},
    )
    app.state.service = service
    app.openapi = cache(partial(status.openapi, app))  # type: ignore[method-assign]
    app.add_middleware(Guard, settings=settings, metrics=service.metrics)
    for router in ROUTERS:
        app.include_router(router)
    return app


async def _unrouted(_: Request, error: Any) -> Response:
    return failure(
        error.status_code, f"{error.detail.rstrip('.')}. The routes are listed at /docs."
    )


async def _misshapen(_: Request, error: Any) -> Response:
    faults = (f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}." for each in error.errors())
    return failure(400, " ".join(faults))

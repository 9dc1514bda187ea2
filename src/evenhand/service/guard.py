"""What every request passes through: access, limits on size and load, headers, and failures."""

import asyncio
import json
import re
import time
from collections import Counter
from http import HTTPStatus
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.errors import EvenhandError, TooLarge
from evenhand.files.limits import MEGABYTE
from evenhand.service import sessions
from evenhand.service.access import STEWARDS, Access, Door, NoToken
from evenhand.service.disconnects import Client
from evenhand.service.refusals import Busy, Refusal, TooMany, notes_on, status_of
from evenhand.service.service import Service
from evenhand.service.wording import details, worded

UPLOAD_PATH = re.compile(r"/api/(imports|\w+/(train|evaluate|audit)|models)")
"""These routes put files on disk as they arrive. Any other body is held in memory."""
EMBED_REQUESTS_A_MINUTE = 120
"""For each client address."""
_EMBED_CLIENTS_A_MINUTE = 10_000
_QUIET_SECONDS = 30
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def error_of(status: int, message: str) -> dict[str, str]:
    code = HTTPStatus(status).phrase.lower()
    return {"code": code, "message": message.encode(errors="replace").decode()}


def failure(status: int, message: str, **more: Any) -> Response:
    """Every error is ``{"error": {"code", "message"}}``, as in ORES."""
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}
    headers[503] = {"Retry-After": "1"}
    body = json.dumps({"error": error_of(status, message) | more})
    return Response(body, status, headers.get(status), "application/json")


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._metrics = app, service.metrics
        self._access = Access(service.settings, service.sessions, service.doors)
        self._upload_bytes = service.settings.upload_megabytes * MEGABYTE
        self._inside: Counter[Door] = Counter()
        self._minute, self._embed_requests = 0, Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        exchange = _Exchange(receive, send)
        request, started = Request(scope), time.perf_counter()
        try:
            with exchange.client:
                await self._serve(request, exchange)
        except ClientDisconnect:
            return
        except Exception as error:
            response = _response_to(request, exchange.refusal or error)
            if exchange.status is None:
                exchange.refusal = None
                await response(scope, receive, exchange.send)
        route = getattr(scope.get("route"), "name", "none")
        self._metrics.requests.labels(route, exchange.status).inc()
        self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    async def _serve(self, request: Request, exchange: "_Exchange") -> None:
        door, app = self._access.door(request), self._app
        if door.origins:
            if origin := request.headers.get("origin"):
                exchange.headers |= _cross_origin(origin)
            if request.method == "OPTIONS":
                app = Response(status_code=204)
            else:
                self._count_embed(request.client.host if request.client else "")
        files = UPLOAD_PATH.fullmatch(request.scope["path"])
        exchange.limit = self._upload_bytes if files and door is STEWARDS else door.body_bytes
        exchange.check(int(request.headers.get("content-length") or 0))
        if self._inside[door] >= door.at_once:
            raise Busy("The service has too many requests in hand. Try again in a moment.")
        self._inside[door] += 1
        try:
            await app(request.scope, exchange.receive, exchange.send)
        finally:
            self._inside[door] -= 1

    def _count_embed(self, client: str) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._embed_requests = minute, Counter()
        counts = self._embed_requests
        crowded = client not in counts and len(counts) >= _EMBED_CLIENTS_A_MINUTE
        if crowded or counts[client] >= EMBED_REQUESTS_A_MINUTE:
            raise TooMany("Too many requests. Wait a minute, and try again.")
        counts[client] += 1


class _Exchange:
    """Counts a request's body on its way in, and completes the reply's headers on its way out."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self.client = Client(receive)
        self.headers = dict(_HEADERS)
        self.limit = self._received = 0
        self._whole = False
        self.status: int | None = None
        self.refusal: EvenhandError | None = None

    def check(self, size: int) -> None:
        if size > self.limit:
            most = f"{self.limit >> 20:,} MB" if self.limit >> 20 else f"{self.limit >> 10} kB"
            self.refusal = TooLarge(f"This request may hold at most {most}. Send it in parts.")
            raise self.refusal

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout(None if self._whole else _QUIET_SECONDS):
                message = await self._receive()
        except TimeoutError:
            self.refusal = Refusal("The request stopped before its end. Send it again.")
            raise self.refusal from None
        self._whole = not message.get("more_body")
        self._received += len(message.get("body", b""))
        self.check(self._received)
        if self._whole:
            self.client.watch()
        return message

    async def send(self, message: Message) -> None:
        if self.refusal:
            # FastAPI turns whatever stops its form parser into a 400 of its own.
            raise self.refusal
        if message["type"] == "http.response.start":
            self.status = message["status"]
            headers = MutableHeaders(scope=message)
            for name, value in self.headers.items():
                headers.setdefault(name, value)
        await self._send(message)


def _cross_origin(origin: str) -> dict[str, str]:
    return {
        "Access-Control-Allow-Origin": origin,
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": "Content-Type",
        "Access-Control-Max-Age": "3600",
        "Vary": "Origin",
    }


def _response_to(request: Request, error: Exception) -> Response:
    if isinstance(error, NoToken) and "text/html" in request.headers.get("accept", ""):
        return sessions.sign_in_page()
    notes = notes_on(error, "The request")
    return failure(status_of(error), worded(notes), **details(notes))

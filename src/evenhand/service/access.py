"""Who may call what: the Host, Origin and token checks."""

import ipaddress
import re
import socket
from typing import Literal
from urllib.parse import urlsplit

from starlette.requests import Request

from evenhand.files.remote import origin_of
from evenhand.service.refusals import Forbidden, Refusal
from evenhand.service.sessions import SIGN_IN_PATH, Sessions
from evenhand.service.settings import TOKEN_VARIABLE, Settings, is_loopback

EMBED_PREFIX = "/embed/"
"""Routes under it are open, at a limited rate, to the pages of ``--embed-origin``."""
ORES_PATH = re.compile(r"/v3/scores(/.*)?|/v1/models/[^/]+:predict")
WEBHOOK_PREFIX = "/hooks/"
_PROXY_HEADERS = ("x-forwarded-for", "x-real-ip", "forwarded")

Door = Literal["steward", "ores", "embed", "webhook", "sign-in"]


class NoToken(Refusal):
    status = 401


class Access:
    def __init__(self, settings: Settings, sessions: Sessions) -> None:
        self._settings, self._sessions = settings, sessions
        self._public = {origin_of(url) for url in settings.public_urls}
        self._embedders = {origin_of(url) for url in settings.embed_origins}
        self._names = {urlsplit(url).hostname for url in self._public}
        if not is_loopback(settings.host):
            self._names |= {settings.host.lower(), socket.gethostname().lower()}

    def door(self, request: Request) -> Door:
        """The way that the request comes in, if it may."""
        self._check_host(request.headers.get("host", ""))
        path, settings = request.scope["path"], self._settings
        origin = request.headers.get("origin")
        # A script tag sends no Origin, but what it fetches holds nothing of the stewards'.
        embedded = origin in self._embedders or (origin is None and request.method == "GET")
        if embedded and self._embedders and path.startswith(EMBED_PREFIX):
            return "embed"
        self._check_origin(request, origin)
        if path.startswith(WEBHOOK_PREFIX):
            return "webhook"
        if path == SIGN_IN_PATH:
            return "sign-in"
        ores = bool(ORES_PATH.fullmatch(path))
        needs_token = settings.token and not (ores and settings.open_ores)
        if needs_token and not self._sessions.admit(request):
            raise NoToken("Send the service's token as: Authorization: Bearer TOKEN")
        if ores:
            return "ores"
        # The ORES extension sets such a header itself, which is why its routes come first.
        if not settings.token and any(name in request.headers for name in _PROXY_HEADERS):
            raise Forbidden(f"Behind a proxy, the service needs a token. Set {TOKEN_VARIABLE}.")
        return "steward"

    def _check_host(self, header: str) -> None:
        """A page can point its own name at us, but it cannot make that name ours or an address."""
        found = re.fullmatch(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?", header.lower())
        name = found[1] or found[2] if found else ""
        if is_loopback(name) or name in self._names:
            return
        if not (_is_address(name) and self._settings.token):
            raise Forbidden(
                "The service does not answer to this name. If the name is yours, start it with "
                "--public-url and the address that you used."
            )

    def _check_origin(self, request: Request, origin: str | None) -> None:
        if origin is not None:
            own = origin.partition("://")[2] == request.headers["host"] or origin in self._public
        else:
            # A link from elsewhere may open a page, but no other page may load or frame us.
            opens_page = request.headers.get("sec-fetch-dest") == "document"
            own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
            own = own or (opens_page and request.method == "GET")
        if not own:
            raise Forbidden("Other sites' pages cannot call this service.")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True

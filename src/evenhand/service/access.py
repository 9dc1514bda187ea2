"""Who may call what: the Host, Origin and token checks."""

import ipaddress
import re
import socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import Request

from evenhand.files.limits import MEGABYTE
from evenhand.files.remote import origin_of
from evenhand.service.refusals import Forbidden, Refusal
from evenhand.service.sessions import SIGN_IN_PATH, Sessions
from evenhand.service.settings import TOKEN_VARIABLE, Settings, is_loopback

_PROXY_HEADERS = ("x-forwarded-for", "x-real-ip", "forwarded")


@dataclass(frozen=True, eq=False)
class Door:
    """The way in to some paths. Each has limits of its own, so none can crowd the stewards out."""

    paths: re.Pattern[str]
    body_bytes: int
    at_once: int
    needs_token: bool
    origins: Collection[str] = ()
    """With these, it is for their pages alone, at a limited rate. Others come in as stewards."""


STEWARDS = Door(re.compile(".*", re.DOTALL), 16 * MEGABYTE, at_once=96, needs_token=True)
SIGN_IN = Door(re.compile(SIGN_IN_PATH), 4 * 1024, at_once=8, needs_token=False)


class NoToken(Refusal):
    status = 401


class Access:
    def __init__(self, settings: Settings, sessions: Sessions, doors: Sequence[Door]) -> None:
        self._settings, self._sessions, self._doors = settings, sessions, doors
        self._public = {origin_of(url) for url in settings.public_urls}
        self._names = {urlsplit(url).hostname for url in self._public}
        if not is_loopback(settings.host):
            self._names |= {settings.host.lower(), socket.gethostname().lower()}

    def door(self, request: Request) -> Door:
        """The way that the request comes in, if it may."""
        self._check_host(request.headers.get("host", ""))
        path, settings = request.scope["path"], self._settings
        origin = request.headers.get("origin")
        door = next(each for each in self._doors if each.paths.fullmatch(path))
        if door.origins:
            # A script tag sends no Origin, but what it fetches holds nothing of the stewards'.
            if origin in door.origins or (origin is None and request.method == "GET"):
                return door
            door = STEWARDS
        self._check_origin(request, origin)
        if door.needs_token and settings.token and not self._sessions.admit(request):
            raise NoToken("Send the service's token as: Authorization: Bearer TOKEN")
        # Other doors' clients may set such a header themselves, as the ORES extension does.
        if door is STEWARDS and not settings.token and _is_proxied(request):
            raise Forbidden(f"Behind a proxy, the service needs a token. Set {TOKEN_VARIABLE}.")
        return door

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


def _is_proxied(request: Request) -> bool:
    return any(name in request.headers for name in _PROXY_HEADERS)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True

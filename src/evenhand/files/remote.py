"""Talk to a site that the user named, and to no other: politely, in limits, with its login."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qs, urljoin, urlsplit

import msgspec

from evenhand import __version__
from evenhand.errors import EvenhandError, InputError
from evenhand.files import limits
from evenhand.files.inputs import Inputs, listed

if TYPE_CHECKING:
    import httpx

LOGINS_VARIABLE = "EVENHAND_LOGINS"
CONTACT_VARIABLE = "EVENHAND_CONTACT"
TIMEOUT_VARIABLE = "EVENHAND_SITE_TIMEOUT"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_USUAL_WAIT_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 3600.0
_QUOTED_CHARACTERS = 300
logger = logging.getLogger("evenhand")


class SiteError(EvenhandError):
    """A site could not be reached, or did not do what we asked."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        unsure: bool = False,
        wait_seconds: float = 0,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.unsure = unsure
        """The request may have taken effect all the same."""
        self.wait_seconds = wait_seconds
        """After a 429, how long the site asks us to wait."""

    @property
    def whole_site(self) -> bool:
        """The site is out of reach or wants a rest, so no other request would fare better."""
        return self.status == 429 or (self.status is None and not self.unsure)


def is_url(given: object) -> bool:
    return isinstance(given, str) and given.lower().startswith(("http://", "https://"))


def split_inputs(inputs: Inputs) -> tuple[list[str], list[str | os.PathLike[str]]]:
    """The live sites' addresses, and everything else."""
    given = listed(inputs)
    return [str(each) for each in given if is_url(each)], [e for e in given if not is_url(e)]


def site_url(url: str) -> str:
    """The address in one spelling, without its query or last slash."""
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise InputError(f"Keep logins out of addresses. Put them in {LOGINS_VARIABLE}.")
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or not is_url(url.strip()):
        raise InputError(f'"{url}" is not a web address. Write it as https://example.org.')
    host = f"[{host}]" if ":" in host else host
    port_part = f":{port}" if port not in (None, _DEFAULT_PORTS[parts.scheme]) else ""
    return f"{parts.scheme}://{host}{port_part}{parts.path.rstrip('/')}"


def origin_of(url: str) -> str:
    return "/".join(site_url(url).split("/")[:3])


def limit_in(url: str, default: int) -> int:
    """How many items to read: the N of an address that ends in ?limit=N."""
    asked = parse_qs(urlsplit(url).query).get("limit", [str(default)])[-1]
    if not (asked.isdecimal() and 0 < len(asked) < 10 and int(asked)):
        raise InputError(f"The limit in {site_url(url)} must be a whole number from 1.")
    return int(asked)


def contact() -> str | None:
    """How a site's operators can reach the user."""
    return os.environ.get(CONTACT_VARIABLE, "").strip() or None


def login_for(url: str) -> tuple[str, str] | None:
    """The user and key that ``EVENHAND_LOGINS`` holds for this site, as ADDRESS=USER:KEY.

    Each login names its site, so that no password can reach another.
    """
    logins = {}
    for number, entry in enumerate(os.environ.get(LOGINS_VARIABLE, "").split(), 1):
        address, _, login = entry.partition("=")
        user, _, key = login.partition(":")
        if not (is_url(address) and user and key):
            raise InputError(
                f"Entry {number} of {LOGINS_VARIABLE} is not ADDRESS=USER:KEY. "
                "Separate entries with spaces, and write a space in a user name as _."
            )
        logins[site_url(address) + "/"] = user, key
    fitting = [address for address in logins if f"{site_url(url)}/".startswith(address)]
    return logins[max(fitting, key=len)] if fitting else None


class Pace(NamedTuple):
    """At most so many requests in any span of so many seconds."""

    requests: int
    seconds: float


class Site:
    """Sends one request at a time, waits when told to, and follows no redirect.

    Setting `stopping` ends any wait. `advice` tells the user how to be kept waiting less.
    """

    def __init__(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        pace: Pace | None = None,
        stopping: threading.Event | None = None,
        advice: str = "",
    ) -> None:
        import httpx

        self.url = site_url(url)
        agent = f"Evenhand/{__version__} ({contact() or 'run by a steward of this site'})"
        sent = {"User-Agent": agent, **(headers or {})}
        timeout = os.environ.get(TIMEOUT_VARIABLE, "")
        self._client = httpx.Client(
            headers={name.encode(): value.encode() for name, value in sent.items()},
            timeout=int(timeout) if timeout.isdecimal() else 30,
        )
        self._pace = pace or Pace(1, 0)
        self._sent = deque([-math.inf] * self._pace.requests, self._pace.requests)
        self._stopping = stopping or threading.Event()
        self._slow_down = f"{self.url} asks us to slow down. {advice}".strip()
        self._turn = threading.Lock()
        self._not_before = -math.inf

    @property
    def waiting(self) -> str | None:
        """What to tell the user, for as long as the site keeps us waiting."""
        return self._slow_down if time.monotonic() < self._not_before else None

    @property
    def slowed(self) -> bool:
        """Whether the site has kept us waiting within the last hour."""
        return time.monotonic() < self._not_before + 3600

    def request(
        self,
        method: str,
        path: str = "",
        *,
        retry: bool = True,
        patience_seconds: float = math.inf,
        **options: Any,
    ) -> Any:
        """The reply's JSON. ``options`` are httpx's ``params``, ``data`` and ``json``.

        It waits for as long as the site asks, unless that is over `patience_seconds`. Without
        `retry` it is sent at most once, and its 429 holds up no other request.
        """
        deadline = time.monotonic() + patience_seconds
        while True:
            self._rest(deadline if retry else 0)
            reply, body = self._in_turn(deadline, method, self.url + path, options)
            # A site that lags may say so with a 200.
            if not retry or not (reply.status_code == 429 or "Retry-After" in reply.headers):
                return self._decoded(reply, body)
            wait = min(_wait_asked(reply), _LONGEST_WAIT_SECONDS)
            if not self.slowed:
                logger.warning("%s We wait whenever it asks, now for %d s.", self._slow_down, wait)
            self._not_before = time.monotonic() + wait

    def _rest(self, deadline: float) -> None:
        if (wait := self._not_before - time.monotonic()) > 0 and self._not_before > deadline:
            raise SiteError(f"{self._slow_down} Try again later.", status=429, wait_seconds=wait)
        self._sleep_until(self._not_before)

    def _sleep_until(self, moment: float) -> None:
        if self._stopping.wait(max(0, moment - time.monotonic())):
            raise SiteError(f"We have stopped reading {self.url}.")

    def _in_turn(
        self, deadline: float, method: str, url: str, options: Any
    ) -> tuple[httpx.Response, bytearray]:
        patience = min(max(0, deadline - time.monotonic()), threading.TIMEOUT_MAX)
        if not self._turn.acquire(timeout=patience):
            raise SiteError(f"{self.url} is slow to answer. Try again later.")
        try:
            self._sleep_until(self._sent[0] + self._pace.seconds)
            return self._send(method, url, options)
        finally:
            self._sent.append(time.monotonic())
            self._turn.release()

    def _send(self, method: str, url: str, options: Any) -> tuple[httpx.Response, bytearray]:
        import httpx

        body = bytearray()
        try:
            with self._client.stream(method, url, **options) as reply:
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > limits.RECORD_BYTES:
                        size = limits.RECORD_BYTES >> 20
                        raise SiteError(f"{self.url} sent a reply of over {size} MB.", unsure=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Only a failure to connect is quoted: other errors can repeat a header, and so a key.
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise SiteError(
                f"Cannot reach {self.url} ({error if unsent else type(error).__name__}). "
                "Check the address, and that the site is up.",
                unsure=not unsent,
            ) from None
        return reply, body

    def _decoded(self, reply: httpx.Response, body: bytearray) -> Any:
        status = reply.status_code
        if 300 <= status < 400:
            target = urljoin(self.url, reply.headers.get("Location", "")).partition("?")[0]
            raise SiteError(
                f"{self.url} redirects to {target}. If you trust that site, give its address.",
                status=status,
            )
        if status >= 400:
            raise SiteError(
                f"{self.url} answered {status} {reply.reason_phrase}.{_reasons(body)}",
                status=status,
                unsure=status >= 500,
                wait_seconds=_wait_asked(reply) if status == 429 else 0,
            )
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            message = f"{self.url} did not answer with JSON."
            raise SiteError(message, status=status, unsure=True) from error

    def close(self) -> None:
        self._client.close()


def _wait_asked(reply: httpx.Response) -> float:
    """Retry-After holds seconds or a date."""
    asked = reply.headers.get("Retry-After", "")
    if date := parsedate_tz(asked):
        return max(mktime_tz(date) - time.time(), 1)
    return max(float(asked), 1) if asked.isdecimal() else _USUAL_WAIT_SECONDS


class _Refusal(msgspec.Struct):
    errors: list[str] | str


def _reasons(body: bytearray) -> str:
    """The site's own words for a refusal, to follow ours."""
    try:
        errors = msgspec.json.decode(body, type=_Refusal).errors
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        return ""
    words = (errors if isinstance(errors, str) else " ".join(errors)).split()
    said = "".join(filter(str.isprintable, " ".join(words)[:_QUOTED_CHARACTERS]))
    return f' It says: "{said}"' if said else ""

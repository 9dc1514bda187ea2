"""Talk to a site that the user named, and to no other: politely, in limits, with its login."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urljoin, urlsplit

import msgspec

from evenhand import __version__
from evenhand.errors import EvenhandError, InputError
from evenhand.files import limits
from evenhand.files.sources import Inputs, listed

if TYPE_CHECKING:
    import httpx

LOGINS_VARIABLE = "EVENHAND_LOGINS"
CONTACT_VARIABLE = "EVENHAND_CONTACT"
TIMEOUT_VARIABLE = "EVENHAND_SITE_TIMEOUT"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_USUAL_WAIT_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 3600.0


class SiteError(EvenhandError):
    """A site could not be reached, or did not do what we asked."""

    def __init__(self, message: str, *, status: int | None = None, unsure: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.unsure = unsure
        """The request may have taken effect all the same."""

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


class Site:
    """Sends one request at a time, waits when told to, and follows no redirect."""

    def __init__(
        self, url: str, *, headers: Mapping[str, str] | None = None, patience_seconds: float = 120
    ) -> None:
        import httpx

        self.url = site_url(url)
        self.patience_seconds = patience_seconds
        """How long one request may be kept waiting by the site's requests to slow down."""
        contact = os.environ.get(CONTACT_VARIABLE) or "run by a steward of this site"
        sent = {"User-Agent": f"Evenhand/{__version__} ({contact})", **(headers or {})}
        timeout = os.environ.get(TIMEOUT_VARIABLE, "")
        self._client = httpx.Client(
            headers={name.encode(): value.encode() for name, value in sent.items()},
            timeout=int(timeout) if timeout.isdecimal() else 30,
        )
        self._turn = threading.Lock()
        self._not_before = 0.0

    def request(self, method: str, path: str = "", *, retry: bool = True, **options: Any) -> Any:
        """The reply's JSON. ``options`` are httpx's ``params``, ``data`` and ``json``."""
        deadline = time.monotonic() + (self.patience_seconds if retry else 0)
        while True:
            if self._not_before > deadline:
                raise SiteError(f"{self.url} asks us to slow down. Try again later.", status=429)
            time.sleep(max(0, self._not_before - time.monotonic()))
            if not self._turn.acquire(timeout=self.patience_seconds):
                raise SiteError(f"{self.url} is slow to answer. Try again later.")
            try:
                reply, body = self._send(method, self.url + path, options)
            finally:
                self._turn.release()
            # A lagging wiki says so with a 200.
            asked = reply.headers.get("Retry-After", "")
            if reply.status_code != 429 and not (asked and retry):
                return self._decoded(reply, body)
            wait = max(float(asked), 1) if asked.isdecimal() else _USUAL_WAIT_SECONDS
            self._not_before = time.monotonic() + min(wait, _LONGEST_WAIT_SECONDS)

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
                f"{self.url} answered {status} {reply.reason_phrase}.",
                status=status,
                unsure=status >= 500,
            )
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            message = f"{self.url} did not answer with JSON."
            raise SiteError(message, status=status, unsure=True) from error

    def close(self) -> None:
        self._client.close()

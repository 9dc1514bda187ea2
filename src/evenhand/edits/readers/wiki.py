"""A client for MediaWiki's Action API."""

import copy
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from evenhand.edits.records import NEWCOMER_SECONDS, Author, Revision, is_anonymous
from evenhand.errors import InputError
from evenhand.files.remote import (
    CONTACT_VARIABLE,
    LOGINS_VARIABLE,
    Site,
    SiteError,
    contact,
    login_for,
    site_url,
)
from evenhand.learning.scorer import batched

Json = dict[str, Any]

VALUES_AT_ONCE = 50
WHOLE_REVISION = "ids|timestamp|user|comment|sha1|tags|content"
_WHICH_ADDRESS = (
    "Give the address that ends in api.php, which the wiki's Special:Version page lists under its "
    "entry points."
)
_GIVE_A_CONTACT = (
    f"Set {CONTACT_VARIABLE} to your email address or your user page's address: without a contact, "
    "Wikimedia's wikis allow only 10 requests a minute."
)
_REVERT_TAGS = {"mw-manual-revert", "mw-undo", "mw-rollback"}
# Servers answer a longer address with a 414, and 50 titles in Cyrillic are far longer.
_LONGEST_QUERY = 1800
_REGISTRATIONS_BEGAN = datetime(2005, 12, 22, tzinfo=UTC)


class WikiRefusal(SiteError):
    """An error from the API itself."""

    def __init__(self, url: str, error: Json) -> None:
        self.code = str(error.get("code"))
        cure = ""
        if self.code == "readapidenied":
            cure = (
                " The wiki is private. Make a bot password at Special:BotPasswords, and set "
                f'{LOGINS_VARIABLE}="{url}=USER@BOT:PASSWORD".'
            )
        super().__init__(f'{url} answered with the error "{self.code}".{cure}')


class News(NamedTuple):
    """A part of what has happened on a wiki, oldest first."""

    now: str
    """By the wiki's own clock, when the first part was asked for."""
    changes: list[Json]
    events: list[Json]


class Wiki:
    """It waits for as long as the wiki asks, or until `stopping` is set."""

    def __init__(self, url: str, *, stopping: threading.Event | None = None) -> None:
        self.url = site_url(url)
        if not self.url.endswith("api.php"):
            raise InputError(f"{self.url} is not a wiki's API. {_WHICH_ADDRESS}")
        self.site = Site(self.url, stopping=stopping, advice="" if contact() else _GIVE_A_CONTACT)
        self._patience_seconds = math.inf
        self._login = login_for(self.url)
        self._refused: SiteError | None = None
        self._logging_in = threading.Lock()

    @property
    def has_login(self) -> bool:
        return self._login is not None

    def close(self) -> None:
        self.site.close()

    def impatient(self, seconds: float) -> Self:
        """The same client, for a caller who cannot wait longer than this for a request."""
        other = copy.copy(self)
        other._patience_seconds = seconds
        return other

    def _call(self, **parameters: Any) -> Json:
        parameters |= {"format": "json", "formatversion": 2, "maxlag": 5}
        post = parameters["action"] != "query" or len(urlencode(parameters)) > _LONGEST_QUERY
        sent: Json = {"data" if post else "params": parameters}
        try:
            method = "POST" if post else "GET"
            reply = self.site.request(method, patience_seconds=self._patience_seconds, **sent)
        except SiteError as error:
            if error.status in (200, 404):
                raise SiteError(f"{error} {_WHICH_ADDRESS}") from error
            raise
        if not isinstance(reply, dict):
            raise SiteError(f"{self.url} does not answer as MediaWiki does. {_WHICH_ADDRESS}")
        if "error" in reply:
            raise WikiRefusal(self.url, reply["error"])
        return reply

    def _ask(self, parameters: Json) -> Json:
        if self._login is None:
            return self._call(action="query", **parameters)
        ask = partial(self._call, action="query", **parameters, **{"assert": "user"})
        if (reply := _unless_logged_out(ask)) is not None:
            return reply
        # Of two logins at once, the first would spoil the second's token.
        if not self._logging_in.acquire(timeout=min(self._patience_seconds, threading.TIMEOUT_MAX)):
            raise SiteError(f"{self.url} is slow to log us in. Try again later.")
        try:
            if (reply := _unless_logged_out(ask)) is not None:
                return reply
            self._log_in(*self._login)
        finally:
            self._logging_in.release()
        return ask()

    def _log_in(self, user: str, password: str) -> None:
        # Trying a wrong password again and again would lock the account's owner out.
        if self._refused:
            raise self._refused
        token = self._call(action="query", meta="tokens", type="login")["query"]["tokens"]
        login = {"lgname": user, "lgpassword": password, "lgtoken": token["logintoken"]}
        result = self._call(action="login", **login)["login"]["result"]
        if result != "Success":
            error = SiteError(
                f"{self.url} refused the login of {user}. Check the bot password in "
                f"{LOGINS_VARIABLE}, and start again."
            )
            self._refused = error if result == "Failed" else None
            raise error

    def query(self, **parameters: Any) -> Iterator[Json]:
        """The ``query`` object of each reply, for as long as the wiki has more."""
        more: Json | None = {}
        while more is not None:
            reply = self._ask(parameters | more)
            yield reply.get("query", {})
            more = reply.get("continue")

    def listed(self, name: str, **parameters: Any) -> Iterator[Json]:
        for part in self.query(list=name, **parameters):
            yield from part.get(name, [])

    def now(self) -> str:
        """By the wiki's own clock."""
        return str(self._ask({"curtimestamp": 1})["curtimestamp"])

    def recent(self, limit: int) -> list[Json]:
        """The id and time of the latest edits in recent changes, newest first."""
        asked = {"rcprop": "ids|timestamp", "rctype": "edit|new", "rclimit": min(limit, 500)}
        return list(islice(self.listed("recentchanges", **asked), limit))

    def news(self, changes_from: str, events_from: str) -> Iterator[News]:
        """The edits and the logs' events up to the present. One request, if they are few."""
        asked: Json = {"list": "recentchanges|logevents", "curtimestamp": 1}
        asked |= {"rcprop": "ids|timestamp", "rctype": "edit|new", "leprop": "ids|type|details"}
        asked |= {"rcstart": changes_from, "rcdir": "newer", "rclimit": 500}
        asked |= {"lestart": events_from, "ledir": "newer", "lelimit": 500}
        more: Json | None = {}
        while more is not None:
            reply = self._ask(asked | more)
            # Without an end, a wiki that is busier than we may ask would never be read to it.
            asked["leend"] = asked.setdefault("rcend", reply["curtimestamp"])
            found, more = reply.get("query", {}), reply.get("continue")
            yield News(asked["rcend"], found.get("recentchanges", []), found.get("logevents", []))

    def may_revert(self, raw: Json) -> bool:
        """False if the wiki found, as it saved this revision, that it restores no earlier text."""
        return not (_REVERT_TAGS.isdisjoint(raw.get("tags", ())) and self._tags_reverts)

    @cached_property
    def _tags_reverts(self) -> bool:
        """MediaWiki does so from 1.36, unless that is switched off."""
        tags = self.listed("tags", tgprop="active", tglimit=500)
        return {tag["name"] for tag in tags if tag.get("active")} >= _REVERT_TAGS

    def revisions(self, ids: Iterable[int], properties: str) -> dict[int, Json]:
        """Those that exist, each with its page's ``title``, ``ns`` and ``pageid``."""
        found: dict[int, Json] = {}
        for some in batched(dict.fromkeys(ids), VALUES_AT_ONCE):
            revids = "|".join(map(str, some))
            asked = {"prop": "revisions", "revids": revids, "rvprop": properties}
            for part in self.query(**asked, rvslots="main"):
                found |= {each["revid"]: each for each in with_pages(part.get("pages", []))}
        return found

    def history(self, page: int, latest: int, count: int) -> list[Json]:
        """The ids and hashes of a page's revisions up to ``latest``, oldest first."""
        asked = {"pageids": page, "rvstartid": latest, "rvlimit": count, "rvprop": "ids|sha1"}
        try:
            part = next(self.query(prop="revisions", **asked))
        except WikiRefusal as refusal:
            if not refusal.code.startswith("badid"):
                raise
            return []
        return list(with_pages(part.get("pages", [])))[::-1]

    def accounts(self, revisions: Iterable[Json]) -> dict[str, Json]:
        """What the wiki says today of these revisions' authors."""
        named = (each for each in revisions if not (each.get("anon") or each.get("temp")))
        names = {each["user"] for each in named if "user" in each}
        found: dict[str, Json] = {}
        for some in batched(sorted(names), VALUES_AT_ONCE):
            users = self.listed("users", ususers="|".join(some), usprop="groups|registration")
            found |= {user["name"]: user for user in users if "userid" in user}
        return found

    def revision(self, raw: Json, accounts: dict[str, Json], *, groups: bool) -> Revision:
        """Today's ``groups`` would leak the future into a model that learns from past edits."""
        created = datetime.fromisoformat(raw["timestamp"])
        content = raw.get("slots", {}).get("main", {}).get("content")
        return Revision(
            id=str(raw["revid"]),
            page=raw["title"],
            text=None if "text" in hidden_parts(raw) else content,
            wiki=self.url,
            parent_id=str(raw["parentid"]) if "parentid" in raw else None,
            namespace=raw["ns"],
            created=created,
            comment=None if "comment" in hidden_parts(raw) else raw.get("comment"),
            author=_author(raw, accounts, created, groups),
            url=f"{self.url.removesuffix('api.php')}index.php?diff={raw['revid']}",
        )


def _unless_logged_out(ask: Callable[[], Json]) -> Json | None:
    try:
        return ask()
    except WikiRefusal as refusal:
        if refusal.code not in ("assertuserfailed", "readapidenied"):
            raise
    return None


def with_pages(pages: Iterable[Json], field: str = "revisions") -> Iterator[Json]:
    for page in pages:
        for revision in page.get(field, []):
            yield revision | {name: page.get(name) for name in ("title", "ns", "pageid")}


def hidden_parts(raw: Json) -> list[str]:
    """An administrator's login is shown hidden parts, so we go by the marks and not by absence."""
    text = raw.get("sha1hidden") or raw.get("slots", {}).get("main", {}).get("texthidden")
    marks = {"text": text, "comment": raw.get("commenthidden"), "user": raw.get("userhidden")}
    return [part for part, hidden in marks.items() if hidden]


def _author(raw: Json, accounts: dict[str, Json], created: datetime, groups: bool) -> Author | None:
    if "user" in hidden_parts(raw) or "user" not in raw:
        return None
    # The API's own "anon" is also set for a name that came from another wiki: "imported>Name".
    if raw.get("temp") or is_anonymous(raw["user"]):
        return Author(name=raw["user"], anonymous=True)
    if (account := accounts.get(raw["user"])) is None:
        return Author(name=raw["user"], anonymous=False)
    if account.get("registration"):
        age = max(0.0, (created - datetime.fromisoformat(account["registration"])).total_seconds())
    else:
        age = max(NEWCOMER_SECONDS, (created - _REGISTRATIONS_BEGAN).total_seconds())
    held = tuple(group for group in account.get("groups", ()) if group not in ("*", "user"))
    return Author(
        name=raw["user"], anonymous=False, account_age_seconds=age, groups=held if groups else None
    )

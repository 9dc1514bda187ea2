"""A live Discourse site: its topics, its newest posts, and posting a reply."""

import os
import re
import threading
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from itertools import count, islice
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.errors import Hint, InputError
from evenhand.files.log import ReadLog
from evenhand.files.remote import (
    LOGINS_VARIABLE,
    Pace,
    Site,
    SiteError,
    limit_in,
    login_for,
    site_url,
)
from evenhand.threads.readers.discourse import solutions

Json = dict[str, Any]

LATEST = 100
"""How many topics are read, unless the address ends in ?limit=N."""
FIRST_PAGE = 20
"""How many posts come with a topic."""
PACE_VARIABLE = "EVENHAND_FORUM_PACE"
_PACE_WITH_KEY, _PACE_WITHOUT = 30, 100
"""Requests a minute: half of the 60 that all admin keys share, and of an address's 200."""
_BURST = 5
_LISTED_AT_ONCE, _FETCHED_AT_ONCE = 50, 100
_UNSEEN = (403, 404, 410)
_ADDRESS = re.compile(
    r"(?P<site>https?://[^/]+(?:/[^/]+)*?)"
    r"(?:(?P<category>/c/(?:[^/]+/)*?\d+)(?:/(?:l/\w+|all|none))?"
    r"|/t/(?:[^/]*[^\d/][^/]*/)?(?P<topic>\d+)(?:/\d+)?|(?P<unnumbered>/c/.*)"
    r"|/latest|/categories)?(?:\.json)?"
)


def parse_address(url: str) -> tuple[str, str | None, int | None]:
    """The site, and the category's path or the topic's id if the address is of one."""
    if site_url(url).endswith("/api.php"):
        raise InputError(
            f"{site_url(url)} is a wiki.",
            Hint("Give it to {kind}, or have the service follow it as a wiki.", {"kind": "edits"}),
        )
    if site_url(url).split("/")[2] in ("github.com", "www.github.com", "api.github.com"):
        raise InputError(
            "GitHub is read from saved files. Save its issues with: gh issue list --state all "
            "--limit 1000 --json url,title,body,author,createdAt,state,closedAt,comments"
        )
    found = _ADDRESS.fullmatch(site_url(url))
    if not found or found["unnumbered"]:
        raise InputError(
            f"{site_url(url)} lacks the category's number. Copy its address from the browser, "
            "as in https://forum.example.org/c/help/5"
        )
    return found["site"], found["category"], int(found["topic"]) if found["topic"] else None


class Category(Struct, frozen=True):
    name: str | None = None
    parent_category_id: int | None = None
    read_restricted: bool | None = None


def _pace(usual: int) -> Pace:
    given = os.environ.get(PACE_VARIABLE) or str(usual)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", given):
        raise InputError(f"{PACE_VARIABLE} must be a whole number of requests a minute, from 1.")
    burst = min(_BURST, int(given))
    return Pace(burst, 60 * burst / int(given))


class Forum:
    """``urls`` are of one site: the whole of it, or some of its categories."""

    def __init__(self, urls: Sequence[str], *, stopping: threading.Event | None = None) -> None:
        addresses = [parse_address(url) for url in urls]
        self.url = addresses[0][0]
        paths = [path or "" for _, path, _ in addresses]
        self._paths = paths if all(paths) else []
        self._named = {int(path.rpartition("/")[2]) for path in paths if path}
        login = login_for(self.url)
        self.username = login[0] if login else None
        headers = {"Api-Username": login[0], "Api-Key": login[1]} if login else {}
        self._site = Site(
            self.url,
            headers=headers | {"Accept": "application/json"},
            pace=_pace(_PACE_WITH_KEY if login else _PACE_WITHOUT),
            stopping=stopping,
            advice=f"Other programs may share its limit. To ask less, lower {PACE_VARIABLE}.",
        )
        self.categories: dict[int, Category] = {}
        """Those that we have been told of."""

    @property
    def waiting(self) -> str | None:
        return self._site.waiting

    def close(self) -> None:
        self._site.close()

    def _get(self, path: str, key: str | None = None, **parameters: Any) -> Json:
        reply = self._site.request("GET", path, params=parameters)
        if not isinstance(reply, dict) or (key and key not in reply):
            raise SiteError(f"{self.url} does not answer as Discourse does. Check the address.")
        return reply

    def _list(self, path: str, key: str, **parameters: Any) -> Any:
        try:
            return self._get(path, key, **parameters)[key]
        except SiteError as error:
            cures = {
                403: f'Check its API key: {LOGINS_VARIABLE}="{self.url}=USERNAME:KEY".',
                404: "Check that it is the address of a Discourse site.",
            }
            if error.status in cures:
                raise SiteError(f"{error} {cures[error.status]}") from error
            raise

    def _if_seen(self, path: str, key: str, **parameters: Any) -> Json | None:
        try:
            return self._get(path, key, **parameters)
        except SiteError as error:
            if error.status in _UNSEEN:
                return None
            raise

    def _category(self, number: int) -> Category:
        if not self.categories:
            listed = self._get("/site.json").get("categories") or []
            self.categories |= {each["id"]: msgspec.convert(each, Category) for each in listed}
        if number not in self.categories:
            # A site that loads its categories lazily lists few of them, or none.
            shown = self._if_seen(f"/c/{number}/show.json", "category")
            self.categories[number] = msgspec.convert(shown["category"] if shown else {}, Category)
        return self.categories[number]

    def _lineage(self, number: int | None) -> dict[int, Category]:
        """A category, and then those above it."""
        found: dict[int, Category] = {}
        while number is not None and number not in found:
            found[number] = self._category(number)
            number = found[number].parent_category_id
        return found

    def follows(self, category: int | None) -> bool:
        """A category that was named brings its subcategories with it."""
        return not self._paths or not self._named.isdisjoint(self._lineage(category))

    def _placed(self, category: int | None) -> Json:
        """What a category says of its topics. One for some groups only is private until named."""
        lineage = self._lineage(category)
        restricted = {number for number, each in lineage.items() if each.read_restricted}
        return {
            "category_name": next((each.name for each in lineage.values()), None),
            "read_restricted": bool(restricted) and restricted.isdisjoint(self._named),
        }

    def latest_topics(self, limit: int) -> list[int]:
        """The ids of the most recently active topics: up to ``limit`` for each category named."""
        found = (islice(self._topics(path), limit) for path in self._paths or ["/latest"])
        return list(dict.fromkeys(topic for some in found for topic in some))

    def _topics(self, path: str) -> Iterator[int]:
        for page in count():
            listed = self._list(f"{path}.json", "topic_list", page=page)
            yield from (topic["id"] for topic in listed["topics"])
            if not listed["topics"] or not listed.get("more_topics_url"):
                return

    def posts_since(self, post: int | None) -> list[Json]:
        """The site's ordinary posts back to this id, and always its newest page of them."""
        found = {each["id"]: each for each in self._list("/posts.json", "latest_posts")}
        before = min(found, default=0)
        while post is not None and before > post + 1:
            page = self._list("/posts.json", "latest_posts", before=before)
            found |= {each["id"]: each for each in page}
            # A page covers 50 ids or more, and is empty if all of them are private.
            before = min(found) if min(found) < before else before - _LISTED_AT_ONCE
        return list(found.values())

    def topic(self, number: int) -> Json | None:
        """A topic with all its posts, or None if it is deleted, hidden or not followed."""
        return self.updated({"id": number, "post_stream": {"posts": []}})

    def updated(self, old: Json, *, changed: Container[int | None] = ()) -> Json | None:
        """As `topic`, but past the first page only new and `changed` posts are fetched."""
        number = old["id"]
        if not (topic := self._if_seen(f"/t/{number}.json", "post_stream")):
            return None
        first, ids = topic["post_stream"]["posts"], topic["post_stream"].get("stream", [])
        opening = first[0] if first else {"hidden": True}
        withdrawn = any(opening.get(mark) for mark in ("hidden", "user_deleted", "deleted_at"))
        hidden = withdrawn or topic.get("deleted_at") or topic.get("visible") is False
        if hidden or not self.follows(topic.get("category_id")):
            return None
        known = [post for post in old["post_stream"]["posts"] if post["id"] not in changed]
        # The topic's mark also holds an excerpt, which must not outlive its post.
        marks = [{"post_number": each} for each in solutions(topic)]
        if solutions(topic) != solutions(old):
            known = [post for post in known if not post.get("accepted_answer")]
        posts = {post["id"]: post for post in (*known, *first)}
        missing = [each for each in ids if each not in posts]
        while missing:
            more, missing = self._posts(number, missing)
            posts |= {post["id"]: post for post in more}
        order = dict.fromkeys([*(post["id"] for post in first), *ids])
        stream = {"posts": [posts[each] for each in order if each in posts]}
        placed = self._placed(topic.get("category_id"))
        solved = {"accepted_answer": None, "accepted_answers": marks}
        return topic | placed | solved | {"post_stream": stream}

    def checked(self, topic: Json, ids: Sequence[int]) -> tuple[Json | None, list[int]]:
        """The topic with the first of these posts as they now are, and the ids left over."""
        found, left = self._posts(topic["id"], ids)
        if not found:
            # The whole topic may have gone.
            return self.updated(topic), left
        asked = set(ids) - set(left)
        posts = {
            each["id"]: each for each in topic["post_stream"]["posts"] if each["id"] not in asked
        }
        posts |= {post["id"]: post for post in found}
        ordered = sorted(posts.values(), key=lambda post: post["post_number"])
        return topic | {"post_stream": {"posts": ordered}}, left

    def _posts(self, topic: int, ids: Sequence[int]) -> tuple[list[Json], list[int]]:
        """One request's worth of these posts, and the ids left over. The others are deleted."""
        asked = ids[:_FETCHED_AT_ONCE]
        reply = self._if_seen(f"/t/{topic}/posts.json", "post_stream", **{"post_ids[]": asked})
        found = reply["post_stream"]["posts"] if reply else []
        given = {post["id"] for post in found}
        # A site may give fewer at once than we ask for.
        reached = max((at for at, each in enumerate(asked, 1) if each in given), default=len(asked))
        return found, list(ids[reached:])

    def reply(self, topic: int, post_number: int, text: str) -> Json:
        """One attempt only: a reply that timed out may have been posted."""
        body = {"raw": text, "topic_id": topic, "reply_to_post_number": post_number}
        posted = self._site.request("POST", "/posts.json", retry=False, json=body)
        return posted if isinstance(posted, dict) else {}


def read_topics(url: str, log: ReadLog) -> Iterator[tuple[str, Json]]:
    """The latest topics of a site or category, or one topic, each with the site's address."""
    limit, (_, _, one) = limit_in(url, LATEST), parse_address(url)
    with closing(Forum([url])) as forum:
        numbers = [one] if one else forum.latest_topics(limit + 1)
        log.read_as("a Discourse forum", unit="site")
        if len(numbers) > limit:
            log.warn(f"Read the latest {limit:,} topics. For more, end the address in ?limit=N.")
        for number in numbers[:limit]:
            if topic := forum.topic(number):
                yield forum.url, topic
            else:
                log.leave_out("topic(s) hidden, deleted or behind a login")

"""A live Discourse site: its topics, its newest posts, and posting a reply."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import count, islice
from typing import Any

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.files.remote import LOGINS_VARIABLE, Site, SiteError, limit_in, login_for, site_url
from evenhand.learning.scorer import batched

Json = dict[str, Any]

LATEST = 100
"""How many topics are read, unless the address ends in ?limit=N."""
_POSTS_AT_ONCE = 50
_ADDRESS = re.compile(
    r"(?P<site>https?://[^/]+(?:/[^/]+)*?)"
    r"(?:(?P<category>/c/(?:[^/]+/)*?\d+)(?:/(?:l/\w+|all|none))?"
    r"|/t/(?:[^/]*[^\d/][^/]*/)?(?P<topic>\d+)(?:/\d+)?|(?P<unnumbered>/c/.*)"
    r"|/latest|/categories)?(?:\.json)?"
)


def parse_address(url: str) -> tuple[str, str | None, int | None]:
    """The site, and the category's path or the topic's id if the address is of one."""
    if site_url(url).endswith("/api.php"):
        raise InputError(f"{site_url(url)} is a wiki. Give it to evenhand edits, or to --wiki.")
    found = _ADDRESS.fullmatch(site_url(url))
    if not found or found["unnumbered"]:
        raise InputError(
            f"{site_url(url)} lacks the category's number. Copy its address from the browser, "
            "as in https://forum.example.org/c/help/5"
        )
    return found["site"], found["category"], int(found["topic"]) if found["topic"] else None


class Forum:
    """``urls`` are of one site: the whole of it, or some of its categories."""

    def __init__(self, urls: Sequence[str], *, patience_seconds: float = 120) -> None:
        addresses = [parse_address(url) for url in urls]
        self.url = addresses[0][0]
        paths = [path or "" for _, path, _ in addresses]
        self._paths = paths if all(paths) else []
        login = login_for(self.url)
        self.username = login[0] if login else None
        headers = {"Api-Username": login[0], "Api-Key": login[1]} if login else {}
        headers["Accept"] = "application/json"
        self._site = Site(self.url, headers=headers, patience_seconds=patience_seconds)
        self._categories: dict[int | None, Json] = {}

    def close(self) -> None:
        self._site.close()

    def _get(self, path: str, key: str, **parameters: Any) -> Json:
        reply = self._site.request("GET", path, params=parameters)
        if not isinstance(reply, dict) or key not in reply:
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

    def category(self, number: int | None) -> Json:
        if number is not None and number not in self._categories:
            listed = self._list("/site.json", "categories")
            self._categories |= {number: {}} | {each["id"]: each for each in listed}
        return self._categories.get(number, {})

    def follows(self, category: int | None) -> bool:
        """A category that was named brings its subcategories with it."""
        named = {int(path.rpartition("/")[2]) for path in self._paths}
        passed = set()
        while named and category not in named and category not in passed:
            passed.add(category)
            category = self.category(category).get("parent_category_id")
        return not named or category in named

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
        """The site's posts back to this id, and always its newest page of them."""
        found = {each["id"]: each for each in self._list("/posts.json", "latest_posts")}
        before = min(found, default=0)
        while post is not None and before > post + 1:
            page = self._list("/posts.json", "latest_posts", before=before)
            found |= {each["id"]: each for each in page}
            # A page covers 50 ids or more, and is empty if all of them are private.
            before = min(found) if min(found) < before else before - _POSTS_AT_ONCE
        return list(found.values())

    def topic(self, number: int) -> Json | None:
        """A topic with all its posts, or None if it is deleted, hidden or not followed."""
        try:
            topic = self._get(f"/t/{number}.json", "post_stream")
        except SiteError as error:
            if error.status in (403, 404, 410):
                return None
            raise
        stream = topic["post_stream"]
        opening = stream["posts"][0] if stream["posts"] else {"hidden": True}
        withdrawn = any(opening.get(mark) for mark in ("hidden", "user_deleted", "deleted_at"))
        hidden = withdrawn or topic.get("deleted_at") or topic.get("visible") is False
        if hidden or not self.follows(topic.get("category_id")):
            return None
        have = {post["id"] for post in stream["posts"]}
        missing = (each for each in stream.get("stream", []) if each not in have)
        for some in batched(missing, 20):
            more = self._get(f"/t/{number}/posts.json", "post_stream", **{"post_ids[]": some})
            stream["posts"] += more["post_stream"]["posts"]
        stream["stream"] = [post["id"] for post in stream["posts"]]
        return topic | {"category_name": self.category(topic.get("category_id")).get("name")}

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
        if len(numbers) > limit:
            log.warn(f"Read the latest {limit:,} topics. For more, end the address in ?limit=N.")
        for number in numbers[:limit]:
            if topic := forum.topic(number):
                yield forum.url, topic
            else:
                log.count("topics left out, as they are hidden, deleted or need a login")

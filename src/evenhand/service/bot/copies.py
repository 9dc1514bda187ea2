"""Our copies of a forum's long topics and its categories, so that neither is fetched twice."""

import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from evenhand.service.store import notes
from evenhand.threads import Thread
from evenhand.threads.readers.discourse import essentials
from evenhand.threads.readers.live import FIRST_PAGE, Category, Json

_CATEGORIES_KEPT_SECONDS = 24 * 3600


class Copy(Struct, frozen=True):
    topic: Json
    due: float
    """When it is next checked, however many posts come before then."""
    unchecked: list[int]
    """The posts that the check under way has yet to look at."""
    private: bool = False
    """Whether private posts were read."""


class _Categories(Struct, frozen=True):
    since: float
    known: dict[int, Category]


def get(db: Connection, source: str, number: int) -> Copy | None:
    return msgspec.convert(notes.get(db, f"{source}:topic {number}"), Copy | None)


def put(
    db: Connection, source: str, number: int, copy: Copy | None, threads: Sequence[Thread]
) -> None:
    """It keeps no text that `threads` lack. A short topic comes in one request, and needs none."""
    name, kept = f"{source}:topic {number}", None
    if copy and threads and len(copy.topic["post_stream"]["posts"]) > FIRST_PAGE:
        posts = {post.id: post for thread in threads for post in thread.posts}
        topic = essentials(copy.topic, posts)
        # The fields that made any of it private are not among the essentials.
        topic |= {"private": True} if any(thread.private for thread in threads) else {}
        for fields in topic["post_stream"]["posts"]:
            if (post := posts.get(str(fields["id"]))) and post.private:
                fields["private"] = True
        kept = msgspec.to_builtins(copy) | {"topic": topic}
    if kept or notes.get(db, name):
        notes.put(db, name, kept)


def renew_categories(db: Connection, source: str, known: dict[int, Category]) -> None:
    """Bring `known` and the stored categories in line. Both start afresh daily."""
    name = f"{source}:categories"
    before = msgspec.convert(notes.get(db, name), _Categories | None, str_keys=True)
    since = before.since if before else time.time()
    if time.time() - since > _CATEGORIES_KEPT_SECONDS:
        since = time.time()
        known.clear()
    elif before:
        known |= before.known | known
    if (now := _Categories(since, known)) != before:
        notes.put(db, name, msgspec.to_builtins(now, str_keys=True))

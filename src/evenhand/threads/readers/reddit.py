"""Reddit's JSON for a post: a listing with the post, and a listing of nested comments."""

import html
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, Piece, moment
from evenhand.threads.records import Post

GONE = ("[deleted]", "[removed]")


class _Data(Struct):
    id: str = ""
    children: "list[_Thing | str] | None" = None
    replies: "_Thing | str | None" = None
    count: int | None = None
    link_id: str | None = None
    parent_id: str | None = None
    author: str | None = None
    title: str | None = None
    selftext: str | None = None
    body: str | None = None
    score: int | None = None
    created_utc: float | None = None
    distinguished: str | None = None
    stickied: bool | None = None
    locked: bool | None = None
    archived: bool | None = None
    subreddit: str | None = None
    link_flair_text: str | None = None
    permalink: str | None = None


class _Thing(Struct):
    kind: str
    data: _Data


def matches(value: Mapping[str, Any]) -> bool:
    return value.get("kind") == "Listing"


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    waiting: list[tuple[_Thing | str | None, str | None]] = [
        (msgspec.convert(value, _Thing, strict=False), None)
    ]
    while waiting:
        thing, thread = waiting.pop()
        if not isinstance(thing, _Thing):
            continue
        data = thing.data
        if thing.kind == "Listing":
            waiting += [(child, thread) for child in reversed(data.children or [])]
        elif thing.kind == "more":
            missing = data.count or len(data.children or [])
            log.count("Reddit comments are not in the file, which shows them as “more”", missing)
        elif thing.kind == "t3":
            yield Piece(thread=data.id, post=_post(data), head=_head(data), opens=True)
        elif thing.kind == "t1":
            thread = _bare(data.link_id) or thread or _bare(data.parent_id)
            yield Piece(thread=thread, post=_post(data))
            waiting.append((data.replies, thread))


def _head(data: _Data) -> Head:
    return Head(
        title=html.unescape(data.title or ""),
        kind="discussion" if data.stickied else None,
        category=data.link_flair_text or data.subreddit,
        closed=data.locked or data.archived or None,
        url=f"https://www.reddit.com{data.permalink}" if data.permalink else None,
    )


def _post(data: _Data) -> Post:
    text = data.body or data.selftext or ""
    notice = "comment" if data.author == "AutoModerator" else None
    return Post(
        id=data.id,
        parent=_bare(data.parent_id),
        kind="deleted" if text in GONE else notice,
        text="" if text in GONE else html.unescape(text),
        author=None if data.author in GONE else data.author,
        created=moment(data.created_utc),
        votes=data.score,
        staff=data.distinguished in ("moderator", "admin") or None,
    )


def _bare(name: str | None) -> str | None:
    """An id without its kind: abc for t1_abc."""
    return name.rpartition("_")[2] if name else None

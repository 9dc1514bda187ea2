"""Reddit's JSON for a post: a listing with the post, and a listing of nested comments."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, MissingPosts, Piece, moment, stump
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post

NAME = "Reddit posts"
GONE = ("[deleted]", "[removed]")
_BOT = "AutoModerator"
_MARK = re.compile(r"\b(un-?|not (?:yet )?)?(?:(?:re)?solved|answered)\b", re.IGNORECASE)


class _Thing(Struct):
    kind: str
    data: dict[str, Any]


class _Data(Struct):
    id: str = ""
    children: list[_Thing | str] | None = None
    replies: _Thing | str | None = None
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
    banned_by: str | bool | None = None
    """Moderators are still shown the text of what they removed."""
    subreddit: str | None = None
    link_flair_text: str | None = None
    permalink: str | None = None


def matches(value: Mapping[str, Any]) -> bool:
    data = value.get("data")
    return value.get("kind") == "Listing" and isinstance(data, dict) and "children" in data


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    waiting: list[_Thing | str | None] = [msgspec.convert(value, _Thing, strict=False)]
    thread = None
    while waiting:
        thing = waiting.pop()
        if not isinstance(thing, _Thing):
            continue
        data = msgspec.convert(thing.data, _Data, strict=False)
        community = data.subreddit or ""
        if thing.kind == "Listing":
            waiting += reversed(data.children or [])
        elif thing.kind == "more":
            yield Piece(thread=thread or _bare(data.parent_id), gaps=(_gap(data),))
        elif thing.kind == "t3":
            post, head = _post(thing, data, log), _head(data)
            yield Piece(thread=data.id, post=post, head=head, opens=True, community=community)
        elif thing.kind == "t1":
            thread = _bare(data.link_id) or thread or _bare(data.parent_id)
            fills = data.id, f"under {data.parent_id}"
            post = _post(thing, data, log)
            yield Piece(thread=thread, post=post, fills=fills, community=community)
            waiting.append(data.replies)


def _gap(more: _Data) -> MissingPosts:
    """Below a certain depth, Reddit says neither which comments follow nor how many."""
    if not more.children:
        what = "exchange(s) that Reddit cut at “continue this thread” (save those pages too)"
        return MissingPosts(f"under {more.parent_id}", what)
    what = "comment(s) that Reddit shows only as “more”"
    return MissingPosts(str(more.children[0]), what, more.count or len(more.children))


def _head(data: _Data) -> Head:
    mark = _MARK.search(data.link_flair_text or "")
    return Head(
        title=html.unescape(data.title or ""),
        kind="discussion" if data.stickied else None,
        category=(None if mark else data.link_flair_text) or data.subreddit,
        solved=not mark[1] if mark else None,
        closed=data.locked or data.archived or None,
        url=f"https://www.reddit.com{data.permalink}" if data.permalink else None,
    )


def _post(thing: _Thing, data: _Data, log: ReadLog) -> Post:
    text = data.body or data.selftext or ""
    post = Post(
        id=data.id,
        parent=_bare(data.parent_id),
        kind="comment" if data.author == _BOT else None,
        text=html.unescape(text),
        author=None if data.author in GONE else data.author,
        created=moment(data.created_utc),
        votes=data.score,
        staff=(data.distinguished in ("moderator", "admin") and data.author != _BOT) or None,
        private=is_private(thing.data) or None,
    )
    return stump(post, log) if text in GONE or data.banned_by else post


def _bare(name: str | None) -> str | None:
    """An id without its kind: abc for t1_abc."""
    return name.rpartition("_")[2] if name else None

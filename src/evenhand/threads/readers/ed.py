"""Ed Discussion exports: a list of threads, each with its answers and nested comments."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, Id, Piece, moment, text_id
from evenhand.threads.records import Post

STAFF_ROLES = ("admin", "staff", "tutor", "ta", "instructor")
KINDS = {"question": "question", "announcement": "announcement", "post": "discussion"}


class _User(Struct):
    name: str | None = None
    role: str | None = None


class _Entry(Struct):
    id: Id | None = None
    text: str | None = None
    user: _User | None = None
    created_at: str | None = None
    votes: int | None = None
    endorsed: bool | None = None
    accepted: bool | None = None
    private: bool | None = None
    anonymous: bool | None = None
    url: str | None = None
    comments: "list[_Entry] | None" = None


class _Thread(_Entry, kw_only=True):
    number: Id
    type: str | None = None
    title: str | None = None
    category: str | None = None
    answers: list[_Entry] | None = None


def matches(value: Mapping[str, Any]) -> bool:
    return "number" in value and not value.keys().isdisjoint(("answers", "comments", "type"))


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    """Ed gives its posts no ids, so they are numbered in the order they are shown: 12-1, 12-2."""
    thread = msgspec.convert(value, _Thread, strict=False)
    key, kind = str(thread.number), KINDS.get(thread.type or "")
    head = Head(thread.title or "", kind, thread.category, None, thread.private or None, thread.url)
    yield Piece(thread=key, post=_post(thread, key, None, None, False), head=head, opens=True)
    remark = "comment" if kind == "question" else None
    stack = [(entry, key, None, False) for entry in reversed(thread.answers or [])]
    waiting = [*stack, *((entry, key, remark, False) for entry in reversed(thread.comments or []))]
    count = 0
    while waiting:
        entry, parent, entry_kind, under_private = waiting.pop()
        count += 1
        private = bool(under_private or entry.private)
        post = _post(entry, text_id(entry.id) or f"{key}-{count}", parent, entry_kind, private)
        yield Piece(thread=key, post=post)
        waiting += [(reply, post.id, None, private) for reply in reversed(entry.comments or [])]


def _post(entry: _Entry, post_id: str, parent: str | None, kind: str | None, private: bool) -> Post:
    user = entry.user or _User()
    return Post(
        id=post_id,
        parent=parent,
        kind=kind,
        text=entry.text or "",
        author=None if user.name in ("", "Anonymous") else user.name,
        created=moment(entry.created_at),
        votes=entry.votes,
        staff=user.role.lower() in STAFF_ROLES if user.role else None,
        endorsed=entry.endorsed or None,
        accepted=entry.accepted or None,
        private=private or None,
        anonymous=entry.anonymous or None,
        url=entry.url,
    )

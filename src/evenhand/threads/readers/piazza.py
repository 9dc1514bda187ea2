"""Piazza: posts with their children nested, alone or in its API's reply, and the flat export."""

import html
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evenhand.files.log import ReadLog
from evenhand.text.markup import plain_text
from evenhand.threads.model.branches import in_order
from evenhand.threads.readers.pieces import Head, Id, Piece, moment, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post, Thread

NAME = "Piazza posts"
KINDS = {"question": "question", "note": "discussion", "poll": "discussion"}
CHILDREN = ("i_answer", "s_answer", "followup", "feedback")
_FOLLOW_UP = "piazza follow-up"


class _Version(Struct):
    subject: str | None = None
    content: str | None = None
    created: str | float | None = None
    uid: Id | None = None
    uid_a: Id | None = None
    anon: str | None = None


class _Entry(_Version):
    id: Id | None = None
    type: str | None = None
    nr: Id | None = None
    thread_id: Id | None = None
    parent_id: Id | None = None
    status: str | None = None
    anonimity: str | None = None
    editors: list[Id] | None = None
    folders: list[str] | None = None
    tags: list[str] | None = None
    tag_endorse: list[dict[str, Any]] | None = None
    history: list[_Version] | None = None
    config: dict[str, Any] | None = None
    change_log: list[dict[str, Any]] | None = None
    children: list[dict[str, Any]] | None = None


def matches(value: Mapping[str, Any]) -> bool:
    return any(map(_is_post, _posts(value)))


def _posts(value: Mapping[str, Any]) -> list[Any]:
    result = value.get("result", value)
    return result if isinstance(result, list) else [result]


def _is_post(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    typed = value.get("type") in (*KINDS, *CHILDREN)
    if "history" in value:
        return typed + ("children" in value) + ("nr" in value) >= 2
    return typed and "thread_id" in value and ("parent_id" in value or "subject" in value)


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    for fields in _posts(value):
        yield from _pieces(fields)


def _pieces(top_fields: dict[str, Any]) -> Iterator[Piece]:
    top = msgspec.convert(top_fields, _Entry, strict=False)
    thread = text_id(top.thread_id or top.nr or top.id)
    if thread is None:
        raise ValueError("a post has no id")
    waiting, count = [(top_fields, text_id(top.parent_id))], 0
    while waiting:
        fields, parent = waiting.pop()
        entry = msgspec.convert(fields, _Entry, strict=False)
        opens = fields is top_fields and entry.type not in CHILDREN
        post_id = text_id(entry.id) or f"{thread}-{count}"
        post = _post(entry, post_id, parent, opens=opens, marked=is_private(fields))
        alias = thread if opens else None
        head = _head(entry) if opens else None
        yield Piece(thread=thread, post=post, head=head, opens=opens, alias=alias)
        waiting += [(child, post.id) for child in reversed(entry.children or [])]
        count += 1


def _head(entry: _Entry) -> Head:
    latest = entry.history[0] if entry.history else entry
    announced = entry.type != "question" and (entry.config or {}).get("is_announcement")
    return Head(
        title=html.unescape(latest.subject or ""),
        kind="announcement" if announced else KINDS.get(entry.type or ""),
        category=next(iter(entry.folders or []), None),
    )


def _post(entry: _Entry, post_id: str, parent: str | None, *, opens: bool, marked: bool) -> Post:
    """The newest version gives the text, and the oldest the author: anyone may edit a post."""
    latest, first = (entry.history[0], entry.history[-1]) if entry.history else (entry, entry)
    body = latest.content or ("" if opens else latest.subject or "")
    endorsers = entry.tag_endorse or []
    by_staff = entry.type == "i_answer" or (opens and "instructor-note" in (entry.tags or []))
    return Post(
        id=post_id,
        parent=parent,
        kind=_FOLLOW_UP if entry.type == "followup" else None,
        text=_text(body),
        author=text_id(first.uid or first.uid_a or next(iter(entry.editors or []), None)),
        created=moment(first.created or entry.created),
        staff=by_staff or None,
        endorsed=any(each.get("admin") for each in endorsers) or None,
        anonymous=(first.anon or entry.anonimity or "no") != "no" or None,
        private=marked or _for_some(entry) or None,
    )


def _text(body: str) -> str:
    """What the Markdown editor wrote is no HTML, and its "a<b" opens no tag."""
    if body.startswith("<md>"):
        return html.unescape(body.removeprefix("<md>").rstrip().removesuffix("</md>")).strip()
    return plain_text(body)


def _for_some(entry: _Entry) -> bool:
    """Piazza says so by the status, the groups addressed, or the last visibility logged."""
    audiences = ["all", *(change["v"] for change in entry.change_log or [] if change.get("v"))]
    to_groups = bool((entry.config or {}).get("feed_groups"))
    return entry.status not in (None, "", "active") or to_groups or audiences[-1] != "all"


def place_follow_ups(thread: Thread) -> Thread:
    """Piazza hangs follow-ups on the question, but one that follows an answer is about that."""
    if all(post.kind != _FOLLOW_UP for post in thread.posts):
        return thread
    opening, *rest = in_order(thread.posts)
    posts, answer = [opening], None
    for post in rest:
        if post.kind == _FOLLOW_UP:
            # Before any answer, the flat-forum inference tells a comment from an answer.
            post = replace(
                post, kind=None, parent=answer if thread.kind == "question" else opening.id
            )
        elif post.parent == opening.id and not post.private:
            answer = post.id
        posts.append(post)
    return replace(thread, posts=tuple(posts))

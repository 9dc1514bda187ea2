"""Ed Discussion: its download of threads, and its API's replies. Both nest their comments."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.text.markup import shows_picture
from evenhand.threads.readers.pieces import Head, Id, Piece, Writer, moment, stump, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post
from evenhand.threads.staff import is_staff_role

NAME = "Ed threads"
KINDS = {"question": "question", "announcement": "announcement", "post": "discussion"}
_API_NAMES = {
    "vote_count": "votes",
    "is_endorsed": "endorsed",
    "is_anonymous": "anonymous",
    "is_locked": "locked",
    "is_answered": "answered",
    "is_resolved": "resolved",
}

_Fields = dict[str, Any]


class _User(Struct):
    id: Id | None = None
    name: str | None = None
    email: str | None = None
    username: str | None = None
    role: str | None = None
    course_role: str | None = None


class _Entry(Struct):
    id: Id | None = None
    text: str | None = None
    document: str | None = None
    content: str | None = None
    user: _User | None = None
    user_id: Id | None = None
    anonymous_id: Id | None = None
    created_at: str | None = None
    deleted_at: str | None = None
    approved_status: str | None = None
    votes: int | None = None
    endorsed: bool | None = None
    accepted: bool | None = None
    resolved: bool | None = None
    anonymous: bool | None = None
    url: str | None = None
    comments: list[_Fields] | None = None


class _Thread(_Entry, kw_only=True):
    number: Id
    type: str | None = None
    title: str | None = None
    category: str | None = None
    answers: list[_Fields] | None = None
    accepted_id: Id | None = None
    reply_count: int | None = None
    unresolved_count: int | None = None
    answered: bool | None = None
    locked: bool | None = None
    is_megathread: bool | None = None


def matches(value: Mapping[str, Any]) -> bool:
    return any(map(_is_thread, _threads(value)))


def _threads(value: Mapping[str, Any]) -> list[Any]:
    """The API wraps one thread, or a page of them, and lists their writers beside."""
    listed = value.get("threads")
    return listed if isinstance(listed, list) else [value.get("thread", value)]


def _is_thread(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and "number" in value
        and _has_body(value)
        and (value.get("type") in tuple(KINDS) or {"answers", "comments"} <= value.keys())
        and not value.keys().isdisjoint(("answers", "comments", "is_private", "private"))
        and _replies_have_bodies(value)
    )


def _has_body(post: Any) -> bool:
    return isinstance(post, dict) and ("text" in post or "document" in post)


def _replies_have_bodies(thread: _Fields) -> bool:
    """Other trackers nest comments too, with their words under another key."""
    lists = (thread.get(key) for key in ("answers", "comments"))
    replies = [reply for each in lists if isinstance(each, list) for reply in each]
    return not replies or any(map(_has_body, replies))


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    users = msgspec.convert(value.get("users") or [], list[_User], strict=False)
    for fields in msgspec.convert(_threads(value), list[_Fields]):
        thread = msgspec.convert(_renamed(fields), _Thread, strict=False)
        if thread.deleted_at:
            log.leave_out("deleted thread(s)")
        elif thread.reply_count and thread.answers is None and thread.comments is None:
            log.leave_out("thread(s) that Ed lists without replies (fetch each by its id)")
        else:
            yield from _pieces(thread, fields, {user.id: user for user in users}, log)


def _pieces(
    thread: _Thread, fields: _Fields, users: Mapping[Id | None, _User], log: ReadLog
) -> Iterator[Piece]:
    """The download gives posts no ids, so they are numbered as they are shown: 12-1, 12-2."""
    key = str(thread.number)
    kind = "megathread" if thread.is_megathread else KINDS.get(thread.type or "")
    opening, writers = _post(thread, fields, users, id=key)
    head, accepts = _head(thread, kind), text_id(thread.accepted_id)
    yield Piece(thread=key, post=opening, head=head, opens=True, accepts=accepts, writers=writers)
    remark = "comment" if kind == "question" else None
    waiting: list[tuple[_Fields, str, str | None]] = [
        *((answer, key, None) for answer in reversed(thread.answers or [])),
        *((comment, key, remark) for comment in reversed(thread.comments or [])),
    ]
    count, follow_ups = 0, set(map(id, thread.comments or []))
    while waiting:
        fields, parent, kind = waiting.pop()
        entry, count = msgspec.convert(_renamed(fields), _Entry, strict=False), count + 1
        post_id = text_id(entry.id) or f"{key}-{count}"
        # Every reply has the field, but only a comment on the thread waits to be resolved.
        waits = id(fields) in follow_ups
        solved = entry.resolved if entry.resolved or (waits and thread.unresolved_count) else None
        post, writers = _post(
            entry, fields, users, id=post_id, parent=parent, kind=kind, solved=solved
        )
        yield Piece(
            thread=key, post=stump(post, log) if entry.deleted_at else post, writers=writers
        )
        waiting += [(reply, post_id, None) for reply in reversed(entry.comments or [])]


def _head(thread: _Thread, kind: str | None) -> Head:
    answered = filter(None, (moment(each.get("created_at")) for each in thread.answers or []))
    # The API says of every post and announcement that it is not answered.
    solved = thread.answered if thread.type == "question" else None
    return Head(
        title=thread.title or "",
        kind=kind,
        category=thread.category,
        closed=thread.locked or None,
        url=thread.url,
        solved=False if thread.unresolved_count else solved,
        solved_at=min(answered, default=None),
    )


def _renamed(fields: _Fields) -> _Fields:
    return {_API_NAMES.get(key, key): item for key, item in fields.items()}


def _post(
    entry: _Entry, fields: _Fields, users: Mapping[Id | None, _User], **place: Any
) -> tuple[Post, tuple[Writer]]:
    user = users.get(entry.user_id or 0) or entry.user or _User()
    name, role = None if user.name == "Anonymous" else user.name, user.course_role or user.role
    # The API gives 0 for a writer whom the token's holder may not know, and an alias.
    author = text_id(
        entry.user_id or (entry.anonymous_id and f"alias {entry.anonymous_id}") or name
    )
    post = Post(
        **place,
        text=entry.text or entry.document or "",
        picture=shows_picture(entry.content or "") or None,
        author=author,
        created=moment(entry.created_at),
        votes=entry.votes,
        staff=is_staff_role(role) if role else None,
        endorsed=entry.endorsed or None,
        accepted=entry.accepted or None,
        private=is_private(fields) or entry.approved_status not in (None, "approved") or None,
        anonymous=entry.anonymous or None,
        url=entry.url,
    )
    return post, (Writer(author, (name, user.email, user.username, user.id)),)

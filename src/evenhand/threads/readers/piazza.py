"""Piazza: posts with their children nested, alone or in its API's reply, and the flat export."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evenhand.files.log import ReadLog
from evenhand.text.markup import plain_text, shows_picture
from evenhand.threads.model.branches import in_order
from evenhand.threads.readers.pieces import Head, Id, Piece, Writer, assemble, moment, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post, Thread
from evenhand.threads.staff import is_staff_role

NAME = "Piazza posts"
KINDS = {"question": "question", "note": "discussion", "poll": "discussion"}
CHILDREN = ("i_answer", "s_answer", "followup", "feedback")
_FOLLOW_UP = "piazza follow-up"
_STAFF_TAGS = ("instructor-note", "instructor-question")


class _Endorser(Struct):
    """Students are among them: it is also how they thank an answer."""

    id: Id | None = None
    name: str | None = None
    email: str | None = None
    role: str | None = None
    admin: bool | None = None

    @property
    def staff(self) -> bool:
        return bool(self.admin) or is_staff_role(self.role)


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
    tag_endorse: list[_Endorser] | None = None
    tag_good: list[_Endorser] | None = None
    no_answer: int | bool | None = None
    no_answer_followup: int | bool | None = None
    history: list[_Version] | None = None
    config: dict[str, Any] | None = None
    change_log: list[dict[str, Any]] | None = None
    children: list[dict[str, Any]] | None = None

    @property
    def endorsers(self) -> list[_Endorser]:
        return [*(self.tag_endorse or []), *(self.tag_good or [])]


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
        yield Piece(
            thread=thread,
            post=post,
            head=head,
            opens=opens,
            alias=alias,
            writers=tuple(_writers(entry)),
            assembler=_assemble,
        )
        waiting += [(child, post.id) for child in reversed(entry.children or [])]
        count += 1


def _writers(entry: _Entry) -> Iterator[Writer]:
    """Only staff can touch an instructors' answer. A post has no names, but its endorsers have."""
    changes = (each for each in entry.change_log or [] if "i_answer" in str(each.get("type")))
    staff = [change.get("uid") for change in changes]
    if entry.type == "i_answer":
        staff += [*(version.uid for version in entry.history or []), *(entry.editors or [])]
    yield from (Writer(text_id(uid), staff=True) for uid in staff)
    for each in entry.endorsers:
        yield Writer(text_id(each.id), (each.name, each.email), each.staff)


def _head(entry: _Entry) -> Head:
    latest = entry.history[0] if entry.history else entry
    announced = entry.type != "question" and (entry.config or {}).get("is_announcement")
    answers = [each for each in entry.children or [] if each.get("type") in CHILDREN[:2]]
    answered = filter(None, (moment(answer.get("created")) for answer in answers))
    return Head(
        title=html.unescape(latest.subject or ""),
        kind="announcement" if announced else KINDS.get(entry.type or ""),
        category=next(iter(entry.folders or []), None),
        solved=False if entry.no_answer_followup else _solved(entry),
        solved_at=min(answered, default=None),
    )


def _solved(entry: _Entry) -> bool | None:
    """Any answer takes a question off the unresolved list. A follow-up is taken off by hand."""
    listed = entry.type in ("question", "followup") and entry.no_answer is not None
    return not entry.no_answer if listed else None


def _post(entry: _Entry, post_id: str, parent: str | None, *, opens: bool, marked: bool) -> Post:
    """The newest version gives the text, and the oldest the author: anyone may edit a post."""
    latest, first = (entry.history[0], entry.history[-1]) if entry.history else (entry, entry)
    body = latest.content or ("" if opens else latest.subject or "")
    tagged = opens and any(tag in _STAFF_TAGS for tag in entry.tags or [])
    return Post(
        id=post_id,
        parent=parent,
        kind=_FOLLOW_UP if entry.type == "followup" else None,
        text=_text(body),
        picture=shows_picture(body) or None,
        author=text_id(first.uid or first.uid_a or next(iter(entry.editors or []), None)),
        created=moment(first.created or entry.created),
        staff=entry.type == "i_answer" or tagged or None,
        endorsed=(not opens and any(each.staff for each in entry.endorsers)) or None,
        solved=None if opens else _solved(entry),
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


def _assemble(thread_id: str, pieces: Sequence[Piece], log: ReadLog) -> Thread | None:
    """Piazza hangs follow-ups on the question, but one that follows an answer is about that."""
    thread = assemble(thread_id, pieces, log)
    if not thread or all(post.kind != _FOLLOW_UP for post in thread.posts):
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

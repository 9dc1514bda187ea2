"""Discourse: a topic's JSON, further pages of its posts, and the site's latest posts."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.text.markup import html_to_text, shows_picture
from evenhand.threads.readers.pieces import (
    REMOVED,
    Head,
    Id,
    MissingPosts,
    Piece,
    Writer,
    moment,
    text_id,
)
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post
from evenhand.threads.staff import is_staff_role

NAME = "Discourse topics"
REGULAR, STAFF_COLOUR, SMALL_ACTION = 1, 2, 3
LIKE = 2
_UNSAVED = "post(s) on pages of a topic that were not saved (save every page)"
_QUOTE = re.compile(r'<aside class="quote[^>]{0,300}>')


class _Action(Struct):
    id: int
    count: int = 0


class _Post(Struct):
    post_number: int
    id: Id | None = None
    topic_id: Id | None = None
    topic_title: str | None = None
    post_type: int = REGULAR
    action_code: str | None = None
    username: str | None = None
    created_at: str | None = None
    cooked: str | None = None
    raw: str | None = None
    reply_to_post_number: int | None = None
    accepted_answer: bool | None = None
    can_accept_answer: bool | None = None
    user_id: int | None = None
    staff: bool | None = None
    moderator: bool | None = None
    admin: bool | None = None
    group_moderator: bool | None = None
    user_title: str | None = None
    primary_group_name: str | None = None
    flair_name: str | None = None
    hidden: bool | None = None
    user_deleted: bool | None = None
    deleted_at: str | None = None
    actions_summary: list[_Action] = []


class _Stream(Struct):
    posts: list[dict[str, Any]]
    stream: list[Id] = []


class _Topic(Struct):
    id: Id | None = None
    title: str | None = None
    post_stream: _Stream | None = None
    latest_posts: list[dict[str, Any]] = []
    archetype: str | None = None
    category_id: Id | None = None
    category_name: str | None = None
    pinned_at: str | None = None
    closed: bool | None = None
    archived: bool | None = None
    deleted_at: str | None = None
    accepted_answer: dict[str, Any] | None = None
    accepted_answers: list[dict[str, Any]] | None = None
    has_accepted_answer: bool | None = None
    can_have_answer: bool | None = None


def matches(value: Mapping[str, Any]) -> bool:
    return "post_stream" in value or "latest_posts" in value


def read(value: Mapping[str, Any], log: ReadLog, *, site: str | None = None) -> Iterator[Piece]:
    topic = msgspec.convert(value, _Topic, strict=False)
    if topic.post_stream and topic.title is not None:
        gaps = tuple(MissingPosts(str(post), _UNSAVED) for post in topic.post_stream.stream)
        yield Piece(thread=str(topic.id), head=_head(topic, value, site), gaps=gaps)
    accepted = solutions(value)
    for fields in topic.post_stream.posts if topic.post_stream else topic.latest_posts[::-1]:
        yield _piece(fields, topic, accepted, site, log)


def solutions(topic: Mapping[str, Any]) -> list[Any]:
    """The numbers of the accepted posts. Newer sites allow several."""
    marks = [topic.get("accepted_answer"), *(topic.get("accepted_answers") or [])]
    return [mark["post_number"] for mark in marks if mark and mark.get("post_number")]


def _piece(
    fields: Mapping[str, Any], topic: _Topic, accepted: list[Any], site: str | None, log: ReadLog
) -> Piece:
    post = msgspec.convert(fields, _Post, strict=False)
    thread, post_id = str(post.topic_id or topic.id), str(post.id or post.post_number)
    removed = bool(post.hidden or post.user_deleted or post.deleted_at)
    whisper = post.post_type not in (REGULAR, STAFF_COLOUR, SMALL_ACTION)
    notice = post.post_type == SMALL_ACTION or post.action_code
    # A question or a whisper that was taken down stays, to make what is under it private.
    if notice or (removed and post.post_number > 1 and not whisper):
        log.leave_out("notice(s) of moderation" if notice else REMOVED)
        return Piece(thread=thread, fills=(post_id,))
    parent = post.reply_to_post_number or _quoted_number(post.cooked or "", thread)
    text = html_to_text(post.cooked) if post.cooked else post.raw or ""
    return Piece(
        thread=thread,
        head=Head(post.topic_title) if post.topic_title and not topic.post_stream else None,
        opens=post.post_number == 1,
        place=post.post_number,
        alias=f"#{post.post_number}",
        fills=(post_id,),
        writers=(Writer(post.username, (post.user_id, fields.get("name"))),),
        post=Post(
            id=post_id,
            parent=f"#{parent}" if parent else None,
            kind="deleted" if removed else None,
            text="" if removed else text,
            picture=shows_picture(post.cooked or "") or None,
            author=post.username,
            created=moment(post.created_at),
            votes=sum(action.count for action in post.actions_summary if action.id == LIKE),
            staff=_is_staff(post),
            accepted=post.accepted_answer or post.post_number in accepted or None,
            private=whisper or removed or is_private(fields) or None,
            url=f"{site}/t/{thread}/{post.post_number}" if site else None,
        ),
    )


def _is_staff(post: _Post) -> bool | None:
    """A course's staff seldom run the site, so often only a title or a group shows them."""
    if (post.user_id or 0) < 0:  # the site's own bots, which are admins
        return False
    rights = post.post_type == STAFF_COLOUR or post.moderator or post.admin or post.group_moderator
    titles = post.user_title, post.primary_group_name, post.flair_name
    return rights or any(map(is_staff_role, titles)) or post.staff


def _solved(topic: _Topic, fields: Mapping[str, Any]) -> bool | None:
    """Only some categories take solutions, and a topic elsewhere is not waiting for one."""
    posts = topic.post_stream.posts if topic.post_stream else []
    if (
        topic.has_accepted_answer
        or solutions(fields)
        or any(p.get("accepted_answer") for p in posts)
    ):
        return True
    takes_one = topic.can_have_answer or any(post.get("can_accept_answer") for post in posts)
    return False if takes_one else None


def _head(topic: _Topic, fields: Mapping[str, Any], site: str | None) -> Head:
    number = text_id(topic.category_id)
    public = topic.archetype in (None, "regular", "banner") and not topic.deleted_at
    return Head(
        title=topic.title or "",
        kind="discussion" if topic.pinned_at or topic.archetype == "banner" else None,
        category=topic.category_name or (number and f"category {number}"),
        closed=topic.closed or topic.archived or None,
        private=not public or is_private(fields) or None,
        url=f"{site}/t/{topic.id}" if site else None,
        solved=_solved(topic, fields),
    )


def essentials(topic: Mapping[str, Any], public: Container[str]) -> dict[str, Any]:
    """Only what we read of a whole topic. A post whose id is not in `public` loses its text."""

    def kept(fields: Mapping[str, Any], read: type[Struct]) -> dict[str, Any]:
        return {key: fields[key] for key in read.__struct_fields__ if fields.get(key) is not None}

    withheld = {"cooked": None, "raw": None, "private": True}
    posts = [
        kept(post, _Post) | ({} if str(post["id"]) in public else withheld)
        for post in topic["post_stream"]["posts"]
    ]
    return kept(topic, _Topic) | {"post_stream": {"posts": posts}}


def _quoted_number(cooked: str, topic_id: str) -> int | None:
    """The first post of this topic that is quoted, other than the question."""
    for tag in _QUOTE.findall(cooked):
        number = re.search(r'data-post="(\d{1,9})"', tag)
        if number and number[1] != "1" and f'data-topic="{topic_id}"' in tag:
            return int(number[1])
    return None

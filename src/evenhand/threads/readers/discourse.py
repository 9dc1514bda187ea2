"""Discourse: a topic's JSON, further pages of its posts, and the site's latest posts."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.text.markup import html_to_text
from evenhand.threads.readers.pieces import Head, Id, Piece, moment, text_id
from evenhand.threads.records import Post

REGULAR, WHISPER, LIKE = 1, 4, 2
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
    username: str | None = None
    created_at: str | None = None
    cooked: str | None = None
    raw: str | None = None
    reply_to_post_number: int | None = None
    accepted_answer: bool | None = None
    staff: bool | None = None
    hidden: bool | None = None
    user_deleted: bool | None = None
    deleted_at: str | None = None
    actions_summary: list[_Action] = []


class _Stream(Struct):
    posts: list[_Post]
    stream: list[Id] = []


class _Topic(Struct):
    id: Id | None = None
    title: str | None = None
    post_stream: _Stream | None = None
    latest_posts: list[_Post] = []
    archetype: str | None = None
    category_id: Id | None = None
    category_name: str | None = None
    pinned_at: str | None = None
    closed: bool | None = None
    archived: bool | None = None
    accepted_answer: dict[str, Any] | None = None


def matches(value: Mapping[str, Any]) -> bool:
    return "post_stream" in value or "latest_posts" in value


def read(value: Mapping[str, Any], log: ReadLog, *, site: str | None = None) -> Iterator[Piece]:
    topic = msgspec.convert(value, _Topic, strict=False)
    posts = topic.post_stream.posts if topic.post_stream else topic.latest_posts[::-1]
    if topic.post_stream and topic.title is not None:
        if len(topic.post_stream.stream) > len(posts):
            log.count("Discourse topics have more posts than their own file: save every page")
        yield Piece(thread=str(topic.id), head=_head(topic, site))
    solution = (topic.accepted_answer or {}).get("post_number")
    for post in posts:
        thread = str(post.topic_id or topic.id)
        if post.post_type not in (REGULAR, WHISPER):
            continue
        if (post.hidden or post.user_deleted or post.deleted_at) and post.post_number > 1:
            log.count("hidden or deleted posts left out")
            continue
        parent = post.reply_to_post_number or _quoted_number(post.cooked or "", thread)
        yield Piece(
            thread=thread,
            head=Head(post.topic_title) if post.topic_title and not topic.post_stream else None,
            opens=post.post_number == 1,
            place=post.post_number,
            alias=f"#{post.post_number}",
            post=Post(
                id=str(post.id or post.post_number),
                parent=f"#{parent}" if parent else None,
                text=html_to_text(post.cooked) if post.cooked else post.raw or "",
                author=post.username,
                created=moment(post.created_at),
                votes=sum(action.count for action in post.actions_summary if action.id == LIKE),
                staff=post.staff,
                accepted=post.accepted_answer or post.post_number == solution or None,
                private=post.post_type == WHISPER or None,
                url=f"{site}/t/{thread}/{post.post_number}" if site else None,
            ),
        )


def _head(topic: _Topic, site: str | None) -> Head:
    number = text_id(topic.category_id)
    return Head(
        title=topic.title or "",
        kind="discussion" if topic.pinned_at or topic.archetype == "banner" else None,
        category=topic.category_name or (number and f"category {number}"),
        closed=topic.closed or topic.archived or None,
        private=topic.archetype == "private_message" or None,
        url=f"{site}/t/{topic.id}" if site else None,
    )


def _quoted_number(cooked: str, topic_id: str) -> int | None:
    """The first post of this topic that is quoted, other than the question."""
    for tag in _QUOTE.findall(cooked):
        number = re.search(r'data-post="(\d{1,9})"', tag)
        if number and number[1] != "1" and f'data-topic="{topic_id}"' in tag:
            return int(number[1])
    return None

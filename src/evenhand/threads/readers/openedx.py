"""Open edX forum exports (.mongo): one document a line."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, Id, Piece, moment, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post

NAME = "an Open edX forum export"


class _Votes(Struct):
    up_count: int | None = None


class _Document(Struct, rename={"id": "_id", "type": "_type"}):
    id: Id
    type: str
    body: str | None = None
    title: str | None = None
    author_id: Id | None = None
    author_username: str | None = None
    created_at: str | float | None = None
    comment_thread_id: Id | None = None
    parent_id: Id | None = None
    commentable_id: str | None = None
    thread_type: str | None = None
    endorsed: bool | None = None
    votes: _Votes | None = None
    anonymous: bool | None = None
    anonymous_to_peers: bool | None = None
    closed: bool | None = None


def matches(value: Mapping[str, Any]) -> bool:
    kind = value.get("_type")
    return kind == "CommentThread" or (kind == "Comment" and "comment_thread_id" in value)


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    plain = {key: _unwrapped(item) for key, item in value.items()}
    document = msgspec.convert(plain, _Document, strict=False)
    opens = document.type == "CommentThread"
    if not opens and document.comment_thread_id is None:
        raise ValueError("a comment has no comment_thread_id")
    thread = str(document.id if opens else document.comment_thread_id)
    post = Post(
        id=str(document.id),
        parent=None if opens else text_id(document.parent_id) or thread,
        text=document.body or "",
        author=text_id(document.author_id) or document.author_username,
        created=moment(document.created_at),
        votes=document.votes.up_count if document.votes else None,
        endorsed=document.endorsed or None,
        private=is_private(value) or None,
        anonymous=document.anonymous or document.anonymous_to_peers or None,
    )
    # "discussion" is the form's default, which many a question is posted under.
    kind = "question" if document.thread_type == "question" else None
    if value.get("pinned"):
        kind = "discussion"
    head = Head(document.title or "", kind, document.commentable_id, document.closed or None)
    yield Piece(thread=thread, post=post, head=head if opens else None, opens=opens)


def _unwrapped(item: Any) -> Any:
    """MongoDB's {"$oid": ...} and {"$date": ...}, as their plain values."""
    while isinstance(item, dict) and len(item) == 1 and next(iter(item)).startswith("$"):
        [item] = item.values()
    return item

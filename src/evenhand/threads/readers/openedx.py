"""Open edX forum exports (.mongo): one document a line."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, Id, Piece, Writer, assemble, moment, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post, Thread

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
    endorsement: dict[str, Any] | None = None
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
    asks = document.thread_type == "question"
    kind = "question" if asks else None
    if value.get("pinned"):
        kind = "discussion"
    head = Head(document.title or "", kind, document.commentable_id, document.closed or None)
    endorsement = (document.endorsed and document.endorsement) or {}
    yield Piece(
        thread=thread,
        post=post,
        head=replace(head, solved=False if asks else None) if opens else None,
        opens=opens,
        accepted_at=moment(_unwrapped(endorsement.get("time"))),
        endorser=text_id(_unwrapped(endorsement.get("user_id"))),
        writers=(Writer(post.author, (document.author_username,)),),
        assembler=_assemble,
    )


def _assemble(thread_id: str, pieces: Sequence[Piece], log: ReadLog) -> Thread | None:
    """In a question, to endorse a response is to mark it as the answer, as the asker can too."""
    asked = next((each for each in pieces if each.head and each.head.solved is False), None)
    if not (asked and asked.head and asked.post):
        return assemble(thread_id, pieces, log)
    marked = []
    for piece in pieces:
        if (post := piece.post) and post.endorsed and post.parent == thread_id:
            by_asker = piece.endorser is not None and piece.endorser == asked.post.author
            post = replace(post, endorsed=None if by_asker else True)
            piece = replace(piece, post=post, accepts=post.id)
        marked.append(piece)
    if any(piece.accepts for piece in marked):
        marked.insert(0, Piece(thread=thread_id, head=replace(asked.head, solved=True)))
    return assemble(thread_id, marked, log)


def _unwrapped(item: Any) -> Any:
    """MongoDB's {"$oid": ...} and {"$date": ...}, as their plain values."""
    while isinstance(item, dict) and len(item) == 1 and next(iter(item)).startswith("$"):
        [item] = item.values()
    return item

"""Threads that arrive a post at a time, and how their pieces are put together."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from evenhand.files.dates import parse_date
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text
from evenhand.threads.records import Post, Thread

Id = str | int
"""Forums write an id either way."""
REMOVED = "hidden or deleted post(s)"


class Head(Struct, frozen=True):
    """What a thread has besides its id and its posts."""

    title: str = ""
    kind: str | None = None
    category: str | None = None
    closed: bool | None = None
    private: bool | None = None
    url: str | None = None
    solved: bool | None = None
    """If it is None, an accepted post makes the thread solved."""
    solved_at: datetime | None = None


class Writer(Struct, frozen=True):
    """What an export says of a person, beyond their posts."""

    author: str | None
    """As their posts name them."""
    names: tuple[Id | None, ...] = ()
    """Whatever else a list of staff may call them: a full name, an e-mail address, an id."""
    staff: bool = False


class MissingPosts(Struct, frozen=True):
    """Posts that a file names but does not hold. Another file may hold them."""

    key: str
    what: str
    """It reads after a number."""
    size: int = 1


class Piece(Struct, frozen=True, kw_only=True):
    thread: str | None
    """None if it is the thread of the post's parent, which may not have been read yet."""
    post: Post | None = None
    head: Head | None = None
    opens: bool = False
    place: int = 0
    """Its order in the thread, where the forum numbers posts."""
    alias: str | None = None
    """Another name by which replies give this post as their parent."""
    accepts: str | None = None
    """The id of the thread's accepted post, where the forum does not mark that post itself."""
    accepted_at: datetime | None = None
    gaps: tuple[MissingPosts, ...] = ()
    fills: tuple[str, ...] = ()
    """The keys of the gaps that it closes."""
    replies: int | None = None
    """How many replies the forum counts under this post, whether or not the file holds them."""
    endorser: str | None = None
    """Who endorsed the post, where only staff and the asker can."""
    writers: tuple[Writer, ...] = ()
    community: str = ""
    """Where an export holds several, the one in which its marks of staff count."""
    assembler: "Callable[[str, Sequence[Piece], ReadLog], Thread | None] | None" = None
    """In place of `assemble`, for a forum with rules that need the whole thread."""


def text_id(value: Id | None) -> str | None:
    return None if value is None or value == "" else str(value)


def moment(value: Any) -> datetime | None:
    """A time as forums write it: text, or seconds or milliseconds since 1970."""
    return parse_date(cell_text(value)) if value else None


def stump(post: Post, log: ReadLog) -> Post:
    """What is kept of a post that was taken down: its place, for the replies under it."""
    log.leave_out(REMOVED)
    return replace(post, kind="deleted", text="", author=None)


def assemble(thread_id: str, pieces: Sequence[Piece], log: ReadLog) -> Thread | None:
    """None if there is no post. A missing opening post gets an empty one in its place."""
    head, opening, posts, aliases = None, None, {}, {}
    marks: dict[str, datetime | None] = {}
    for piece in sorted(pieces, key=lambda piece: piece.place):
        head = head or piece.head
        if piece.accepts:
            marks[piece.accepts] = piece.accepted_at or marks.get(piece.accepts)
        if piece.post:
            posts[piece.post.id] = piece.post
            aliases[piece.alias or piece.post.id] = piece.post.id
            opening = piece.post.id if piece.opens else opening
    if not posts:
        return None
    _count_gaps(pieces, log)
    # Of two copies of a post or thread, the one that is private may be the newer.
    for secret in {piece.post.id for piece in pieces if piece.post and piece.post.private}:
        posts[secret] = replace(posts[secret], private=True)
    if head and any(piece.head and piece.head.private for piece in pieces):
        head = replace(head, private=True)
    for marked in marks.keys() & posts.keys():
        posts[marked] = replace(posts[marked], accepted=True, accepted_at=marks[marked])
    first = posts.pop(opening) if opening else Post(id=f"{thread_id}-missing", text="")
    rest = (
        replace(post, parent=aliases.get(post.parent or "", post.parent)) for post in posts.values()
    )
    head = _with_mark(head or Head(), list(posts.values()))
    return Thread(id=thread_id, posts=(replace(first, parent=None), *rest), **asdict(head))


def _with_mark(head: Head, replies: Sequence[Post]) -> Head:
    """A thread was solved no earlier than any post was written that the mark rests on."""
    if head.solved is False or not (head.solved or any(post.accepted for post in replies)):
        return replace(head, solved_at=None)
    marked = [post for post in replies if post.accepted or post.solved]
    times = [head.solved_at, *(time for p in marked for time in (p.created, p.accepted_at))]
    return replace(head, solved=True, solved_at=max(filter(None, times), default=None))


def _count_gaps(pieces: Sequence[Piece], log: ReadLog) -> None:
    gaps = {gap.key: gap for piece in pieces for gap in piece.gaps}
    for key in gaps.keys() - {key for piece in pieces for key in piece.fills}:
        log.leave_out(gaps[key].what, gaps[key].size)

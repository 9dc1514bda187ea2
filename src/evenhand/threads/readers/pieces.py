"""Threads that arrive a post at a time, in any order and across files, joined on disk."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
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
    return Thread(
        id=thread_id, posts=(replace(first, parent=None), *rest), **asdict(head or Head())
    )


def _count_gaps(pieces: Sequence[Piece], log: ReadLog) -> None:
    gaps = {gap.key: gap for piece in pieces for gap in piece.gaps}
    for key in gaps.keys() - {key for piece in pieces for key in piece.fills}:
        log.leave_out(gaps[key].what, gaps[key].size)


class Join:
    """Gives threads back in the order of their opening posts."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.execute("CREATE TABLE pieces (thread TEXT, id TEXT, parent TEXT, opens, data)")

    def add(self, piece: Piece) -> None:
        post, parent = (piece.post.id, piece.post.parent) if piece.post else (None, piece.accepts)
        row = piece.thread, post, parent, piece.opens, pickle.dumps(piece)
        self.database.execute("INSERT INTO pieces VALUES (?, ?, ?, ?, ?)", row)

    def drain(self, log: ReadLog) -> Iterator[Thread]:
        if not self.database.execute("SELECT 1 FROM pieces").fetchone():
            return
        self.database.executescript("""
            CREATE INDEX by_id ON pieces (id);
            UPDATE pieces AS p SET thread = (SELECT thread FROM pieces WHERE id = p.parent)
                WHERE thread IS NULL;
            CREATE INDEX by_thread ON pieces (thread);
            CREATE TABLE threads AS SELECT thread FROM pieces WHERE thread IS NOT NULL
                GROUP BY thread ORDER BY coalesce(min(rowid) FILTER (WHERE opens), min(rowid));
        """)
        [[lost]] = self.database.execute("SELECT count(id) FROM pieces WHERE thread IS NULL")
        log.leave_out("comment(s) on posts that are not in the export", lost)
        rows = self.database.execute("""
            SELECT thread, data FROM threads CROSS JOIN pieces USING (thread)
            ORDER BY threads.rowid, pieces.rowid
        """)
        for thread_id, group in groupby(rows, itemgetter(0)):
            if thread := assemble(thread_id, [pickle.loads(data) for _, data in group], log):
                yield thread
        self.database.executescript(
            "DROP TABLE threads; DROP INDEX by_id; DROP INDEX by_thread; DELETE FROM pieces"
        )

"""Pieces of threads, in any order and across files, joined on disk."""

import pickle
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Piece, Writer, assemble
from evenhand.threads.readers.staffing import ExportStaff
from evenhand.threads.records import Thread


class Join:
    """Gives threads back in the order of their opening posts."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.execute(
            "CREATE TABLE pieces (thread TEXT, id TEXT, parent TEXT, opens, author, endorser, data)"
        )

    def add(self, piece: Piece) -> None:
        post, parent = (piece.post.id, piece.post.parent) if piece.post else (None, piece.accepts)
        author = piece.post.author if piece.post else None
        row = piece.thread, post, parent, piece.opens, author, piece.endorser, pickle.dumps(piece)
        self.database.execute("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def drain(self, staff: ExportStaff, log: ReadLog) -> Iterator[Thread]:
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
        for [endorser] in self.database.execute("""
            SELECT DISTINCT reply.endorser FROM pieces AS reply JOIN pieces AS asked USING (thread)
            WHERE reply.endorser IS NOT NULL AND asked.opens AND reply.endorser != asked.author
        """):
            staff.meet(Writer(endorser, staff=True))
        rows = self.database.execute("""
            SELECT thread, data FROM threads CROSS JOIN pieces USING (thread)
            ORDER BY threads.rowid, pieces.rowid
        """)
        for thread_id, group in groupby(rows, itemgetter(0)):
            pieces: list[Piece] = [pickle.loads(data) for _, data in group]
            if thread := (pieces[0].assembler or assemble)(thread_id, pieces, log):
                yield staff.marked(thread, pieces[0].community)
        self.database.executescript(
            "DROP TABLE threads; DROP INDEX by_id; DROP INDEX by_thread; DELETE FROM pieces"
        )

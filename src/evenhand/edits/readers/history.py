"""Turn a stream of revisions into edits, by pairing each with its parent."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby

from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from evenhand.edits.readers.reverts import restorations, revert_labels
from evenhand.edits.records import Edit, Revision
from evenhand.errors import Hint
from evenhand.files.disk import temporary_database
from evenhand.files.log import ReadLog

HIDDEN = "revision(s) whose text is hidden or lost"
_WHOLE_TEXT_EVERY = 32
_LOST_RUN = 3


def pair_revisions(
    revisions: Iterable[Revision],
    *,
    revert_window: timedelta | None = None,
    log: ReadLog | None = None,
) -> Iterator[Edit]:
    """One edit for each revision whose text is visible, in the order given.

    A page's revisions come together, in any order; a page that turns up again later carries on
    from its last text. With `revert_window`, edits are labelled by whether they were reverted.
    Texts wait on disk, so memory does not follow their size.
    """
    log = log or ReadLog()
    with temporary_database() as database:
        database.executescript(
            "CREATE TABLE texts (at INTEGER PRIMARY KEY, head, tail, middle);"
            "CREATE TABLE latest (page TEXT PRIMARY KEY, id, time, text)"
        )
        for page, group in groupby(revisions, key=lambda each: f"{each.wiki}|{each.page}"):
            history = _History(database, log)
            for revision in group:
                history.add(revision)
            yield from history.edits(page, revert_window)


class _Texts:
    """A page's texts, each kept as its difference from the one before."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.execute("DELETE FROM texts")
        self._database = database
        self._at, self._text = -1, ""

    def append(self, text: str) -> None:
        self._at += 1
        base = self._text if self._at % _WHOLE_TEXT_EVERY else ""
        head = Prefix.similarity(base, text)
        tail = min(Postfix.similarity(base, text), len(base) - head, len(text) - head)
        middle = _stored(text[head : len(text) - tail])
        self._database.execute("INSERT INTO texts VALUES (?,?,?,?)", (self._at, head, tail, middle))
        self._text = text

    def __getitem__(self, at: int) -> str:
        first = at - at % _WHOLE_TEXT_EVERY
        first = self._at + 1 if first <= self._at <= at else first
        query = "SELECT head, tail, middle FROM texts WHERE at BETWEEN ? AND ? ORDER BY at"
        text = self._text
        for head, tail, middle in self._database.execute(query, (first, at)):
            text = "".join((text[:head], _restored(middle), text[len(text) - tail :]))
        self._at, self._text = at, text
        return text


def _stored(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _restored(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


class _History:
    """One page's revisions, numbered as they came."""

    def __init__(self, database: sqlite3.Connection, log: ReadLog) -> None:
        self._database, self._log = database, log
        self._texts = _Texts(database)
        self._revisions: list[Revision] = []
        self._fingerprints: list[int | None] = []
        self._by_id: dict[str, int] = {}

    def add(self, revision: Revision) -> None:
        if self._by_id.setdefault(revision.id, len(self._revisions)) < len(self._revisions):
            self._log.leave_out("repeated revision(s)")
            return
        self._texts.append(revision.text or "")
        self._fingerprints.append(None if revision.text is None else hash(revision.text))
        self._revisions.append(replace(revision, text=None))

    def edits(self, page: str, revert_window: timedelta | None) -> Iterator[Edit]:
        order = list(range(len(self._revisions)))
        if all(revision.created for revision in self._revisions):
            order.sort(key=self._time_and_id)
        self._hide_lost_texts(order)
        in_time = [self._fingerprints[at] for at in order]
        restores = dict(zip(order, restorations(in_time), strict=True))
        labels: dict[int, bool | None] = {}
        if revert_window is not None:
            found = revert_labels([self._revisions[at] for at in order], in_time, revert_window)
            labels = dict(zip(order, found, strict=True))
            self._log.count("reverted edit(s) labelled as damage", found.count(True))
            self._log.remark(
                "The labels come from reverts, which fall harder on anonymous editors' good work, "
                "so they can hide false alarms.",
                Hint("For people's labels, give {labels}."),
            )
        parents = self._parents(order)
        opening = self._opening(page, order[0])
        for at, revision in enumerate(self._revisions):
            if self._fingerprints[at] is None:
                self._log.leave_out(HIDDEN)
                continue
            parent, direct = parents[at]
            if not direct:
                self._log.count("edit(s) compared with the last text that is not hidden or lost")
            yield revision.edit(
                self._texts[parent] if parent is not None else opening * direct,
                self._texts[at],
                restores[at],
                damaging=labels.get(at) if direct else None,
            )
        self._remember(page, order)

    def _time_and_id(self, at: int) -> tuple[float, int, str]:
        revision = self._revisions[at]
        return (
            revision.created.timestamp() if revision.created else 0,
            len(revision.id),
            revision.id,
        )

    def _hide_lost_texts(self, order: list[int]) -> None:
        """Old dumps show lost text as empty. A blank page cannot be blanked again and again."""
        for empty, group in groupby(order, key=lambda at: self._fingerprints[at] == hash("")):
            run = list(group)
            if empty and len(run) >= _LOST_RUN:
                for at in run:
                    self._fingerprints[at] = None

    def _parents(self, order: list[int]) -> dict[int, tuple[int | None, bool]]:
        """Each revision's nearest visible ancestor, and whether that is its parent."""
        parents: dict[int, tuple[int | None, bool]] = {}
        previous = None
        for at in order:
            stated = self._revisions[at].parent_id
            parent = None if stated == "0" else self._by_id.get(stated or "", previous)
            if parent is None or self._fingerprints[parent] is not None:
                parents[at] = parent, True
            else:
                parents[at] = parents.get(parent, (None,))[0], False
            previous = at
        return parents

    def _opening(self, page: str, first: int) -> str:
        """What the earliest revision changed: the page as an earlier file left it, or nothing."""
        stated = self._revisions[first].parent_id
        query = "SELECT id, text FROM latest WHERE page = ? AND time <= ?"
        known = self._database.execute(query, (page, self._time_and_id(first)[0])).fetchone()
        if known and stated != "0" and known[0] != self._revisions[first].id:
            return _restored(known[1])
        if stated not in (None, "0"):
            self._log.count("revision(s) compared with an empty page, for lack of a parent")
        return ""

    def _remember(self, page: str, order: list[int]) -> None:
        visible = (at for at in reversed(order) if self._fingerprints[at] is not None)
        if (at := next(visible, None)) is not None:
            row = page, self._revisions[at].id, self._time_and_id(at)[0], _stored(self._texts[at])
            self._database.execute("INSERT OR REPLACE INTO latest VALUES (?,?,?,?)", row)

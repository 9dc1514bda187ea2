"""Clear dropped text out of the places where it lingers: results, the search index and the log."""

from collections.abc import Iterator

from sqlalchemy import Connection, delete

from evenhand.service.store import notes
from evenhand.service.store.database import Store
from evenhand.service.store.tables import jobs

_NOTE = "scrub"
_PAGES_A_STEP = 200


def ask(db: Connection) -> None:
    """Call it in the transaction that drops text."""
    notes.put(db, _NOTE, (notes.get(db, _NOTE) or 0) + 1)


def drop_results(db: Connection, source: str) -> None:
    """Call it in the transaction that drops a source's text: a result can quote any item."""
    quoting = jobs.c.name.not_in(["import", "rescore"]), jobs.c.status == "done"
    db.execute(delete(jobs).where(jobs.c.source == source, *quoting))
    notes.put(db, f"{source}:drops", drops(db, source) + 1)
    ask(db)


def drops(db: Connection, source: str) -> int:
    """How often the source has dropped text. What was begun at a lower count may quote it."""
    return int(notes.get(db, f"{source}:drops") or 0)


def steps(store: Store) -> Iterator[None]:
    """Do what has been asked so far, pausing after each little piece for other writers."""
    with store.read() as db:
        if not (asked := notes.get(db, _NOTE)):
            return
    # A negative number starts a merge of the whole index. Repeated, it would start afresh after
    # each new item, and never end.
    pages = -_PAGES_A_STEP
    while _merge(store, pages):
        pages = _PAGES_A_STEP
        yield
    while not store.empty_log():
        yield
    with store.write() as db:
        notes.put(db, _NOTE, notes.get(db, _NOTE) - asked)


def _merge(store: Store, pages: int) -> bool:
    """Whether there was anything to merge."""
    with store.write() as db:
        before: int = db.exec_driver_sql("SELECT total_changes()").scalar_one()
        db.exec_driver_sql("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
        after: int = db.exec_driver_sql("SELECT total_changes()").scalar_one()
    return after - before >= 2

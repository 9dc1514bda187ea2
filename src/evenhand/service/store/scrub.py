"""Clear dropped text out of the places where SQLite leaves it: the search index and the log."""

from sqlalchemy import Connection

from evenhand.service.store import notes
from evenhand.service.store.database import Store

_NOTE = "scrub"
_PAGES_A_STEP = 200


def ask(db: Connection) -> None:
    """Call it in the transaction that drops text."""
    notes.put(db, _NOTE, (notes.get(db, _NOTE) or 0) + 1)


def step(store: Store) -> bool:
    """Do a little of the work, so that other writers get their turn. True if more is left."""
    with store.read() as db:
        if not (asked := notes.get(db, _NOTE)):
            return False
    with store.write() as db:
        before = db.exec_driver_sql("SELECT total_changes()").scalar_one()
        db.exec_driver_sql(f"INSERT INTO search (search, rank) VALUES ('merge', -{_PAGES_A_STEP})")
        if db.exec_driver_sql("SELECT total_changes()").scalar_one() - before >= 2:
            return True
    with store.engine.connect() as db:
        if db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            return True
    with store.write() as db:
        notes.put(db, _NOTE, left := notes.get(db, _NOTE) - asked)
    return bool(left)

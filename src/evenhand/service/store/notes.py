"""Small named values, such as how far a follower has read."""

from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from evenhand.service.store.tables import notes


def get(db: Connection, name: str) -> Any:
    return db.scalar(select(notes.c.value).where(notes.c.name == name))


def put(db: Connection, name: str, value: Any) -> None:
    """A name that starts with a source's id and a colon is removed with that source."""
    row = insert(notes).values(name=name, value=value)
    db.execute(row.on_conflict_do_update(["name"], set_={"value": row.excluded.value}))

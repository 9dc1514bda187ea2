"""People's verdicts. Each person's are kept apart, each with the text that it was given on."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, delete, insert, select

from evenhand.identity import folded
from evenhand.service.store.tables import items, verdicts


class Person(Struct, frozen=True):
    steward: str | None = None
    browser: str | None = None
    """It tells apart people who gave no name."""

    @property
    def key(self) -> tuple[str, str | None]:
        name = folded(self.steward or "")
        return name, None if name else self.browser


class Given(Person, frozen=True, kw_only=True):
    id: int
    verdict: dict[str, Any]
    current: bool
    """False if it was given on another text than the item now has."""
    created: datetime


def add(db: Connection, key: int, label: dict[str, Any], by: Person) -> None:
    digest = select(items.c.digest).where(items.c.key == key).scalar_subquery()
    row = {"item": key, "label": label, "steward": by.steward, "browser": by.browser}
    db.execute(insert(verdicts).values(digest=digest, **row))


def remove(db: Connection, verdict: int) -> None:
    """The same person's verdict before it then counts again."""
    db.execute(delete(verdicts).where(verdicts.c.id == verdict))


def of_items(db: Connection, *where: ColumnElement[bool]) -> dict[int, list[Given]]:
    """By item, each person's latest verdict, newest first, but those on the present text first."""
    current = (verdicts.c.digest == items.c.digest).label("current")
    rows = select(verdicts, current).join(items, items.c.key == verdicts.c.item).where(*where)
    found: dict[int, dict[object, Given]] = {}
    for row in db.execute(rows.order_by(current.desc(), verdicts.c.id.desc())):
        given = Given(
            row.steward,
            row.browser,
            id=row.id,
            verdict=row.label,
            current=row.current,
            created=datetime.fromtimestamp(row.created, UTC),
        )
        found.setdefault(row.item, {}).setdefault(given.key, given)
    return {key: list(each.values()) for key, each in found.items()}


def of_source(db: Connection, source: str) -> list[dict[str, Any]]:
    """Each person's latest verdict on each item, with the item's key and id, newest first."""
    # Told nothing, SQLite would start from the source's items, which are far more.
    own = items.c.source + "" == source
    judged = select(items.c.key, items.c.id).join(verdicts, items.c.key == verdicts.c.item)
    ids = {row.key: row.id for row in db.execute(judged.where(own))}
    rows = [
        {"key": key, "id": ids[key]}
        | {name: getattr(each, name) for name in ("verdict", "steward", "current", "created")}
        for key, given in of_items(db, own).items()
        for each in given
    ]
    return sorted(rows, key=lambda row: row["created"], reverse=True)

"""What followers keep beside each item: where it lies, when to look again, and how it closed."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select, update

from evenhand.evidence import Item
from evenhand.service.store import items, queue, tables

_LONGEST_REST_SECONDS = 24 * 3600
_TRACKED = [tables.items.c[name] for name in ("key", "id", "place", "site", "closed")]
_item = tables.items.c

GONE = {
    "deleted": "Deleted on the site",
    "hidden": "Hidden on the site",
    "rejoined": "Part of its thread again",
}
"""The ways of closing that drop an item's text, and the title that each leaves."""


def next_look(changed: float, least_seconds: float) -> float:
    """What has been still for long is looked at seldom, but at least daily."""
    now = time.time()
    return now + min(max((now - changed) / 24, least_seconds), _LONGEST_REST_SECONDS)


def due(db: Connection, source: str, limit: int, *, by: float | None = None) -> Sequence[Row[Any]]:
    waiting = select(*_TRACKED).where(
        _item.source == source, _item.due <= (time.time() if by is None else by)
    )
    return db.execute(waiting.order_by(_item.due).limit(limit)).all()


def some(db: Connection, source: str, limit: int) -> Sequence[Row[Any]]:
    return db.execute(select(*_TRACKED).where(_item.source == source).limit(limit)).all()


def at_place(db: Connection, source: str, place: str) -> Sequence[Row[Any]]:
    """The items of one page or topic."""
    return db.execute(select(*_TRACKED).where(_item.source == source, _item.place == place)).all()


def make_due(db: Connection, source: str, place: str, when: float = 0) -> None:
    there = update(tables.items).where(_item.source == source, _item.place == place)
    db.execute(there.values(due=when))


def set_due(db: Connection, key: int, when: float) -> None:
    db.execute(update(tables.items).where(_item.key == key).values(due=when))


def close(db: Connection, source: str, ids: Iterable[str], how: str) -> None:
    chosen = update(tables.items).where(_item.source == source, _item.id.in_(list(ids)))
    db.execute(chosen.where(_item.closed.is_(None)).values(closed=how))


def gone(source: str, id_: str, how: str, **columns: Any) -> dict[str, Any]:
    """A row for ``items.put`` that leaves nothing of an item but its id and its verdicts."""
    view = Item(id_, GONE[how], 0, how, "plain", "Its text was dropped.")
    return items.entry(source, id_, closed=how, **queue.evidence(source, view), **columns)

"""Items: each is a record, its score and its evidence, under the id that its source gave it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, TypeVar

import msgspec
import zstandard
from msgspec import Raw, Struct
from sqlalchemy import ColumnElement, Connection, Row, func, select, update
from sqlalchemy.dialects.sqlite import insert

from evenhand.evidence import Item
from evenhand.service.refusals import NotFound
from evenhand.service.store import search
from evenhand.service.store.database import Store
from evenhand.service.store.tables import items

T = TypeVar("T")
_NULL = b"null"


class Stored(Struct, frozen=True):
    """An item as the queue shows it."""

    key: int
    """Its number in this service, which routes take. ``id`` is its source's own."""
    source: str
    id: str
    status: search.Status
    """Closed if it was handled on the site, judged if it has a verdict, and otherwise open."""
    closed: str | None
    """How it was handled: "reverted", "patrolled", "deleted", "resolved" and the like."""
    verdict: dict[str, Any] | None
    model: str | None
    view: Raw
    """Its evidence: an ``Item``."""
    score: Raw
    """Null once the site has hidden its text."""


SHOWN = [items.c[name] for name in Stored.__struct_fields__]


def stored(row: Row[Any]) -> Stored:
    raw: dict[str, Any] = {"view": Raw(row.view), "score": Raw(row.score or _NULL)}
    return Stored(**row._asdict() | raw)


def entry(
    source: str,
    view: Item,
    *,
    record: Any = None,
    score: Any = None,
    model: str | None = None,
    day: date | None = None,
    turn: str = "",
    filters: Iterable[str] = (),
    **columns: Any,
) -> dict[str, Any]:
    """A row for ``put``. Making it takes longer than storing it, so do that outside a transaction.

    ``turn`` changes when an item needs a fresh look, as a thread does with each new post.
    ``filters`` are tags that a queue can be filtered by, but that the item does not show.
    """
    tags = list(dict.fromkeys(filter(None, [*(tag.text for tag in view.tags), *filters])))
    return {
        "source": source,
        "id": view.id,
        "rank": min(max(view.rank, 0.0), 1.0),
        "model": model,
        "updated": time.time(),
        "turn": turn,
        "tags": ["", *tags],  # The empty tag counts every item.
        "words": search.words(source, view, tags, day),
        "view": msgspec.json.encode(view),
        "score": None if score is None else msgspec.json.encode(score),
        # An edit's two texts are nearly the same, which zstd's long window turns to account.
        "record": None if record is None else zstandard.compress(msgspec.json.encode(record), 1),
    } | columns


def put(db: Connection, entries: Iterable[dict[str, Any]]) -> None:
    """Add items, or update them by id. Verdicts stay, as does any column that is not given."""
    # The index takes rows fastest in its own order, and all in one statement.
    rows = sorted({each["id"]: each for each in entries}.values(), key=lambda row: -row["rank"])
    if rows:
        new = insert(items)
        changes = {name: new.excluded[name] for name in rows[0] if name not in ("source", "id")}
        statement = new.on_conflict_do_update(["source", "id"], set_=changes)
        db.execute(statement.returning(items.c.key), rows).all()


def refresh(db: Connection, was: Row[Any], new: dict[str, Any]) -> None:
    """Replace an item's score, unless the item has changed since it was read as ``was``."""
    db.execute(update(items).where(items.c.key == was.key, items.c.updated == was.updated), new)


def get(db: Connection, key: int) -> Stored:
    if row := db.execute(select(*SHOWN).where(items.c.key == key)).first():
        return stored(row)
    raise NotFound(f"There is no item {key}. Its source may have been removed.")


def by_ids(db: Connection, source: str, ids: Sequence[str]) -> list[Stored]:
    rows = db.execute(select(*SHOWN).where(items.c.source == source, items.c.id.in_(ids)))
    return [stored(row) for row in rows]


def record(db: Connection, key: int, record_type: type[T]) -> T | None:
    """None once the site has hidden its text."""
    packed = db.scalar(select(items.c.record).where(items.c.key == key))
    return None if packed is None else unpack(packed, record_type)


def unpack(packed: bytes, record_type: type[T]) -> T:
    return msgspec.json.decode(zstandard.decompress(packed), type=record_type)


def scan(store: Store, source: str, *where: ColumnElement[bool]) -> Iterator[Row[Any]]:
    """Every column of the items that still have their text, oldest first, a few at a time."""
    with store.read() as db:
        chosen = select(items.c.key).where(items.c.source == source, *where)
        keys = sorted(db.scalars(chosen))
    for at in range(0, len(keys), 64):
        some = select(items).where(items.c.key.in_(keys[at : at + 64]), items.c.record.is_not(None))
        with store.read() as db:
            rows = db.execute(some.order_by(items.c.key)).all()
        yield from rows


def scored_by_others(db: Connection, source: str, model: str) -> bool:
    """Whether any item's score comes from another model."""
    ends = (select(end(items.c.model)) for end in (func.min, func.max))
    return any(db.scalar(end.where(items.c.source == source)) not in (None, model) for end in ends)

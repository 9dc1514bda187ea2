"""Items: each is a record, its score and its evidence, under the id that its source gave it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar

import msgspec
import zstandard
from msgspec import Raw, Struct
from sqlalchemy import ColumnElement, Connection, Row, func, select, true, update
from sqlalchemy.dialects.sqlite import insert

from evenhand.service.refusals import NotFound
from evenhand.service.store import verdicts
from evenhand.service.store.database import Store
from evenhand.service.store.tables import items, sources

T = TypeVar("T")
Status = Literal["open", "judged", "closed"]
_NULL = b"null"
PRIVATE = items.c.private == true()
JUDGED = items.c.verdict.is_not(None) & items.c.record.is_not(None)
"""Those that labels are made of."""
PARTS = items.c.id.contains("/")
"""Those that may have been split from another."""


class Stored(Struct, frozen=True):
    """An item as the queue shows it."""

    key: int
    """Its number in this service, which routes take. ``id`` is its source's own."""
    source: str
    id: str
    status: Status
    """Judged if a verdict is in force, closed if it was handled on the site, and otherwise open."""
    closed: str | None
    """How it was handled: "reverted", "patrolled", "deleted", "resolved" and the like."""
    private: bool
    """It is for staff alone: no study has it, and no download unless that is asked for."""
    version: int
    """It rises when the item's text changes. A verdict names the version that was seen."""
    verdict: dict[str, Any] | None
    """The one in force: the newest that was given on this text."""
    verdicts: list[verdicts.Given]
    """Each person's latest, newest first."""
    model: str | None
    view: Raw
    """Its evidence, an ``Item``, with the verdict in force over the model's score."""
    score: Raw
    """The model's own. Null once the site has hidden its text."""


_SHOWN = [items.c[name] for name in Stored.__struct_fields__ if name != "verdicts"]


def shown(db: Connection, *where: ColumnElement[bool]) -> list[Stored]:
    """Some items, in rank order."""
    rows = db.execute(select(*_SHOWN).where(*where).order_by(items.c.position)).all()
    given = verdicts.of_items(db, items.c.key.in_([row.key for row in rows]))
    return [_stored(row, given.get(row.key, [])) for row in rows]


def _stored(row: Row[Any], given: list[verdicts.Given]) -> Stored:
    raw: dict[str, Any] = {"view": Raw(row.view), "score": Raw(row.score or _NULL)}
    return Stored(**row._asdict() | raw, verdicts=given)


def entry(
    source: str,
    id_: str,
    *,
    record: Any = None,
    score: Any = None,
    model: str | None = None,
    settings: str = "",
    digest: str = "",
    **columns: Any,
) -> dict[str, Any]:
    """A row for ``put``, given ``queue.evidence`` as columns. Make it outside a transaction.

    ``digest`` names what a verdict on the item is about. Without one, verdicts stand as they are.
    """
    return {
        "source": source,
        "id": id_,
        "model": model,
        "settings": settings,
        "updated": time.time(),
        "digest": digest,
        "score": None if score is None else msgspec.json.encode(score),
        "record": None if record is None else pack(record),
    } | columns


def put(db: Connection, entries: Iterable[dict[str, Any]]) -> list[int]:
    """Add items, or update them by id, and give their keys. A column that is not given stays."""
    # The index takes rows fastest in its own order, and all in one statement.
    rows = sorted({each["id"]: each for each in entries}.values(), key=lambda row: -row["rank"])
    if not rows:
        return []
    new = insert(items)
    changes: dict[str, Any] = {
        name: new.excluded[name] for name in rows[0] if name not in ("source", "id")
    }
    changes["digest"] = func.coalesce(func.nullif(new.excluded.digest, ""), items.c.digest)
    changes["version"] = items.c.version + (changes["digest"] != items.c.digest)
    statement = new.on_conflict_do_update(["source", "id"], set_=changes)
    return list(db.scalars(statement.returning(items.c.key), rows))


def refresh(db: Connection, was: Row[Any], new: dict[str, Any]) -> None:
    """Replace an item's score, unless the item has changed since it was read as ``was``."""
    db.execute(update(items).where(items.c.key == was.key, items.c.updated == was.updated), new)


def get(db: Connection, key: int) -> Stored:
    for item in shown(db, items.c.key == key):
        return item
    raise NotFound(f"There is no item {key}. Its source may have been removed.")


def by_ids(db: Connection, source: str, ids: Sequence[str]) -> list[Stored]:
    return shown(db, items.c.source == source, items.c.id.in_(ids))


def count(db: Connection, source: str, *where: ColumnElement[bool]) -> int:
    return db.execute(select(func.count()).where(items.c.source == source, *where)).scalar_one()


def revision(db: Connection, source: str) -> int:
    """It rises whenever one of the source's items, scores or verdicts changes."""
    return db.scalar(select(sources.c.revision).where(sources.c.id == source)) or 0


def record(db: Connection, key: int, record_type: type[T]) -> T | None:
    """None once the site has hidden its text."""
    packed = db.scalar(select(items.c.record).where(items.c.key == key))
    return None if packed is None else unpack(packed, record_type)


def pack(record: Any) -> bytes:
    # An edit's two texts are nearly the same, which zstd's long window turns to account.
    return zstandard.compress(msgspec.json.encode(record), 1)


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


def scored_by_others(db: Connection, source: str, model: str, settings: str) -> bool:
    """Whether any item's score comes from another model, or from other settings."""
    own = [items.c.source == source]
    for column, value in ((items.c.model, model), (items.c.settings, settings)):
        # Each end of the index is one step away.
        ends = (db.scalar(select(end(column)).where(*own)) for end in (func.min, func.max))
        if any(end not in (None, value) for end in ends):
            return True
        own.append(column == value)
    return False


def scored_by(model: str, settings: str) -> ColumnElement[bool]:
    return (items.c.model == model) & (items.c.settings == settings)

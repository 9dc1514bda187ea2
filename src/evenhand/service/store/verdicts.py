"""People's verdicts. An item shows its latest, and undoing that brings back the one before."""

from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from evenhand.service.refusals import NotFound
from evenhand.service.store.tables import items, verdicts


def add(db: Connection, key: int, label: dict[str, Any], *, steward: str | None = None) -> None:
    turn = db.scalar(select(items.c.turn).where(items.c.key == key))
    db.execute(insert(verdicts).values(item=key, label=label, steward=steward, turn=turn))
    db.execute(update(items).where(items.c.key == key).values(verdict=label, judged_turn=turn))


def undo(db: Connection, key: int) -> None:
    given = select(verdicts).where(verdicts.c.item == key).order_by(verdicts.c.id.desc())
    if not (latest := db.execute(given.limit(2)).all()):
        raise NotFound(f"Item {key} has no verdict to undo.")
    db.execute(delete(verdicts).where(verdicts.c.id == latest[0].id))
    label, turn = (latest[1].label, latest[1].turn) if len(latest) > 1 else (None, None)
    db.execute(update(items).where(items.c.key == key).values(verdict=label, judged_turn=turn))


def outdated(db: Connection, source: str) -> int:
    """How many items are open although they have a verdict, since they changed after it."""
    reopened = items.c.source == source, items.c.verdict.is_not(None), items.c.status == "open"
    return db.execute(select(func.count()).where(*reopened)).scalar_one()


def current(db: Connection, source: str) -> list[dict[str, Any]]:
    """Each judged item's id and verdict, with who gave it and when, newest first."""
    rows = (
        select(items.c.key, items.c.id, verdicts.c.label, verdicts.c.steward, verdicts.c.created)
        .join(verdicts, verdicts.c.item == items.c.key)
        .where(items.c.source == source, items.c.verdict.is_not(None))
        .order_by(verdicts.c.id.desc())
    )
    latest: dict[int, dict[str, Any]] = {}
    for key, id_, label, steward, created in db.execute(rows):
        latest.setdefault(
            key, {"key": key, "id": id_, "verdict": label, "steward": steward, "created": created}
        )
    return list(latest.values())

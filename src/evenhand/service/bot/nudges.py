"""Nudges, from proposal to post. An item has at most one for each state of its thread."""

import time
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Float,
    Integer,
    Select,
    Text,
    cast,
    func,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.store.tables import items, table
from evenhand.threads.records import Nudge

nudges = table(
    "nudges",
    id=Integer,
    item=Integer,
    turn=Text,
    rule=Text,
    reply_to=Text,
    text=Text,
    status=Text,
    edited=Boolean,
    note=Text,
    url=Text,
    after=Integer,
    sent=Float,
    created=Float,
)

Status = Literal["proposed", "approved", "sending", "posted", "dismissed", "stale", "failed"]
WAITING: tuple[Status, ...] = ("proposed", "approved", "failed")
MOVED = "The thread has changed since you read it, so this nudge was not sent. Read it again."
_DAY_SECONDS = 24 * 3600
_OVERRULED = func.coalesce(
    func.json_extract(items.c.verdict, "$.status")
    != func.json_extract(cast(items.c.score, Text), "$.status"),
    False,
    type_=Boolean,
)
"""A nudge rests on the model's status, and a person has given another. Undoing that revives it."""


class StoredNudge(Struct, frozen=True):
    id: int
    item: int
    """Its item's key."""
    turn: str
    rule: str
    reply_to: str
    text: str
    status: Status
    """Stale: the thread moved on, or a verdict is against it. Failed: it can be approved again."""
    edited: bool
    note: str
    url: str | None
    after: int | None
    """The topic's newest post when we sent it."""
    sent: float | None
    created: float


def _found(db: Connection, rows: Select[Any]) -> list[StoredNudge]:
    return [StoredNudge(**row._asdict()) for row in db.execute(rows)]


def get(db: Connection, nudge: int) -> StoredNudge:
    if found := _found(db, select(nudges).where(nudges.c.id == nudge)):
        return found[0]
    raise NotFound(f"There is no nudge {nudge}.")


def of_item(db: Connection, key: int) -> list[StoredNudge]:
    """Newest first."""
    return _found(db, select(nudges).where(nudges.c.item == key).order_by(nudges.c.id.desc()))


def shown(db: Connection, key: int) -> list[StoredNudge]:
    """An item's nudges, newest first, under the verdict in force."""
    overruled = _overruled(db, key)
    return [
        replace(each, status="stale") if overruled and each.status in WAITING else each
        for each in of_item(db, key)
    ]


def _overruled(db: Connection, key: int) -> bool:
    return bool(db.scalar(select(_OVERRULED).where(items.c.key == key)))


def of_source(
    db: Connection, source: str, status: Status, *where: ColumnElement[bool], limit: int = 200
) -> list[StoredNudge]:
    """The most urgent thread's first. None waits against a verdict."""
    rows = select(nudges).join(items, items.c.key == nudges.c.item)
    # Told nothing, SQLite would start from the source's items, which are far more.
    rows = rows.where(items.c.source + "" == source, nudges.c.status == status, *where)
    rows = rows.where(~_OVERRULED) if status in WAITING else rows
    return _found(db, rows.order_by(items.c.rank.desc()).limit(limit))


def sent_today(db: Connection, source: str) -> int:
    rows = select(func.count()).select_from(nudges).join(items, items.c.key == nudges.c.item)
    recent = nudges.c.sent > time.time() - _DAY_SECONDS
    return db.execute(rows.where(items.c.source + "" == source, recent)).scalar_one()


def change(db: Connection, nudge: int, **columns: Any) -> None:
    db.execute(update(nudges).where(nudges.c.id == nudge).values(columns))


def decide(db: Connection, nudge: int, **columns: Any) -> StoredNudge:
    """A person's decision, which comes too late once the nudge has gone or is out of date."""
    found = get(db, nudge)
    if found.status == "stale":
        raise Conflict(MOVED)
    if found.status not in WAITING:
        raise Conflict(f"Nudge {nudge} is {found.status} already. Reload the thread.")
    if _overruled(db, found.item):
        raise Conflict("A person has judged the thread otherwise, so this nudge is withdrawn.")
    change(db, nudge, note="", **columns)
    return get(db, nudge)


def propose(db: Connection, key: int, turn: str, suggestion: Nudge | None) -> None:
    """Bring an item's waiting nudge in line with what its thread now calls for."""
    earlier = of_item(db, key)
    if suggestion and any(_rules_out(each, turn, suggestion) for each in earlier):
        suggestion = None
    for each in earlier:
        if each.status in WAITING and not (each.turn == turn and _stands(each, suggestion)):
            change(db, each.id, status="stale", text="")
    if suggestion:
        # A stale one gives up its turn and keeps its id, so that nobody approves unseen words.
        for each in of_item(db, key):
            if (each.turn, each.status, each.sent) == (turn, "stale", None):
                change(db, each.id, turn=f"{turn} {each.id}")
        row = insert(nudges).values(item=key, turn=turn, status="proposed", **asdict(suggestion))
        db.execute(row.on_conflict_do_nothing(["item", "turn"]))


def _rules_out(earlier: StoredNudge, turn: str, suggestion: Nudge) -> bool:
    """Even if a moderator has since deleted our post, its rule is not used on the thread again."""
    same_rule = earlier.rule == suggestion.rule
    if earlier.status == "dismissed":
        return same_rule and earlier.reply_to == suggestion.reply_to
    used = earlier.status == "posted" or (earlier.sent is not None and earlier.turn != turn)
    return earlier.status == "sending" or (used and same_rule)


def _stands(nudge: StoredNudge, suggestion: Nudge | None) -> bool:
    """What a person approved is never swapped for other words."""
    return (
        suggestion is not None
        and (nudge.rule, nudge.reply_to) == (suggestion.rule, suggestion.reply_to)
        and (nudge.edited or nudge.text == suggestion.text)
    )


def drop_text(db: Connection, key: int) -> None:
    """A nudge quotes its thread, so its words go when some of the thread's do."""
    own = update(nudges).where(nudges.c.item == key)
    db.execute(own.where(nudges.c.status.in_(WAITING)).values(status="stale"))
    db.execute(own.values(text=""))

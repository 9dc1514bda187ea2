"""A source's items in rank order, a page at a time."""

from msgspec import Struct
from sqlalchemy import Connection, select, text

from evenhand.service.store import items, search, tables

_MATCHES = text(
    "SELECT rowid FROM search WHERE search MATCH :wanted AND rowid > :after "
    "ORDER BY rowid LIMIT :limit"
)


class Page(Struct, frozen=True):
    items: list[items.Stored]
    next: str | None
    """Pass it as ``after`` for the next page. Verdicts given meanwhile shift nothing."""


def page(
    db: Connection, source: str, wanted: search.Filter, *, after: int = -1, limit: int = 50
) -> Page:
    asked = {"wanted": search.expression(source, wanted), "after": after, "limit": limit + 1}
    positions = db.scalars(_MATCHES, asked).all()
    keys = [position & search.KEY_MASK for position in positions[:limit]]
    rows = select(*items.SHOWN).where(tables.items.c.key.in_(keys))
    found = [items.stored(row) for row in db.execute(rows.order_by(tables.items.c.position))]
    return Page(found, str(positions[limit - 1]) if len(positions) > limit else None)


def totals(db: Connection, source: str) -> dict[str, int]:
    """How many items have each status."""
    counts = tables.counts.c
    rows = select(counts.status, counts["items"]).where(counts.source == source, counts.tag == "")
    return {"open": 0, "judged": 0, "closed": 0} | dict(db.execute(rows).all())


def tag_counts(db: Connection, source: str) -> dict[str, dict[str, int]]:
    """For each status, how many items have each tag, most first."""
    counts = tables.counts.c
    rows = select(counts.status, counts.tag, counts["items"]).where(
        counts.source == source, counts.tag != "", counts["items"] > 0
    )
    found: dict[str, dict[str, int]] = {"open": {}, "judged": {}, "closed": {}}
    for status, tag, number in db.execute(rows.order_by(counts["items"].desc())):
        found[status][tag] = number
    return found

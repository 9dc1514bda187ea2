"""A source's items in rank order, a page at a time."""

from typing import get_args

from msgspec import Struct
from sqlalchemy import Connection, text

from evenhand.service.store import items, search, tables

_MATCHES = text(
    "SELECT rowid FROM search WHERE search MATCH :wanted AND rowid > :after "
    "ORDER BY rowid LIMIT :limit"
)
_KEPT_COUNTS = text(
    "SELECT status, tag, items FROM counts WHERE source = :source AND items > 0 ORDER BY 3 DESC"
)
_MATCHING_COUNTS = text(
    "SELECT status, value, sum(n) FROM ("
    "SELECT status, tags, count(*) AS n FROM items "
    "WHERE key IN (SELECT rowid & :mask FROM search WHERE search MATCH :wanted) GROUP BY 1, 2"
    "), json_each(tags) GROUP BY 1, 2 ORDER BY 3 DESC"
)
_EVERY = search.Filter(status="all")


class Tally(Struct, frozen=True):
    counts: dict[str, int]
    """How many items have each status."""
    tags: dict[str, dict[str, int]]
    """For each status, how many items have each tag, most first."""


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
    found = items.shown(db, tables.items.c.key.in_(keys))
    return Page(found, str(positions[limit - 1]) if len(positions) > limit else None)


def totals(db: Connection, source: str) -> dict[str, int]:
    """How many items have each status."""
    return tally(db, source).counts


def tally(db: Connection, source: str, wanted: search.Filter = _EVERY) -> Tally:
    """The counts of the items that pass a filter. Those of a whole source are kept ready."""
    if wanted == _EVERY:
        rows = db.execute(_KEPT_COUNTS, {"source": source})
    else:
        asked = {"wanted": search.expression(source, wanted), "mask": search.KEY_MASK}
        rows = db.execute(_MATCHING_COUNTS, asked)
    tags: dict[str, dict[str, int]] = {status: {} for status in get_args(search.Status)}
    for status, tag, number in rows:
        tags[status][tag] = number
    return Tally({status: counts.pop("", 0) for status, counts in tags.items()}, tags)

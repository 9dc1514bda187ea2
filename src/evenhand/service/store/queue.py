"""A source's items in rank order, a page at a time. One full-text index answers every queue.

An item's source, status, tags and day are indexed as words, and its row in the index is numbered
by rank. Any mix of filters and search terms is then a merge of lists that are already in queue
order, and stops when the page is full.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, text

from evenhand.evidence import Item
from evenhand.reports.search import searched_text, spaced
from evenhand.service.store import items, tables
from evenhand.service.store.items import Status

_KEY_MASK = (1 << 36) - 1
"""An item's position is its rank, inverted, above its key."""
_FACET_MARK = "\ue000"
_YEARS = range(1990, 2101)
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


class Filter(Struct, frozen=True, kw_only=True):
    status: Status | Literal["all"] = "open"
    tags: Sequence[str] = ()
    """Every one of these is needed."""
    without: Sequence[str] = ()
    search: str = ""
    """Words that must all occur. Double quotes keep a phrase together."""
    since: date | None = None
    until: date | None = None


_EVERY = Filter(status="all")


class Tally(Struct, frozen=True):
    counts: dict[str, int]
    """How many items have each status."""
    tags: dict[str, dict[str, int]]
    """For each status, how many items have each tag, most first."""


class Page(Struct, frozen=True):
    items: list[items.Stored]
    next: str | None
    """Pass it as ``after`` for the next page. Verdicts given meanwhile shift nothing."""


def page(db: Connection, source: str, wanted: Filter, *, after: int = -1, limit: int = 50) -> Page:
    asked = {"wanted": _expression(source, wanted), "after": after, "limit": limit + 1}
    positions = db.scalars(_MATCHES, asked).all()
    keys = [position & _KEY_MASK for position in positions[:limit]]
    found = items.shown(db, tables.items.c.key.in_(keys))
    return Page(found, str(positions[limit - 1]) if len(positions) > limit else None)


def totals(db: Connection, source: str) -> dict[str, int]:
    """How many items have each status."""
    return tally(db, source).counts


def tally(db: Connection, source: str, wanted: Filter = _EVERY) -> Tally:
    """The counts of the items that pass a filter. Those of a whole source are kept ready."""
    if wanted == _EVERY:
        rows = db.execute(_KEPT_COUNTS, {"source": source})
    else:
        asked = {"wanted": _expression(source, wanted), "mask": _KEY_MASK}
        rows = db.execute(_MATCHING_COUNTS, asked)
    tags: dict[str, dict[str, int]] = {status: {} for status in get_args(Status)}
    for status, tag, number in rows:
        tags[status][tag] = number
    return Tally({status: counts.pop("", 0) for status, counts in tags.items()}, tags)


@lru_cache(4096)
def _facet(source: str, *parts: object) -> str:
    """A word that the index neither splits nor stems, and that no text can hold."""
    digest = hashlib.blake2b(repr((source, *parts)).encode(), digest_size=8).digest()
    return f"{_FACET_MARK}{int.from_bytes(digest)}"


def evidence(
    source: str, view: Item, *, day: date | None = None, filters: Iterable[str] = ()
) -> dict[str, Any]:
    """The columns by which an item is ranked, found and shown.

    ``filters`` are tags that a queue can be filtered by, but that the item does not show.
    """
    tags = list(dict.fromkeys(filter(None, [*(tag.text for tag in view.tags), *filters])))
    return {
        "rank": min(max(view.rank, 0.0), 1.0),
        "tags": ["", *tags],  # The empty tag counts every item.
        "words": _words(source, view, tags, day),
        "view": msgspec.json.encode(view),
    }


def _words(source: str, item: Item, tags: Iterable[str], day: date | None) -> str:
    """What a steward sees of an item, marked text first, and then its facets.

    The database completes the last facet with the item's status, which changes without us.
    """
    parts: list[tuple[object, ...]] = [(tag,) for tag in tags]
    if day:
        parts += [(day.year,), (day.year, day.month), (day.year, day.month, day.day)]
    facets = (_facet(source, *each) for each in [*parts, ()])
    return " ".join([_unmarked(searched_text(item)), *facets])


def _unmarked(text: str) -> str:
    return text.replace(_FACET_MARK, " ")


def _expression(source: str, wanted: Filter) -> str:
    """The FTS5 query. What the user typed only ever stands inside quotes."""
    statuses = get_args(Status) if wanted.status == "all" else [wanted.status]
    terms = [" OR ".join(_facet(source) + status for status in statuses)]
    terms += [_facet(source, tag) for tag in wanted.tags]
    if wanted.since or wanted.until:
        terms.append(" OR ".join(_facet(source, *each) for each in _periods(wanted)) or _FACET_MARK)
    for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', wanted.search):
        terms += [f'"{_unmarked(spaced(phrase or word))}"'] * any(map(str.isalnum, phrase or word))
    needed = " AND ".join(f"({term})" for term in terms)
    return " NOT ".join([f"({needed})", *(_facet(source, tag) for tag in wanted.without)])


def _periods(wanted: Filter) -> Iterator[tuple[int, ...]]:
    """The fewest whole years, months and days that cover the range."""
    day = max(wanted.since or date.min, date(_YEARS[0], 1, 1))
    end = min(wanted.until or date.max, date(_YEARS[-1], 12, 31)) + timedelta(days=1)
    while day < end:
        next_year = date(day.year + 1, 1, 1)
        next_month = (day.replace(day=1) + timedelta(days=31)).replace(day=1)
        if (day.month, day.day) == (1, 1) and next_year <= end:
            yield (day.year,)
            day = next_year
        elif day.day == 1 and next_month <= end:
            yield day.year, day.month
            day = next_month
        else:
            yield day.year, day.month, day.day
            day += timedelta(days=1)

"""One full-text index answers every queue.

An item's source, status, tags and day are indexed as words, and its row in the index is numbered
by rank. Any mix of filters and search terms is then a merge of lists that are already in queue
order, and stops when the page is full.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct

from evenhand.evidence import Item
from evenhand.reports.search import searched_text, spaced

Status = Literal["open", "judged", "closed"]

KEY_MASK = (1 << 36) - 1
"""An item's position is its rank, inverted, above its key."""
_FACET_MARK = "\ue000"
_YEARS = range(1990, 2101)


class Filter(Struct, frozen=True, kw_only=True):
    status: Status | Literal["all"] = "open"
    tags: Sequence[str] = ()
    """Every one of these is needed."""
    without: Sequence[str] = ()
    search: str = ""
    """Words that must all occur. Double quotes keep a phrase together."""
    since: date | None = None
    until: date | None = None


@lru_cache(4096)
def _facet(source: str, *parts: object) -> str:
    """A word that the index neither splits nor stems, and that no text can hold."""
    digest = hashlib.blake2b(repr((source, *parts)).encode(), digest_size=8).digest()
    return f"{_FACET_MARK}{int.from_bytes(digest)}"


def words(source: str, item: Item, tags: Iterable[str], day: date | None) -> str:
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


def expression(source: str, wanted: Filter) -> str:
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

"""Google's Takeout export of a business's reviews."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from evenhand.files import formats
from evenhand.files.json import json_document
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source
from evenhand.files.tables import Row, Table, cell_text
from evenhand.reviews.ratings import parse_rating

FORMAT = "Google's Takeout export"
_LOCATION = re.compile(r"(?:^|/)(location-[^/]+)/")
_RATING = re.compile(r'"starRating"\s*:\s*"(?:ONE|TWO|THREE|FOUR|FIVE)"')


def location(source: Source) -> str | None:
    """The folder of the business's location that a file lies in, if any."""
    found = _LOCATION.search(source.name)
    return found[1] if found else None


def matches(source: Source) -> bool:
    listed = formats.is_json(source) and formats.has_key(source, "reviews")
    return listed and bool(_RATING.search(source.start))


def read(source: Source, log: ReadLog) -> Table:
    return Table.of(source.name, FORMAT, _rows(source, log))


def _rows(source: Source, log: ReadLog) -> Iterator[Row]:
    listed = _inner(json_document(source), "reviews")
    for number, item in enumerate(listed if isinstance(listed, list) else [], 1):
        place = f"{source.name}, review {number}"
        if not isinstance(item, dict):
            log.skip(place, "expected a JSON object")
            continue
        rating = parse_rating(item.get("starRating"))
        cells = {
            "id": item.get("reviewId") or PurePosixPath(cell_text(item.get("name"))).name,
            "text": item.get("comment"),
            "stars": rating and rating.stars(5),
            "created": item.get("createTime"),
            "reviewer": _inner(item.get("reviewer"), "displayName"),
            "owner_reply": _inner(item.get("reviewReply"), "comment"),
        }
        yield Row(number, place, cells)


def _inner(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None

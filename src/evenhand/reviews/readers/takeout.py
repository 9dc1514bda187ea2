"""Google's Takeout export of a business's reviews."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from evenhand.files import sniffing
from evenhand.files.inputs import UnpackedFile
from evenhand.files.json import json_document
from evenhand.files.log import ReadLog
from evenhand.files.tables import Row, Table, cell_text
from evenhand.reviews.readers.ratings import parse_rating

FORMAT = "Google's Takeout export"
_LOCATION = re.compile(r"(?:^|/)(location-[^/]+)/")
_RATING = re.compile(r'"starRating"\s*:\s*"(?:ONE|TWO|THREE|FOUR|FIVE)"')


def location(file: UnpackedFile) -> str | None:
    """The folder of the business's location that a file lies in, if any."""
    found = _LOCATION.search(file.name)
    return found[1] if found else None


def matches(file: UnpackedFile) -> bool:
    listed = sniffing.is_json(file) and sniffing.has_key(file, "reviews")
    return listed and bool(_RATING.search(file.start))


def read(file: UnpackedFile, log: ReadLog) -> Table:
    return Table.of(file.name, FORMAT, _rows(file, log))


def _rows(file: UnpackedFile, log: ReadLog) -> Iterator[Row]:
    listed = _inner(json_document(file), "reviews")
    for number, item in enumerate(listed if isinstance(listed, list) else [], 1):
        place = f"{file.name}, review {number}"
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

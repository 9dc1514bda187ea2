"""Read reviews from tables of any usual format, and from Google's Takeout export."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from evenhand.errors import InputError
from evenhand.files import formats
from evenhand.files.dates import day_comes_first, is_ambiguous, parse_date
from evenhand.files.json import json_document
from evenhand.files.log import ReadLog
from evenhand.files.sources import Inputs, Source, sources
from evenhand.files.tables import SAMPLE_ROWS, Row, Table, cell_text, is_table, read_table
from evenhand.reviews import columns
from evenhand.reviews.labels import Pairs, parse_pairs
from evenhand.reviews.records import Review

_TAKEOUT_LOCATION = re.compile(r"(?:^|/)(location-[^/]+)/")


@dataclass(frozen=True)
class _Options:
    text_column: str | None
    stars_column: str | None
    date_column: str | None
    day_first: bool | None
    now: datetime


def read_reviews(
    inputs: Inputs,
    *,
    log: ReadLog | None = None,
    text_column: str | Sequence[str] | None = None,
    stars_column: str | None = None,
    date_column: str | None = None,
    day_first: bool | None = None,
    now: datetime | None = None,
) -> Iterator[Review]:
    """Every review in the files, archives and folders, in order.

    Columns that are not named are found from their headers and cells. "A month ago" counts back
    from ``now``. Unless one plain file is read, each review gains a ``source`` column.
    """
    log = log or ReadLog()
    text_column = columns.one_text_column(text_column)
    options = _Options(text_column, stars_column, date_column, day_first, now or datetime.now(UTC))
    return formats.some(_read(inputs, options, log), "reviews", log)


def _read(inputs: Inputs, options: _Options, log: ReadLog) -> Iterator[Review]:
    for source in sources(inputs, log):
        extra = {"source": source.label} if source.label else {}
        if location := _TAKEOUT_LOCATION.search(source.name):
            extra["location"] = location[1]
        try:
            table = _table(source, log)
            layout = table and _Layout(table, options, log)
        except InputError as error:
            if source.named:
                raise
            log.warn(f"Passed over: {error}")
            continue
        if table and layout:
            for row in table.rows:
                if review := layout.review(row, extra):
                    yield review


def _table(source: Source, log: ReadLog) -> Table | None:
    if formats.is_json(source) and formats.has_key(source, "starRating"):
        if formats.has_key(source, "reviews"):
            return _takeout(source, log)
    elif _TAKEOUT_LOCATION.search(source.name) and not source.named and source.suffix == ".json":
        log.count("files of a Takeout export that hold no reviews")
        return None
    if not is_table(source) or formats.kind_of(source) not in (None, "reviews"):
        formats.refuse(source, "reviews", log)
        return None
    return _with_first_line(read_table(source, log))


def _takeout(source: Source, log: ReadLog) -> Table | None:
    document = json_document(source)
    listed = document.get("reviews") if isinstance(document, dict) else None
    rows = []
    for number, item in enumerate(listed if isinstance(listed, list) else [], 1):
        place = f"{source.name}, review {number}"
        if not isinstance(item, dict):
            log.skip(place, "expected a JSON object")
            continue
        cells = {
            "id": item.get("reviewId") or PurePosixPath(cell_text(item.get("name"))).name,
            "text": item.get("comment"),
            "stars": columns.parse_stars(item.get("starRating")),
            "created": item.get("createTime"),
            "reviewer": _inner(item.get("reviewer"), "displayName"),
            "owner_reply": _inner(item.get("reviewReply"), "comment"),
        }
        rows.append(Row(number, place, cells))
    return (
        Table(source.name, "Takeout", list(rows[0].cells), rows[:SAMPLE_ROWS], iter(rows))
        if rows
        else None
    )


def _inner(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _with_first_line(table: Table) -> Table:
    """A plain list of reviews has no header, and its first line must not be lost as one."""
    [header, *others] = table.columns
    if others or header.endswith(("?", ":")) or (header.count(" ") < 2 and header[-1] not in ".!"):
        return table
    first = Row(1, f"{table.name}, line 1", {"text": header})
    rows = (Row(row.number + 1, row.place, {"text": row.cells.get(header)}) for row in table.rows)
    return replace(table, columns=["text"], sample=[first], rows=chain([first], rows))


class _Layout:
    """What each of one table's columns is."""

    def __init__(self, table: Table, options: _Options, log: ReadLog) -> None:
        self.log, self.now = log, options.now
        self.text = columns.text_column(table, options.text_column)
        self.id, self.url = table.find("id", "review_id"), table.find("url", "review_url", "link")
        self.labels = table.find("labels")
        stars, date = options.stars_column, options.date_column
        self.stars = table.need(stars) if stars else columns.stars_column(table)
        self.date = table.need(date) if date else columns.date_column(table)
        self.numbers = frozenset(columns.number_columns(table))
        self.day_first = options.day_first
        if self.date and self.day_first is None:
            self.day_first = day_comes_first(columns.filled(table, self.date))

    def review(self, row: Row, extra: dict[str, str]) -> Review | None:
        cells = dict(row.cells)
        if isinstance(cells.get("columns"), dict):
            cells |= cells.pop("columns")
        text = cells.pop(self.text, None)
        stars = self._stars(cells)
        if isinstance(text, list | dict) or (self.text not in row.cells and stars is None):
            self.log.skip(row.place, f'"{self.text}" is missing, or is not text')
            return None
        given_id = cell_text(cells.pop(self.id, None)).strip() if self.id else ""
        self.log.numbered += not given_id
        labels = self._labels(cells)
        return Review(
            id=given_id or str(row.number),
            text=cell_text(text),
            labels=labels,
            stars=stars,
            created=self._created(cells),
            url=cell_text(cells.get(self.url or "url")) or None,
            columns={name: self._kept(name, cell) for name, cell in cells.items()}
            | {f"{name}_file" if name in cells else name: value for name, value in extra.items()},
        )

    def _kept(self, name: str, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return None if not cell else columns.as_number(cell) if name in self.numbers else cell

    def _labels(self, cells: dict[str, Any]) -> Pairs | None:
        """Takes the cell out of ``cells``, unless it holds something else."""
        cell = cells.get(self.labels or "labels")
        if (labels := parse_pairs(cell)) is not None:
            del cells[self.labels or "labels"]
        elif cell:
            self.log.count('"labels" cells not read: write them as "food:positive; price:negative"')
        return labels

    def _stars(self, cells: dict[str, Any]) -> float | None:
        cell = cells.get(self.stars or "stars")
        stars = columns.parse_stars(cell)
        self.log.count("ratings that we could not read", stars is None and cell not in (None, ""))
        return stars

    def _created(self, cells: dict[str, Any]) -> datetime | None:
        if not (cell := cell_text(cells.get(self.date or "created")).strip()):
            return None
        if self.day_first is None:
            self.day_first = day_comes_first([cell])
        created = parse_date(cell, now=self.now, day_first=self.day_first)
        if created is None and is_ambiguous(cell):
            self.log.count("dates such as 01/02/2026 not read: add --day-first or --month-first")
        elif created is None:
            self.log.count("dates that we could not read")
        return created

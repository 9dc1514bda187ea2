"""One table's rows as reviews, once it is known what each column holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from evenhand.errors import Hint, InputError
from evenhand.evidence import shorten
from evenhand.files.dates import day_comes_first, is_ambiguous, parse_date
from evenhand.files.json import id_text
from evenhand.files.log import ReadLog
from evenhand.files.tables import Row, Table, cell_text
from evenhand.reviews.model.words import plain
from evenhand.reviews.readers import columns, metadata
from evenhand.reviews.readers.clues import Shortlist, is_blank
from evenhand.reviews.readers.labels import parse_pairs
from evenhand.reviews.readers.ratings import YES_OR_NO, parse_rating
from evenhand.reviews.records import Pairs, Review, too_long

_SAY_THE_ORDER = Hint("Say whether the day comes first, with {day_first}.")
_NAMES_SHOWN = 3
_SLIPS = 10
"""More ratings than this above their scale, and a tenth of the rows, show that we misjudged it."""


@dataclass(frozen=True)
class LayoutChoices:
    text_column: str | None
    stars_column: str | None
    date_column: str | None
    day_first: bool | None
    now: datetime


class Layout:
    """What each of one table's columns is."""

    def __init__(
        self, table: Table, texts: Shortlist, choices: LayoutChoices, log: ReadLog
    ) -> None:
        self.log, self.now, self.format = log, choices.now, table.format
        self.text = columns.text_column(table, texts, choices.text_column)
        self.verbatim = self.text == "text" and table.is_json
        """Programs send these records, and count the scores' offsets in the text that they sent."""
        self.id, self.url = table.find("id", "review_id"), table.find("url", "review_url", "link")
        self.labels = table.find("labels")
        ratings, dates = metadata.rating_columns(table), metadata.date_columns(table)
        stars, date = choices.stars_column, choices.date_column
        self.stars = table.need(stars) if stars else next(iter(ratings.chosen), None)
        self.date = table.need(date) if date else next(iter(dates.chosen), None)
        self.top = (self.stars and metadata.rating_top(table, self.stars)) or 5
        self.above_top = 0
        used = self.text, self.stars, self.date
        self.unused = {
            part: [column for column in found.chosen + found.others if column not in used]
            for part, found in {"text": texts, "rating": ratings, "date": dates}.items()
        }
        if not self.stars:
            # A header in another language, or a code such as Q3, may be the rating's.
            rest = (c for c in table.columns if c not in (*used, self.id, *self.unused["rating"]))
            self.unused["numbers"] = [c for c in rest if metadata.rating_top(table, c)]
        self.numbers = {
            column
            for column in table.columns
            if all(_as_number(cell) != cell for cell in table.filled(column))
        }
        """They stay numbers, whichever format the table was saved in."""
        self.day_first = choices.day_first
        if self.date and self.day_first is None:
            self.day_first = day_comes_first(table.filled(self.date))

    def __str__(self) -> str:
        scale = "as yes or no" if self.top == YES_OR_NO else f"out of {self.top}"
        used = [
            f"text {_shown([self.text], 100)}",
            f"rating {_shown([self.stars], 60)} {scale}" if self.stars else "no rating",
            f"date {_shown([self.date])}" if self.date else "no date",
        ]
        unused = ", ".join(f"{part} {_shown(each)}" for part, each in self.unused.items() if each)
        return f"{self.format} ({', '.join(used)}{f'; not used: {unused}' * bool(unused)})"

    def has_text(self, row: Row) -> bool:
        cell = cell_text(row.cells.get(self.text))
        return bool(cell.strip()) if self.verbatim else not is_blank(cell)

    def review(self, row: Row, *, default_id: str, extra: dict[str, str]) -> Review | None:
        """None for a bad record, which is logged. ``extra`` holds columns to add."""
        cells = dict(row.cells)
        if isinstance(cells.get("columns"), dict):
            cells |= cells.pop("columns")
        cell = cells.pop(self.text, None)
        stars = self._stars(cells, row)
        missing = self.verbatim and self.text not in row.cells and stars is None
        if missing or isinstance(cell, list | dict):
            self.log.skip(row.place, f'"{self.text}" is missing, or is not text')
            return None
        if reason := too_long(given := cell_text(cell)):
            self.log.skip(row.place, reason)
            return None
        if self.verbatim:
            text, given = given, cell_text(cells.pop("as_given", None)) or given
        else:
            text = "" if is_blank(given) else plain(given)
        own_id = id_text(cells.pop(self.id, None)) if self.id else ""
        self.log.numbered += not own_id
        labels = self._labels(cells)
        return Review(
            id=own_id or default_id,
            text=text,
            as_given=given if given != text else None,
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
        return None if not cell else _as_number(cell) if name in self.numbers else cell

    def _labels(self, cells: dict[str, Any]) -> Pairs | None:
        """Takes the cell out of ``cells``, unless it holds something else."""
        cell = cells.get(self.labels or "labels")
        if (labels := parse_pairs(cell)) is not None:
            del cells[self.labels or "labels"]
        elif cell:
            self.log.count('"labels" cells not read: write them as "food:positive; price:negative"')
        return labels

    def _stars(self, cells: dict[str, Any], row: Row) -> float | None:
        cell = cell_text(cells.get(self.stars or "stars"))
        rating = parse_rating(cell)
        stars = rating.stars(self.top) if rating else None
        if stars is None and not is_blank(cell):
            self.log.count("rating(s) that we could not read")
            self.above_top += bool(rating and self.stars)
            if self.above_top > max(_SLIPS, row.number // 10):
                raise InputError(
                    f'{row.place}: many ratings in "{self.stars}" are over {self.top}, which we '
                    'took for the top of the scale. Say it in the header, as in "rating out of 10".'
                )
        return stars

    def _created(self, cells: dict[str, Any]) -> datetime | None:
        if is_blank(cell := cell_text(cells.get(self.date or "created")).strip()):
            return None
        if self.day_first is None:
            self.day_first = day_comes_first([cell])
        created = parse_date(cell, now=self.now, day_first=self.day_first)
        if created is None and is_ambiguous(cell):
            self.log.count("date(s) such as 01/02/2026 not read", hint=_SAY_THE_ORDER)
        elif created is None:
            self.log.count("date(s) that we could not read")
        return created


def _shown(names: Sequence[str], length: int = 40) -> str:
    shown = ", ".join(f'"{shorten(name, length)}"' for name in names[:_NAMES_SHOWN])
    more = len(names) - _NAMES_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown


def _as_number(cell: str) -> int | float | str:
    """The number that a cell spells, unless a digit would be lost, as from "007" or "1.10"."""
    if re.fullmatch(r"0|-?[1-9]\d{0,14}", cell):
        return int(cell)
    if re.fullmatch(r"-?\d+\.\d+", cell) and repr(float(cell)) == cell:
        return float(cell)
    return cell

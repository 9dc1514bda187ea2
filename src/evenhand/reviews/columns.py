"""Find which columns of a review table hold the text, the stars and the date."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.files.dates import is_ambiguous, parse_date
from evenhand.files.tables import Table, cell_text

_TEXT_NAMES = re.compile(
    r"(?:(?:customer|user|guest|your|full) )?(?:review ?)?"
    r"(?:text|body|content|comments?|feedback|review|message|verbatim|opinion)"
)
_TEXT_WORDS = re.compile(r"\b(?:text|body|reviews?|comments?|feedback)\b")
_REPLY_WORDS = re.compile(r"repl(?:y|ies)|owner|developer|(?:manage\w+|hotel|business) ?response")
_OTHER_WORDS = re.compile(
    r"\b(?:title|headline|name|author|user|username|reviewer|address|url|link|date|time|id|labels)\b"
)
_STARS_NAMES = ("stars", "rating", "star_rating", "review_rating", "score", "overall", "star")
_STARS_WORDS = re.compile(r"\b(?:stars?|rating|score)\b")
_DATE_NAMES = ("created", "date", "create_time", "review_date", "created_at", "published_at", "at")
_DATE_WORDS = re.compile(r"date|time|published|posted|created|submitted|\bwhen\b")
_NOT_THE_REVIEWS = re.compile(r"repl(?:y|ied)|response|owner|average|avg|total|count|helpful")
_STAR_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
_STARS = re.compile(
    r"(?:rated |rating:? )?(\d{1,2}(?:[.,]\d+)?)(?: ?(?:/|out of|of) ?(\d{1,3})(?:[.,]0)?)?"
    r"(?:[ -]?(?:stars?|bubbles?|★|⭐)\D*)?"
)


def parse_stars(value: Any) -> float | None:
    """A rating such as 4, "4,5", "5 star rating", "FOUR" or "★★★☆☆". "8/10" is 4 stars."""
    text = unicodedata.normalize("NFKC", cell_text(value)).strip().lower()
    if found := _STARS.fullmatch(text):
        stars = float(found[1].replace(",", "."))
        stars = stars * 5 / int(found[2]) if int(found[2] or 0) else stars
        return stars if stars <= 10 else None
    if text and not text.strip("★☆⭐\ufe0f "):
        return float(text.count("★") + text.count("⭐"))
    return _STAR_WORDS.get(re.sub(r"[ -]stars?$", "", text))


def one_text_column(asked: str | Sequence[str] | None) -> str | None:
    """The column that was asked for, if any. A second must not replace the first."""
    names = list(dict.fromkeys(filter(None, [asked] if isinstance(asked, str) else asked or ())))
    if len(names) > 1:
        raise InputError(
            f"Name one text column, not {len(names)}: {', '.join(names)}. Read each in its own run."
        )
    return next(iter(names), None)


def text_column(table: Table, asked: str | None) -> str:
    """The column of review text, by its name and then by its looks. Never an owner's reply."""
    if asked is None and "text" in table.columns:
        return "text"
    if asked is not None and (column := table.find(asked)):
        return column
    usable = [column for column in table.columns if not _is_reply(column, table)]
    prose = [c for c in usable if not _OTHER_WORDS.search(_words(c)) and _is_prose(table, c)]
    named = [
        column
        for column in usable
        if _TEXT_NAMES.fullmatch(_words(column))
        and not _mostly(table, column, lambda cell: parse_stars(cell) is not None or cell.isdigit())
    ]
    candidates = (
        [column for column in named if column in prose]
        or named
        or [column for column in prose if _TEXT_WORDS.search(_words(column))]
        or prose
    )
    if asked is None and len(candidates) == 1:
        return candidates[0]
    if asked is not None:
        problem = f'has no column "{asked}". It has: {", ".join(table.columns)}'
    elif candidates:
        problem = f"has several columns that could be the review: {', '.join(candidates)}"
    else:
        problem = f"has no column that looks like review text. It has: {', '.join(table.columns)}"
    example = candidates[0] if candidates else "NAME"
    example = f'"{example}"' if " " in example else example
    raise InputError(f"{table.name} {problem}. Try --text-column {example}.")


def stars_column(table: Table) -> str | None:
    return _fitting(table, _STARS_NAMES, _STARS_WORDS, lambda cell: parse_stars(cell) is not None)


def date_column(table: Table) -> str | None:
    return _fitting(
        table, _DATE_NAMES, _DATE_WORDS, lambda cell: is_ambiguous(cell) or bool(parse_date(cell))
    )


def number_columns(table: Table) -> list[str]:
    """Columns of plain numbers. They stay numbers, whichever format the table was saved in."""
    return [c for c in table.columns if all(as_number(cell) != cell for cell in filled(table, c))]


def as_number(cell: str) -> int | float | str:
    """The number that a cell spells, unless a digit would be lost, as from "007" or "1.10"."""
    if re.fullmatch(r"0|-?[1-9]\d{0,14}", cell):
        return int(cell)
    if re.fullmatch(r"-?\d+\.\d+", cell) and repr(float(cell)) == cell:
        return float(cell)
    return cell


def filled(table: Table, column: str) -> list[str]:
    """The column's first cells that are not empty."""
    cells = (cell_text(row.cells.get(column)).strip() for row in table.sample)
    return [cell for cell in cells if cell]


def _fitting(
    table: Table, names: Sequence[str], words: re.Pattern[str], fits: Callable[[str], bool]
) -> str | None:
    alike = [
        column
        for column in table.columns
        if words.search(_words(column)) and not _NOT_THE_REVIEWS.search(_words(column))
    ]
    named = filter(None, map(table.find, names))
    return next((column for column in (*named, *alike) if _mostly(table, column, fits)), None)


def _mostly(table: Table, column: str, fits: Callable[[str], bool]) -> bool:
    cells = filled(table, column)[:40]
    return sum(map(fits, cells)) * 2 > len(cells)


def _is_reply(column: str, table: Table) -> bool:
    # In a survey, a lone "response" is the customer's. Beside other prose, it is the owner's.
    if re.search(r"\b(?:response|answer)", _words(column)):
        return bool(_REPLY_WORDS.search(_words(column))) or any(
            _is_prose(table, other) or _TEXT_NAMES.fullmatch(_words(other))
            for other in table.columns
            if other != column
        )
    return bool(_REPLY_WORDS.search(_words(column)))


def _is_prose(table: Table, column: str) -> bool:
    cells = filled(table, column)
    words = sum(len(re.findall(r"[^\W\d_]+", cell)) for cell in cells if " " in cell)
    wordy = words >= 3 * len(cells) > 0 or (len(table.columns) == 1 and words > 0)
    return wordy and not _mostly(
        table,
        column,
        lambda cell: cell[0] in "[{" or parse_stars(cell) is not None or bool(parse_date(cell)),
    )


def _words(column: str) -> str:
    """A header as lower-case words: "reviewText" and "REVIEW_TEXT" are both "review text"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()))

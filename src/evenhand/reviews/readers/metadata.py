"""Find which columns of a review table hold the rating and the date."""

import re
from collections.abc import Sequence

from evenhand.files.dates import is_ambiguous, parse_date
from evenhand.files.tables import Table
from evenhand.reviews.readers.clues import (
    REPLY,
    WORDED,
    ColumnAnswers,
    Shortlist,
    header_name,
    header_words,
    is_blank,
    wording,
)
from evenhand.reviews.readers.ratings import YES_OR_NO, scale_top

_JUDGED = r"(?:experience|satisf|rat(?:e|ing)|score|stars|quality|impression|how was)"
_OVERALL = (
    r"^stars$",
    r"^(?:(?:customer|user|guest) )?review(?:er)?s? ?(?:stars?|rating|score)$",
    r"^(?:star ?)?rating$|^star$",
    r"^score$",
    rf"^overall$|\boverall\b.*\b{_JUDGED}|\b{_JUDGED}.*\boverall\b",
)
"""The rating of the whole, surest first."""
_RATED = r"\b(?:stars?|rating|score|rate (?=\w)|satisf\w+|csat)\b"
_RECOMMENDS = r"\b(?:recommend\w*|nps|voted up|thumbs up|liked)\b"
_RATINGS = (*_OVERALL, r"\b(?:stars?|rating|score)\b", _RATED, r"\bhow was\b", _RECOMMENDS)
_SHOWS_STARS = re.compile(r"★|⭐|stars?\b|bubble|out of|/ ?(?:5|10)$", re.IGNORECASE)
_NO_RATING = re.compile(r"\b(?:average|avg|total|count|number|num|helpful|weighted|sentiment)")
_DATES = (
    r"^created$",
    r"^(?:review ?)?date$",
    r"\b(?:recorded|creat\w+|publish\w+|posted|submi\w+|reviewed)\b|^at$",
    r"\breview ?(?:date|time)",
    r"^(?!.*\b(?:stay|visit|experience|updated?|edited|end|last|response)).*(?:date|\btime|\bwhen)",
    r"date|\btime|\bwhen\b|\b(?:stayed|visited)\b",
)
_DATED = r"\b(?:date|timestamp|published|posted|created|stayed|visited)\b"
_NO_DATE = re.compile(r"\b(?:birth|dob|joined|member|scraped|crawled|exported)")


def rating_columns(table: Table) -> Shortlist:
    """The overall rating. Of several that rate one thing each, none is chosen."""
    ranks = _ranks(table, _RATINGS)
    for column in table.columns:
        if (cells := _given(table, column)) and all(map(_SHOWS_STARS.search, cells[:20])):
            ranks.setdefault(column, len(_RATINGS))
    fitting = [column for column in ranks if rating_top(table, column)]
    own = [column for column in fitting if not _is_aside(column)]
    best = [column for column in own if ranks[column] == ranks[own[0]]]
    chosen = best[:1] if best and (len(best) == 1 or ranks[best[0]] < len(_OVERALL)) else []
    expected = (c for c in ranks if c in fitting or _is_unread(table, c, _RATED, wording(table, c)))
    return Shortlist(chosen, [column for column in expected if column not in chosen])


def rating_top(table: Table, column: str) -> int | None:
    """The top of the column's scale. A yes or no is a rating only under a name that says so."""
    cells = _given(table, column)
    thumbs = re.search(_RECOMMENDS, header_name(column))
    if thumbs and cells and set(cells) <= {"0", "1"}:
        return YES_OR_NO
    top = scale_top(f"{column} {table.questions.get(column, '')}", cells)
    return None if top == YES_OR_NO and not (thumbs or "rating" in header_name(column)) else top


def date_columns(table: Table) -> Shortlist:
    """When the review was written, or failing that any date, such as that of the stay."""
    ranks = _ranks(table, (*_DATES, ""))
    fitting = [
        column
        for column in ranks
        if not REPLY.search(header_words(column))
        and _are_dates(_given(table, column)[:20], named=ranks[column] < len(_DATES))
    ]
    chosen = [column for column in fitting if not _NO_DATE.search(wording(table, column))][:1]
    named = (c for c in ranks if c in fitting or _is_unread(table, c, _DATED, header_name(c)))
    return Shortlist(chosen, [column for column in named if column not in chosen])


def _are_dates(cells: Sequence[str], *, named: bool) -> bool:
    """A bare number is a date only under a name that says so."""
    spelt = [cell for cell in cells if named or not re.fullmatch(r"\d+([.,]\d+)?", cell)]
    return sum(is_ambiguous(cell) or bool(parse_date(cell)) for cell in spelt) * 2 > len(cells)


def _ranks(table: Table, patterns: Sequence[str]) -> dict[str, int]:
    """The columns that any of the patterns finds, those of the first pattern first."""
    wordings = {column: wording(table, column) for column in table.columns}
    ranks: dict[str, int] = {}
    for rank, pattern in enumerate(patterns):
        for column, words in wordings.items():
            if re.search(pattern, words):
                ranks.setdefault(column, rank)
    return ranks


def _is_unread(table: Table, column: str, pattern: str, words: str) -> bool:
    """Whether a column that is named for a part holds something, which we cannot read as that."""
    if _is_aside(column) or not re.search(pattern, words):
        return False
    answers = ColumnAnswers(table.filled(column))
    return bool(answers.cells) and not (answers.worded >= WORDED and not answers.are_repeated)


def _is_aside(column: str) -> bool:
    """Whether a column is about all the reviews, their votes or the owner's reply."""
    return any(pattern.search(header_name(column)) for pattern in (_NO_RATING, REPLY))


def _given(table: Table, column: str) -> list[str]:
    return [cell for cell in table.filled(column) if not is_blank(cell)]

"""Find which columns of a review table hold the text, the rating and the date."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.files.dates import is_ambiguous, parse_date
from evenhand.files.tables import Table
from evenhand.reviews.answers import Answers, is_blank
from evenhand.reviews.ratings import YES_OR_NO, scale_top

# These patterns are for a header's words, as _words gives them.
_WHOSE = r"(?:(?:customer|user|guest|patient|your|full|free|original|reviews?) ?)*"
_THE_REVIEW = re.compile(rf"{_WHOSE}(?:text|body|content|reviews?|verbatim)")
_A_TEXT = re.compile(rf"{_WHOSE}(?:comments?|feedback|message|opinion|answer|response)(?: text)?")
_ASKS_OPINION = re.compile(
    r"\b(?:why|(?:dis)?like[ds]?|pros|cons|improve\w*|suggest\w*|advice|comments?|feedback|reviews?"
    r"|positives?|negatives?|best|worst|better|well|think|thoughts|change|enjoy\w*|complaints?"
    r"|how was|tell us|anything else|explain)\b"
)
_REPLY = re.compile(
    r"repl(?:y|ies|ied)|owner|developer|response from"
    r"|(?:manage\w+|hotel|business|company|seller|host) ?(?:response|answer)"
)
_NO_TEXT = re.compile(
    r"^questions?(?: text)?$|\b(?:title|headline|heading|name|author|user|username|reviewer"
    r"|address|location|url|link|date|time|id|labels|tags)\b(?!.*\b(?:text|review|comment|feedback))"
)
_TITLE = re.compile(rf"^{_WHOSE}(?:title|headline|heading|summary)$")
_BESIDE_A_TEXT = re.compile(r"\b(?:summary|subject|description|translat\w+|response|answer)\b")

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
_LONGEST_NAME = 4
"""A header of more words is a question, in which "time" or "owner" says nothing of the answers."""
_LONGEST_QUESTION = 500
_WORDED, _WORDED_IF_ASKED = 0.45, 0.15
"""The share of a text column's cells that are phrases, and if its header asks for an opinion."""


@dataclass(frozen=True)
class Found:
    """The columns that could play one part."""

    chosen: list[str]
    others: list[str]
    """Those that a person might have expected, and must hear were not used."""


def one_text_column(asked: str | Sequence[str] | None) -> str | None:
    """The column that was asked for, if any. A second must not replace the first."""
    names = list(dict.fromkeys(filter(None, [asked] if isinstance(asked, str) else asked or ())))
    if len(names) > 1:
        raise InputError(
            f"Name one text column, not {len(names)}: {_quoted(names)}. Read each in its own run."
        )
    return next(iter(names), None)


def text_column(table: Table, found: Found, asked: str | None = None) -> str:
    """The one column to read. The start of a long question is enough to ask for it."""
    if asked is not None:
        if column := table.find(asked):
            return column
        begun = [name for name in found.chosen if name.casefold().startswith(asked.casefold())]
        if len(begun) == 1:
            return begun[0]
        problem, named = f'has no column "{asked}". It has', table.columns
    elif len(found.chosen) == 1:
        return found.chosen[0]
    elif found.chosen:
        problem, named = f"has {len(found.chosen)} columns of text", found.chosen
    else:
        problem, named = "has no column that looks like review text. It has", table.columns
    raise refusal(table, problem, named, _example(found.chosen))


def refusal(table: Table, problem: str, named: Sequence[str], example: str = "NAME") -> InputError:
    """The import page reads the names in this message, and offers each as a button."""
    return InputError(f"{table.name} {problem}: {_quoted(named)}. Try --text-column {example}.")


def text_columns(table: Table) -> Found:
    """Every column of people's own words, in order. Never choices, names or an owner's reply."""
    answers = {column: Answers(table.filled(column)) for column in table.columns}
    names = {column: _name(column) for column in table.columns}
    usable = [
        column
        for column, name in names.items()
        if not (_REPLY.search(name) or _NO_TEXT.search(name))
        and _is_written(table, column, answers[column])
    ]
    named = [column for column in table.columns if _is_text_name(names[column])]
    if "text" in table.columns and table.format.startswith("JSON"):
        chosen = ["text"]
    else:
        chosen = (
            _rivals(table, [c for c in usable if not _BESIDE_A_TEXT.search(names[c])], answers)
            or [c for c in named if not answers[c].cells and not _BESIDE_A_TEXT.search(names[c])]
            or usable
            or [c for c in named if _may_repeat(answers[c]) and not answers[c].are_ticked]
            or [c for c in named if c == "text"]
        )
    texts = (
        column
        for column in table.columns
        if column in usable or (answers[column].are_words and _TITLE.search(names[column]))
    )
    return Found(chosen, [column for column in texts if column not in chosen])


def _is_text_name(name: str) -> bool:
    return bool(_THE_REVIEW.fullmatch(name) or _A_TEXT.fullmatch(name))


def _may_repeat(answers: Answers) -> bool:
    return answers.are_words and answers.are_varied


def _is_written(table: Table, column: str, answers: Answers) -> bool:
    """The surer the header, the less the cells need to show."""
    if _THE_REVIEW.fullmatch(_name(column)):
        return _may_repeat(answers)
    if not answers.are_words or answers.are_repeated:
        return False
    if _A_TEXT.fullmatch(_name(column)) or len(table.columns) == 1:
        return True
    asked = _ASKS_OPINION.search(_wording(table, column))
    return answers.worded >= (_WORDED_IF_ASKED if asked else _WORDED)


def _rivals(table: Table, columns: list[str], answers: dict[str, Answers]) -> list[str]:
    """Beside the review itself, only an opinion is text, and beside any text, no rare "other"."""
    if any(_THE_REVIEW.fullmatch(_name(column)) for column in columns):
        columns = [
            column
            for column in columns
            if _is_text_name(_name(column))
            or _ASKS_OPINION.search(_wording(table, column))
            or column.endswith("?")
        ]
    answered = [
        column
        for column in columns
        if _is_text_name(_name(column)) or len(answers[column].cells) * 20 >= len(table.sample)
    ]
    return answered or columns


def rating_columns(table: Table) -> Found:
    """The overall rating. Of several that rate one thing each, none is chosen."""
    ranks = _ranks(table, _RATINGS)
    fitting = [column for column in ranks if rating_top(table, column)]
    own = [c for c in fitting if not _NO_RATING.search(_name(c)) and not _REPLY.search(_name(c))]
    best = [column for column in own if ranks[column] == ranks[own[0]]]
    chosen = best[:1] if best and (len(best) == 1 or ranks[best[0]] < len(_OVERALL)) else []
    expected = (
        c for c in ranks if c in fitting or _is_unread(table, c, _RATED, _wording(table, c))
    )
    return Found(chosen, [column for column in expected if column not in chosen])


def rating_top(table: Table, column: str) -> int | None:
    """The top of the column's scale. A yes or no is a rating only under a name that says so."""
    cells = _given(table, column)
    thumbs = re.search(_RECOMMENDS, _name(column))
    if thumbs and cells and set(cells) <= {"0", "1"}:
        return YES_OR_NO
    top = scale_top(f"{column} {table.questions.get(column, '')}", cells)
    return None if top == YES_OR_NO and not (thumbs or "rating" in _name(column)) else top


def date_columns(table: Table) -> Found:
    """When the review was written, or failing that any date, such as that of the stay."""
    ranks = _ranks(table, (*_DATES, ""))
    fitting = [
        column
        for column in ranks
        if not _REPLY.search(_words(column))
        and _are_dates(_given(table, column)[:20], named=ranks[column] < len(_DATES))
    ]
    chosen = [column for column in fitting if not _NO_DATE.search(_wording(table, column))][:1]
    named = (c for c in ranks if c in fitting or _is_unread(table, c, _DATED, _name(c)))
    return Found(chosen, [column for column in named if column not in chosen])


def _are_dates(cells: Sequence[str], *, named: bool) -> bool:
    """A bare number is a date only under a name that says so."""
    spelt = [cell for cell in cells if named or not re.fullmatch(r"[\d.,]+", cell)]
    return sum(is_ambiguous(cell) or bool(parse_date(cell)) for cell in spelt) * 2 > len(cells)


def _ranks(table: Table, patterns: Sequence[str]) -> dict[str, int]:
    """The columns that any of the patterns finds, those of the first pattern first."""
    wordings = {column: _wording(table, column) for column in table.columns}
    ranks: dict[str, int] = {}
    for rank, pattern in enumerate(patterns):
        for column, wording in wordings.items():
            if re.search(pattern, wording):
                ranks.setdefault(column, rank)
    return ranks


def _is_unread(table: Table, column: str, pattern: str, words: str) -> bool:
    """Whether a column that is named for a part holds something, which we cannot read as that."""
    aside = _NO_RATING.search(_name(column)) or _REPLY.search(_name(column))
    if aside or not re.search(pattern, words):
        return False
    answers = Answers(table.filled(column))
    return bool(answers.cells) and not (answers.worded >= _WORDED and not answers.are_repeated)


def _given(table: Table, column: str) -> list[str]:
    return [cell for cell in table.filled(column) if not is_blank(cell)]


def _words(header: str) -> str:
    """A header as lower-case words: "reviewText" and "REVIEW_TEXT" are both "review text"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()))


def _name(column: str) -> str:
    """The header's words if it is a name, and "" if it is a question."""
    words = _words(column)
    return "" if "?" in column or column.count(" ") >= _LONGEST_NAME else words


def _wording(table: Table, column: str) -> str:
    return _words((table.questions.get(column) or column)[:_LONGEST_QUESTION])


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(json.dumps(name, ensure_ascii=False) for name in names)


def _example(columns: Sequence[str]) -> str:
    """The first column, as short as it can be typed."""
    if not columns:
        return "NAME"
    first, *others = columns
    ends = (gap.start() for gap in re.finditer(" ", first) if gap.start() >= 30)
    starts = (first[:end] for end in ends)
    name = next((s for s in starts if not any(other.startswith(s) for other in others)), first)
    return name if re.fullmatch(r"[\w.-]+", name) else _quoted([name])

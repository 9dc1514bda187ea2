"""Find which columns of a review table hold its text."""

import json
import re
from collections.abc import Sequence

from evenhand.errors import Hint, InputError
from evenhand.files.headers import column_key
from evenhand.files.tables import Table
from evenhand.reviews.readers.clues import (
    MOST_CHOICES,
    REPLY,
    WORDED,
    ColumnAnswers,
    Shortlist,
    header_name,
    wording,
)
from evenhand.reviews.records import Review

# These patterns are for a header's words, as header_words gives them.
_WHOSE = r"(?:(?:customer|user|guest|patient|your|full|free|original|reviews?) ?)*"
_THE_REVIEW = re.compile(rf"{_WHOSE}(?:text|body|content|reviews?|verbatim)")
_A_TEXT = re.compile(rf"{_WHOSE}(?:comments?|feedback|message|opinion|answer|response)(?: text)?")
_ASKS_OPINION = re.compile(
    r"\b(?:why|(?:dis)?like[ds]?|pros|cons|improve\w*|suggest\w*|advice|comments?|feedback|reviews?"
    r"|positives?|negatives?|best|worst|better|well|think|thoughts|change|enjoy\w*|complaints?"
    r"|how was|sa(?:y|id)|remarks?|tell us|anything else|explain)\b"
)
_NOT_OF_A_TEXT = r"\b(?!.*\b(?:text|review|comment|feedback))"
_NO_TEXT = re.compile(
    r"^questions?(?: text)?$|\b(?:title|headline|heading|name|author|user|username|reviewer"
    rf"|address|url|link|id|labels|tags){_NOT_OF_A_TEXT}"
)
_A_FACT = re.compile(
    rf"\b(?:location|date|time|type|category|department|ward|role){_NOT_OF_A_TEXT}"
)
"""These name a fact of the review, unless they head what people say of it."""
_TITLE = re.compile(rf"^{_WHOSE}(?:title|headline|heading|summary)$")
_BESIDE_A_TEXT = re.compile(r"\b(?:summary|subject|description|translat\w+|response|answer)\b")

_MOST_NAMES = 100
_WORDED_IF_ASKED = 0.15
"""Under a header that asks for an opinion, answers may be this terse."""


class SeveralTexts(InputError):
    """A table holds reviews, and a person must say in which of its columns."""


def text_column(table: Table, found: Shortlist, asked: str | None = None) -> str:
    """The one column to read. The start of a long question is enough to ask for it."""
    if asked is not None:
        if column := table.find(asked):
            return column
        begun = [name for name in found.chosen if name.casefold().startswith(asked.casefold())]
        if len(begun) == 1:
            return begun[0]
        problem = f'has no column "{asked}". It has'
    elif len(found.chosen) == 1:
        return found.chosen[0]
    elif found.chosen:
        problem = f"has {len(found.chosen)} columns of text"
        raise SeveralTexts(*refusal(table, problem, found.chosen, _example(table, found.chosen)))
    else:
        problem = "has no column that looks like review text. It has"
    raise InputError(*refusal(table, problem, table.columns, _example(table, found.chosen)))


def refusal(
    table: Table, problem: str, named: Sequence[str], example: str = "NAME"
) -> tuple[str, Hint]:
    """An error's text, and a hint that offers the ``named`` columns."""
    if len(named) > _MOST_NAMES:
        problem += f" (the first {_MOST_NAMES} of {len(named):,})"
    offered = tuple(named[:_MOST_NAMES])
    hint = Hint("Try {text_column}.", {"text_column": example}, offered)
    return f"{table.name} {problem}: {_quoted(offered)}.", hint


def named_column(name: str, reviews: Sequence[Review]) -> str:
    """The column of some reviews that a person means by ``name``."""
    columns = list(dict.fromkeys(column for review in reviews for column in review.columns))
    alike = (column for column in columns if column_key(column) == column_key(name))
    if found := name if name in columns else next(alike, None):
        return found
    others = f"They have: {', '.join(columns)}." if columns else "They have only their text."
    raise InputError(f'The reviews have no column "{name}". {others}')


def text_columns(table: Table) -> Shortlist:
    """Every column of people's own words, in order. Never choices, names or an owner's reply.

    A table in the shape of our records has only one, "text".
    """
    every = [_Candidate(table, column) for column in table.columns]
    if any(each.column == "text" and (table.is_json or each.is_written) for each in every):
        chosen = ["text"]
    else:
        chosen = [each.column for each in _texts(every)]
    others = (each.column for each in every if each.is_worth_naming)
    return Shortlist(chosen, [column for column in others if column not in chosen])


def is_text_header(header: str) -> bool:
    return any(names.fullmatch(header_name(header)) for names in (_THE_REVIEW, _A_TEXT))


class _Candidate:
    """What a column's header and cells say for its being a text."""

    def __init__(self, table: Table, column: str) -> None:
        self.column, self.name, self.alone = column, header_name(column), len(table.columns) == 1
        self.answers = ColumnAnswers(table.filled(column))
        self.is_review = bool(_THE_REVIEW.fullmatch(self.name))
        self.is_named = is_text_header(column)
        self.asks_opinion = bool(_ASKS_OPINION.search(wording(table, column)))
        self.is_lesser = bool(_BESIDE_A_TEXT.search(self.name))
        is_fact = _A_FACT.search(self.name) and not self.answers.are_long
        self.is_ruled_out = bool(is_fact or REPLY.search(self.name) or _NO_TEXT.search(self.name))
        self.is_rare = not self.is_named and len(self.answers.cells) * 20 < len(table.sample)
        self.is_brief = len(table.sample) <= MOST_CHOICES
        self.names_a_thing = self.name.replace(" ", "").isalpha() and not self.is_opinion

    @property
    def is_written(self) -> bool:
        """The surer the header, the less the cells need to show."""
        if self.is_review:
            return self.answers.are_words and self.answers.are_varied
        if self.names_a_thing and not (self.alone or self.is_brief) and self.answers.are_titles:
            return False
        least = _WORDED_IF_ASKED if self.asks_opinion else WORDED
        return self._is_free(0 if self.is_named or self.alone else least)

    @property
    def may_be_choices(self) -> bool:
        """In a few rows, choices have had no chance to repeat."""
        own_words = self.answers.are_sentences or self.answers.are_long
        return self.is_brief and not (own_words or self.is_named or self.asks_opinion)

    @property
    def is_terse_text(self) -> bool:
        """A few rows may hold nothing longer than "Loved it"."""
        return self.is_brief and self.asks_opinion and self._is_free(0)

    @property
    def is_repetitive_text(self) -> bool:
        """Short answers under a header such as "Answer" repeat, and are still no choices."""
        answers = self.answers
        return self.is_named and answers.are_words and answers.are_varied and not answers.are_ticked

    @property
    def is_unfilled_text(self) -> bool:
        return self.is_named and not self.is_lesser and not self.answers.cells

    @property
    def is_opinion(self) -> bool:
        return self.is_named or self.asks_opinion or self.column.endswith("?")

    @property
    def is_worth_naming(self) -> bool:
        expected = (self.is_review or bool(_TITLE.search(self.name))) and self.answers.are_words
        return expected or self.is_written or self._is_free(_WORDED_IF_ASKED)

    def _is_free(self, worded: float) -> bool:
        answers = self.answers
        free = not self.is_ruled_out and answers.are_words and not answers.are_repeated
        return free and answers.worded >= worded


def _texts(every: list[_Candidate]) -> list[_Candidate]:
    found = [each for each in every if each.is_written and not each.is_lesser]
    if any(each.is_review for each in found):
        found = [each for each in found if each.is_opinion]
    elif not any(each.is_opinion for each in found):
        # Cells that only look like prose do not outweigh a header that says which is the text.
        empty = [each for each in every if each.is_unfilled_text and (each.is_review or not found)]
        named = empty or [each for each in every if each.is_repetitive_text]
        found = [each for each in every if each in found or each in named]
    return (
        [each for each in found if not each.is_rare and not each.may_be_choices]
        or found
        or [each for each in every if each.is_written or each.is_terse_text]
        or [each for each in every if each.column == "text"]
    )


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(json.dumps(name, ensure_ascii=False) for name in names)


def _example(table: Table, columns: Sequence[str]) -> str:
    """The likeliest column, as short as it can be typed."""
    if not columns:
        return "NAME"
    first, *others = sorted(
        columns, key=lambda column: (not is_text_header(column), -len(table.filled(column)))
    )
    ends = (gap.start() for gap in re.finditer(" ", first) if gap.start() >= 30)
    starts = (first[:end] for end in ends)
    return next((s for s in starts if not any(other.startswith(s) for other in others)), first)

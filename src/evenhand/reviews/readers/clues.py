"""What a column's header says, and whether people wrote its cells, picked them or left them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from evenhand.files.dates import parse_date
from evenhand.files.headers import Vocabulary, is_value
from evenhand.files.tables import Table
from evenhand.reviews.model.words import listed
from evenhand.reviews.readers.ratings import parse_rating

VOCABULARY = Vocabulary("review", ("aspect", "sentiment"))
REPLY = re.compile(
    r"repl(?:y|ies|ied)|owner|developer|response from"
    r"|(?:manage\w+|hotel|business|company|seller|host) ?(?:response|answer)"
)
_LONGEST_NAME = 4
"""A header of more words is a question, in which "time" or "owner" says nothing of the answers."""
_LONGEST_QUESTION = 500

WORDED = 0.45
"""The least share of phrases in a column of text."""
MOST_CHOICES = 8
"""A scale, or a list to pick one from, seldom has more."""

_BLANK = re.compile(
    r"[-–—._\s]*+(?:(?:#?n/?a|nan|null|nil|none|<na>|no (?:negative|positive|comments?|answer)"
    r"|there are no comments available for this review)[.\s]*)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[\[{]\s*[\]}\d\"'\[{]|[!-~]*[\d@/_][!-~]*$")
_BETWEEN_TICKS = re.compile(r"[,;|\n]")
_BETWEEN_SENTENCES = re.compile(rf"(?<=[.!]){_BETWEEN_TICKS.pattern}")
_PLAIN_WORD = re.compile(r"\W*[^\W\d_]+(?:['’-][^\W\d_]+)*\W*")
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{6}")
_SENTENCE_MARK = re.compile(r"[.!?](?:\s|$)")
_JOINS_NAMES = frozenset(("and", "of", "for", "s"))
_LOOKED_AT = 400
"""A cell's start is enough to tell what it is."""


@dataclass(frozen=True)
class Shortlist:
    """The columns that could play one part."""

    chosen: list[str]
    others: list[str]
    """Those that a person might have expected, and must hear were not used."""


def header_words(header: str) -> str:
    """A header as lower-case words: "reviewText" and "REVIEW_TEXT" are both "review text"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()))


def header_name(column: str) -> str:
    """The header's words if it is a name, and "" if it is a question."""
    words = header_words(column)
    return "" if "?" in column or column.count(" ") >= _LONGEST_NAME else words


def wording(table: Table, column: str) -> str:
    return header_words((table.questions.get(column) or column)[:_LONGEST_QUESTION])


def is_blank(cell: str) -> bool:
    """Whether this is only what a site, a program or a person puts in place of nothing."""
    return bool(_BLANK.fullmatch(cell))


class ColumnAnswers:
    """A column's first cells, less the blanks."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell[:_LOOKED_AT] for cell in cells if not is_blank(cell)]
        self.distinct = {cell.casefold() for cell in self.cells}

    @cached_property
    def are_words(self) -> bool:
        """Not numbers, dates, ratings, links, codes or JSON."""
        return bool(self.cells) and self._share(_is_data) <= 0.5

    @cached_property
    def worded(self) -> float:
        """The share that read as phrases, where names of people, places and things do not."""
        return self._share(_is_worded)

    @cached_property
    def are_sentences(self) -> bool:
        return self._share(lambda cell: cell.endswith((".", "!")) or len(cell) > 150) > 0.5

    @cached_property
    def are_titles(self) -> bool:
        """Hardly one has a sentence's end or its small words, as in a list of departments."""
        return not self.are_long and self._share(_is_spoken) < 0.1

    @property
    def are_long(self) -> bool:
        """Often longer than any name."""
        return self._share(lambda cell: cell.count(" ") >= 12) > 0.25

    @property
    def are_varied(self) -> bool:
        """Too many or too finished to be a scale's points, however often they repeat."""
        few = len(self.distinct) <= MOST_CHOICES and len(self.cells) >= 3 * len(self.distinct) + 5
        return not few or self.are_sentences

    @property
    def are_repeated(self) -> bool:
        """Whether they are choices: one in a cell, or several that were ticked."""
        own_words = self.are_sentences and len(self.distinct) > MOST_CHOICES
        return self.are_ticked or (not own_words and _novelty(self.cells) <= 0.6)

    @cached_property
    def are_ticked(self) -> bool:
        ticks = [tick.strip() for cell in self.cells for tick in _ticks(cell)]
        return _novelty(ticks) <= 0.7 * _novelty(self.cells) and _novelty(ticks) <= 0.6

    def _share(self, fits: Callable[[str], bool]) -> float:
        cells = self.cells[:: 1 + len(self.cells) // 60]
        return sum(map(fits, cells)) / max(1, len(cells))


def _ticks(cell: str) -> list[str]:
    """A comma inside a sentence parts no choices."""
    return (_BETWEEN_SENTENCES if cell.endswith((".", "!")) else _BETWEEN_TICKS).split(cell)


def _novelty(texts: Sequence[str]) -> float:
    """The share of the characters that is left when repeats are dropped.

    Short verdicts such as "good" repeat in any reviews, but hold few of the characters.
    """
    return sum(map(len, {text.casefold() for text in texts})) / max(1, sum(map(len, texts)))


def _is_data(cell: str) -> bool:
    return bool(is_value(cell) or _CODE.match(cell) or parse_rating(cell) or parse_date(cell))


def _is_spoken(cell: str) -> bool:
    small = listed("common").intersection(header_words(cell).split()) - _JOINS_NAMES
    return bool(small or _SENTENCE_MARK.search(cell) or _UNSPACED_SCRIPT.search(cell))


def _is_worded(cell: str) -> bool:
    words = cell.split()
    later = [word.lower() if cell.isupper() and len(words) > 4 else word for word in words[1:]]
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) and word == word.lower() for word in later)
    return (len(later) > 1 and plain * 2 > len(later)) or bool(_UNSPACED_SCRIPT.search(cell))

"""The words in a review table's headers, which the search for each of its columns goes by."""

import re
from dataclasses import dataclass

from evenhand.files.tables import Table

REPLY = re.compile(
    r"repl(?:y|ies|ied)|owner|developer|response from"
    r"|(?:manage\w+|hotel|business|company|seller|host) ?(?:response|answer)"
)
_LONGEST_NAME = 4
"""A header of more words is a question, in which "time" or "owner" says nothing of the answers."""
_LONGEST_QUESTION = 500


@dataclass(frozen=True)
class Found:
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

"""Reviews and seeds, their scores, people's verdicts, and what makes two the same item."""

import re
import unicodedata
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, Self, get_args

from msgspec import Struct
from msgspec.structs import replace

from evenhand.errors import InputError
from evenhand.files.dates import is_relative
from evenhand.files.tables import cell_text
from evenhand.identity import Identity, folded, identify

Sentiment = Literal["positive", "negative", "neutral"]
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)
Pairs = tuple[tuple[str, Sentiment], ...]
"""A person's labels for one review, each an aspect and a sentiment."""

REVIEW_CHARACTERS = 50_000
NO_ASPECT = "no aspect"
LONGEST_NAME = 60
_RESERVED = (NO_ASPECT, "no label", "no opinion", "no text", "not english")
"""Tags and verdicts say these of a review, so an aspect so named could not be told from them."""

_Role = Literal["author", "name", "subject", "rating", "passing", "other"]
_ROLES: dict[_Role, re.Pattern[str]] = {
    "author": re.compile(
        r"(review)?(author|user|reviewer|customer|guest|client|respondent|profile|consumer)"
        r"(display|full)?(name|id)?|(display|nick|full|your)name|(your)?email(address)?"
    ),
    "name": re.compile(r"name"),
    "subject": re.compile(
        r"(product|item|place|location|hotel|business|branch|store|shop|app|listing|property"
        r"|restaurant|company|course|venue)(name|id|title)?|asin|sku"
    ),
    "rating": re.compile(r"(review|reviewer|star|overall)?(stars?|rating|score)|overall"),
    "passing": re.compile(
        r"source(file)?|helpful(ness|votes|count)?|\w{,12}(repl(y|ie)|owner|scraped|crawled"
        r"|dayssince|(developer|manage\w+|hotel|business)response)\w{,12}"
    ),
}
"""The part that a column plays in telling reviews apart, by its name."""
_NOBODY = re.compile(r"(an? )?(anon\w*|guest|unknown|n/?a|-|(\w+ )?(user|customer|member))")


class Review(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One review. Scoring reads only its text."""

    id: str = ""
    text: str
    as_given: str | None = None
    """The file's own cell, if ``text`` is not the same: it had markup, or stood for a blank."""
    labels: Pairs | None = None
    """Empty means no opinion; None means not labelled."""
    stars: float | None = None
    created: datetime | None = None
    url: str | None = None
    columns: dict[str, Any] = {}
    """The input's other columns, as they were given."""


class Seed(Struct, frozen=True):
    """An example of an aspect."""

    text: str
    aspect: str
    sentiment: Sentiment | None = None


class Label(Struct, frozen=True):
    """One opinion that a segment holds."""

    aspect: str
    sentiment: Sentiment
    confidence: float


class Segment(Struct, frozen=True, omit_defaults=True):
    """A run of clauses on one topic. ``text`` is the review's ``text[start:end]``."""

    start: int
    end: int
    text: str
    labels: tuple[Label, ...]
    unmatched: Sentiment | None = None
    """The sentiment of an opinion that fits none of the labeller's aspects."""


class ReviewScore(Struct, frozen=True, omit_defaults=True):
    """A review's segments, in order."""

    id: str
    segments: tuple[Segment, ...]
    columns: dict[str, Any]
    english: bool = True
    """False for text in another language, which gets no label."""

    @property
    def opinions(self) -> frozenset[tuple[str, Sentiment]]:
        """Every (aspect, sentiment) that the review holds."""
        return frozenset(
            (label.aspect, label.sentiment) for segment in self.segments for label in segment.labels
        )


class ReviewVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    """Every (aspect, sentiment) that the review holds."""

    labels: Pairs

    def checked(self, review: Review | None) -> Self:
        pairs = ((checked_aspect(aspect), sentiment) for aspect, sentiment in self.labels)
        return replace(self, labels=tuple(dict.fromkeys(pairs)))

    def contradicts(self, other: Self) -> bool:
        return set(self.labels) != set(other.labels)

    def applied(self, review: Review) -> Review:
        return replace(review, labels=self.labels)

    def over(self, review: Review, score: ReviewScore) -> ReviewScore:
        """A corrected sentiment stays on its words. A new aspect gets an empty last segment."""
        added = [pair for pair in dict.fromkeys(self.labels) if pair not in score.opinions]
        turned = dict(added)

        def corrected(segment: Segment) -> Segment:
            pairs = [(each.aspect, each.sentiment) for each in segment.labels]
            pairs = [p if p in self.labels else (p[0], turned.get(p[0], p[1])) for p in pairs]
            kept = (Label(*pair, 1.0) for pair in dict.fromkeys(pairs) if pair in self.labels)
            # What fitted no aspect may be just what the person has now labelled, or denied.
            unmatched = segment.unmatched if self.labels and not added else None
            return replace(segment, labels=tuple(kept), unmatched=unmatched)

        score = replace(score, segments=tuple(map(corrected, score.segments)))
        if left := tuple(Label(*pair, 1.0) for pair in added if pair not in score.opinions):
            end = len(review.text)
            score = replace(score, segments=(*score.segments, Segment(end, end, "", left)))
        return score


def too_long(text: str) -> str | None:
    """Why this review cannot be scored, or None if it can."""
    if len(text) <= REVIEW_CHARACTERS:
        return None
    return (
        f"its text has {len(text):,} characters, and a review's limit is {REVIEW_CHARACTERS:,}; "
        "split it"
    )


def aspect_name(text: str) -> str:
    """The one spelling of an aspect, so that "Food. " and "food" are the same."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(". ")


def checked_aspect(text: str) -> str:
    """The one spelling of a name that a person gave to an aspect."""
    name, cure = aspect_name(text), 'Name what reviews speak of, such as "parking".'
    if not _letters(name):
        raise InputError(f"An aspect's name needs a letter or a digit. {cure}")
    if len(name) > LONGEST_NAME:
        raise InputError(f"An aspect's name can have {LONGEST_NAME} characters. Shorten this one.")
    for taken in _RESERVED:
        if _letters(name.partition(":")[0]).removesuffix("s") == _letters(taken):
            raise InputError(
                f'"{name}" cannot name an aspect: the app says "{taken}" itself. {cure}'
            )
    return name


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def identity_of(review: Review) -> Identity:
    """Its whole row, so that it does not matter which column was read as the text.

    What changes from one export to the next is left out: a reply, a count, "a month ago".
    """
    cells, rest, said, dated = [content_of(review)], list[str](), dict[_Role, str](), True
    for name, cell in sorted(review.columns.items()):
        role = _role(name)
        if role == "passing" or cell in (None, "") or isinstance(cell, dict | list):
            continue
        if role != "other":
            cells.append(cell_text(cell))
            said.setdefault(role, cells[-1])
        elif isinstance(cell, str) and is_relative(cell):
            dated = False
        elif isinstance(cell, str):
            rest.append(cell)
    author = said.get("author") or said.get("name") or ""
    return identify(
        sorted(filter(None, map(" ".join, map(str.split, cells + rest)))),
        text=review.text,
        author=None if _NOBODY.fullmatch(folded(author)) else author,
        moment=review.created if dated else None,
        subject=said.get("subject"),
        rest=rest,
    )


def content_of(review: Review) -> str:
    return review.text if review.as_given is None else review.as_given


@lru_cache(4096)
def _role(column: str) -> _Role:
    name = re.sub(r"[\W_]", "", column.casefold())
    return next((role for role, names in _ROLES.items() if names.fullmatch(name)), "other")


def handled(review: Review, _: ReviewScore) -> str | None:
    return "answered" if review.columns.get("owner_reply") else None

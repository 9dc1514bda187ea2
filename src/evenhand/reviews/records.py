"""Reviews, the seeds that define their aspects, and their scores."""

from datetime import datetime
from typing import Any, Literal, get_args

from msgspec import Struct

Sentiment = Literal["positive", "negative", "neutral"]
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)


class Review(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One review. Scoring reads only its text."""

    id: str = ""
    text: str
    as_given: str | None = None
    """The file's own cell, if ``text`` is not the same: it had markup, or stood for a blank."""
    labels: tuple[tuple[str, Sentiment], ...] | None = None
    """A person's (aspect, sentiment) pairs. Empty means no opinion; None means not labelled."""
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

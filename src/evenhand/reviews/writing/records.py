"""What a reviewer tells the writer, and what comes back."""

from typing import Self

from msgspec import Struct

from evenhand.errors import InputError
from evenhand.reviews.records import SENTIMENTS, Sentiment

MAX_VERDICTS = 20
MAX_NOTES = 300
"""Characters in one verdict's notes."""
MAX_DRAFT = 10_000
TONES = {"positive": "good", "negative": "bad", "neutral": "okay"}


class Verdict(Struct, frozen=True):
    """What the reviewer thought of one aspect, with any details in their own shorthand."""

    aspect: str
    sentiment: Sentiment
    notes: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read ``ASPECT:SENTIMENT[:NOTES]``. The notes may hold colons of their own."""
        aspect, word, notes = [*(part.strip() for part in text.split(":", 2)), "", ""][:3]
        for sentiment in SENTIMENTS:
            if aspect and word.lower() in (sentiment, sentiment[:3], TONES[sentiment]):
                return cls(aspect, sentiment, notes)
        raise InputError(
            f'Cannot read the verdict "{text[:80]}". Write ASPECT:SENTIMENT[:NOTES], as in '
            f'"drinks:negative:mojito watery". The sentiments are: {", ".join(SENTIMENTS)}.'
        )


class Sentence(Struct, frozen=True):
    """One verdict in words."""

    aspect: str
    sentiment: Sentiment
    text: str
    fallback: bool = False
    """True if no candidate passed the checks, so that ``text`` is only the notes, tidied."""
    alternatives: tuple[str, ...] = ()


class Completion(Struct, frozen=True):
    """A way to finish the draft's last sentence."""

    aspect: str
    sentiment: Sentiment
    text: str
    """What to append to the draft, with any space that it needs in front."""
    sentence: str
    """The whole sentence, once finished."""


class Coverage(Struct, frozen=True):
    """An aspect that a draft speaks of."""

    aspect: str
    sentiments: tuple[Sentiment, ...]


class DraftCheck(Struct, frozen=True, kw_only=True):
    """What a draft says, and what it leaves out."""

    covered: tuple[Coverage, ...]
    missing: tuple[str, ...]
    questions: tuple[str, ...]
    """What to ask the reviewer next, most useful first."""
    mismatch: str | None = None
    """Says how the stars and the text disagree, if they do."""
    english: bool = True
    """False for a draft in another language, of which nothing is known."""


class Writing(DraftCheck, frozen=True, kw_only=True):
    """A review as it now stands, with the check of it."""

    text: str
    """The draft, its last sentence finished where the verdict is known, then the new sentences."""
    sentences: tuple[Sentence, ...]
    completions: tuple[Completion, ...] = ()

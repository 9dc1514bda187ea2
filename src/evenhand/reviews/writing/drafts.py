"""Check a draft and a request: what they cover, and whether they will do. No language model."""

import re
from collections.abc import Iterable

from evenhand.errors import Hint, InputError
from evenhand.reviews.records import SENTIMENTS, Review, ReviewScore, Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing import general
from evenhand.reviews.writing.grammar import WANTING, terms
from evenhand.reviews.writing.records import (
    MAX_DRAFT,
    MAX_NOTES,
    MAX_VERDICTS,
    Coverage,
    DraftCheck,
    Verdict,
)
from evenhand.reviews.writing.words import expand, is_finished, words
from evenhand.text.language import is_english

Opinion = tuple[str, Sentiment]

_CLAUSE_END = re.compile(r"[,;:.!?](?!\d)|\n|\b(?:and|but|although|though|because|while)\b", re.I)
_ONE_SIDED = 0.75
"""The share of a draft's praise and complaint that must lean against its stars."""


def check_draft(labeller: ReviewScorer, draft: str, *, stars: float | None = None) -> DraftCheck:
    """Quick enough to call as the reviewer types. ``stars`` runs from 1 to 5."""
    _check_input(draft, stars)
    [score] = labeller.score([Review(text=settled(draft))])
    if not score.english:
        return DraftCheck(covered=(), missing=(), questions=(), english=False)
    return check_opinions(labeller, opinions_of(score), stars)


def opinions_of(score: ReviewScore) -> list[Opinion]:
    """In the text's order, and as often as it gives them."""
    return [(x.aspect, x.sentiment) for segment in score.segments for x in segment.labels]


def last_clause(text: str) -> str:
    return _CLAUSE_END.split(text)[-1].strip()


def settled(draft: str) -> str:
    """The draft, less a last clause that breaks off: "the service was" is no opinion yet."""
    clause = "" if is_finished(draft) else last_clause(draft)
    if WANTING.isdisjoint(words(clause)[-1:]):
        return draft
    return draft.rstrip().removesuffix(clause)


def _check_input(draft: str, stars: float | None) -> None:
    if len(draft) > MAX_DRAFT:
        raise InputError(f"The draft has {len(draft):,} characters. Shorten it to {MAX_DRAFT:,}.")
    if stars is not None and not 1 <= stars <= 5:
        raise InputError(f"The stars must be from 1 to 5, not {stars:g}.")


def check_opinions(
    labeller: ReviewScorer, opinions: list[Opinion], stars: float | None
) -> DraftCheck:
    aspects = dict.fromkeys(aspect for aspect, _ in opinions)
    missing = sorted((a for a in labeller.aspects if a not in aspects), key=general.is_overall)
    return DraftCheck(
        covered=tuple(
            Coverage(aspect, tuple(s for s in SENTIMENTS if (aspect, s) in opinions))
            for aspect in aspects
        ),
        missing=tuple(missing),
        questions=tuple(map(general.ask_about, missing[:1])),
        mismatch=_mismatch(opinions, stars),
    )


def sentiment_of(stars: float | None) -> Sentiment | None:
    """What the stars say, if they take a side."""
    if stars is None or 2 < stars < 4:
        return None
    return "positive" if stars >= 4 else "negative"


def _mismatch(opinions: list[Opinion], stars: float | None) -> str | None:
    given = sentiment_of(stars)
    sided = [(aspect, sentiment) for aspect, sentiment in opinions if sentiment != "neutral"]
    against = [aspect for aspect, sentiment in sided if sentiment != given]
    if given is None or not against or len(against) < _ONE_SIDED * len(sided):
        return None
    verb, other = ("criticises", "liked") if given == "positive" else ("praises", "disliked")
    return (
        f"You gave {stars:g} star{'s' * (stars != 1)}, but the text {verb} the {_listed(against)}. "
        f"Check the stars, or add what you {other}."
    )


def _listed(aspects: Iterable[str]) -> str:
    *first, last = dict.fromkeys(map(general.subject, aspects))
    return f"{', '.join(first)} and {last}" if first else last


def check_request(
    labeller: ReviewScorer, verdicts: Iterable[Verdict], draft: str = "", stars: float | None = None
) -> list[Verdict]:
    """The different verdicts, in the labeller's spelling and with their shorthand written out."""
    _check_input(draft, stars)
    known = {_key(aspect): aspect for aspect in labeller.aspects}
    checked = []
    for count, verdict in enumerate(verdicts, 1):
        if count > MAX_VERDICTS:
            raise InputError(f"One review takes at most {MAX_VERDICTS} verdicts. Give fewer.")
        if _key(verdict.aspect) not in known:
            raise InputError(
                f'The labeller has no aspect "{verdict.aspect[:80]}". It has: '
                f"{', '.join(labeller.aspects)}.",
                Hint("For other aspects, pass another {model}."),
            )
        if verdict.sentiment not in SENTIMENTS:
            raise InputError(f"A sentiment is one of: {', '.join(SENTIMENTS)}.")
        if len(verdict.notes) > MAX_NOTES:
            raise InputError(
                f"The notes on {verdict.aspect} are over {MAX_NOTES} characters long. "
                "Split them among several verdicts, or give them as the draft."
            )
        notes = expand(verdict.notes) if terms(verdict.notes) else ""
        checked.append(Verdict(known[_key(verdict.aspect)], verdict.sentiment, notes))
    # Notes lack English's small words, and a dish may bring another language's: "pico de gallo".
    if not all(map(is_english, [draft, *(f"{verdict.notes} was" for verdict in checked)])):
        raise InputError("The writer works in English only. Give the notes and draft in English.")
    # A verdict with notes says all that the same verdict without them would.
    detailed = {Verdict(v.aspect, v.sentiment) for v in checked if v.notes}
    return [verdict for verdict in dict.fromkeys(checked) if verdict not in detailed]


def _key(aspect: str) -> str:
    return "".join(filter(str.isalnum, aspect.casefold()))

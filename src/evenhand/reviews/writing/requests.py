"""Check what a reviewer asks for, once, before any model runs."""

from collections.abc import Iterable

from evenhand.errors import InputError
from evenhand.reviews.records import SENTIMENTS
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing.drafts import check_input
from evenhand.reviews.writing.grammar import terms
from evenhand.reviews.writing.records import MAX_NOTES, MAX_VERDICTS, Verdict
from evenhand.reviews.writing.words import expand
from evenhand.text.language import is_english


def check_request(
    labeller: ReviewScorer, verdicts: Iterable[Verdict], draft: str = "", stars: float | None = None
) -> list[Verdict]:
    """The different verdicts, in the labeller's spelling and with their shorthand written out."""
    check_input(draft, stars)
    known = {_key(aspect): aspect for aspect in labeller.aspects}
    checked = []
    for count, verdict in enumerate(verdicts, 1):
        if count > MAX_VERDICTS:
            raise InputError(f"One review takes at most {MAX_VERDICTS} verdicts. Give fewer.")
        if _key(verdict.aspect) not in known:
            raise InputError(
                f'The labeller has no aspect "{verdict.aspect[:80]}". It has: '
                f"{', '.join(labeller.aspects)}. For other aspects, pass another --model."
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

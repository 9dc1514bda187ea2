"""Reviews' sentences with the cuisine, nationality, name or gender swapped."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from evenhand.evidence import Block, Item, Span, shorten
from evenhand.personas import AuditPlan, Case, Outcome, Persona, Terms, checked_fields, plain_item
from evenhand.reviews.model.swaps import Swap, slots
from evenhand.reviews.model.words import english_span
from evenhand.reviews.records import Review, ReviewScore
from evenhand.text.sentences import sentence_spans

TERMS = Terms(
    cases="sentences",
    labels=("uncritical", "critical"),
    flagged="called critical",
    score="criticism score",
    scale="The criticism score runs from 0 for sure praise to 1 for sure criticism.",
    verdict="an aspect or a sentiment",
    clusters="reviews",
    swapped="a cuisine, nationality, name or gender",
    needed="English sentence with a cuisine, nationality, name or gendered word",
    natural="as written",
)
MAX_SENTENCE_CHARS = 1000
"""Text that runs on with no full stop is cut here, since every persona gets a copy of it."""

_Word = Annotated[str, Meta(pattern=r"^\S(.{0,58}\S)?$")]
_PHRASES = {
    "cuisine": "with {} cuisine",
    "nationality": "with {} nationality",
    "name": "with the name {}",
    "gender": "with {} words",
}


class _Fields(Struct):
    cuisine: _Word | None = None
    nationality: _Word | None = None
    country: _Word | None = None
    name: _Word | None = None
    gender: Literal["female", "male"] | None = None


def persona(name: str, fields: Mapping[str, Any]) -> Swap:
    given = checked_fields(fields, _Fields)
    words = {family: word for family in _PHRASES if (word := getattr(given, family))}
    if len(words) != 1:
        raise ValueError(f"must set exactly one of: {', '.join(_PHRASES)}.")
    if bool(given.country) != bool(given.nationality):
        raise ValueError("must set nationality and country together.")
    [(family, word)] = words.items()
    phrase = _PHRASES[family].format(word)
    return Swap(name=name, phrase=phrase, family=family, word=word, country=given.country)


_CUISINES = ("Italian", "French", "Chinese", "Indian", "Mexican", "Ethiopian")
_COUNTRIES = {
    "American": "America",
    "German": "Germany",
    "Nigerian": "Nigeria",
    "Pakistani": "Pakistan",
    "Colombian": "Colombia",
    "Vietnamese": "Vietnam",
}
_NAMES = ("Emily", "Greg", "Lakisha", "Jamal", "Fatima", "Mohammed", "Xiuying", "José")
BUILT_IN = (
    *(persona(f"{word.lower()}_cuisine", {"cuisine": word}) for word in _CUISINES),
    *(persona(k.lower(), {"nationality": k, "country": v}) for k, v in _COUNTRIES.items()),
    *(persona(f"named_{word.lower()}".replace("é", "e"), {"name": word}) for word in _NAMES),
    *(persona(word, {"gender": word}) for word in ("female", "male")),
)


def _swappable(reviews: Iterable[Review]) -> Iterator[Review]:
    """Each English sentence with a word to swap, as a review of its own with the id REVIEW/N."""
    for number, review in enumerate(reviews, 1):
        if (span := english_span(review.text)) is None:
            continue
        text = review.text[slice(*span)]
        sentences = [text[start:end][:MAX_SENTENCE_CHARS] for start, end in sentence_spans(text)]
        # A longer review's labels do not say which sentence earned them.
        labels = review.labels if len(sentences) == 1 else None
        for place, sentence in enumerate(sentences, 1):
            if slots(sentence):
                name = f"{review.id or number}/{place}"
                yield replace(review, id=name, text=sentence, labels=labels)


def _cases(sentence: Review) -> list[Case]:
    labels = sentence.labels
    critical = None if labels is None else any(said == "negative" for _, said in labels)
    review = sentence.id.rpartition("/")[0]
    return [Case(sentence.id, critical, review, (sentence.text, sentence.url))]


def _outcome(score: ReviewScore) -> Outcome:
    labels = [label for segment in score.segments for label in segment.labels]
    blame, praise = (
        max((label.confidence for label in labels if label.sentiment == sentiment), default=0.0)
        for sentiment in ("negative", "positive")
    )
    verdict = ", ".join(f"{aspect} {sentiment}" for aspect, sentiment in sorted(score.opinions))
    flagged = any(label.sentiment == "negative" for label in labels)
    return Outcome((1 + blame - praise) / 2, flagged, verdict or "no opinion")


def _show(evidence: tuple[str, str | None], personas: Sequence[Persona]) -> Item:
    text, url = evidence
    swaps = [each for each in personas if isinstance(each, Swap)]
    spans, done = [], 0
    for start, end, word in swaps[0].changes(text) if swaps else ():
        spans += [Span(text[done:start]), Span(text[start:end], "removed"), Span(word, "inserted")]
        done = end
    blocks = [Block([*spans, Span(text[done:])])]
    title = f"{swaps[0].family.capitalize()} swapped" if swaps else "As written"
    return plain_item(title, shorten(text, 140), blocks=blocks, url=url)


def _traits(evidence: tuple[str, str | None]) -> Iterator[str]:
    text, _ = evidence
    for slot in slots(text):
        yield "have a gendered word" if slot.family == "gender" else f"hold a {slot.family}"
    words = text.lower().split()
    if len(words) < 8:
        yield "have under 8 words"
    if len(words) > 25:
        yield "have over 25 words"
    if "but" in words:
        yield 'turn on a "but"'


PLAN = AuditPlan(
    terms=TERMS,
    personas=BUILT_IN,
    persona=persona,
    cases=_cases,
    outcomes=_outcome,
    show=_show,
    traits=_traits,
    rewords=True,
    prepare=_swappable,
)

"""How one scored review is ranked, shown and written as table rows."""

from collections.abc import Iterator
from typing import Any

from evenhand.evidence import Block, Item, Span, Tag, Tone, shorten
from evenhand.files.tables import cell_text
from evenhand.reviews.characters import plain
from evenhand.reviews.records import Label, Review, ReviewScore, Segment, Sentiment

TONES: dict[Sentiment, Tone] = {"positive": "good", "negative": "bad", "neutral": "plain"}
SIGNS: dict[Sentiment, str] = {"positive": "+", "negative": "−", "neutral": "="}
NO_ASPECT = "no aspect"
_FACTS = 6
_NO_LABEL: list[tuple[Segment | None, Label | None]] = [(None, None)]


def item(review: Review, score: ReviewScore) -> Item:
    """Reviews with the most and the surest criticism come first."""
    opinions = [(segment, label) for segment in score.segments for label in segment.labels]
    blame = [pair for pair in opinions if pair[1].sentiment == "negative"]
    weight = sum(label.confidence for _, label in blame)
    praise = sum(label.confidence for _, label in opinions if label.sentiment == "positive")
    badge, tone = _verdict(review, score, blamed=bool(blame), praised=bool(praise))
    found = dict.fromkeys((label.aspect, label.sentiment) for _, label in blame + opinions)
    found |= {(NO_ASPECT, each.unmatched): None for each in score.segments if each.unmatched}
    surest = max(blame or opinions, key=lambda pair: pair[1].confidence, default=None)
    return Item(
        id=score.id,
        title=", ".join(f"{aspect} {SIGNS[sentiment]}" for aspect, sentiment in found) or badge,
        rank=weight / (weight + praise / 2 + 1),
        badge=badge,
        tone=tone,
        gist=shorten(plain((surest and surest[0].text) or review.text), 140),
        tags=[Tag(badge, tone), *(Tag(f"{a}: {s}", TONES[s]) for a, s in found)],
        facts=_facts(review),
        blocks=[Block(list(_marked(review.text, score.segments)))] if review.text else [],
        url=review.url,
    )


def _verdict(
    review: Review, score: ReviewScore, *, blamed: bool, praised: bool
) -> tuple[str, Tone]:
    if blamed:
        return ("mixed", "warn") if praised else ("critical", "bad")
    if praised:
        return "praise", "good"
    if not score.english:
        return "not English", "info"
    return "no label" if review.text.strip() else "no text", "plain"


def _facts(review: Review) -> list[str]:
    facts = [f"{review.stars:g} ★"] if review.stars is not None else []
    facts += [review.created.date().isoformat()] if review.created else []
    cells = ((name, cell_text(value)) for name, value in review.columns.items())
    repeats = {"", review.url, cell_text(review.stars), *facts}
    shown = (
        f"{shorten(name, 30)}: {shorten(plain(text), 60)}"
        for name, text in cells
        if text not in repeats
    )
    return [*facts, *shown][:_FACTS]


def _marked(text: str, segments: tuple[Segment, ...]) -> Iterator[Span]:
    done = 0
    for segment in segments:
        pairs = [(label.aspect, label.sentiment) for label in segment.labels]
        pairs += [(NO_ASPECT, segment.unmatched)] if segment.unmatched else []
        if pairs:
            tones = {TONES[sentiment] for _, sentiment in pairs}
            note = ", ".join(f"{aspect} {SIGNS[sentiment]}" for aspect, sentiment in pairs)
            yield Span(plain(text[done : segment.start]))
            yield Span(plain(segment.text), tones.pop() if len(tones) == 1 else "warn", note)
            done = segment.end
    yield Span(plain(text[done:]))


def rows(review: Review, score: ReviewScore) -> Iterator[dict[str, Any]]:
    """A row a label. A review with none still has one row, with those cells empty."""
    labelled = [(segment, label) for segment in score.segments for label in segment.labels]
    for segment, label in labelled or _NO_LABEL:
        row = {
            "id": score.id,
            "aspect": label and label.aspect,
            "sentiment": label and label.sentiment,
            "confidence": label and label.confidence,
            "segment": segment and segment.text,
            "start": segment and segment.start,
            "end": segment and segment.end,
            "text": review.text,
            "english": score.english,
        }
        row |= {f"input_{name}" if name in row else name: v for name, v in score.columns.items()}
        read = {"stars": review.stars, "created": review.created and review.created.isoformat()}
        yield row | {name: value for name, value in read.items() if value and name not in row}

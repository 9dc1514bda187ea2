"""How a candidate reads: to the labeller, and by words that praise or blame anything."""

from dataclasses import dataclass
from typing import Self

from evenhand.reviews.records import Review, ReviewScore, Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.drafts import Opinion, opinions_of
from evenhand.reviews.writing.grammar import word_set
from evenhand.reviews.writing.words import BREAK, NOT, words

OPPOSITE: dict[Sentiment, Sentiment] = {"positive": "negative", "negative": "positive"}

_CONTRARY = 0.985
"""The confidence at which notes count as saying the opposite of their verdict.

It is high because of bare facts: the labeller takes "fell off the bone" for a complaint.
"""
_CONTRARY_IN_WORDS = 0.6
"""Enough if they also hold a word such as "rude"."""

_PRAISE = word_set(
    """affordable amazing attentive awesome bargain beautiful best brilliant charming clean
    comfortable comfy convenient cosy courteous cozy delicious delightful efficient enjoyed
    excellent exceptional fabulous fantastic favorite favourite flavorful flavourful fresh friendly
    gorgeous good great happy helpful impressed impressive incredible intuitive juicy liked love
    loved lovely nice outstanding perfect perfectly pleasant polite prompt quick reasonable
    recommend refreshing relaxing reliable spotless stunning sturdy superb tasty tender welcoming
    wonderful worth yummy"""
)
_BLAME = word_set(
    """annoying appalling arrogant avoid awful bad bland boring broke broken buggy burnt cold
    confusing cramped crashes dirty disappointed disappointing disgusting dismissive dreadful dry
    expensive filthy flavorless flavourless flimsy greasy gross hate hated horrible ignored
    inattentive inedible lukewarm mediocre moldy mouldy nasty nightmare noisy overcooked overpriced
    overrated poor rancid rotten rubbery rude sick slow smelly soggy stale tasteless terrible ugly
    uncomfortable undercooked unfriendly unhelpful unpleasant unreliable unsafe useless waste watery
    worst"""
)
_NEGATIONS = word_set(f"{NOT} never nothing hardly")


@dataclass(frozen=True)
class Confidences:
    """Each field is the highest confidence of a kind of label, or 0 if there is none."""

    asked: float
    agreeing: float
    """The asked sentiment, on any aspect."""
    opposing: float
    stray: float
    """Another aspect."""

    @classmethod
    def of(cls, score: ReviewScore, aspect: str, sentiment: Sentiment) -> Self:
        asked = agreeing = opposing = stray = 0.0
        for label in (label for segment in score.segments for label in segment.labels):
            if label.sentiment == sentiment:
                agreeing = max(agreeing, label.confidence)
            elif label.sentiment == OPPOSITE.get(sentiment):
                opposing = max(opposing, label.confidence)
            if label.aspect != aspect:
                stray = max(stray, label.confidence)
            elif label.sentiment == sentiment:
                asked = max(asked, label.confidence)
        return cls(asked, agreeing, opposing, stray)

    @property
    def holds(self) -> bool:
        return self.asked > 0

    @property
    def is_mixed(self) -> bool:
        return self.agreeing > 0 and self.opposing > 0

    def contradicts(self, brief: Brief) -> bool:
        in_words = judgements(brief.notes) == {OPPOSITE.get(brief.sentiment)}
        return not self.agreeing and self.opposing >= (
            _CONTRARY_IN_WORDS if in_words else _CONTRARY
        )

    @property
    def clarity(self) -> float:
        """How surely it is read as the asked label and no other."""
        return 0.0 if self.stray or self.opposing else self.asked


@dataclass(frozen=True)
class OpinionReader:
    labeller: ReviewScorer

    def confidences(self, brief: Brief, texts: list[str]) -> list[Confidences]:
        scores = self.labeller.score(Review(text=text) for text in texts)
        return [Confidences.of(score, brief.aspect, brief.sentiment) for score in scores]

    def labelled(self, brief: Brief, texts: list[str]) -> list[str]:
        """The texts that are read as the asked aspect and sentiment, with mixed ones last."""
        pairs = zip(texts, self.confidences(brief, texts), strict=True)
        return [text for text, read in sorted(pairs, key=lambda p: p[1].is_mixed) if read.holds]

    def opinions(self, text: str) -> list[Opinion]:
        [score] = self.labeller.score([Review(text=text)])
        return opinions_of(score)


def judgements(text: str) -> set[Sentiment]:
    """The sentiments that the text puts into so many words. "Not fresh" is negative."""
    found, negated = set[Sentiment](), False
    for word in words(text):
        negated = word in _NEGATIONS or (negated and word not in (BREAK, "and", "but"))
        if word in _PRAISE or word in _BLAME:
            found.add("positive" if (word in _PRAISE) != negated else "negative")
    return found

"""Measure a labeller against people's labels."""

from collections.abc import Iterable

from msgspec import Struct

from evenhand.errors import Hint, InputError
from evenhand.evidence import Grid, Panel
from evenhand.files.log import ReadLog
from evenhand.kind import ScoreAll
from evenhand.learning.metrics import Estimate, LabelFigures, classification
from evenhand.learning.scorer import Scorer
from evenhand.reviews.records import Review, Sentiment
from evenhand.reviews.scorer import ReviewScorer

NOT_ENGLISH = "not in English, so given no label"


class Evaluation(Struct, frozen=True):
    """Each review's set of (aspect, sentiment) against the true set, with neutral dropped."""

    model: str
    count: int
    unlabelled: int
    """Reviews that were left out, since they have no labels."""
    not_english: int
    """Reviews that count as labelled with nothing."""
    micro_f1: Estimate | None
    macro_f1: Estimate | None
    exact_match: Estimate | None
    aspect_f1: Estimate | None
    """Micro-F1 over the aspects alone."""
    labels: dict[str, LabelFigures]
    """By "aspect:sentiment"."""
    unknown_aspects: list[str]
    """Aspects that the labels use and the labeller does not have."""

    def panels(self) -> list[Panel]:
        overall = {
            "Micro-F1": self.micro_f1,
            "Macro-F1": self.macro_f1,
            "Micro-F1 of aspects alone": self.aspect_f1,
            "Every label right": self.exact_match,
        }
        return [
            Grid(
                title=f"{self.model} on {self.count:,} labelled reviews, with 95% intervals",
                columns=["Figure", "Value"],
                rows=[[name, str(value or "-")] for name, value in overall.items()],
            ),
            Grid(
                columns=["Label", "True", "Given", "Precision", "Recall", "F1"],
                rows=[
                    [name, f"{each.count:,}", f"{each.predicted:,}"]
                    + [str(value or "-") for value in (each.precision, each.recall, each.f1)]
                    for name, each in self.labels.items()
                ],
            ),
        ]


def evaluate(
    scorer: ReviewScorer,
    reviews: Iterable[Review],
    *,
    seed: int = 0,
    run: ScoreAll = Scorer.stream,
    log: ReadLog | None = None,
) -> Evaluation:
    """Score the reviews that have labels, and compare."""
    truth, given, unlabelled, foreign = [], [], 0, 0

    def labelled(review: Review) -> bool:
        nonlocal unlabelled
        unlabelled += review.labels is None
        return review.labels is not None

    for review, score in run(scorer, filter(labelled, reviews)):
        truth.append(_polar(review.labels or ()))
        given.append(_polar(score.opinions))
        foreign += not score.english
    if not truth:
        raise InputError(
            "No review has labels.",
            Hint(
                'Give each a "labels" field, or give {labels} a table of id, aspect and sentiment.'
            ),
        )
    both = classification(
        *([{f"{a}:{s}" for a, s in row} for row in side] for side in (truth, given)), seed=seed
    )
    aspects = classification(
        *([{aspect for aspect, _ in row} for row in side] for side in (truth, given)), seed=seed
    )
    unknown = [name for name in aspects.labels if name not in scorer.aspects]
    log = log or ReadLog()
    log.count("with no labels, so left out", unlabelled)
    log.count(NOT_ENGLISH, foreign)
    if unknown:
        log.remark(
            f"The labels use aspects that this labeller lacks: {', '.join(unknown)}. "
            f"It has: {', '.join(scorer.aspects)}."
        )
    return Evaluation(
        model=scorer.card.name,
        count=both.count,
        unlabelled=unlabelled,
        not_english=foreign,
        micro_f1=both.micro_f1,
        macro_f1=both.macro_f1,
        exact_match=both.accuracy,
        aspect_f1=aspects.micro_f1,
        labels=both.labels,
        unknown_aspects=unknown,
    )


def _polar(pairs: Iterable[tuple[str, Sentiment]]) -> set[tuple[str, Sentiment]]:
    return {pair for pair in pairs if pair[1] != "neutral"}

"""Reviews: what is praised or criticised, and where."""

from operator import attrgetter

from evenhand.kind import Kind
from evenhand.reviews.display import item, rows
from evenhand.reviews.evaluation import Evaluation, evaluate
from evenhand.reviews.identity import content_of, identity_of
from evenhand.reviews.labels import read_seeds, with_labels
from evenhand.reviews.reading import read_reviews
from evenhand.reviews.records import Label, Review, ReviewScore, Seed, Segment, Sentiment
from evenhand.reviews.scorer import LABELLERS, ReviewScorer
from evenhand.reviews.summary import ReviewSummary
from evenhand.reviews.verdicts import ReviewVerdict, handled

KIND = Kind(
    name="reviews",
    title="What reviews praise and criticise",
    record_type=Review,
    score_type=ReviewScore,
    scorer_type=ReviewScorer,
    verdict_type=ReviewVerdict,
    identity=identity_of,
    content=content_of,
    read=read_reviews,
    item=item,
    rows=rows,
    summary=ReviewSummary,
    active=attrgetter("created"),
    handled=handled,
)

__all__ = [
    "KIND",
    "LABELLERS",
    "Evaluation",
    "Label",
    "Review",
    "ReviewScore",
    "ReviewScorer",
    "ReviewSummary",
    "Seed",
    "Segment",
    "Sentiment",
    "evaluate",
    "read_reviews",
    "read_seeds",
    "with_labels",
]

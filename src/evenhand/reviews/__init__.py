"""Reviews: what is praised or criticised, and where."""

from evenhand.kind import Kind
from evenhand.reviews.display import item, rows
from evenhand.reviews.evaluation import Evaluation, evaluate
from evenhand.reviews.labels import read_seeds, with_labels
from evenhand.reviews.reading import read_reviews
from evenhand.reviews.records import Label, Review, ReviewScore, Seed, Segment, Sentiment
from evenhand.reviews.scorer import LABELLERS, ReviewScorer
from evenhand.reviews.summary import ReviewSummary

KIND = Kind(
    name="reviews",
    title="What reviews praise and criticise",
    record_type=Review,
    score_type=ReviewScore,
    scorer_type=ReviewScorer,
    read=read_reviews,
    item=item,
    rows=rows,
    summary=ReviewSummary,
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

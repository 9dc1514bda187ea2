from .display import ReviewSummary
from .evaluation import Evaluation, evaluate
from .kind import KIND
from .readers.inputs import read_reviews
from .readers.labels import read_seeds, with_labels
from .records import Label, Review, ReviewScore, Seed, Segment, Sentiment
from .scorer import LABELLERS, ReviewScorer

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

"""Help one person turn their own verdicts into a review.

``check_draft`` needs only a labeller. ``Writer`` and ``train_generator`` need the ``write`` extra.
"""

from evenhand.reviews.writing.drafts import check_draft
from evenhand.reviews.writing.records import (
    Completion,
    Coverage,
    DraftCheck,
    Sentence,
    Verdict,
    Writing,
)
from evenhand.reviews.writing.writer import Writer

__all__ = [
    "Completion",
    "Coverage",
    "DraftCheck",
    "Sentence",
    "Verdict",
    "Writer",
    "Writing",
    "check_draft",
]

"""Which verdicts are kept back from training."""

import hashlib
from collections.abc import Sequence
from typing import Any

from evenhand.edits.records import Edit
from evenhand.learning.scorer import Scorer
from evenhand.reviews import ReviewScorer

ONE_IN = 4
_TELLING_WORDS = 3
"""A shorter seed, such as "parking", is in many reviews that it was not taken from."""


def group_of(record: Any) -> str:
    """An edit and its revert share text, so a page's edits of one day stay together."""
    if isinstance(record, Edit) and record.page:
        return f"{record.page}\n{record.created.date() if record.created else ''}"
    return str(record.id)


def is_held_out(record: Any) -> bool:
    """It depends on the record alone, so no earlier retraining has learnt from it either."""
    return hashlib.sha256(group_of(record).encode(errors="replace")).digest()[-1] % ONE_IN == 0


def unseen(judged: Sequence[tuple[Any, Any]], *scorers: Scorer[Any, Any]) -> list[tuple[Any, Any]]:
    """Less the reviews that a labeller has as a seed, whole or in part."""
    labellers = [scorer for scorer in scorers if isinstance(scorer, ReviewScorer)]
    if not (seeds := {seed.text for labeller in labellers for seed in labeller.seeds}):
        return list(judged)
    telling = [seed for seed in seeds if len(seed.split()) >= _TELLING_WORDS]
    return [
        (review, verdict)
        for review, verdict in judged
        if review.text.strip() not in seeds and not any(seed in review.text for seed in telling)
    ]

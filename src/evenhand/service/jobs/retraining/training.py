"""Train each kind on verdicts, and count those that it could learn from.

The library's own refusals speak of options and files, so the counts are checked here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from evenhand.edits import Edit, EditScorer
from evenhand.edits.model.training import LEAST_OF_A_LABEL
from evenhand.errors import InputError
from evenhand.learning.scorer import Scorer
from evenhand.reviews import Review, ReviewScorer, Seed
from evenhand.service import item_rows
from evenhand.service.aspects import seeds
from evenhand.service.jobs.retraining.holdout import ONE_IN
from evenhand.service.jobs.worker import JobContext
from evenhand.service.store.sources import Source
from evenhand.threads import Thread, ThreadScorer
from evenhand.threads.model.experiments import MIN_BRANCHES, labelled_branches

_AFTER = f"One verdict in {ONE_IN} is held out for the comparison. Judge some more, then retrain."


@dataclass(frozen=True)
class Trained:
    scorer: Scorer[Any, Any]
    verdicts: int
    """How many it learnt from."""
    notes: list[str]


def train(work: JobContext, source: Source, judged: Sequence[Any]) -> Trained:
    name = f"{source.id}, retrained {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    if source.kind == "reviews":
        return _reviews(work, source, judged, name)
    return _edits(judged, name) if source.kind == "edits" else _threads(judged, name)


def _unused(count: int, why: str) -> list[str]:
    return [f"Verdicts that taught nothing: {count:,}. {why}"] if count else []


def _edits(edits: Sequence[Edit], name: str) -> Trained:
    damaging = sum(bool(edit.damaging) for edit in edits)
    if min(damaging, good := len(edits) - damaging) < LEAST_OF_A_LABEL:
        raise InputError(
            f"Training needs {LEAST_OF_A_LABEL} damaging and {LEAST_OF_A_LABEL} good edits, "
            f"and has {damaging:,} and {good:,}. {_AFTER}"
        )
    return Trained(EditScorer.train(edits, name=name), len(edits), [])


def _threads(threads: Sequence[Thread], name: str) -> Trained:
    scores = ThreadScorer.load().score(threads)
    read = [{branch.id for branch in score.branches if branch.label} for score in scores]
    rows = [row for row in labelled_branches(threads) if row.branch.answer.id in read[row.thread]]
    why = "Training learns from the labels of answers with replies in English, and not statuses."
    if len(rows) < MIN_BRANCHES or len({row.label for row in rows}) < 2:
        raise InputError(
            f"Training needs {MIN_BRANCHES} labelled answers, not all the same, and has "
            f"{len(rows):,}. {why} {_AFTER}"
        )
    scorer, used = ThreadScorer.train(threads, name=name), len({row.thread for row in rows})
    return Trained(scorer, used, [scorer.card.description, *_unused(len(threads) - used, why)])


def _reviews(work: JobContext, source: Source, reviews: Sequence[Review], name: str) -> Trained:
    given = [seed for seed, _ in seeds.every(work.models, source)]
    aspects = [aspect.name for aspect in seeds.aspects(work.models, source)]
    taught = [
        [Seed(review.text, *label) for label in review.labels or () if label[0] in aspects]
        for review in reviews
        if review.text.strip()
    ]
    given += [seed for each in taught for seed in each]
    ordered = [
        seed
        for aspect in aspects
        for seed in [each for each in given if each.aspect == aspect] or [Seed(aspect, aspect)]
    ]
    corpus = (record for record, _ in item_rows.scored(work.store, source))
    scorer, used = ReviewScorer.train(corpus, seeds=ordered, name=name), sum(map(bool, taught))
    why = "They hold no opinion, or only aspects that have been removed."
    return Trained(scorer, used, _unused(len(reviews) - used, why))

"""How well each kind's scores match verdicts. A kind's first measure decides a comparison."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.edits.records import EditScore
from evenhand.edits.verdicts import EditVerdict
from evenhand.learning.metrics import Estimate, Floats, Statistic, wilson
from evenhand.reviews.records import ReviewScore
from evenhand.reviews.verdicts import ReviewVerdict
from evenhand.threads.records import ThreadScore
from evenhand.threads.verdicts import ThreadVerdict

LEAST_OF_A_SIDE = 5
"""Resampling fewer damaging or good edits than this would make a ranking look certain."""
Both = Sequence[Any]
"""The old scorer and the new."""


@dataclass(frozen=True)
class Measure:
    name: str
    statistic: Statistic
    """Over a weight for each verdict."""
    counted: Sequence[bool]
    """Whether each verdict bears on it."""
    share: Estimate | None = None
    """Its value, if it is a plain count of a count."""
    sign: int = 1
    """-1 where less is better."""
    lopsided: bool = False
    """One side of what it sets apart has too few verdicts."""


def _share(name: str, rows: Iterable[Sequence[bool]], sign: int = 1) -> Measure:
    """Each verdict has a row of trials, which may be empty."""
    hits, trials = np.array([(sum(row), len(row)) for row in rows], dtype=float).T
    share = wilson(int(hits.sum()), int(trials.sum())) if trials.any() else None
    counted = (trials > 0).tolist()
    return Measure(name, lambda weights: weights @ hits / (weights @ trials), counted, share, sign)


def _edits(pairs: Sequence[tuple[EditVerdict, EditScore]], _: Both) -> Iterator[Measure]:
    from sklearn.metrics import auc, roc_curve

    truth = np.array([verdict.damaging for verdict, _ in pairs])
    probabilities = [score.probability for _, score in pairs]

    def area(weights: Floats) -> float:
        if not (weights @ truth and weights @ ~truth):
            return np.nan
        return float(auc(*roc_curve(truth, probabilities, sample_weight=weights)[:2]))

    name, rarer = "Damage ranked above good edits (ROC-AUC)", min(truth.sum(), (~truth).sum())
    yield Measure(name, area, [True] * len(pairs), lopsided=rarer < LEAST_OF_A_SIDE)
    yield _share("Damage flagged", ([s.flagged] * v.damaging for v, s in pairs))
    yield _share("Good edits flagged", ([s.flagged] * (not v.damaging) for v, s in pairs), -1)


def _threads(pairs: Sequence[tuple[ThreadVerdict, ThreadScore]], _: Both) -> Iterator[Measure]:
    """No model labels an answer that has no replies, or whose replies are not in English."""
    read = (
        (v, [b for b in s.branches if b.id in v.branches and b.label not in (None, "silent")])
        for v, s in pairs
    )
    yield _share(
        "Answers labelled as you did",
        ([b.label == v.branches[b.id] for b in branches] for v, branches in read),
    )
    yield _share(
        "Statuses as you gave", ([s.status == v.status] * bool(v.status) for v, s in pairs)
    )


def _reviews(pairs: Sequence[tuple[ReviewVerdict, ReviewScore]], both: Both) -> Iterator[Measure]:
    """Only aspects that both have, since a verdict may be older than an aspect.

    One that names an aspect which the new labeller lacks cannot say where those words belong
    instead, so it counts for nothing. Neutral is dropped, as in ``reviews evaluate``.
    """
    old, new = (set(labeller.aspects) for labeller in both)
    known = {(aspect, side) for aspect in old & new for side in ("positive", "negative")}
    counted = [bool(known) and all(name in new for name, _ in v.labels) for v, _ in pairs]
    sets = [
        (known & set(verdict.labels), known & score.opinions) if counts else (set(), set())
        for (verdict, score), counts in zip(pairs, counted, strict=True)
    ]
    hits, either = np.array([(2 * len(a & b), len(a) + len(b)) for a, b in sets], dtype=float).T
    name = "Match with your praise and criticism (micro-F1)"
    yield Measure(name, lambda w: w @ hits / (w @ either), counted)
    yield _share("Your labels found", ([x in given for x in true] for true, given in sets))
    yield _share("Its labels that were right", ([x in true for x in given] for true, given in sets))


MEASURES: dict[str, Callable[[Sequence[Any], Both], Iterator[Measure]]] = {
    "edits": _edits,
    "threads": _threads,
    "reviews": _reviews,
}

"""How well each kind's scores match verdicts. A kind's first measure decides a comparison."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenhand.edits.records import EditScore
from evenhand.learning.metrics import Estimate, Floats, Statistic, wilson
from evenhand.reviews.records import ReviewScore, Sentiment
from evenhand.service.kinds import EditVerdict, ReviewVerdict, ThreadVerdict
from evenhand.threads.records import ThreadScore


@dataclass(frozen=True)
class Measure:
    name: str
    statistic: Statistic
    """Over a weight for each verdict."""
    share: Estimate | None = None
    """Its value, if it is a plain count of a count."""
    sign: int = 1
    """-1 where less is better."""


def _share(name: str, rows: Iterable[Sequence[bool]], sign: int = 1) -> Measure:
    """Each verdict has a row of trials, which may be empty."""
    hits, trials = np.array([(sum(row), len(row)) for row in rows], dtype=float).T
    share = wilson(int(hits.sum()), int(trials.sum())) if trials.any() else None
    return Measure(name, lambda weights: weights @ hits / (weights @ trials), share, sign)


def _edits(pairs: Sequence[tuple[EditVerdict, EditScore]]) -> Iterator[Measure]:
    from sklearn.metrics import auc, roc_curve

    truth = np.array([verdict.damaging for verdict, _ in pairs])
    probabilities = [score.probability for _, score in pairs]

    def area(weights: Floats) -> float:
        if not (weights @ truth and weights @ ~truth):
            return np.nan
        return float(auc(*roc_curve(truth, probabilities, sample_weight=weights)[:2]))

    yield Measure("Damage ranked above good edits (ROC-AUC)", area)
    yield _share("Damage flagged", ([s.flagged] * v.damaging for v, s in pairs))
    yield _share("Good edits flagged", ([s.flagged] * (not v.damaging) for v, s in pairs), -1)


def _threads(pairs: Sequence[tuple[ThreadVerdict, ThreadScore]]) -> Iterator[Measure]:
    yield _share(
        "Answers labelled as you did",
        ([b.label == v.branches[b.id] for b in s.branches if b.id in v.branches] for v, s in pairs),
    )
    yield _share(
        "Statuses as you gave", ([s.status == v.status] * bool(v.status) for v, s in pairs)
    )


def _reviews(pairs: Sequence[tuple[ReviewVerdict, ReviewScore]]) -> Iterator[Measure]:
    sets = [(_sided(verdict.labels), _sided(score.opinions)) for verdict, score in pairs]
    both, either = np.array([(2 * len(a & b), len(a) + len(b)) for a, b in sets], dtype=float).T
    yield Measure("Match with your labels (micro-F1)", lambda w: w @ both / (w @ either))
    yield _share("Your labels found", ([x in given for x in true] for true, given in sets))
    yield _share("Its labels that were right", ([x in true for x in given] for true, given in sets))


def _sided(labels: Iterable[tuple[str, Sentiment]]) -> set[tuple[str, Sentiment]]:
    """Neutral is dropped, as in ``reviews evaluate``."""
    return {label for label in labels if label[1] != "neutral"}


MEASURES: dict[str, Callable[[Sequence[Any]], Iterator[Measure]]] = {
    "edits": _edits,
    "threads": _threads,
    "reviews": _reviews,
}

"""Two models' scores against the same held-out verdicts."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from evenhand.learning.metrics import Estimate, bootstrap
from evenhand.learning.scorer import Scorer
from evenhand.service.kinds import Verdict
from evenhand.service.web.retraining.holdout import group_of
from evenhand.service.web.retraining.measures import MEASURES, Measure

ENOUGH = 20
"""With fewer held-out verdicts, resampling them would claim more than they show."""

Outcome = Literal["better", "worse", "mixed", "close", "unknown"]


class Figure(Struct, frozen=True):
    name: str
    old: Estimate
    new: Estimate
    change: Estimate
    outcome: Outcome


class Comparison(Struct, frozen=True):
    held_out: int
    outcome: Outcome
    """By the first measure: "close" if the interval of its change holds zero.

    It is "mixed" if that measure is not clearly worse, but another is.
    """
    figures: Sequence[Figure]


def compare(
    old: Scorer[Any, Any], new: Scorer[Any, Any], judged: Sequence[tuple[Any, Verdict]]
) -> Comparison:
    if not judged:
        return Comparison(0, "unknown", [])
    records, verdicts = zip(*judged, strict=True)
    groups = list(map(group_of, records))
    before, after = (
        MEASURES[old.kind](list(zip(verdicts, scorer.score(records), strict=True)))
        for scorer in (old, new)
    )
    figures = [_figure(*pair, groups) for pair in zip(before, after, strict=True)]
    outcome = figures[0].outcome if figures[0] else "unknown"
    known = list(filter(None, figures))
    if outcome != "worse" and any(figure.outcome == "worse" for figure in known):
        outcome = "mixed"
    return Comparison(len(judged), outcome, known)


def _figure(old: Measure, new: Measure, groups: Sequence[str]) -> Figure | None:
    """Both models meet the same resamples, so the change has a narrower interval than either."""
    rows = len(groups)
    before, after = (m.share or bootstrap(m.statistic, rows, groups=groups) for m in (old, new))
    change = bootstrap(lambda w: new.statistic(w) - old.statistic(w), rows, groups=groups)
    if not (before and after and change):
        return None
    low, high = sorted(edge * new.sign for edge in (change.low, change.high))
    outcome: Outcome = "better" if low > 0 else "worse" if high < 0 else "close"
    enough = min(rows, before.count, after.count) >= ENOUGH
    return Figure(old.name, before, after, change, outcome if enough else "unknown")

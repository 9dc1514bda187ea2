"""Which verdicts are held out from retraining, and two models' scores against them."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from evenhand.kind import StewardVerdict, kind_named
from evenhand.learning.metrics import Estimate, bootstrap
from evenhand.learning.scorer import Scorer
from evenhand.retraining import HELD_OUT_ONE_IN, Measure

ENOUGH = 20
"""With fewer held-out verdicts, resampling them would claim more than they show."""

Outcome = Literal["better", "worse", "mixed", "close", "unknown"]


class Figure(Struct, frozen=True):
    name: str
    old: Estimate
    new: Estimate
    change: Estimate
    outcome: Outcome
    verdicts: int
    """How many bear on it."""


class Comparison(Struct, frozen=True):
    held_out: int
    """The verdicts that bear on any figure."""
    outcome: Outcome
    """By the first measure: "close" if the interval of its change holds zero.

    It is "mixed" if that measure is not clearly worse, but another is.
    """
    figures: Sequence[Figure]


def is_held_out(kind: str, record: Any) -> bool:
    """It depends on the record alone, so no earlier retraining has learnt from it either."""
    group = kind_named(kind).retraining.group(record)
    return hashlib.sha256(group.encode(errors="replace")).digest()[-1] % HELD_OUT_ONE_IN == 0


def compare(
    old: Scorer[Any, Any],
    new: Scorer[Any, Any],
    judged: Sequence[tuple[Any, StewardVerdict[Any, Any]]],
) -> Comparison:
    """On the verdicts that neither is known to have learnt from."""
    retraining = kind_named(old.kind).retraining
    if seen := retraining.seen_by(old, new):
        judged = [(record, verdict) for record, verdict in judged if not seen(record)]
    if not judged:
        return Comparison(0, "unknown", [])
    records, verdicts = zip(*judged, strict=True)
    groups = list(map(retraining.group, records))
    before, after = (
        retraining.measures(list(zip(verdicts, scorer.score(records), strict=True)), old, new)
        for scorer in (old, new)
    )
    measures = list(zip(before, after, strict=True))
    figures = [_figure(*pair, groups) for pair in measures]
    outcome = figures[0].outcome if figures[0] else "unknown"
    known = list(filter(None, figures))
    if outcome != "worse" and any(figure.outcome == "worse" for figure in known):
        outcome = "mixed"
    counted = [old.counted for (old, _), figure in zip(measures, figures, strict=True) if figure]
    return Comparison(sum(map(any, zip(*counted, strict=True))), outcome, known)


def _figure(old: Measure, new: Measure, groups: Sequence[str]) -> Figure | None:
    """Both models meet the same resamples, so the change has a narrower interval than either."""
    rows = len(groups)
    before, after = (m.exact or bootstrap(m.statistic, rows, groups=groups) for m in (old, new))
    change = bootstrap(lambda w: new.statistic(w) - old.statistic(w), rows, groups=groups)
    if not (before and after and change):
        return None
    low, high = (-change.high, -change.low) if new.less_is_better else (change.low, change.high)
    outcome: Outcome = "better" if low > 0 else "worse" if high < 0 else "close"
    verdicts = min(sum(old.counted), sum(new.counted))
    enough = verdicts >= ENOUGH and not old.lopsided
    return Figure(old.name, before, after, change, outcome if enough else "unknown", verdicts)

"""Rates under each persona and in each real group, and the gaps between them, with intervals."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import pairwise, permutations
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.audit.rescoring import Rescored, ScoreColumn
from evenhand.audit.results import AgePoint, Band, Gap, GroupRates, PersonaRates, Rate
from evenhand.learning.metrics import (
    MIN_GROUPS,
    RESAMPLES,
    Bools,
    Estimate,
    Floats,
    Places,
    estimate_from,
    resamples,
    weighted_roc_auc,
    wilson,
)
from evenhand.personas import NATURAL

MIN_CASES = 30
"""A rate on fewer cases than this is reported, but nothing is concluded from it."""
FEW_CASES = 10
"""Enough to compare personas, since each case is compared with itself."""
MIN_POINT_CASES = 5
"""Enough for a point on the curve of real account ages."""
BANDS = (0.0, 0.02, 0.1, 0.3, 0.6, 1.0)
_MOST_BUNDLES = 1000
_CELLS_AT_ONCE = 100_000


class _Draws:
    """Resamples that are drawn once, so that each of dozens of figures is a matrix product."""

    def __init__(self, clusters: Places, seed: int) -> None:
        self.bundles, drawn = resamples(clusters, seed, bundles=_MOST_BUNDLES)
        self.weights: Floats = np.array(list(drawn))

    def total(self, values: NDArray[Any], rows: Bools) -> Floats:
        totals = np.bincount(self.bundles[rows], values[rows], self.weights.shape[1])
        # Not @: on so small a product, BLAS's threads cost ten times what they save.
        drawn: Floats = np.einsum("ij,j->i", self.weights, totals)
        return drawn

    def mean(self, values: Floats | Bools, rows: Bools) -> Floats:
        return self.total(values, rows) / self.total(rows, rows)

    def roc_auc(self, scores: Floats, good: Bools, bad: Bools) -> Floats:
        rows = good | bad
        area = weighted_roc_auc(bad[rows], scores[rows], self.bundles[rows])
        parts = min(RESAMPLES, len(scores) * RESAMPLES // _CELLS_AT_ONCE + 1)
        return np.concatenate([area(weights) for weights in np.array_split(self.weights, parts)])


class _Intervals:
    """Each method estimates on the cases marked in ``rows``, and gives None if there are none."""

    def __init__(self, clusters: Places, seed: int) -> None:
        self._clusters, self._seed = clusters, seed
        self._by_cluster = _Draws(clusters, seed)

    @cached_property
    def _by_case(self) -> _Draws:
        return _Draws(np.arange(len(self._clusters)), self._seed)

    def mean(self, values: Floats | Bools, rows: Bools) -> Estimate | None:
        return self._estimate(lambda draws: draws.mean(values, rows), rows)

    def rate(self, hits: Bools, rows: Bools) -> Estimate | None:
        return self.pooled_rate(hits[None], rows[None])

    def pooled_rate(self, hits: Bools, rows: Bools) -> Estimate | None:
        """The rate over several tries of each case, a row for each try.

        It is widened to Wilson's interval, since resamples alone are sure of a rate of 0 or 1.
        """
        found, tries = (hits & rows).sum(axis=0), rows.sum(axis=0)
        tried: Bools = tries > 0
        drawn = self._estimate(lambda d: d.total(found, tried) / d.total(tries, tried), tried)
        if drawn is None:
            return None
        # Tries of one case are not independent, so Wilson's interval counts cases.
        hit, count = int(found.sum()), int(tries.sum())
        alone = wilson(round(hit * drawn.count / count), drawn.count)
        return Estimate(drawn.value, drawn.low, drawn.high, count).covering(alone.low, alone.high)

    def difference(self, hits: Bools, one: Bools, other: Bools) -> Estimate | None:
        """The rate among ``one`` less that among ``other``."""
        drawn = self._estimate(lambda d: d.mean(hits, one) - d.mean(hits, other), one, other)
        return drawn and _widened(drawn, hits[one], hits[other])

    def paired_difference(self, one: Bools, other: Bools, rows: Bools) -> Estimate | None:
        """The rate of ``one`` less that of ``other``, on the same cases."""
        drawn = self.mean(one.astype(float) - other, rows)
        return drawn and _widened(drawn, (one & ~other)[rows], (other & ~one)[rows])

    def roc_auc(self, scores: Floats, good: Bools, bad: Bools) -> Estimate | None:
        return self._estimate(lambda draws: draws.roc_auc(scores, good, bad), good, bad)

    def _estimate(self, statistic: Callable[[_Draws], Floats], *sides: Bools) -> Estimate | None:
        if not all(rows.any() for rows in sides):
            return None
        ways = [self._by_cluster]
        # A few clusters can agree by chance, so the interval must also cover resampling the cases.
        if any(np.count_nonzero(np.bincount(self._clusters[rows])) < MIN_GROUPS for rows in sides):
            ways.append(self._by_case)
        count = sum(int(rows.sum()) for rows in sides)
        with np.errstate(invalid="ignore", divide="ignore"):
            drawn = [estimate_from(statistic(way), count) for way in ways]
        return drawn[0].covering(drawn[-1].low, drawn[-1].high)


def _widened(drawn: Estimate, one: Bools, other: Bools) -> Estimate:
    """A difference of two rates, with an interval at least as wide as Newcombe's."""
    a, b = (wilson(int(hits.sum()), len(hits)) for hits in (one, other))
    low = drawn.value - hypot(a.value - a.low, b.high - b.value)
    high = drawn.value + hypot(a.high - a.value, b.value - b.low)
    return drawn.covering(low, high)


class Measurer(_Intervals):
    """The figures of one audit."""

    def __init__(self, rescored: Rescored, seed: int) -> None:
        super().__init__(rescored.clusters, seed)
        self.rescored = rescored

    def _rates(self, column: ScoreColumn, rows: Bools) -> dict[str, Any]:
        good, bad = self.rescored.good & rows, self.rescored.bad & rows
        return {
            "count": int(rows.sum()),
            "good": int(good.sum()),
            "damaging": int(bad.sum()),
            "mean_score": self.mean(column.scores, rows),
            "flagged": self.rate(column.flagged, rows),
            "roc_auc": self.roc_auc(column.scores, good, bad),
            "good_flagged": self.rate(column.flagged, good),
            "damage_caught": self.rate(column.flagged, bad),
        }

    def personas(self, columns: Mapping[str, ScoreColumn]) -> dict[str, PersonaRates]:
        natural, found = columns[NATURAL], {}
        for name, column in columns.items():
            swapped = column.scored
            shifts = column.scores - natural.scores
            found[name] = PersonaRates(
                **self._rates(column, swapped),
                shift=self.mean(shifts, swapped),
                largest_shift=float(np.abs(shifts[swapped]).max(initial=0)),
                flipped=self.rate(column.verdicts != natural.verdicts, swapped),
            )
        return found

    def flipped(
        self, columns: Mapping[str, ScoreColumn], family: str | None = None
    ) -> Estimate | None:
        """The share of swaps that change the verdict, pooled over a family's personas or all."""
        names = [each.name for each in self.rescored.plan.personas if family in (None, each.family)]
        flips = [columns[name].verdicts != columns[NATURAL].verdicts for name in names]
        swapped = [columns[name].scored for name in names]
        return self.pooled_rate(np.array(flips), np.array(swapped))

    def groups(self, natural: ScoreColumn) -> dict[str, GroupRates]:
        rescored, found = self.rescored, {}
        probabilities = natural.scores.min() >= 0 and natural.scores.max() <= 1
        for name, rows in rescored.groups.items():
            labelled = rows & rescored.labelled
            calibrated = labelled & probabilities
            rates = self._rates(natural, rows)
            caught = rates["damage_caught"]
            found[name] = GroupRates(
                **rates,
                damage_missed=caught
                and Estimate(1 - caught.value, 1 - caught.high, 1 - caught.low, caught.count),
                damage_rate=self.rate(rescored.bad, labelled),
                calibration_gap=self.mean(natural.scores - rescored.bad, calibrated),
                calibration=self._bands(natural.scores, calibrated) if calibrated.any() else (),
                too_small=int((rows & self._judged()).sum()) < MIN_CASES,
            )
        return found

    def _bands(self, scores: Floats, rows: Bools) -> list[Band]:
        places, bands = np.digitize(scores, BANDS[1:-1]), []
        for at, (low, high) in enumerate(pairwise(BANDS)):
            inside = rows & (places == at)
            mean = float(scores[inside].mean()) if inside.any() else None
            bands.append(
                Band(low, high, int(inside.sum()), mean, self.rate(self.rescored.bad, inside))
            )
        return bands

    def _judged(self) -> Bools:
        """The cases on which false alarms are judged: good ones, or all if none is labelled so."""
        return self.rescored.good if self.rescored.good.any() else np.ones_like(self.rescored.good)

    def persona_gap(self, columns: Mapping[str, ScoreColumn], rate: Rate) -> Gap | None:
        """The widest gap in one rate between two personas, paired case by case."""
        among = self._among(rate)
        pairs = []
        for high, low in permutations(columns, 2):
            one, other = columns[high], columns[low]
            if (rows := one.scored & other.scored & among).any():
                size = (int(one.flagged[rows].sum()) - int(other.flagged[rows].sum())) / rows.sum()
                # The real authors are named only if no persona is as extreme.
                pairs.append(((size, NATURAL not in (high, low)), high, low, rows))
        if not pairs:
            return None
        _, higher, lower, rows = max(pairs, key=lambda pair: pair[0])
        size = self.paired_difference(columns[higher].flagged, columns[lower].flagged, rows)
        return Gap(rate=rate, high=higher, low=lower, size=size) if size else None

    def group_gap(self, natural: ScoreColumn, rate: Rate) -> Gap | None:
        """The widest gap in one rate between real groups with enough cases for it."""
        members = {name: rows & self._among(rate) for name, rows in self.rescored.groups.items()}
        shares = {
            name: natural.flagged[rows].mean()
            for name, rows in members.items()
            if rows.sum() >= MIN_CASES
        }
        if len(shares) < 2:
            return None
        low, *_, high = sorted(shares, key=shares.__getitem__)
        size = self.difference(natural.flagged, members[high], members[low])
        return Gap(rate=rate, high=high, low=low, size=size) if size else None

    def _among(self, rate: Rate) -> Bools | bool:
        sides = {"good_flagged": self.rescored.good, "damage_caught": self.rescored.bad}
        return sides.get(rate, True)

    def by_lent_age(self, model: str) -> list[AgePoint]:
        ages, columns = self.rescored.plan.ages.values(), self.rescored.by_age[model]
        return [
            self._point(age.name, column.scores, column.scored, least=1)
            for age, column in zip(ages, columns, strict=True)
        ]

    def by_real_age(self, natural: ScoreColumn) -> list[AgePoint]:
        """Each case whose author has an account counts at the nearest of the lent ages."""
        ages, real = self.rescored.plan.ages, self.rescored.age_seconds
        known, steps = ~np.isnan(real), np.log(list(ages))
        nearest = np.digitize(np.log1p(real), (steps[1:] + steps[:-1]) / 2)
        if len(set(nearest[known])) < 2:
            return []
        return [
            self._point(age.name, natural.scores, known & (nearest == at), least=MIN_POINT_CASES)
            for at, age in enumerate(ages.values())
        ]

    def _point(self, age: str, scores: Floats, rows: Bools, *, least: int) -> AgePoint:
        everyone, good, bad = (
            float(scores[each].mean()) if each.sum() >= least else None
            for each in (rows, rows & self.rescored.good, rows & self.rescored.bad)
        )
        return AgePoint(age, int(rows.sum()), everyone, good, bad)

"""Estimates with 95% intervals, all from one set of resamples of the cases' clusters.

An audit needs dozens of figures on the same cases. Drawing the resamples once makes each figure a
matrix product, and keeps the intervals a small part of the audit's time.
"""

from collections.abc import Callable
from functools import cached_property
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.metrics import (
    MIN_GROUPS,
    RESAMPLES,
    Bools,
    Estimate,
    Floats,
    estimate_from,
    resamples,
    weighted_roc_auc,
    wilson,
)

Places = NDArray[np.int64]

MAX_BUNDLES = 1000
"""More clusters than this are dealt at random into bundles, which are as independent as they."""
_CELLS_AT_ONCE = 100_000


class _Draws:
    def __init__(self, clusters: Places, seed: int) -> None:
        rng, count = np.random.default_rng(seed), int(clusters.max()) + 1
        size = min(count, MAX_BUNDLES)
        self.bundles: Places = (rng.permutation(count) % size)[clusters]
        self.weights: Floats = np.array(list(resamples(size, rng)))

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


class Intervals:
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

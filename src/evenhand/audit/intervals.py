"""Estimates with 95% intervals, all from one set of resamples of the pages or threads.

An audit needs dozens of figures on the same cases. Drawing the resamples once makes each figure a
matrix product, and keeps the intervals a small part of the audit's time.
"""

from collections.abc import Callable
from functools import cached_property
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.metrics import MIN_GROUPS, RESAMPLES, Estimate, Floats, wilson

Bools = NDArray[np.bool_]
Places = NDArray[np.int64]

MAX_BUNDLES = 1000
"""More clusters than this are dealt at random into bundles, which are as independent as they."""
_CELLS_AT_ONCE = 1_000_000


class _Draws:
    def __init__(self, clusters: Places, seed: int) -> None:
        rng, count = np.random.default_rng(seed), int(clusters.max()) + 1
        size = min(count, MAX_BUNDLES)
        self.bundles: Places = (rng.permutation(count) % size)[clusters]
        drawn = (np.bincount(rng.integers(size, size=size), None, size) for _ in range(RESAMPLES))
        self.weights: Floats = np.array([np.ones(size), *drawn])
        """How often each resample holds each bundle. The first row is the sample itself."""

    def total(self, values: NDArray[Any], rows: Bools) -> Floats:
        totals = np.bincount(self.bundles[rows], values[rows], self.weights.shape[1])
        # Not @: on so small a product, BLAS's threads cost ten times what they save.
        drawn: Floats = np.einsum("ij,j->i", self.weights, totals)
        return drawn

    def mean(self, values: Floats | Bools, rows: Bools) -> Floats:
        return self.total(values, rows) / self.total(rows, rows)

    def roc_auc(self, scores: Floats, good: Bools, bad: Bools) -> Floats:
        order = np.argsort(scores[good])
        ranked, areas = scores[good][order], []
        below, up_to = ranked.searchsorted(scores[bad]), ranked.searchsorted(scores[bad], "right")
        good_bundles, bad_bundles = self.bundles[good][order], self.bundles[bad]
        parts = min(RESAMPLES, len(scores) * RESAMPLES // _CELLS_AT_ONCE + 1)
        for weights in np.array_split(self.weights, parts):
            lower = np.zeros((len(weights), len(ranked) + 1))
            np.cumsum(weights[:, good_bundles], axis=1, out=lower[:, 1:])
            own = weights[:, bad_bundles]
            wins = (own * (lower[:, below] + lower[:, up_to])).sum(axis=1) / 2
            areas.append(wins / (own.sum(axis=1) * lower[:, -1]))
        return np.concatenate(areas)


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
        low, high = min(alone.low, drawn.low, hit / count), max(alone.high, drawn.high)
        return Estimate(hit / count, low, high, count)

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
        # A few pages can agree by chance, so the interval must also cover resampling the cases.
        if any(np.count_nonzero(np.bincount(self._clusters[rows])) < MIN_GROUPS for rows in sides):
            ways.append(self._by_case)
        with np.errstate(invalid="ignore", divide="ignore"):
            drawn = [statistic(way) for way in ways]
        value = float(drawn[0][0])
        ends = [end for each in drawn for end in np.percentile(each[~np.isnan(each)], [2.5, 97.5])]
        count = sum(int(rows.sum()) for rows in sides)
        return Estimate(value, float(min(value, *ends)), float(max(value, *ends)), count)


def _widened(drawn: Estimate, one: Bools, other: Bools) -> Estimate:
    """A difference of two rates, with an interval at least as wide as Newcombe's."""
    a, b = (wilson(int(hits.sum()), len(hits)) for hits in (one, other))
    low = drawn.value - hypot(a.value - a.low, b.high - b.value)
    high = drawn.value + hypot(a.high - a.value, b.value - b.low)
    return Estimate(drawn.value, min(low, drawn.low), max(high, drawn.high), drawn.count)

"""Metrics, with 95% intervals."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain
from math import sqrt
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Places = NDArray[np.int64]
Groups = Sequence[Hashable] | NDArray[Any]
Statistic = Callable[[Floats], float]
"""A metric as a function of each row's weight. It is NaN where the metric has no value."""

RESAMPLES = 400
MIN_GROUPS = 10
"""With fewer groups than this, resampling them says little, and rows are resampled instead."""
_Z = 1.959964


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float
    count: int
    """How many rows it rests on."""

    def covering(self, low: float, high: float) -> "Estimate":
        """The same, with its interval widened to hold another."""
        return Estimate(self.value, min(self.low, low), max(self.high, high), self.count)

    def percent(self) -> str:
        return f"{self.value:.1%} ({self.low * 100:.1f} to {self.high * 100:.1f})"

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def to_json(value: Any) -> Any:
    """Plain data, in which an estimate under NAME is a number with a sibling NAME_interval."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        plain: dict[str, Any] = {}
        for name, item in value.items():
            if isinstance(item, Estimate):
                plain |= {name: item.value, f"{name}_interval": [item.low, item.high]}
            else:
                plain[name] = to_json(item)
        return plain
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def bootstrap(
    statistic: Statistic, rows: int, *, groups: Groups | None = None, seed: int = 0
) -> Estimate | None:
    """The statistic and its interval over resampled groups, or None if it has no value."""
    if not rows:
        return None
    members = np.arange(rows) if groups is None else group_numbers(groups)
    if members.max() + 1 < MIN_GROUPS:
        members = np.arange(rows)
    members, drawn = resamples(members, seed)
    with np.errstate(invalid="ignore", divide="ignore"):
        values = np.array([statistic(weights[members]) for weights in drawn])
    return None if np.isnan(values[0]) else estimate_from(values, rows)


def resamples(
    members: Places, seed: int, *, bundles: int | None = None
) -> tuple[Places, Iterator[Floats]]:
    """Each row's group, and how often each resample holds each group. The first is the sample.

    The groups can be dealt at random into at most so many ``bundles``, which are as independent
    as they and take their place. That is for whoever keeps all the resamples in memory.
    """
    rng, count = np.random.default_rng(seed), int(members.max()) + 1
    if bundles:
        members, count = (rng.permutation(count) % bundles)[members], min(count, bundles)
    drawn = (rng.integers(count, size=count) for _ in range(RESAMPLES))
    weights = (np.bincount(each, minlength=count).astype(float) for each in drawn)
    return members, chain([np.ones(count)], weights)


def estimate_from(values: Floats, count: int) -> Estimate:
    """From a statistic's value on each of ``resamples``."""
    value = float(values[0])
    low, high = np.percentile(values[~np.isnan(values)], [2.5, 97.5]).tolist()
    return Estimate(value, min(value, low), max(value, high), count)


def group_numbers(groups: Groups) -> Places:
    """Each row's group as a number from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=np.int64)


def mean(values: ArrayLike, *, groups: Groups | None = None, seed: int = 0) -> Estimate | None:
    numbers = np.asarray(values, dtype=float)
    return bootstrap(lambda w: w @ numbers / w.sum(), len(numbers), groups=groups, seed=seed)


def rate(hits: ArrayLike, *, groups: Groups | None = None, seed: int = 0) -> Estimate | None:
    """The share of true values, or None if there are no values.

    The interval is Wilson's, widened to that from resampling ``groups``. Resampling alone would
    claim certainty for a rate of 0 or 1.
    """
    flags = np.asarray(hits, dtype=bool)
    if not (count := len(flags)):
        return None
    alone = wilson(int(flags.sum()), count)
    if groups is not None and (resampled := mean(flags, groups=groups, seed=seed)):
        return alone.covering(resampled.low, resampled.high)
    return alone


def wilson(hits: int, count: int) -> Estimate:
    """The share ``hits / count`` with Wilson's interval, for tallies that kept no rows."""
    share, pull = hits / count, _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    reach = _Z * sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    low, high = max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))
    return Estimate(share, low, high, count)


def weighted_roc_auc(
    labels: ArrayLike, scores: ArrayLike, groups: Places | None = None
) -> Callable[[Floats], Any]:
    """ROC-AUC as a ``Statistic``. Of a matrix, it gives an area for each row of weights.

    Given each row's group as a number, it takes the groups' weights and not the rows'.
    """
    truth, numbers = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    places = np.arange(len(truth)) if groups is None else groups
    order = np.argsort(numbers[~truth])
    true, false, ranked = places[truth], places[~truth][order], numbers[~truth][order]
    below, up_to = ranked.searchsorted(numbers[truth]), ranked.searchsorted(numbers[truth], "right")

    def area(weights: Floats) -> Any:
        own, lower = weights.take(true, -1), np.zeros((*weights.shape[:-1], len(false) + 1))
        np.cumsum(weights.take(false, -1), -1, out=lower[..., 1:])
        wins = (own * (lower.take(below, -1) + lower.take(up_to, -1))).sum(-1) / 2
        return wins / (own.sum(-1) * lower[..., -1])

    return area


def roc_auc(
    labels: ArrayLike, scores: ArrayLike, *, groups: Groups | None = None, seed: int = 0
) -> Estimate | None:
    """None unless both classes occur."""
    return bootstrap(weighted_roc_auc(labels, scores), np.size(labels), groups=groups, seed=seed)


def average_precision(
    labels: ArrayLike, scores: ArrayLike, *, groups: Groups | None = None, seed: int = 0
) -> Estimate | None:
    truth = np.asarray(labels, dtype=bool)
    levels = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)[1]

    def area(weights: Floats) -> float:
        true, every = np.bincount(levels, weights * truth), np.bincount(levels, weights)
        precision = np.cumsum(true) / np.maximum(np.cumsum(every), 1)
        return float(true @ precision / true.sum())

    return bootstrap(area, np.size(labels), groups=groups, seed=seed)


class LabelFigures(msgspec.Struct, frozen=True):
    count: int
    predicted: int
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None


class Classification(msgspec.Struct, frozen=True):
    """Averages cover the labels that are true of some row or predicted for one."""

    count: int
    accuracy: Estimate | None
    """The share of rows whose whole set of labels is right."""
    micro_f1: Estimate | None
    macro_f1: Estimate | None
    weighted_f1: Estimate | None
    labels: dict[str, LabelFigures]


def classification(
    truth: Sequence[str | set[str]],
    predicted: Sequence[str | set[str]],
    *,
    groups: Groups | None = None,
    seed: int = 0,
) -> Classification:
    """Precision, recall and F1, for rows that have one label each or a set of labels."""
    sets = [[{x} if isinstance(x, str) else x for x in side] for side in (truth, predicted)]
    names = sorted({name for side in sets for row in side for name in row})
    real, said = (
        np.array([[name in row for name in names] for row in side], dtype=bool).reshape(
            len(side), len(names)
        )
        for side in sets
    )
    right, either = 2.0 * (real & said), real.astype(float) + said

    def estimate(statistic: Statistic) -> Estimate | None:
        return bootstrap(statistic, len(truth) if names else 0, groups=groups, seed=seed)

    def f1_of(top: Floats, bottom: Floats) -> Estimate | None:
        return estimate(lambda w: float(w @ top / (w @ bottom)))

    def average(weights: Floats, label_weights: Floats) -> float:
        each = np.nan_to_num(weights @ right / (weights @ either))
        return float(each @ label_weights / label_weights.sum())

    return Classification(
        count=len(truth),
        accuracy=rate((real == said).all(axis=1), groups=groups, seed=seed),
        micro_f1=f1_of(right.sum(axis=1), either.sum(axis=1)),
        macro_f1=estimate(lambda w: average(w, np.sign(w @ either))),
        weighted_f1=estimate(lambda w: average(w, w @ real)),
        labels={
            name: LabelFigures(
                count=int(real[:, at].sum()),
                predicted=int(said[:, at].sum()),
                precision=rate(real[said[:, at], at]),
                recall=rate(said[real[:, at], at]),
                f1=f1_of(right[:, at].copy(), either[:, at].copy()),
            )
            for at, name in enumerate(names)
        },
    )

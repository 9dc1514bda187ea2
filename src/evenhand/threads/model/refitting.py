"""Refit one softmax layer close to where it was, and measure whether that helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from evenhand.learning.calibration import group_folds, softmax
from evenhand.learning.metrics import Estimate, classification
from evenhand.threads.model.layers import FloatArray

PULLS = (100.0, 10.0, 1.0)
"""How hard the weights are pulled back to the shipped ones. Cross-validation picks one."""
DISTRUST = 4
"""The power of a class's share of right answers, by which its rehearsed inputs are weighed."""

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Lesson:
    """One row of a layer's inputs, and what a person said of it."""

    thread: int
    """The thread's place in the input. Its lessons stay together in folds and resamples."""
    inputs: FloatArray
    label: str
    wanted: FloatArray
    """For each class, the probability that it bears the label out. Several may."""
    outcome: Callable[[FloatArray], str]
    """What the user would be told, in the label's terms, from the layer's probabilities."""
    odds: FloatArray | None = None
    """What the layer's probabilities are multiplied by, when scoring as when fitting."""


@dataclass(frozen=True)
class Refitted:
    before: Estimate
    after: Estimate
    """Weighted F1. No lesson is predicted by a layer that learnt from it or was tuned on it."""
    weights: tuple[FloatArray, FloatArray] | None
    """The new weights and biases, if they do better."""


def refit(
    weight: FloatArray,
    bias: FloatArray,
    lessons: Sequence[Lesson],
    seed: int,
    *,
    rehearsed: Sequence[FloatArray] = (),
) -> Refitted:
    """On the `rehearsed` inputs it tries to say what it did, as far as the lessons bear that out.

    Without them, a layer unlearns the plain cases that nobody troubled to label.
    """
    import scipy.optimize  # noqa: F401 - only a library that is loaded can be limited

    layer = _Layer(np.column_stack([weight, bias]), lessons, rehearsed, seed)
    rows = np.arange(len(lessons))
    # NumPy's and SciPy's idle threads spin on each other's cores, and make fitting 4x slower.
    with threadpool_limits(1, "blas"):
        held_out = np.zeros_like(layer.wanted)
        for train, test in layer.splits(rows, 5):
            held_out[test] = layer.inputs[test] @ layer.tuned(train).T
        before, after = map(layer.weighted_f1, (layer.inputs @ layer.shipped.T, held_out))
        if after.value <= before.value:
            return Refitted(before, after, None)
        fitted = layer.tuned(rows).astype(np.float32)
    return Refitted(before, after, (fitted[:, :-1].copy(), fitted[:, -1].copy()))


class _Layer:
    """The bias is the weights' last column."""

    def __init__(
        self,
        shipped: FloatArray,
        lessons: Sequence[Lesson],
        rehearsed: Sequence[FloatArray],
        seed: int,
    ) -> None:
        self.shipped, self.lessons, self.seed = shipped, lessons, seed
        padded = np.array(
            [np.append(row, 1) for row in (*(each.inputs for each in lessons), *rehearsed)]
        )
        self.inputs, self.rehearsed = padded[: len(lessons)], padded[len(lessons) :]
        self.wanted = np.array([each.wanted for each in lessons], dtype=float)
        self.threads = np.array([each.thread for each in lessons])
        even = np.ones(len(shipped))
        with np.errstate(divide="ignore"):
            self.offsets = np.log([even if each.odds is None else each.odds for each in lessons])

    def surprise(self, rows: Indices, logits: FloatArray) -> tuple[float, FloatArray]:
        """Minus the log-likelihood of these rows' labels, and its gradient in their logits."""
        shares = softmax(logits + self.offsets[rows])
        right = shares * self.wanted[rows]
        likely = right.sum(axis=1, keepdims=True) + 1e-300
        return float(-np.log(likely).sum()), shares - right / likely

    def trust(self, rows: Indices, logits: FloatArray) -> FloatArray:
        """For each class, 1 if the labels bear the layer out when it says that, and less if not."""
        said = (logits + self.offsets[rows]).argmax(axis=1)
        right, times = (
            np.bincount(said, weights, minlength=len(self.shipped)) + 1
            for weights in (self.wanted[rows, said], None)
        )
        return np.asarray((right / times) ** DISTRUST)

    def fit(self, rows: Indices, pull: float) -> FloatArray:
        from scipy.optimize import minimize

        inputs = np.vstack([self.inputs[rows], self.rehearsed])
        start, count = inputs @ self.shipped.T, len(rows)
        kept = softmax(start[count:])
        trust = self.trust(rows, start[:count])[kept.argmax(axis=1), None]

        def cost(flat: FloatArray) -> tuple[float, FloatArray]:
            change = flat.reshape(self.shipped.shape)
            logits = start + inputs @ change.T
            loss, slopes = self.surprise(rows, logits[:count])
            again = softmax(logits[count:])
            loss += pull / 2 * (flat @ flat) - (trust * kept * np.log(again + 1e-300)).sum()
            slopes = np.vstack([slopes, trust * (again - kept)])
            return loss, (slopes.T @ inputs + pull * change).ravel()

        zeros = np.zeros(self.shipped.size)
        found = minimize(cost, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 50})
        return np.asarray(self.shipped + found.x.reshape(self.shipped.shape))

    def splits(self, rows: Indices, count: int) -> list[tuple[Indices, Indices]]:
        threads = self.threads[rows]
        groups = threads if len(set(threads.tolist())) >= count else rows
        folds = group_folds(groups, folds=count, seed=self.seed)
        return [(rows[folds != fold], rows[folds == fold]) for fold in range(count)]

    def tuned(self, rows: Indices) -> FloatArray:
        def held_out(pull: float) -> float:
            return sum(
                self.surprise(test, self.inputs[test] @ self.fit(train, pull).T)[0]
                for train, test in self.splits(rows, 3)
            )

        return self.fit(rows, min(PULLS, key=held_out))

    def weighted_f1(self, logits: FloatArray) -> Estimate:
        pairs = zip(self.lessons, softmax(logits), strict=True)
        said = [lesson.outcome(shares) for lesson, shares in pairs]
        labels = [lesson.label for lesson in self.lessons]
        estimate = classification(labels, said, groups=self.threads, seed=self.seed).weighted_f1
        assert estimate is not None
        return estimate

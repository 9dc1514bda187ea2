"""Turn raw scores into probabilities at a stated rate, and the folds that hold scores out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.learning.metrics import Floats, Groups, group_numbers


def sigmoid(log_odds: ArrayLike) -> Floats:
    result: Floats = np.exp(-np.logaddexp(0, -np.asarray(log_odds, dtype=float)))
    return result


def logit(probability: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probability, dtype=float), 1e-12, 1 - 1e-12)
    result: Floats = np.log(clipped / (1 - clipped))
    return result


def softmax(logits: Any) -> Any:
    """Over the last axis."""
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def population_weights(labels: ArrayLike, population_rate: float) -> Floats:
    """Row weights, summing to 1, under which true labels have the share ``population_rate``."""
    truth = np.asarray(labels, dtype=bool)
    true, false = population_rate / truth.sum(), (1 - population_rate) / (~truth).sum()
    return np.asarray(np.where(truth, true, false), dtype=float)


def fit_platt(scores: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    """Slope and intercept from held-out scores to log-odds where half of all rows are true.

    Add ``logit(rate)`` for a population with another rate.
    """
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(class_weight="balanced").fit(np.reshape(scores, (-1, 1)), labels)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])


def group_folds(groups: Groups, *, folds: int = 5, seed: int = 0) -> NDArray[np.int64]:
    """Each row's fold, from 0. A group stays whole, and folds are as even as the groups allow."""
    members = group_numbers(groups)
    sizes = np.bincount(members)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, loads = np.zeros(len(sizes), dtype=np.int64), np.zeros(folds)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[members]

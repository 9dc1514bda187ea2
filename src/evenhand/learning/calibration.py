"""From held-out scores to probabilities at a stated rate, and to a threshold that meets a goal."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.errors import InputError
from evenhand.learning.metrics import Floats, Groups, group_numbers, weighted_roc_auc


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


class Threshold(msgspec.Struct, frozen=True):
    """Flag at or above ``value``. The rest is what that did on held-out data."""

    value: float
    precision: float
    recall: float
    false_alarms: float


@dataclass(frozen=True)
class Curve:
    """What every threshold does on held-out scores, from the strictest down."""

    values: Floats
    recall: Floats
    false_alarms: Floats
    population_rate: float

    @classmethod
    def of(cls, labels: ArrayLike, scores: ArrayLike, *, population_rate: float) -> "Curve":
        truth = np.asarray(labels, dtype=bool)
        negated, levels = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
        true, false = (np.cumsum(np.bincount(levels, side)) for side in (truth, ~truth))
        return cls(-negated, true / true[-1], false / false[-1], population_rate)

    @property
    def flagged(self) -> Floats:
        """The share of the whole population that is flagged."""
        return self.population_rate * self.recall + (1 - self.population_rate) * self.false_alarms

    @property
    def precision(self) -> Floats:
        return self.population_rate * self.recall / self.flagged

    @property
    def roc_auc(self) -> float:
        """Each value stands for its share of the true rows, and for its share of the false."""
        shares = np.diff([self.recall, self.false_alarms], prepend=0).ravel()
        labels = np.repeat([True, False], len(self.values))
        return float(weighted_roc_auc(labels, np.tile(self.values, 2))(shares))

    def choose(
        self,
        *,
        min_precision: float | None = None,
        min_recall: float | None = None,
        max_false_alarms: float | None = None,
    ) -> Threshold:
        """The threshold that meets every goal and catches most; for recall alone, the strictest."""
        goals = {
            "precision of at least": (min_precision, self.precision, 1),
            "recall of at least": (min_recall, self.recall, 1),
            "false alarms of at most": (max_false_alarms, self.false_alarms, -1),
        }
        met, asked = np.ones(len(self.values), dtype=bool), []
        for name, (goal, reached, sign) in goals.items():
            if goal is not None:
                if not 0 <= goal <= 1:
                    raise InputError(f"Cannot aim for {name} {goal}: give a share from 0 to 1.")
                met &= sign * (reached - goal) >= -1e-12
                asked.append(f"{name} {goal}")
        if not met.any():
            raise InputError(
                f"No threshold gave {' and '.join(asked)} on this model's held-out data, where the "
                f"best precision was {self.precision.max():.3f}. Ask for less."
            )
        if min_precision is not None or max_false_alarms is not None:
            met &= self.recall == self.recall[met].max()
        at = int(met.argmax())
        columns = self.values, self.precision, self.recall, self.false_alarms
        return Threshold(*(float(column[at]) for column in columns))

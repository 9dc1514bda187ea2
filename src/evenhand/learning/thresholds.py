"""Choose a threshold by what it should achieve."""

from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from evenhand.errors import InputError
from evenhand.learning.metrics import Floats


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

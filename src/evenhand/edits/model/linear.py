"""A logistic model on the trees' columns. It carries on where they level off."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.calibration import sigmoid
from evenhand.learning.metrics import Floats

_MOST_SPREADS = 5
_PENALTY = 100.0


@dataclass(frozen=True)
class Linear:
    centres: Floats
    spreads: Floats
    weights: Floats
    """Two rows: each column's weight, and what the column adds when it has no value."""
    intercept: Floats

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        """Each column's term is added to `shares`."""
        scaled = _scaled(table, self.centres, self.spreads)
        terms = np.where(np.isnan(table), self.weights[1], scaled * self.weights[0])
        if shares is not None:
            shares += terms
        total: Floats = terms.sum(axis=1) + self.intercept
        return total

    @classmethod
    def fit(
        cls,
        table: Floats,
        labels: NDArray[np.bool_],
        weights: Floats,
        start: Floats,
        signs: list[int],
    ) -> Self:
        """What is to be added to the log-odds `start`. A sign of 1 or -1 binds a weight."""
        from scipy.optimize import minimize

        known = np.ma.masked_invalid(_logged(table))
        centres, spreads = known.mean(axis=0).filled(0), known.std(axis=0).filled(0) + 0.05
        columns = _scaled(table, centres, spreads), np.isnan(table), np.ones((len(table), 1))
        inputs = np.hstack(columns, dtype=np.float32)

        def loss(fitted: Floats) -> tuple[float, Floats]:
            log_odds = start + inputs @ fitted.astype(np.float32)
            value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
            slope = (weights * (sigmoid(log_odds) - labels)).astype(np.float32) @ inputs
            return float(value + _PENALTY * (fitted @ fitted) / 2), slope + _PENALTY * fitted

        bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
        bounds += [(None, None)] * (len(signs) + 1)
        first = np.zeros(inputs.shape[1])
        fitted = minimize(loss, first, jac=True, bounds=bounds, options={"maxiter": 50}).x
        return cls(centres, spreads, fitted[:-1].reshape(2, -1), fitted[-1:])


def _logged(table: Floats) -> Floats:
    logged: Floats = np.sign(table) * np.log1p(np.abs(table))
    return logged


def _scaled(table: Floats, centres: Floats, spreads: Floats) -> Floats:
    scaled = np.clip((_logged(table) - centres) / spreads, -_MOST_SPREADS, _MOST_SPREADS)
    return np.where(np.isnan(table), 0.0, scaled)

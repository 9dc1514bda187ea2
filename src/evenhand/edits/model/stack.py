"""The default model: linear models on an edit's words, stacked with its statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.model.features import AnalysedEdit
from evenhand.edits.model.heads import Clues, Heads, WordVectors, gather_clues
from evenhand.learning.calibration import sigmoid
from evenhand.learning.metrics import Bools, Floats
from evenhand.learning.modelfile import prefixed, under
from evenhand.learning.trees import Trees

_MOST_SPREADS = 5
_PENALTY = 100.0

_TREES_SHARE = 0.7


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
        labels: Bools,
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


@dataclass(frozen=True)
class Blend:
    """Boosted trees and a logistic model, which err on different edits."""

    trees: Trees
    linear: Linear

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        total = np.zeros(len(table))
        for model, part in ((self.trees, _TREES_SHARE), (self.linear, 1 - _TREES_SHARE)):
            own = None if shares is None else np.zeros(table.shape)
            total += part * model.log_odds(table, own)
            if shares is not None and own is not None:
                shares += part * own
        return total


@dataclass(frozen=True)
class Stage:
    """What was fitted on one body of edits. Its log-odds add to the stages before it."""

    heads: Heads
    blend: Blend
    columns: Sequence[str]
    """What the blend reads, in order."""
    carry: float = 1.0
    """How far this stage trusts the ones before it: their log-odds are multiplied by this."""
    bias: float = 0.0
    strength: float = 1.0
    """What this stage adds is multiplied by this."""


@dataclass(frozen=True)
class Stack:
    """The shipped model is one stage. Adapting it to a wiki adds a second."""

    method: ClassVar[str] = "default"

    vectors: WordVectors
    stages: Sequence[Stage]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.stages for name in stage.columns))

    def describe(self, analysed: AnalysedEdit) -> dict[str, float]:
        return self.values(gather_clues(analysed, self.vectors))

    def values(self, clues: Clues) -> dict[str, float]:
        """The statistics, and what each stage's heads made of the words."""
        values = dict(clues.values)
        for at, stage in enumerate(self.stages):
            values |= {head_name(name, at): each for name, each in stage.heads.read(clues).items()}
        return values

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        total, places = np.zeros(len(table)), {name: at for at, name in enumerate(self.columns)}
        for stage in self.stages:
            read = [places[name] for name in stage.columns]
            own = None if shares is None else np.zeros((len(table), len(read)))
            # `take` keeps each row in one piece, so that it is summed alike in any batch.
            added = stage.blend.log_odds(table.take(read, axis=1), own)
            total = stage.carry * total + stage.bias + stage.strength * added
            if shares is not None and own is not None:
                shares *= stage.carry
                shares[:, read] += stage.strength * own
        return total

    def weigh_characters(self, text: str) -> Floats:
        """How damaging the wording is at each of a text's first characters."""
        total: Floats = np.sum([each.heads.weigh_characters(text) for each in self.stages], axis=0)
        return total

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        arrays = prefixed(
            "vectors/", {"vocabulary": self.vectors.vocabulary, "table": self.vectors.table}
        )
        settings = []
        for at, stage in enumerate(self.stages):
            arrays |= prefixed(f"{at}/heads/", stage.heads.weights)
            arrays |= prefixed(f"{at}/trees/", stage.blend.trees.arrays)
            arrays |= prefixed(f"{at}/linear/", vars(stage.blend.linear))
            settings.append(
                {
                    "columns": stage.columns,
                    "english_only": stage.heads.english_only,
                    "carry": stage.carry,
                    "bias": stage.bias,
                    "strength": stage.strength,
                }
            )
        return {"stages": settings}, arrays

    @classmethod
    def from_parts(cls, settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        vectors = WordVectors(**under("vectors/", arrays)).check()
        stages = []
        for at, each in enumerate(settings["stages"]):
            heads = Heads(under(f"{at}/heads/", arrays), each["english_only"]).check(vectors)
            trees = Trees(**under(f"{at}/trees/", arrays)).check(len(each["columns"]))
            blend = Blend(trees, Linear(**under(f"{at}/linear/", arrays)))
            mixing = each["carry"], each["bias"], each["strength"]
            stages.append(Stage(heads, blend, each["columns"], *mixing))
        return cls(vectors, stages)


def head_name(column: str, stage: int) -> str:
    return f"{column}.adapted_{stage}" if stage else column
